"""What each of `fit`'s aids for short texts adds: its accuracy with the aid, less that without."""

from functools import partial
from typing import Any
from unittest.mock import patch

from accuracy import Results, ours, print_percents
from draws import SHORT, Draw
from harness import Row, parser

from ownwords.encoders.training.content import ContentSettings

SETS = [*SHORT, "ag_news"]
# The default candidates, other than `prototypes`.
OTHER_METHODS = ["onehot", "tfidf", "nbsvm", "nb-tfidf", "spelling", "content"]
# Each column: the side that has the aid, and the side that lacks it.
AIDS = {
    "prototypes": ("`fit`", "no prototypes"),
    "class names": ("`fit`", "numbered classes"),
    "subwords and neighbours": ("`fit`", "plain `fit`"),
    "the same in `content` alone": ("content", "plain content"),
}


def with_numbered_classes(draw: Draw) -> dict[str, Any]:
    """Number the classes in their own order, since a number is never read as a name."""
    classes = sorted({label for _, label in draw.train + draw.test})
    numbers = {label: f"{number:03}" for number, label in enumerate(classes)}

    def numbered(rows: list[Row]) -> list[Row]:
        return [(text, numbers[label]) for text, label in rows]

    return ours({}, Draw(numbered(draw.train), draw.unlabelled, numbered(draw.test)))


def with_plain_content(options: dict[str, Any], draw: Draw) -> dict[str, Any]:
    """Train `content` as it is trained on long texts."""
    with patch.object(ContentSettings, "suiting", return_value=ContentSettings()):
        return ours(options, draw)


def main() -> None:
    given = parser(__doc__).parse_args()
    results = Results(given.data, given.work)
    results.ours |= {
        "no prototypes": partial(ours, {"method": OTHER_METHODS}),
        "numbered classes": with_numbered_classes,
        "plain `fit`": partial(with_plain_content, {}),
        "plain content": partial(with_plain_content, {"method": "content"}),
    }
    gains = {
        name: [
            results.accuracy(having, name) - results.accuracy(lacking, name)
            for having, lacking in AIDS.values()
        ]
        for name in SETS
    }
    print_percents(list(AIDS), gains, total=True)


if __name__ == "__main__":
    main()
