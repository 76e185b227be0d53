"""Keystrokes that `lm complete --partial` saves on held-out hotel reviews, and its latency."""

import random
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from functools import cache
from heapq import nlargest
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from harness import kept, parser, print_table
from junk import hotel_reviews

from ownwords import LanguageModel

HELD_OUT, WORDS, SHOWN = 2000, 3000, (1, 3)
WORD = re.compile(r"[^\W_]+(?:'[^\W\d_]+)*")
Suggest = Callable[[str, str], list[str]]  # From the text before a word, and its first letters.
Case = tuple[str, str, str]  # The text before a word, the word, and all up to the next word.


def cases_in(reviews: list[str]) -> list[Case]:
    """Draw words at random from the reviews."""
    places = []
    for review in reviews:
        words = list(WORD.finditer(review))
        stops = [word.start() for word in words[1:]] + [len(review)]
        places += [(review, *word.span(), stop) for word, stop in zip(words, stops, strict=False)]
    drawn = random.Random(0).sample(places, WORDS)
    return [(text[:start], text[start:end], text[end:stop]) for text, start, end, stop in drawn]


def commonest_with_prefix(reviews: list[str]) -> Suggest:
    """The baseline: the commonest words, as written, that begin with just these letters."""
    counts = Counter(word for review in reviews for word in WORD.findall(review))
    words = sorted(counts)

    @cache
    def suggest(typed: str) -> list[str]:
        matches = words[bisect_left(words, typed) : bisect_left(words, typed + "\U0010ffff")]
        return nlargest(max(SHOWN), matches, key=counts.__getitem__)

    return lambda _, typed: suggest(typed)


def typing(suggest: Suggest, cases: list[Case]) -> dict[str, Any]:
    """Type each word until it is offered. Taking it costs one key, which also types a space."""
    saved = dict.fromkeys(SHOWN, 0)
    seconds = []
    for before, word, after in cases:
        waiting = set(SHOWN)
        for typed in range(len(word)):
            started = process_time()
            offered = suggest(before, word[:typed])
            seconds.append(process_time() - started)
            for shown in [shown for shown in waiting if word in offered[:shown]]:
                saved[shown] += len(word) - typed - 1 + after.startswith(" ")
                waiting.remove(shown)
            if not waiting:
                break
    keys = sum(len(word) + len(after) for _, word, after in cases)
    return {
        "saved": [saved[shown] / keys for shown in SHOWN],
        "milliseconds": (1000 * np.quantile(seconds, [0.5, 0.99])).tolist(),
    }


def measure(data: Path, name: str) -> dict[str, Any]:
    reviews = hotel_reviews(data)
    train, cases = reviews[HELD_OUT:], cases_in(reviews[:HELD_OUT])
    if name == "commonest":
        return typing(commonest_with_prefix(train), cases)
    model = LanguageModel("ngram").fit(train)
    if name == "bare":  # As an ARPA file is, without the time that writing one takes.
        model._trained().writing = None

    def suggest(before: str, typed: str) -> list[str]:
        return [word for word, _ in model.suggest(before + typed, max(SHOWN), partial=True)]

    suggest("To warm ", "u")
    return typing(suggest, cases)


def main() -> None:
    given = parser(__doc__).parse_args()
    titles = {
        "commonest": "the commonest words with that prefix",
        "words": "n-gram",
        "bare": "n-gram that has not learned case and spacing",
    }
    rows = []
    for name, title in titles.items():
        found = kept(given.work, f"autocomplete {name}", measure, given.data, name)
        times = ["" if name == "commonest" else f"{ms:.1f}" for ms in found["milliseconds"]]
        rows.append([title, *(f"{100 * share:.1f}" for share in found["saved"]), *times])
    saved = [f"Saved with {shown} shown" for shown in SHOWN]
    print_table(["Suggestions from", *saved, "Median ms", "99th percentile"], rows)


if __name__ == "__main__":
    main()
