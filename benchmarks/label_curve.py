"""Draw test accuracy against the number of labels, as an SVG picture."""

from pathlib import Path

import matplotlib.pyplot as plt
from accuracy import Results
from harness import parser

COUNTS = 100, 500, 2000
SETS = {"imdb": "Film reviews, 2 classes", "20newsgroups": "Newsgroup posts, 20 classes"}
SIDES = {
    "`fit`": ("ownwords", "#0b62c4"),
    "TF-IDF": ("TF-IDF", "#555"),
    "fastText": ("fastText", "#c25e00"),
}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--picture", type=Path, default=Path("docs/images/label-curve.svg"))
    given = options.parse_args()
    results = Results(given.data, given.work)
    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "ownwords", "font.size": 11}
    figure, panels = plt.subplots(1, len(SETS), figsize=(8.4, 3.2), layout="constrained")
    for panel, (name, title) in zip(panels, SETS.items(), strict=True):
        for side, (label, colour) in SIDES.items():
            scores = [100 * results.accuracy(side, name, count) for count in COUNTS]
            panel.semilogx(COUNTS, scores, "o-", color=colour, label=label)
        panel.set_xticks(COUNTS, [f"{count:,}" for count in COUNTS])
        panel.set(title=title, xlabel="Labelled texts", ylabel="Test accuracy, %")
        panel.minorticks_off()
        panel.grid(axis="y", color="#e5e5e5")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].legend(frameon=False, loc="lower right")
    given.picture.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(given.picture, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
