"""Write a report's two files, the page and its results, so that both appear or neither does."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, cast

from ownwords.report.folder import GENERATOR, MARK, PAGE, RESULTS, check_report_folder
from ownwords.report.page import render_page, spelled_out
from ownwords.report.parts import words
from ownwords.storage.atomic import atomic_file, together

ResultsT = TypeVar("ResultsT", bound=Mapping[str, object])


@contextmanager
def drafted_folder(
    folder: str | Path,
    results: ResultsT,
    template: str,
    content_of: Callable[[ResultsT], Mapping[str, object]],
) -> Iterator[None]:
    """Write both files as drafts, and put them in place if the block ends without an error.

    The template receives the results, and whatever `content_of` works out from them, which
    includes the page's `title`. Files that the block writes appear with these two.
    """
    check_report_folder(folder)
    marked = cast(ResultsT, as_json({MARK: 1, **results}))
    text = json.dumps(marked, ensure_ascii=False, indent=1) + "\n"
    shown = spelled_out(marked)
    content = {"generator": GENERATOR, "words": words, "results": shown, **content_of(shown)}
    page = render_page(template, title=str(content.pop("title")), **content)
    with (
        together(),
        atomic_file(Path(folder) / RESULTS) as results_draft,
        atomic_file(Path(folder) / PAGE) as page_draft,
    ):
        results_draft.write_bytes(text.encode("utf-8", "backslashreplace"))
        page_draft.write_bytes(page)
        yield


def write_folder(
    folder: str | Path,
    results: ResultsT,
    template: str,
    content_of: Callable[[ResultsT], Mapping[str, object]],
) -> None:
    """Write both files at once. See `drafted_folder`."""
    with drafted_folder(folder, results, template, content_of):
        pass


def as_json(results: ResultsT) -> ResultsT:
    """Copy as JSON's own types, with null for numbers that are not finite."""
    text = json.dumps(results, default=lambda value: value.tolist())
    return cast(ResultsT, json.loads(text, parse_constant=lambda _: None))
