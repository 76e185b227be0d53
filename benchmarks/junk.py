"""How much junk `lm score --junk` catches, and how many good lines it loses, with the defaults."""

import random
import re
import string
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from harness import kept, parser, print_table, read_rows

from ownwords import LanguageModel

GOOD_LINES, JUNK_LINES, MOST_TRAINING_LINES = 2000, 400, 10_000
STUB = "showReview("  # What the crawler saved in place of some reviews.
BLANKS = [" ", " ", "\t", "\u00a0", "\u3000", "\u200b", "\u2060", "\ufeff", " \n"]
Maker = Callable[[str, random.Random], str]


def hotel_reviews(data: Path) -> list[str]:
    """Return the reviews that are not a crawler's stubs, shuffled."""
    rows = read_rows(data / "tripadvisor_hotels" / "all.csv.gz")
    reviews = sorted({text.strip() for text, _ in rows if STUB not in text})
    random.Random(0).shuffle(reviews)
    return reviews


def texts_of(data: Path, name: str, file: str) -> list[str]:
    texts = sorted({text for text, _ in read_rows(data / name / f"{file}.csv.gz") if text.strip()})
    random.Random(0).shuffle(texts)
    return texts


def corpus(data: Path, name: str) -> tuple[list[str], list[str]]:
    """Return lines to train on, and others."""
    if name == "hotel reviews":
        texts = hotel_reviews(data)
    else:
        file = "all" if name == "zh_shopping" else "train"
        texts = texts_of(data, name, file)[: GOOD_LINES + MOST_TRAINING_LINES]
    return texts[GOOD_LINES:], texts[:GOOD_LINES]


def pieces(line: str) -> tuple[list[str], str]:
    """Return a line's words and what joins them. Chinese is taken character by character."""
    return (list(line), "") if re.search("[\u4e00-\u9fff]", line) else (line.split(), " ")


def character(line: str, draw: random.Random) -> str:
    return draw.choice([*"".join(line.split()), *"!?.-=*"]) * draw.randint(10, 200)


def word(line: str, draw: random.Random) -> str:
    words, gap = pieces(line)
    return gap.join([draw.choice(words)] * draw.randint(5, 40))


def phrase(line: str, draw: random.Random) -> str:
    words, gap = pieces(line)
    start = draw.randrange(max(len(words) - 2, 1))
    return gap.join(words[start : start + draw.randint(2, 8)] * draw.randint(3, 12))


def loop(line: str, draw: random.Random) -> str:
    """A good line that gets stuck, as generated text does, for half its length again or more."""
    words, gap = pieces(line)
    last = words[-draw.randint(1, 6) :]
    return gap.join(words + last * max(4, int(draw.uniform(0.5, 2) * len(words) / len(last))))


def whole_line(line: str, draw: random.Random) -> str:
    return " ".join([line] * draw.randint(2, 4))


def blank_inside(line: str, draw: random.Random) -> str:
    words, _ = pieces(line)
    return draw.choice(words) + draw.choice(BLANKS) * draw.randint(20, 300) + draw.choice(words)


def padded_line(line: str, draw: random.Random) -> str:
    """A good line with a quarter of its length again or more in blanks, at one place or many."""
    words, gap = pieces(line)
    blank, count = draw.choice(BLANKS), max(20, int(draw.uniform(0.25, 2) * len(line.encode())))
    places = draw.choice([1, len(words)])
    for _ in range(places):
        words[draw.randrange(len(words))] += blank * -(-count // places)
    return gap.join(words)


def shuffled(line: str, draw: random.Random) -> str:
    words, gap = pieces(line)
    return gap.join(draw.sample(words, len(words)))


def gibberish(line: str, draw: random.Random) -> str:
    """Random letters, keys of the home row, or base64, of about the line's length."""
    letters = draw.choice([string.ascii_lowercase, "asdfghjkl", ""])
    if not letters:
        return b64encode(draw.randbytes(len(line))).decode()
    sizes = [draw.randint(2, 9) for _ in range(len(line) // 6 + 1)]
    return " ".join("".join(draw.choices(letters, k=size)) for size in sizes)


MAKERS: dict[str, list[Maker]] = {
    "repetition": [character, word, phrase, loop, whole_line],
    "padding": [blank_inside, padded_line],
    "shuffled": [shuffled],
    "gibberish": [gibberish],
}
# The measures were designed with the first group at hand, and then run once on the second.
DEVELOPMENT = ["hotel reviews", "goemotions", "banking77", "massive_de", "zh_shopping"]
NOT_ENGLISH = ["massive_de", "zh_shopping"]
UNSEEN = ["imdb", "dbpedia14", "tweet_emotion", "clinc150"]


def shares(model: LanguageModel, good: list[str], foreign: list[str], **options: Any) -> Any:
    """Return the share of each kind of text that is flagged, by `--junk` and by its bits alone."""
    draw = random.Random(1)
    sources = [line for line in good if len(pieces(line)[0]) >= 5][:JUNK_LINES]
    texts = {"good": good, "other language": foreign[:JUNK_LINES]}
    for makers in MAKERS.values():
        texts |= {make.__name__: [make(line, draw) for line in sources] for make in makers}
    every = [line for lines in texts.values() for line in lines]
    columns = model.score_lines(every, junk=True, **options)
    ends = np.cumsum([len(lines) for lines in texts.values()])

    def by_kind(flagged: np.ndarray) -> dict[str, float]:
        parts = zip(texts, np.split(flagged, ends[:-1]), strict=True)
        found = {name: float(part.mean()) for name, part in parts}
        for kind, makers in MAKERS.items():
            found[kind] = float(np.mean([found[make.__name__] for make in makers]))
        return found

    bits = columns["bits_per_byte"]
    by_bits = by_kind(bits > np.quantile(bits[: len(good)], 0.95))
    return {**by_kind(columns["junk"] != ""), "by bits": by_bits}


def measure(data: Path, name: str) -> dict[str, Any]:
    train, good = corpus(data, name)
    model = LanguageModel("ngram").fit(train)
    foreign = texts_of(data, "banking77" if name in NOT_ENGLISH else "massive_de", "test")
    found = {"lines": len(train), **shares(model, good, foreign)}
    if name == "hotel reviews":
        rows = read_rows(data / "tripadvisor_hotels" / "all.csv.gz")
        stubs = [text for text, _ in rows if STUB in text]
        found["stubs"] = float(np.mean(model.score_lines(stubs, junk=True)["junk"] != ""))
    return found


def measure_arpa(data: Path, work: Path) -> dict[str, Any]:
    """An ARPA file has no thresholds and no counts, so both come from 1,000 good lines."""
    train, good = corpus(data, "banking77")
    LanguageModel("ngram").fit(train[1000:]).save(path := work / "junk.arpa")
    foreign = texts_of(data, "massive_de", "test")
    found = shares(LanguageModel.load(path), good, foreign, valid=train[:1000])
    return {"lines": len(train) - 1000, **found}


def main() -> None:
    given = parser(__doc__).parse_args()
    names = [*DEVELOPMENT, *UNSEEN]
    found = {name: kept(given.work, f"junk {name}", measure, given.data, name) for name in names}
    found["banking77, ARPA and `--valid`"] = kept(
        given.work, "junk arpa", measure_arpa, given.data, given.work
    )
    hotels = found["hotel reviews"]
    found["hotel reviews, by `bits_per_byte` alone"] = {**hotels, **hotels["by bits"]}
    kinds = ["good", *MAKERS, "other language"]
    print_table(
        ["Good text", "Training lines", "Good lines lost", *map(str.capitalize, kinds[1:])],
        [
            [name, f"{row['lines']:,}", *(f"{100 * row[kind]:.1f}" for kind in kinds)]
            for name, row in found.items()
        ],
    )
    print(f"Of the hotel crawl's own stubs, {hotels['stubs']:.1%} are flagged.")


if __name__ == "__main__":
    main()
