"""The steps of the loop from labelling to fitting, which several commands name."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from ownwords.cli.steps import Step, again, each_again, unused

_UNREADABLE = OSError, ValueError, LookupError, TypeError  # A report may be gone, or elsewhere.


@dataclass(frozen=True, kw_only=True)
class Pile:
    """The user's texts, and the options that every command of the loop must repeat."""

    data: str
    answers: Sequence[str] = ()
    classes: str | Path | None = None
    transformer: str | None = None
    reading: dict[str, object] = field(default_factory=dict)  # The flags for files and labels.

    def label(self, purpose: str) -> Step:
        """Go on labelling in the browser, or in a spreadsheet with several files of answers."""
        if len(self.answers) > 1:
            return self.suggest(purpose)
        output = again(self.answers[0]) if self.answers else unused("labels.csv")
        return self._step(purpose, "label", output=output, classes=self.classes)

    def suggest(self, purpose: str, output: str | None = None) -> Step:
        """Write more texts to label to `output`, or else below the latest answers."""
        others = each_again(self.answers)
        if output is None:
            output = others.pop() if others else unused("labels.csv")
        return self._step(purpose, "suggest", output=output, answers=others, classes=self.classes)

    def audit(self, purpose: str) -> Step:
        """Look for wrong labels."""
        answers = each_again(self.answers)
        return self._step(purpose, "audit", answers=answers, output=unused("audit"))

    def fit(self, purpose: str, output: str | Path | None = None, **more: object) -> Step:
        """Train a classifier, by default in a new folder, at the last model's precision."""
        output, answers = output or unused("model"), each_again(self.answers)
        more.setdefault("precision", precision_before(Path(output)))
        return self._step(
            purpose, "fit", answers=answers, classes=self.classes, output=output, **more
        )

    def _step(self, purpose: str, command: str, **options: object) -> Step:
        options |= {"transformer": self.transformer, **self.reading}
        return Step(purpose, command, again(self.data), **options)


def labels_behind(model: Path) -> list[str]:
    """Return the files of labels that a model was fitted on, if they are still where they were."""
    try:
        results = _results_of(model)
        words = shlex.split(results["run"]["command"] or "")
        has_labels = results["labelled"] > 0
    except _UNREADABLE:
        return []
    files = [path for flag, path in pairwise(words) if flag == "--answers"]
    files += [word.partition("=")[2] for word in words if word.startswith("--answers=")]
    if not files and has_labels and words[1:2] == ["fit"]:
        files = words[2:3]
    return [path for path in files if Path(path).is_file()]


def older_model(output: Path) -> Path | None:
    """Return the model before one that was named by `unused`, as model is before model-2."""
    name, _, number = output.name.rpartition("-")
    if not (name and number.isdecimal()):
        return None
    older = output.with_name(name if int(number) == 2 else f"{name}-{int(number) - 1}")
    return older if older.is_dir() else None


def precision_before(output: Path) -> float | None:
    """Return the precision that the model before this one was fitted for, if any."""
    if (older := older_model(output)) is None:
        return None
    try:
        return float(_results_of(older)["promise"]["precision"])
    except _UNREADABLE:
        return None


def _results_of(model: Path) -> Any:
    return json.loads((model / "results.json").read_text("utf-8"))
