"""Search: quality by ir-measures, speed beside bm25s, and time, memory and recall at scale."""

import re
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import bm25s
import ir_measures
import numpy as np
import Stemmer
from harness import (
    OWNWORDS,
    in_turn,
    kept,
    parser,
    print_table,
    read_lines,
    read_rows,
    run,
    write_rows,
)
from search_tasks import DEVELOPMENT, Task, scifact, some

import ownwords
from ownwords.jobs.opening import open_index
from ownwords.runtime.threads import one_blas_thread

PARTS = ("quality", "speed", "scale")
TURNS = 5


class Peer:
    """bm25s as its documentation advises for speed and quality: Numba, stems and stop words."""

    def __init__(self, texts: list[str], language: str = "english") -> None:
        self.options = {
            "stopwords": language,
            "stemmer": Stemmer.Stemmer(language),
            "show_progress": False,
        }
        self.model = bm25s.BM25(backend="numba")
        self.model.index(bm25s.tokenize(texts, **self.options), show_progress=False)

    def search(self, queries: list[str]) -> Any:
        tokens = bm25s.tokenize(queries, **self.options)
        return self.model.retrieve(tokens, k=10, n_threads=1, show_progress=False).documents


def ndcg(task: Task, rankings: Any) -> float:
    judged = {str(q): dict.fromkeys(map(str, rows), 1) for q, rows in enumerate(task.relevant)}
    found = {
        str(query): {str(row): float(-rank) for rank, row in enumerate(rows)}
        for query, rows in enumerate(rankings)
    }
    measure = ir_measures.nDCG @ 10
    total = sum(metric.value for metric in ir_measures.iter_calc([measure], judged, found))
    return 100 * total / len(task.queries)  # A query without a result counts as 0.


def score(task: Task, index: ownwords.SearchIndex, weight: float | None = None) -> float:
    found = index.search_many(task.queries, vector_weight=weight)
    return ndcg(task, [[hit["row"] for hit in hits] for hits in found])


def saved_index(path: Path, texts: list[str], **options: Any) -> ownwords.SearchIndex:
    if not path.exists():
        ownwords.SearchIndex(texts, **options).save(path)
    return ownwords.load(path)


def quality(name: str, task: Task, work: Path) -> dict[str, float]:
    index = saved_index(work / f"index-{name}", task.documents)
    peer = Peer(task.documents, "german" if name == "german" else "english")
    return {
        "bm25s": ndcg(task, peer.search(task.queries)),
        "keywords only": score(task, index, 0),
        "vectors only": score(task, index, 1),
        "default": score(task, index),
    }


def with_transformer(name: str, task: Task, work: Path) -> dict[str, float]:
    index = saved_index(work / f"index-{name}-auto", task.documents, transformer="auto")
    return {"vectors only": score(task, index, 1), "default": score(task, index)}


def speed(name: str, task: Task, work: Path) -> dict[str, float]:
    """Return CPU seconds on one thread, from raw strings, with everything compiled."""
    texts, queries = task.documents, task.queries
    saved_index(work / f"index-{name}", texts)
    index, peer = open_index(work / f"index-{name}"), Peer(texts)
    public = ownwords.SearchIndex._of(index)
    weight = index.vector_weight(None)
    searches = {
        "bm25s": lambda: peer.search(queries),
        "keywords": lambda: index.rank(queries, 10, 0.0),
        "blend": lambda: index.rank(queries, 10, weight),
        "keywords with texts": lambda: index.hits(index.rank(queries, 10, 0.0)),
        "blend with texts": lambda: index.hits(index.rank(queries, 10, weight)),
        "bm25s singly": lambda: [peer.search([query]) for query in queries],
        "keywords singly": lambda: [public.search(query, vector_weight=0) for query in queries],
        "blend singly": lambda: [public.search(query) for query in queries],
    }
    builds = {
        "bm25s indexing": lambda: Peer(texts),
        "keyword indexing": lambda: ownwords.SearchIndex(texts, keywords_only=True, n_jobs=1),
    }
    with one_blas_thread():
        in_turn(1, *searches.values(), lambda: ownwords.SearchIndex(texts[:9], keywords_only=True))
        seconds = in_turn(TURNS, *searches.values(), clock=time.process_time)
        building = in_turn(1, *builds.values(), clock=time.process_time)
    return {
        **{key: value / len(queries) for key, value in zip(searches, seconds, strict=True)},
        **dict(zip(builds, building, strict=True)),
    }


def sentences(data: Path, count: int) -> Task:
    """Sentences of film reviews. The queries are the first six words of other ones."""
    reviews = read_lines(data / "imdb/unlabelled.txt.gz")
    reviews += [text for n in ("train", "test") for text, _ in read_rows(data / f"imdb/{n}.csv.gz")]
    end = re.compile(r"(?<=[.!?]) |(?:<br />)+")
    found = some((s for text in reviews for s in end.split(text) if len(s) > 15), count + 300)
    return Task(found[300:], [" ".join(text.split()[:6]) for text in found[:300]], [])


def scale(data: Path, count: int, work: Path) -> dict[str, float]:
    task, folder = sentences(data, count), work / f"index-sentences-{count}"
    texts = write_rows(work / "sentences.csv", ["id", "text"], enumerate(task.documents))
    built = run(*OWNWORDS, "index", texts, "-o", folder, "--threads", 1, "--quiet")
    asked = run(*OWNWORDS, "search", folder, task.queries[0], "--threads", 1, "--quiet")
    index = open_index(folder)
    exact = replace(index, vectors=replace(index.vectors, graph=None))
    figures = {
        "index, CPU s": built["cpu_seconds"],
        "index, peak MB": built["megabytes"],
        "folder, MB": sum(file.stat().st_size for file in folder.iterdir()) / 1e6,
        "one search command, CPU s": asked["cpu_seconds"],
    }
    weight, few = index.vector_weight(None), task.queries[:50]
    for name, one in (("a query, ms", index), ("an exact query, ms", exact)):
        singly = [lambda one=one: [one.rank([query], 10, weight) for query in few]]
        figures[name] = 1000 * in_turn(3, *singly, clock=time.process_time)[0] / len(few)
    for name, share in (("recall@10, %", weight), ("recall@10 of vectors only, %", 1.0)):
        found, best = (one.rank(task.queries, 10, share).scores for one in (index, exact))
        figures[name] = 100 * np.mean(found >= best[:, -1:] - 1e-6)  # Copies tie.
    return figures


def show(title: str, rows: dict[str, dict[str, float]]) -> None:
    columns = next(iter(rows.values()))
    cells = [[name, *(f"{value:,.1f}" for value in row.values())] for name, row in rows.items()]
    print_table([title, *columns], cells)


def show_speed(name: str, seconds: dict[str, float]) -> None:
    searches = {key: value for key, value in seconds.items() if "indexing" not in key}
    print_table(
        [f"{name}, queries a second", *searches], [["", *map(per_second, searches.values())]]
    )
    builds = {key: f"{value:.2f}" for key, value in seconds.items() if "indexing" in key}
    print_table([f"{name}, seconds", *builds], [["", *builds.values()]])


def per_second(seconds: float) -> str:
    return f"{1 / seconds:,.0f}"


def main() -> None:
    made = parser(__doc__)
    made.add_argument("--only", choices=PARTS, help="one part alone")
    made.add_argument("--rows", type=int, nargs="+", default=[30_000, 300_000])
    arguments = made.parse_args()
    data, work = arguments.data, arguments.work / "search"
    parts = [arguments.only] if arguments.only else PARTS

    if "quality" in parts:
        tasks = {task.__name__: task for task in [scifact, *DEVELOPMENT]}
        rows = {n: kept(work, n, lambda n: quality(n, tasks[n](data), work), n) for n in tasks}
        found = kept(work, "scifact-auto", with_transformer, "scifact", scifact(data), work)
        rows["scifact, with MiniLM"] = rows["scifact"] | found
        show("nDCG@10", rows)
    if "speed" in parts:
        show_speed("scifact", kept(work, "speed", speed, "scifact", scifact(data), work))
        reviews = read_lines(data / "imdb/unlabelled.txt.gz")
        larger = Task(reviews, sentences(data, 0).queries, [])
        show_speed("imdb", kept(work, "speed-imdb", speed, "imdb", larger, work))
    if "scale" in parts:
        sizes = arguments.rows
        show("Rows", {f"{n:,}": kept(work, f"scale-{n}", scale, data, n, work) for n in sizes})


if __name__ == "__main__":
    main()
