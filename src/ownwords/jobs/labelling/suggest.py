"""`suggest`: choose the texts most worth labelling next."""

import itertools
import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from ownwords.classify.labels import Label
from ownwords.classify.training.targets import Targets
from ownwords.jobs.piles import PileOptions, open_given
from ownwords.labelling.answers import Answers
from ownwords.labelling.pool import Pool
from ownwords.labelling.session.labels_file import Stamp, stamp_of
from ownwords.labelling.snapshot import Snapshot
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import whole
from ownwords.runtime.progress import task
from ownwords.runtime.threads import one_blas_thread
from ownwords.storage.atomic import atomic_file, check_writable, is_stream, real_path
from ownwords.storage.overwriting import refuse_overwriting
from ownwords.tables.cells import Row, cell_text, counted, is_empty, quote_all
from ownwords.tables.classes import as_classes
from ownwords.tables.labels.column import labels_in
from ownwords.tables.options import INFER, ReadOptions
from ownwords.tables.reasons import added_columns
from ownwords.tables.sheet import AnswerFile, Sheet, read_answers, read_sheet, with_answers
from ownwords.tables.table import NoRowsError
from ownwords.tables.text_files import check_paths
from ownwords.tables.write.formats import output_format
from ownwords.tables.write.writers import open_writer

logger = logging.getLogger(__name__)

_MANY_CLASSES = 100  # More may be a column of IDs.

PoolOptions = PileOptions  # A pool reads its texts with any encoder named, beside its own.


@dataclass(frozen=True, kw_only=True)
class SuggestOptions(PoolOptions):
    """How many rows to choose, what is known already, and where the rows go."""

    output: Path
    count: int = 50
    classes: object = None  # As `as_classes` takes them.
    answers: Sequence[str] = ()  # Further files of labels for the data's rows.
    reading: ReadOptions = INFER


class SuggestResults(TypedDict):
    """What `--json` prints."""

    command: str
    output: str
    suggested: int
    reasons: dict[str, int]
    kept: int  # The rows that the output held before.
    labelled: int
    label_columns: list[str]
    estimate: dict[str, Any] | None  # The fields of an `Estimate`.


def open_pool(texts: Sequence[str], options: PoolOptions) -> Pool:
    """Learn an encoder from the texts, and encode them. This is the slow step of labelling."""
    return Pool(texts, options.run(), open_given(texts, options))


def described_classes(classes: object) -> dict[Label, str]:
    """Return each class's description by its name, from whatever the option `classes` takes."""
    return {} if classes is None else {c.name: c.description for c in as_classes(classes)}


def suggest(data: str, options: SuggestOptions) -> SuggestResults:
    """Write the next rows to label. An output that holds labels is learned from, and grows."""
    count, output = whole(option("count"), options.count), options.output
    classes = described_classes(options.classes)
    check_paths([data, *options.answers])
    if str(output) != "-":
        output_format(output)
        check_writable(output)
        refuse_overwriting([output], [data, options.classes])

    others = [path for path in options.answers if real_path(Path(path)) != real_path(output)]
    sheet = read_sheet(data, options.reading.naming(classes), others)
    stamp = stamp_of(output)
    earlier = _earlier_answers(output, sheet, is_input=len(others) < len(options.answers))
    if earlier is not None:
        sheet = with_answers(sheet, earlier)
    answers = Answers(
        labels=sheet.labels,
        random=sheet.random,
        skipped=sheet.listed.keys() - sheet.labels.keys(),
        classes=_spelled_as_labels(classes, sheet),
        multi=sheet.multi,
    )
    _check_labels(sheet, answers)

    pool = open_pool(sheet.texts, options)
    with one_blas_thread(), task("Choosing texts"):
        snapshot = Snapshot.learn(pool, answers)
        suggestions, estimate = snapshot.next(count), snapshot.estimate()
    _check_enough(sheet, len(suggestions), count)

    lines = [sheet.line(row, None, label, reason) for row, reason, label in suggestions]
    columns, rows = (sheet.header, lines) if earlier is None else _extended(sheet, earlier, lines)
    if earlier is not None and output.suffix.lower() == ".xlsx":
        copy = _keep_copy(output)
        logger.info(f"A workbook loses its formatting and other sheets, so {copy} keeps them.")
    _write(output, columns, rows, stamp)
    return {
        "command": "suggest",
        "output": str(output),
        "suggested": len(suggestions),
        "reasons": dict(Counter(suggestion.reason for suggestion in suggestions).most_common()),
        "kept": 0 if earlier is None else len(earlier.rows),
        "labelled": len(answers.labels),
        "label_columns": [sheet.header[place] for place in sheet.label_places],
        "estimate": None if estimate is None else estimate._asdict(),
    }


def _earlier_answers(output: Path, sheet: Sheet, *, is_input: bool) -> AnswerFile | None:
    """Return what the output holds, unless replacing it would lose no label."""
    if not output.is_file() or is_stream(output):
        return None
    try:
        file = read_answers(output, sheet)
    except NoRowsError:
        return None
    if file.lacks(sheet):
        # It may hold labels under another name. Then `with_answers` refuses it, and says so.
        has_texts = all(file.places[place] is not None for place in sheet.text.places)
        return file if is_input or has_texts or added_columns(file.columns, file.rows) else None
    cells = (file.under_header(row)[place] for row in file.rows for place in sheet.label_places)
    if not all(map(is_empty, cells)):
        return file
    if any(not is_empty(row[place]) for row in file.rows for place in file.further_places()):
        return file
    names = quote_all(sheet.header[place] for place in sheet.label_places)
    message = (
        f"No row of {file.name} has a label in {names}, so it is written anew. If you labelled "
        "some, save the file and run this again."
    )
    # Someone may have corrected the suggestions, in place of filling in the labels.
    if any(not is_empty(file.under_header(row)[sheet.added["suggestion"]]) for row in file.rows):
        message += f" The old one is kept as {_keep_copy(output)}."
    logger.warning(message)
    return None


def _spelled_as_labels(classes: dict[Label, str], sheet: Sheet) -> dict[Label, str]:
    """A file of classes has the text "1" where a workbook has the number. Use the label's form."""
    by_text = {str(label): label for cell in sheet.labels.values() for label in labels_in(cell)}
    return {by_text.get(str(name), name): words for name, words in classes.items()}


def _check_labels(sheet: Sheet, answers: Answers) -> None:
    """Say what was read, and refuse labels that leave nothing to choose or to learn."""
    names = quote_all(sheet.header[place] for place in sheet.label_places)
    labelled, classes = len(answers.labels), answers.all_classes()
    if labelled == len(sheet.texts):
        raise InputError(
            f"Every row of {sheet.name} has a label in {names}, so none is left to suggest. Give "
            f"the whole pile of texts, with any file of labels as {option('answers')}; or give "
            f"{option('label')} the name of a new column."
        )
    if len(classes) > _MANY_CLASSES and not answers.classes:
        Targets.of(list(answers.labels.values()), answers.multi).check()
    if answers.classes and (unnamed := classes[len(answers.classes) :]):
        logger.warning(
            f"Labels that {option('classes')} does not name: {quote_all(unnamed, 5)}. They count "
            "as further classes; correct any that are misspelled."
        )
    logger.info(
        f"Read {sheet.name}: {counted(len(sheet.texts), 'row', 'rows')}, text from "
        f"{quote_all(sheet.text.names)}; {labelled:,} labelled, "
        f"{counted(len(classes), 'class', 'classes')}."
    )


def _check_enough(sheet: Sheet, found: int, wanted: int) -> None:
    others = "labelled, listed already or blank, or nearly repeat another"
    if not found:
        raise InputError(
            f"No text of {sheet.name} is left to suggest: all are {others}. Add texts, or fit a "
            "model."
        )
    if found < wanted:
        logger.warning(f"Texts left to suggest: {found:,}. The others are {others}.")


def _extended(sheet: Sheet, earlier: AnswerFile, lines: list[Row]) -> tuple[list[str], list[Row]]:
    """Return the earlier rows as they are, with any columns that the user added, and the new."""
    columns, places = list(earlier.columns), list(earlier.places)
    for own in sheet.added.values():
        if places[own] is None:
            places[own] = len(columns)
            columns.append(sheet.header[own])
    rows = [[*row, *[None] * (len(columns) - len(row))] for row in earlier.rows]
    for line in lines:
        by_place = dict(zip(places, line, strict=True))
        rows.append([by_place.get(place) for place in range(len(columns))])
    return columns, rows


def _keep_copy(path: Path) -> Path:
    """Copy a file to the first free name like `old-1-labels.csv`, beside it."""
    names = (path.with_name(f"old-{number}-{path.name}") for number in itertools.count(1))
    copy = next(name for name in names if not name.exists())
    with atomic_file(copy) as draft:
        shutil.copyfile(path, draft)
    return copy


def _write(output: Path, columns: list[str], rows: list[Row], stamp: Stamp) -> None:
    """Replace the output, unless someone has saved it since it had this stamp."""
    # Only other characters need the byte-order mark, which some programs trip over.
    is_ascii = all(cell_text(cell).isascii() for row in [columns, *rows] for cell in row)
    with open_writer(output, columns, escape_formulas=True, spreadsheet=not is_ascii) as writer:
        writer.write(rows)
        if output.is_file() and not is_stream(output) and stamp_of(output) != stamp:
            raise InputError(
                f"{output} was saved while the texts were being chosen, so it is left as it is. "
                "Run this again."
            )
