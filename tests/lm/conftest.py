import random

import pytest

from ownwords import LanguageModel


@pytest.fixture(scope="session")
def reviews():
    """Make short lines with capitals, names and punctuation, as people write them."""

    def make(count, seed=0):
        draw = random.Random(seed)
        pick = draw.choice
        sentences = [
            lambda: f"The staff were very {pick(['friendly'] * 4 + ['frightened', 'helpful'])}.",
            lambda: f"We stayed in {pick(['New York', 'New York', 'Paris'])}, and I liked it.",
            lambda: f"It is a new {pick(['hotel', 'house', 'hostel'])} with a quick check-in.",
            lambda: f"They walked to Times Square {draw.randint(2, 9)} times on Friday!",
            lambda: f"Our {pick(['room', 'bed', 'pool'])} was square (and cost ${pick([80, 90])}).",
            lambda: f'A guest said "{pick(["lovely", "noisy"])}" about that new café.',
            lambda: f"You don't need {pick(['two', 'three', 'four'])} new square towels.",
        ]
        return [" ".join(one() for one in draw.sample(sentences, 2)) for _ in range(count)]

    return make


@pytest.fixture(scope="session")
def hotels(reviews):
    return LanguageModel("ngram").fit(reviews(600))
