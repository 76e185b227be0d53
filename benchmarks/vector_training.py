"""Train word vectors beside gensim and fastText, whole process against whole process.

Every side reads one prepared file with the same settings and two threads, and saves its vectors.
Finished runs are kept in the work folder; --again measures the chosen rows afresh.
"""

import re
import shutil
import sys
from pathlib import Path
from statistics import mean, median
from typing import Any

from harness import OWNWORDS, kept, parser, print_table, read_lines, run
from scipy.stats import spearmanr

from ownwords import WordVectors, evaluate_vectors

SHARED = "vector_size=100, window=5, negative=5, epochs=3, min_count=5, sample=1e-3, workers=2"
GENSIM = (
    "import sys, gensim.models as m; model = m.{}(corpus_file=sys.argv[1], " + SHARED + ", {});"
    "model.wv.save_word2vec_format(sys.argv[2], binary=True)"
)
GENSIM_SUBWORD = GENSIM.replace(
    "model.wv.save_word2vec_format(sys.argv[2], binary=True)",
    "m.fasttext.save_facebook_model(model, sys.argv[2])",
)
FASTTEXT = (
    "import sys, fasttext; fasttext.train_unsupervised(sys.argv[1], 'skipgram', dim=100, ws=5,"
    "neg=5, epoch=3, minCount=5, t=1e-3, thread=2, verbose=0).save_model(sys.argv[2])"
)
SETTINGS = ["--epochs", "3", "--sample", "0.001"]
# Each row: a peer's program, or our options.
RUNS: dict[str, str | list[str]] = {
    "cbow": ["--method", "cbow", *SETTINGS],
    "cbow-gensim": GENSIM.format("Word2Vec", "sg=0"),
    "skipgram": ["--method", "skipgram", *SETTINGS],
    "skipgram-gensim": GENSIM.format("Word2Vec", "sg=1"),
    "subword": ["--method", "subword", *SETTINGS],
    "subword-fasttext": FASTTEXT,
    "subword-gensim": GENSIM_SUBWORD.format("FastText", "sg=1"),
    # At gensim's learning rate.
    "cbow-0.025": ["--method", "cbow", "--learning-rate", "0.025", *SETTINGS],
    "skipgram-0.025": ["--method", "skipgram", "--learning-rate", "0.025", *SETTINGS],
    "glove": ["--method", "glove"],
    "glove-paper": ["--method", "glove", "--negatives", "0"],
}
SLOW = ("subword-fasttext", "subword-gensim", "glove-paper")
COSTS = {"seconds": "seconds", "cpu_seconds": "CPU seconds", "megabytes": "peak MB"}


def prepare(data: Path, path: Path) -> None:
    """Write lower-cased runs of letters and digits, at most 1,000 to a line."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for article in read_lines(data / "wikipedia_en/unlabelled.txt.gz"):
            words = re.findall(r"[^\W_]+", article.lower())
            file.writelines(
                " ".join(words[i : i + 1000]) + "\n" for i in range(0, len(words), 1000)
            )


def ours(corpus: Path, output: Path, options: list[str], seed: int) -> dict[str, Any]:
    """Run `ownwords vectors train`, and return its time and memory."""
    fixed = "--tokenizer", "whitespace", "--threads", 2, "--seed", seed, "--quiet", "--json"
    return run(*OWNWORDS, "vectors", "train", corpus, "-o", output, *options, *fixed)


def measure(how: str | list[str], corpus: Path, sets: Path, seed: int) -> dict[str, Any]:
    """Train one row of `RUNS`, and return its time, memory and scores."""
    if isinstance(how, str):
        output = corpus.with_name("peer.bin")
        result = run(sys.executable, "-c", how, corpus, output)
    else:
        output, sample = corpus.with_name("ours"), corpus.with_name("sample.txt")
        sample.write_text("warm the kernel cache\n" * 5000)
        ours(sample, output, how, seed)
        result = ours(corpus, output, how, seed)
    result |= score(output, sets)
    if output.is_dir():
        shutil.rmtree(output)
    else:
        output.unlink()
    return result


def score(path: Path, sets: Path) -> dict[str, Any]:
    """Return the scores on the four sets, and how many of the rare pairs took part."""
    vectors = WordVectors.load(path, cache=False)
    results = evaluate_vectors(vectors, [sets / "wordsim353.tsv", sets / "simlex999.tsv"])["sets"]
    results += evaluate_vectors(vectors, sets / "questions-words.txt", limit=15_000)["sets"]
    # Rare Words is scored on every pair that can be given vectors, from subwords too.
    pairs = [
        line.lower().split("\t") for line in (sets / "rare_words.tsv").read_text().splitlines()
    ]
    pairs = [pair for pair in pairs if vectors.lookup(pair[:2])[1].all()]
    cosines = [vectors.similarity(first, second) for first, second, _ in pairs]
    rare = spearmanr(cosines, [float(pair[2]) for pair in pairs]).statistic
    return {"scores": [*(row["score"] for row in results), rare], "pairs": len(pairs)}


def main() -> None:
    """Print the medians of time and memory, and the means of the scores."""
    options = parser(__doc__)
    options.add_argument("--rows", nargs="+", choices=RUNS, default=RUNS, help="by default, all")
    options.add_argument("--again", action="store_true", help="forget these rows' earlier runs")
    options.add_argument("--runs", type=int, default=1)
    options.add_argument("--slow-runs", type=int, default=1, help=f"for {', '.join(SLOW)}")
    flags = options.parse_args()
    work = flags.work / "vector_training"
    corpus = work / "corpus.txt"
    results = {name: [] for name in flags.rows}
    if not corpus.exists():
        prepare(flags.data, corpus)
    for seed in range(flags.runs):
        for name in results:
            if flags.again:
                (work / f"{name} {seed}.json").unlink(missing_ok=True)
            if name not in SLOW or seed < flags.slow_runs:
                arguments = RUNS[name], corpus, flags.data / "word_eval", seed
                results[name].append(kept(work, f"{name} {seed}", measure, *arguments))
    rows = []
    for name, runs in results.items():
        scores = [mean(column) for column in zip(*(one["scores"] for one in runs), strict=True)]
        costs = (f"{median(one[cost] for one in runs):,.1f}" for cost in COSTS)
        quality = (f"{value:.3f}" for value in (*scores[:3], mean(scores[:3]), scores[3]))
        rows.append([name, len(runs), *costs, *quality])
    sets = ["WordSim-353", "SimLex-999", "analogies", "mean of three", "Rare Words"]
    print_table(["method", "runs", *COSTS.values(), *sets], rows)


if __name__ == "__main__":
    main()
