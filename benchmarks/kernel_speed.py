"""How near the word2vec kernels come to the processor's peak.

Everything runs on one thread, on the Wikipedia sample, at 100 dimensions.
"""

import time
from collections.abc import Callable

import numpy as np
from harness import parser, print_table, read_lines
from numba import njit

from ownwords.runtime.arrays import Floats
from ownwords.runtime.simd import LANES, fma, load, total
from ownwords.runtime.threads import SERIAL
from ownwords.text.corpus import Corpus
from ownwords.text.tokenizer import Tokenizer
from ownwords.vectors.training import word2vec
from ownwords.vectors.training.options import VectorOptions

DIM = 100


@njit
def spin(rounds: int, x: Floats) -> float:
    """Ten independent multiply-adds a round, all in registers."""
    m = load(x, 0)
    a, b, c, d, e = load(x, 1), load(x, 2), load(x, 3), load(x, 4), load(x, 5)
    f, g, h, i, j = load(x, 6), load(x, 7), load(x, 8), load(x, 9), load(x, 10)
    for _ in range(rounds):
        a, b, c, d, e = fma(m, m, a), fma(m, m, b), fma(m, m, c), fma(m, m, d), fma(m, m, e)
        f, g, h, i, j = fma(m, m, f), fma(m, m, g), fma(m, m, h), fma(m, m, i), fma(m, m, j)
    return total(a + b + c + d + e + f + g + h + i + j)


def quickest(job: Callable[[], object], runs: int = 2) -> float:
    """The first run also compiles."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def print_word2vec_speeds(corpus: Corpus) -> None:
    """Compare the second epoch's arithmetic with what the processor can do."""
    peak = 10**8 * 10 * LANES * 2 / quickest(lambda: spin(10**8, np.ones(64, np.float32)), 3)
    rows = [["multiply-adds in registers", f"{peak / 1e9:.0f}", "100%"]]
    for name, trainer in (("skip-gram", word2vec.SKIPGRAM), ("CBOW", word2vec.CBOW)):
        epoch = trainer.train_on_corpus(corpus, VectorOptions(epochs=2), 0, SERIAL).epochs[-1]
        # An example meets six output rows, each with one dot product and two updates.
        speed = epoch.examples * 6 * 3 * DIM * 2 / epoch.seconds
        rows.append([name, f"{speed / 1e9:.1f}", f"{speed / peak:.0%}"])
    print_table(["one core", "GFLOP/s", "of peak"], rows)


def main() -> None:
    """Print the table."""
    data = parser(__doc__).parse_args().data
    corpus = Corpus.build(read_lines(data / "wikipedia_en/unlabelled.txt.gz"), Tokenizer())
    print_word2vec_speeds(corpus)


if __name__ == "__main__":
    main()
