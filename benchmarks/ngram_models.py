"""N-gram models of order 5 beside KenLM: training, a memory limit, pruning and scoring.

KenLM's rows need its programs `lmplz` and `build_binary` on the PATH, and its Python module.
"""

import shutil
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from harness import OWNWORDS, in_turn, kept, parser, print_table, run
from language_models import AS_IT_IS, Bench, figure

from ownwords import LanguageModel

NGRAM = "--method", "ngram", *AS_IT_IS
PRUNINGS = "0", "0 0 1", "0 1 2 3", "1"
CALLS = 150_000
SCORE_WITH_KENLM = """
import csv, sys, kenlm
model = kenlm.Model(sys.argv[1])
with open(sys.argv[2], encoding="utf-8") as lines, open(sys.argv[3], "w", encoding="utf-8") as out:
    csv.writer(out).writerows((line[:-1], round(model.score(line), 4)) for line in lines)
"""


def checksum(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 24):
            crc = zlib.crc32(piece, crc)
    return crc


def entries(path: Path) -> dict[bytes, tuple[float, float]]:
    """Read an ARPA file's probabilities and back-off weights, with none of our code."""
    with path.open("rb") as file:
        rows = (line.rstrip(b"\n").split(b"\t") for line in file if b"\t" in line)
        found = {gram: (float(first), float(*rest)) for first, gram, *rest in rows}
    found[b"<s>"] = 0, found[b"<s>"][1]  # It is never predicted, so its probability is a custom.
    return found


def print_costs(title: str, runs: dict[str, Any]) -> None:
    rows = [
        [name, figure(cost["seconds"]), figure(cost["cpu_seconds"]), figure(cost["megabytes"], 0)]
        for name, cost in runs.items()
        if cost is not None
    ]
    print_table([title, "Seconds", "CPU seconds", "Peak MB"], rows)


class NgramBench(Bench):
    """The parts of the benchmark. Ours and KenLM's read the same tokenised text."""

    def __init__(self, data: Path, work: Path) -> None:
        super().__init__(data, work)
        self.arpa = self.work / "ngram.arpa"
        self.lmplz, self.build_binary = shutil.which("lmplz"), shutil.which("build_binary")

    def compile_kernels(self) -> None:
        """Train, save and score once, so that no timing includes compilation."""
        text = self.lines("ngram warm", islice(self.sentences(0), 1000))
        model = LanguageModel("ngram", tokenizer="whitespace").fit(text.read_text().splitlines())
        model.save(self.arpa)
        model.score_lines(["the"])
        LanguageModel.load(self.arpa).log10_probability("the")

    def articles(self) -> Iterator[str]:
        with self.wikipedia().open(encoding="utf-8", newline="\n") as file:
            yield from (line.rstrip("\n") for line in file)

    def sentences(self, first: int, step: int = 2) -> Iterator[str]:
        """Yield the sentences of every so many articles."""
        for article in islice(self.articles(), first, None, step):
            yield from article.replace(" . ", " .\n").split("\n")

    def _train(self, text: Path, output: Path, *options: object) -> Any:
        self.arpa.unlink(missing_ok=True)  # Removing the last file is no part of the time.
        return run(
            *OWNWORDS, "lm", "train", text, "-o", output, *NGRAM, "--quiet", "--json", *options
        )

    def _train_with_lmplz(self, text: Path, *options: object) -> Any:
        self.arpa.unlink(missing_ok=True)
        files = "-T", self.work, "--text", text, "--arpa", self.arpa
        return run(self.lmplz, "-o", 5, *files, *options)

    def ours(self, *options: object) -> Any:
        """Measure the training of all the text to ARPA, and note the file's checksum."""

        def measure() -> Any:
            cost = self._train(self.wikipedia(), self.arpa, "--threads", 2, *options)
            return {**cost, "checksum": checksum(self.arpa)}

        return kept(self.work, " ".join(map(str, ("ngram to arpa", *options))), measure)

    def theirs(self, *options: object) -> Any:
        """Measure the same with lmplz, if it is there."""
        if self.lmplz is None:
            return None
        name = " ".join(map(str, ("lmplz", *options)))
        return kept(self.work, name, self._train_with_lmplz, self.wikipedia(), *options)

    def _to_folder(self, name: str, text: Path, *options: object) -> Any:
        folder = self.work / "ngram folder"
        cost = kept(self.work, name, self._train, text, folder, "--threads", 2, *options)
        shutil.rmtree(folder, ignore_errors=True)
        return cost

    def training(self) -> None:
        """Time and memory with the default limit."""
        runs = {
            "ownwords, to a folder": self._to_folder("ngram to folder", self.wikipedia()),
            "ownwords, to ARPA": self.ours(),
            "`lmplz -S 4G`, to ARPA": self.theirs("-S", "4G"),
        }
        print_costs("Training", runs)

    def memory(self) -> None:
        """The same within half a gigabyte, and within a tenth."""
        ours = {f"`--memory {limit}`": self.ours("--memory", limit) for limit in (0.5, 0.1)}
        print_costs("To ARPA", {**ours, "`lmplz -S 500M`": self.theirs("-S", "500M")})
        checksums = {cost["checksum"] for cost in (self.ours(), *ours.values())}
        print("Our files are the same.\n" if len(checksums) == 1 else "OUR FILES DIFFER.\n")

    def pruning(self) -> None:
        """The cost of a pruned model."""
        pruned = "--prune", 0, 0, 1
        ours = self.ours(*pruned)
        runs = {"ownwords": ours, "`lmplz -S 4G`": self.theirs("-S", "4G", *pruned)}
        print_costs(f"`--prune 0 0 1`, {ours['parameters']:,} n-grams", runs)

    def agreement(self) -> None:
        """Every entry of a model of a fortieth of the text, against lmplz's."""
        if self.lmplz is None:
            return
        text = self.lines("ngram fortieth", self.sentences(0, 40))

        def compare(counts: list[str]) -> Any:
            self._train(text, self.arpa, "--prune", *counts)
            ours = entries(self.arpa)
            self._train_with_lmplz(text, "-S", "500M", "--prune", *counts)
            theirs = entries(self.arpa)
            pairs = np.array([(ours[gram], theirs[gram]) for gram in ours if gram in theirs])
            gap = np.abs(pairs[:, 0] - pairs[:, 1]).max()
            return {"ours": len(ours), "theirs": len(theirs), "shared": len(pairs), "gap": gap}

        rows = []
        for counts in PRUNINGS:
            found = kept(self.work, f"ngram agreement {counts}", compare, counts.split())
            sizes = (f"{found[name]:,}" for name in ("ours", "theirs", "shared"))
            rows.append([counts, *sizes, f"{found['gap']:.1e}"])
        print_table(["`--prune`", "Ours", "KenLM's", "In both", "Largest gap, log10"], rows)

    def _copies(self, copies: int) -> Iterator[str]:
        """Copy a third of the text. Each copy swaps every word for another, for new n-grams."""
        articles = [article.split(" ") for article in islice(self.articles(), 0, None, 3)]
        words = [word for word, _ in Counter(chain.from_iterable(articles)).most_common()]
        for shift in range(copies):
            swapped = dict(zip(words, words[shift:] + words[:shift], strict=True))
            yield from (" ".join(map(swapped.get, article)) for article in articles)

    def scale(self) -> None:
        """Ten times the tokens and n-grams, with the same vocabulary."""
        runs = {}
        for copies in (1, 10):
            text = self.lines(f"ngram copies {copies}", self._copies(copies))
            cost = self._to_folder(f"ngram scale {copies}", text, "--memory", 0.2)
            runs[f"{cost['tokens']:,} tokens, {cost['parameters']:,} n-grams"] = cost
        print_costs("`--memory 0.2`, to a folder", runs)

    def _half_models(self) -> tuple[Path, Path]:
        """Return a model of every other article, as our folder and as KenLM's hash tables."""
        folder, binary = self.work / "ngram half", self.work / "ngram half.binary"
        if not binary.exists():
            self._train(self.lines("ngram even", self.sentences(0)), folder)
            run(*OWNWORDS, "lm", "convert", folder, "-o", self.arpa, "--quiet")
            run(self.build_binary, "probing", self.arpa, binary)
        return folder, binary

    def scoring(self) -> None:
        """Score the other articles' sentences."""
        if self.build_binary is None or find_spec("kenlm") is None:
            return
        folder, binary = self._half_models()
        text, out = self.lines("ngram odd", self.sentences(1)), self.work / "ngram scores.csv"
        ours = *OWNWORDS, "lm", "score", folder, text, "-o", out, "--quiet", "--threads"
        theirs = sys.executable, "-c", SCORE_WITH_KENLM, binary, text, out
        runs = {
            "`lm score`, two threads": kept(self.work, "ngram score 2", run, *ours, 2),
            "`lm score`, one thread": kept(self.work, "ngram score 1", run, *ours, 1),
            "KenLM's module": kept(self.work, "kenlm score", run, *theirs),
        }
        print_costs("A file, whole process", runs)
        found = kept(self.work, "ngram calls", self._time_calls, folder, binary, text)
        rows = [[name, figure(micros, 2)] for name, micros in found["microseconds"].items()]
        print_table([f"{found['sentences']:,} sentences", "Microseconds each"], rows)
        print(f"The scores differ by at most {found['gap']:.1e}.\n")

    def _time_calls(self, folder: Path, binary: Path, text: Path) -> Any:
        import kenlm

        lines = text.read_text("utf-8").split("\n")[:CALLS]
        ours, theirs = LanguageModel.load(folder), kenlm.Model(str(binary))

        def in_one_call(threads: int) -> Any:
            return ours.set_params(n_jobs=threads).score_lines(lines)["log10_probability"]

        jobs = {
            "`score_lines`, two threads": lambda: in_one_call(2),
            "`score_lines`, one thread": lambda: in_one_call(1),
            "`log10_probability`, a call each": lambda: list(map(ours.log10_probability, lines)),
            "KenLM's `score`, a call each": lambda: list(map(theirs.score, lines)),
        }
        gap = np.ptp([job() for job in jobs.values()], axis=0).max()
        microseconds = np.array(in_turn(3, *jobs.values())) / len(lines) * 1e6
        by_name = dict(zip(jobs, microseconds.tolist(), strict=True))
        return {"sentences": len(lines), "gap": gap, "microseconds": by_name}

    def reading(self) -> None:
        """Open our own ARPA file of all the text, and save it as a folder."""
        folder = self.work / "ngram folder"

        def measure() -> Any:
            self._train(self.wikipedia(), self.arpa)
            return run(*OWNWORDS, "lm", "convert", self.arpa, "-o", folder, "--quiet")

        print_costs("Reading", {"`lm convert`": kept(self.work, "ngram from arpa", measure)})
        shutil.rmtree(folder, ignore_errors=True)


PARTS = ("training", "memory", "pruning", "agreement", "scale", "scoring", "reading")

if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = options.parse_args()
    bench = NgramBench(arguments.data, arguments.work)
    bench.compile_kernels()
    for part in arguments.parts:
        getattr(bench, part)()
    bench.arpa.unlink(missing_ok=True)
