"""`topics`: group a pile of texts, name the groups, and write the report and the class names."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ownwords.classify.training.given import GivenEncoder
from ownwords.explore.topics.describing import Description
from ownwords.explore.topics.pile import DistinctTexts
from ownwords.explore.topics.placing import PretrainedVectors, Sample, SampleTopics
from ownwords.explore.topics.results import FoundTopics, TopicResults
from ownwords.jobs.piles import PileOptions, learn_encoder, open_given, pile_vectors
from ownwords.report.topics import ADDED_COLUMNS, check_topics_folder, write_topics
from ownwords.runtime.errors import InputError
from ownwords.runtime.machine import describe_machine
from ownwords.runtime.naming import option
from ownwords.runtime.options import whole
from ownwords.runtime.threads import Workers, computing
from ownwords.storage.spool import replayable
from ownwords.tables.cells import cell_text, counted
from ownwords.tables.options import INFER, ReadOptions
from ownwords.tables.table import open_table, text_columns

logger = logging.getLogger(__name__)

_MOST_TOPICS = 500
_WEAK_MARGIN = 0.1  # A text fits weakly if its topic's score leads the next by less.
# A transformer reads about so many characters in all, but at least so many of each text.
_TRANSFORMER_CHARACTERS, _SHORTEST_OPENING = 2_400_000, 300


@dataclass(frozen=True, kw_only=True)
class TopicOptions(PileOptions):
    """How many topics to find, and with what."""

    count: int | None = None  # By default, the texts decide.
    command: str | None = None  # The command line, for the report.


@dataclass(frozen=True, kw_only=True)
class TopicTableOptions(TopicOptions):
    """Also how to read the table, and where the results go."""

    output: Path
    prefix: str = ""  # Goes before the added columns' names.
    reading: ReadOptions = INFER


def table_topics(source: str, options: TopicTableOptions) -> TopicResults:
    """Find the topics of a table's texts, and write the folder. Only the texts stay in memory."""
    check_topics_folder(options.output, source)
    with open_table(source, options.reading) as table:
        text = text_columns(table, options.reading)
        header = table.columns_with(ADDED_COLUMNS, options.prefix)
        cells = ([cell_text(cell) for cell in row] for row in table.rows)
        with replayable(cells) as (first_reading, rows):
            texts = [text.text_of(row) for row in first_reading]
            text.say_read(table, len(texts))
            found = find_topics(texts, options)
            write_topics(options.output, found, header, rows)
    return found.results


def find_topics(texts: Sequence[str], options: TopicOptions) -> FoundTopics:
    """Give every text a topic, and describe the topics."""
    run = options.run()
    pile = DistinctTexts.of(texts, run.seed)
    count = _checked_count(options.count, pile)
    sampled, others = pile.texts[: pile.sampled], pile.texts[pile.sampled :]
    given = open_given(sampled, options)
    encoder = learn_encoder(pile.texts, run)
    notes: list[str] = []

    with computing(run.threads) as workers:
        pretrained = None if given is None else _read_by(given, sampled, notes, workers)
        sample = Sample.read(sampled, workers)
        found = SampleTopics(sample, encoder, pretrained, count, run.seed, workers)
        placed = found.followed_by(others, workers)

        has_words = pile.of_row >= 0
        topics = placed.topics[pile.of_row]
        order = np.argsort(-np.bincount(topics[has_words]), kind="stable")
        topics[~has_words] = order[0]
        is_weak = (placed.margins < _WEAK_MARGIN)[pile.of_row] | ~has_words
        description = Description(sample, found, pile.first_rows)
        results: TopicResults = {
            "command": "topics",
            "texts": len(texts),
            "weak_fits": int(is_weak.sum()),
            "count_given": count is not None,
            "topics": description.topics(order, topics, is_weak),
            "weakest": description.weakest(is_weak),
            "map": description.map(order),
            "notes": notes + _notes_on(pile, given),
            "run": {"command": options.command, **describe_machine()},
        }
    for note in results["notes"]:
        logger.info(note)
    if count is None and found.count == 1:
        logger.warning(
            "The texts are too few, or share too few words, to form groups, so they are all one "
            f"topic. Add texts, or give {option('count')}."
        )
    return FoundTopics(results, np.argsort(order)[topics], is_weak)


def _checked_count(count: object, pile: DistinctTexts) -> int | None:
    if not pile.texts:
        raise InputError("The texts contain no words. Check that the right column was chosen.")
    if count is None:
        return None
    wanted = whole(option("count"), count, most=_MOST_TOPICS)
    if wanted > len(pile.texts):
        texts = counted(len(pile.texts), "distinct text", "distinct texts")
        raise InputError(
            f"{option('count')} is {wanted}, but the pile has only {texts}. Ask for fewer topics, "
            "or add texts."
        )
    return wanted


def _read_by(
    given: GivenEncoder, texts: list[str], notes: list[str], workers: Workers
) -> PretrainedVectors:
    """Have a transformer read the texts or, if that would take long, the opening of each."""
    length = max(_TRANSFORMER_CHARACTERS // len(texts), _SHORTEST_OPENING)
    lengths = np.array([len(text) for text in texts])
    if longer := int((lengths > length).sum()):
        notes.append(
            f"{given.name} read the first {length:,} characters of each text. The rest of "
            f"{counted(longer, 'longer text', 'longer texts')} was read by the learned encoder."
        )
    vectors = pile_vectors(given, [text[:length] for text in texts], workers)
    return PretrainedVectors(vectors, float((length / lengths).clip(max=1).mean()))


def _notes_on(pile: DistinctTexts, given: GivenEncoder | None) -> list[str]:
    notes = []
    if pile.sampled < len(pile.texts):
        without = "" if given is None else f", without {given.name}"
        notes.append(
            f"The topics were found in {pile.sampled:,} of the {len(pile.texts):,} distinct texts, "
            f"drawn at random. The others were then placed in them{without}."
        )
    if wordless := int((pile.of_row < 0).sum()):
        notes.append(f"Texts with no word: {wordless:,}. They are weak fits in the largest topic.")
    return notes
