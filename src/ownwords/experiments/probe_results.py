"""The layout of the probe's results, and their wording. See docs/how-to/probe.md."""

from typing import TypedDict

from ownwords.runtime.machine import MachineRecord
from ownwords.runtime.wording import percent


class ProbeScore(TypedDict):
    """The share of test examples that are judged rightly, with its 95% interval."""

    accuracy: float
    interval: list[float]


class ProbedEncoder(TypedDict):
    """One encoder's scores: under each probe, with the sentence in its paragraph and removed."""

    name: str
    series: str | None  # Shared by the sizes of one method that was trained for the probe.
    dim: int
    encoding_seconds: float
    paper: ProbeScore
    paper_removed: ProbeScore
    products: ProbeScore
    products_removed: ProbeScore


class SanityCheck(ProbeScore):
    """A score that is known beforehand, unless the pairs give their answer away."""

    name: str
    expected: str
    passed: bool


class ProbeRun(MachineRecord):
    """When and where the probe ran. `command` is None from Python."""

    command: str | None


class ProbeResults(TypedDict):
    """What the probe found. The best encoder comes first."""

    command: str
    verdict: str
    encoders: list[ProbedEncoder]
    checks: list[SanityCheck]
    paragraphs: int
    test_examples: int
    notes: list[str]
    run: ProbeRun


def probe_verdict(best_first: list[ProbedEncoder]) -> str:
    """Say which encoder keeps most of a paragraph, and which come close."""
    best, *others = best_first
    if best["products"]["interval"][0] <= 0.5:
        return "No encoder clearly beats guessing. Probe with more paragraphs, or other encoders."
    accuracy, removed = best["products"]["accuracy"], best["products_removed"]["accuracy"]
    keeps = "best keeps" if others else "keeps"
    sentences = [
        f"{best['name']} {keeps} what a paragraph says: from its vectors, a sentence is placed "
        f"rightly in {percent(accuracy)} of cases, where guessing gives 50%."
    ]
    close = [row["name"] for row in others if row["products"]["interval"][1] >= accuracy]
    if close:
        sentences.append(f"Too close to call: {', '.join(close)}.")
    sentences.append(
        f"With the sentence removed it is {percent(removed)}, which is due to topic and style "
        "alone."
    )
    return " ".join(sentences)
