"""The language models beside the published figures, at a scale that two cores can run."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from draws import permuted
from harness import OWNWORDS, kept, parser, print_table, read_lines, read_rows, run

from ownwords.text.corpus import Corpus
from ownwords.text.tokenizer import Tokenizer

AS_IT_IS = "--tokenizer", "whitespace"
GRID_LINES, MODEL_REVIEWS, HELD_REVIEWS = 8400, 2000, 200


def figure(number: float | None, places: int = 1) -> str:
    """Write a number for a table's cell, which None leaves empty."""
    return "" if number is None else f"{number:,.{places}f}"


class Bench:
    """The parts of the benchmark. Each prints a table, and keeps its runs in `work`."""

    def __init__(self, data: Path, work: Path) -> None:
        self.data = data
        self.work = work / "language-models"
        self.ptb = {side: data / f"ptb/ptb.{side}.txt.gz" for side in ("train", "valid", "test")}
        self.work.mkdir(parents=True, exist_ok=True)

    def command(self, name: str, *arguments: object) -> Any:
        """Run a command, unless its result is kept under this name; return its JSON."""
        return kept(self.work, name, run, *OWNWORDS, *arguments, "--quiet", "--json")

    def train(self, name: str, *arguments: object) -> Any:
        """Train a model into the folder of this name."""
        return self.command(name, "lm", "train", *arguments, "-o", self.work / name)

    def evaluate(self, name: str, *arguments: object) -> Any:
        """Measure a perplexity, and keep it beside the training of this name."""
        return self.command(f"{name} test", "lm", "evaluate", *arguments)

    def lines(self, name: str, lines: Iterable[str]) -> Path:
        """Return a file of these lines, which is written only once."""
        path = self.work / f"{name}.txt"
        if not path.exists():
            path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return path

    def _ptb(self, name: str, *options: object) -> Any:
        return self.train(
            name, self.ptb["train"], "--valid", self.ptb["valid"], *AS_IT_IS, *options
        )

    def paper(self) -> None:
        """One epoch of the published LSTM on the Penn Treebank."""
        result = self._ptb("paper", "--size", "paper", "--epochs", 1)
        row = [result["parameters"], figure(result["validation"]["perplexity"]), result["seconds"]]
        print_table(["parameters", "validation after one epoch", "seconds"], [row])

    def small(self) -> None:
        """The n-gram model, the small LSTM and their mixture on the Penn Treebank."""
        rows = []
        test = self.ptb["test"]
        for name, options in {"ngram": ("--method", "ngram"), "small": ("--epochs", 8)}.items():
            trained, result = self._ptb(name, *options), self.evaluate(name, self.work / name, test)
            figures = trained["validation"]["perplexity"], result["perplexity"], trained["seconds"]
            rows.append([name, *map(figure, figures), result["tokens"]])
        mix = "--mix", self.work / "ngram", "--valid", self.ptb["valid"]
        result = self.evaluate("mixed", self.work / "small", test, *mix)
        rows.append(["both", "", figure(result["perplexity"]), "", result["tokens"]])
        print_table(["ptb", "validation", "test", "seconds", "tokens"], rows)

    def wikipedia(self) -> Path:
        """Tokenised beforehand, so that KenLM reads the same tokens."""

        def tokenised() -> Iterator[str]:
            texts = read_lines(self.data / "wikipedia_en/unlabelled.txt.gz")
            corpus = Corpus.build(texts, Tokenizer())
            words = list(corpus.vocabulary)
            for text in range(len(corpus)):
                yield " ".join(words[i] for i in corpus.ids(text, text + 1)[0].tolist())

        return self.lines("wikipedia", tokenised())

    def softmax(self) -> None:
        """Equal minutes with a vocabulary of 100,000."""
        lines = self.wikipedia().read_text("utf-8").splitlines()
        words = " ".join(lines[-12:]).split()[:20_000]
        valid = self.lines("wikipedia valid", [" ".join(words)])
        rows = []
        text = self.lines("wikipedia train", lines[:-12])
        for kind in ("full", "sampled"):
            options = "--valid", valid, *AS_IT_IS, "--softmax", kind, "--minutes", 1.5
            result = self.train(f"softmax {kind}", text, *options)
            epoch = result["epochs"][0]
            figures = epoch["steps"] / epoch["seconds"], result["validation"]["perplexity"]
            rows.append([kind, result["vocabulary"], *map(figure, (*figures, result["megabytes"]))])
        print_table(["softmax", "vocabulary", "steps a second", "perplexity", "peak MB"], rows)

    def compare(self, name: str, *arguments: object) -> Any:
        """Run `lm compare` into the folder of this name."""
        return self.command(name, "lm", "compare", *arguments, "-o", self.work / name)

    def grid(self) -> None:
        """The 20 ways to tie, freeze and pretrain, on a fifth of the Penn Treebank."""
        lines = read_lines(self.ptb["train"])
        part, rest = self.lines("part", lines[:GRID_LINES]), self.lines("rest", lines[GRID_LINES:])
        held = "--valid", self.ptb["valid"], "--test", self.ptb["test"]
        options = "--pretrain", rest, *held, *AS_IT_IS, "--grid", "--epochs", 6
        result = self.compare("grid", part, *options)
        rows = [
            [row["published"]["row"], row["name"], figure(row["validation_perplexity"])]
            for row in result["candidates"]
            if row["published"]
        ]
        print_table(["published row", "tables", "validation"], sorted(rows))
        print(*result["findings"], "", sep="\n")

    def reviews(self) -> dict[str, Path]:
        """The evaluation reviews are of other films than the unlabelled ones."""
        test = permuted(read_rows(self.data / "imdb/test.csv.gz"), 0)
        barred = dict(test)
        held = [text for text, _ in test[-2 * HELD_REVIEWS :]]
        others = [t for t in read_lines(self.data / "imdb/unlabelled.txt.gz") if t not in barred]
        others = [text for text, _ in permuted([(text, "") for text in others], 0)]
        parts = {
            "train": others[:MODEL_REVIEWS],
            "rest": others[MODEL_REVIEWS:],
            "valid": held[:HELD_REVIEWS],
            "test": held[HELD_REVIEWS:],
        }
        return {
            name: self.lines(f"reviews {name}", (t.replace("<br /><br />", " ") for t in texts))
            for name, texts in parts.items()
        }

    def recipe(self) -> None:
        """The in-domain recipe on film reviews, with words and with BPE."""
        files = self.reviews()
        rows = []
        held = "--valid", files["valid"], "--test", files["test"]
        more = {"words": ("--transformer", "openai-community/gpt2"), "bpe": ()}
        for tokenizer, extra in more.items():
            options = "--pretrain", files["rest"], *held, "--tokenizer", tokenizer, "--epochs", 6
            result = self.compare(f"recipe {tokenizer}", files["train"], *options, *extra)
            for row in [*result["candidates"], *result["references"]]:
                figures = (
                    row.get("validation_perplexity"),
                    row["perplexity"],
                    row["word_perplexity"],
                )
                bits = figure(row["bits_per_byte"], 3)
                rows.append([tokenizer, row["name"], *map(figure, figures), bits])
        print_table(["tokens", "model", "validation", "test", "per word", "bits per byte"], rows)


PARTS = ("small", "paper", "softmax", "grid", "recipe")

if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = options.parse_args()
    bench = Bench(arguments.data, arguments.work)
    for part in arguments.parts:
        getattr(bench, part)()
