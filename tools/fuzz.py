"""Fuzz one of our parsers with atheris: any input must give a result or an InputError.

Usage: python tools/fuzz.py PARSER [libFuzzer's options, such as -max_total_time=600]
An input's first byte picks the file's extension. Kernels run with bounds checks.
"""

import json
import logging
import os
import struct
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import atheris

WORK = Path(tempfile.gettempdir(), "ownwords-fuzz")
os.environ |= {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(WORK / "kernels")}
SOURCE = Path(__file__).parents[1] / "src"
# Numba cannot compile instrumented bytecode.
KERNELS = [".".join(p.relative_to(SOURCE).with_suffix("").parts) for p in SOURCE.rglob("_[!_]*.py")]

with atheris.instrument_imports(include=["ownwords"], exclude=[*KERNELS, "ownwords.runtime.simd"]):
    # `open_classifier` would import this later, when imports are no longer instrumented.
    import ownwords.classify.fasttext.model  # noqa: F401
    from ownwords import InputError, WordVectors
    from ownwords.jobs.opening import open_classifier
    from ownwords.lm.ngram.arpa_reading import read_arpa
    from ownwords.lm.perplexity import evaluate
    from ownwords.tables.classes import read_classes
    from ownwords.tables.datasets import iter_texts, read_labelled
    from ownwords.tables.labels.reading import read_labels
    from ownwords.tables.options import LabelOptions
    from ownwords.tables.times import checked_times
    from ownwords.vectors.analysis.evaluation_sets import read_sets


def table(path: Path) -> None:
    """Read the file both as a stream of texts and as labelled data."""
    list(iter_texts(path))
    read_labelled(path)


def answers(path: Path) -> None:
    """Fill a file of answers into a small table."""
    data = WORK / f"{os.getpid()}-data.csv"
    data.write_text("id,text\n1,a b\n2,c d\n3,a b\n")
    read_labelled(data, answers=[str(path)])


def cells_of(path: Path) -> list[str]:
    """Take each line as one cell of a column."""
    return path.read_text("utf-8", "replace").split("\n")


def times(path: Path) -> None:
    """Read a column of dates."""
    cells = cells_of(path)
    checked_times("the column", cells, range(len(cells)))


def labels(path: Path) -> None:
    """Read a column of labels, as one label a text, as several, and as whichever it seems."""
    for multi in (None, True, False):
        with suppress(InputError):
            read_labels("the column", cells_of(path), LabelOptions(multi=multi))


def vectors(path: Path) -> None:
    """Load word vectors, and look up a word that they may have and one that they lack."""
    WordVectors.load(path, cache=False).lookup(["a", "unseen"])


def arpa(path: Path) -> None:
    """Load an ARPA model and score a sentence with it."""
    evaluate(read_arpa(path), ["a b a c"])


def classifier(path: Path) -> None:
    """Load a fastText classifier and explain one prediction."""
    open_classifier(path).predict(["a b unseen"], explain=True)


def fasttext_file(model: int, loss: int) -> bytes:
    """Two words, two labels if it is supervised, three buckets and two dimensions."""
    vocabulary = [b"</s>", b"a"]
    labels = [b"__label__x", b"__label__y"] if model == 3 else []
    content = struct.pack("<14id", 793712314, 12, 2, 5, 5, 1, 5, 2, loss, model, 3, 2, 3, 100, 1e-4)
    content += struct.pack("<3i2q", len(vocabulary) + len(labels), 2, len(labels), 9, -1)
    for entry in vocabulary + labels:
        content += entry + b"\0" + struct.pack("<qb", 3, entry in labels)
    for rows in (5, 2):  # The input and output matrices.
        content += struct.pack(f"<b2q{2 * rows}f", 0, rows, 2, *range(2 * rows))
    return content


def json_lines(*records: object) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


MESSAGE = (
    b"From: a@b.c\nSubject: =?utf-8?q?caf=C3=A9?= =?gbk?b?xOO6ww==?=\nMIME-Version: 1.0\n"
    b'Content-Type: multipart/mixed; boundary="x"\n\n--x\n'
    b"Content-Type: text/html; charset*=utf-8''latin1\n"
    b"Content-Transfer-Encoding: quoted-printable\n"
    b"\n<![if a]><p>one&amp;&#233;=E9<style>b</style></p>\n--x\n"
    b"Content-Type: text/plain\nContent-Transfer-Encoding: base64\n\ndHdv\n--x--\n"
)
CHOICE = {"from_name": "q", "value": {"choices": ["x", ["y", "z"]]}}
CATS = [{"label": "x", "value": 1.0}, {"label": "y", "value": 0}]

Seeds = list[tuple[str, bytes]]
PARSERS: dict[str, tuple[Callable[[Path], object], Seeds]] = {
    "table": (
        table,
        [
            (".csv", b'Title\n\ntext;label\r\n"caf\xe9, ""a""\nb";x\r\nc d;01\r\n'),
            (".tsv", 'text\tlabel\n"a\tx|y\nb\t\n'.encode("utf-16")),
            (".jsonl", b'{"text": "a\\ud83d", "label": [1, "b"]}\n{"text": null, "label": 1.5}\n'),
            (".json", b'{"columns": ["text", "label"], "index": [0], "data": [["a", true]]}'),
            (".txt", b"__label__a __label__b some words\n__label__a more\n"),
            ("", b"sep=,\ntext,label\na,b\n"),
        ],
    ),
    "mail": (table, [(".eml", MESSAGE), (".mbox", (b"From a Mon\n" + MESSAGE) * 2)]),
    "exports": (
        table,
        [
            (".jsonl", json_lines({"data": {"text": "a"}, "annotations": [{"result": [CHOICE]}]})),
            (
                ".csv",
                b'id,annotator,annotation_id,lead_time,text,q\n1,1,1,2,a b,"{""rating"":1}"\n',
            ),
            (".jsonl", json_lines({"text": "a", "label": "x", "accept": [1], "answer": "accept"})),
            (".jsonl", json_lines({"text": "a", "annotations": [{"label": 1, "user": 2}]})),
            (".jsonl", json_lines({"paragraphs": [{"raw": "a", "cats": CATS}]})),
            (".json", json_lines([["a", {"cats": {"x": 1, "y": 0}}]])),
            (".json", json_lines({"data": {"train": [["a b", "x"]]}})),
            (".yml", b"nlu:\n- intent: x\n  examples: &a |\n    - a [b](c)\n- {examples: *a}\n"),
            (".md", b"<!-- a -->\n## intent:x\n- a [b]{c}\n## synonym:y\n- d\n"),
        ],
    ),
    "classes": (
        read_classes,
        [
            (".txt", b'# note\n- a: b, c\n"d: e": f\ng:\n  - h\ni\tj\n'),
            (".csv", b"Title\nid;label;description\n1;a;b\n2;c;\n"),
            (".json", b'{"a": ["b", "c"], "d": null, "e": {"f": 1}}'),
            (".jsonl", b'{"name": 1, "keywords": ["b"]}\n'),
        ],
    ),
    "answers": (
        answers,
        [
            (".csv", b"id,text,label,row,suggestion,reason\n1,a b,x,3.0,y,random\n,e,x|y,,,\n"),
            (".jsonl", json_lines({"text": "a b", "label": ["x"], "row": 1, "reason": "rare"})),
        ],
    ),
    "times": (
        times,
        [
            (".txt", b"31/01/2024 2:05 PM\n1. 2. 24\nWed Jan 31 2024 14:05 GMT+0100 (CET)"),
            (".txt", "2024-01-31T14:05+01:00\n2024年1月31日\n31-Jan-24".encode()),
            (".txt", b"310124\n10224\n1,5"),
        ],
    ),
    "labels": (
        labels,
        [
            (".txt", b"a|b\nNone\n-1\n1.0\n01\nA \na; b;\n<a><b>"),
            (".txt", b"['a', \"b\"]\n[]\n{a,b}\nc(\"a\")\n['a' 'b']\n(1, None)"),
            (".txt", b'{"a": 0.9, "b": true}\n{"label": "a", "score": 1}\n[0, 1]\n[1 0]'),
        ],
    ),
    "vectors": (
        vectors,
        [
            (".txt", b"a 0.5 -1e-3\nb c 1 2\n"),
            (".vec", b"2 2\r\na 0.5 1 \r\nb 1 2 \r\n"),
            (".bin", b"2 2\na " + struct.pack("<2f", 1, 2) + b"\nb " + struct.pack("<2f", 3, 4)),
            (".bin", fasttext_file(2, 2)),
        ],
    ),
    "arpa": (
        arpa,
        [
            (
                ".arpa",
                b"\\data\\\nngram 1=5\nngram 2=2\nngram 3=1\n\n\\1-grams:\n-1 <unk>\n-99 <s> -1\n"
                b"-1 </s>\n-1 a -0.5\n-1 b\n\n\\2-grams:\n-1 <s> a -1\n-1 a b\n\n"
                b"\\3-grams:\n-inf <s> a b\n\n\\end\\\n",
            )
        ],
    ),
    "fasttext": (classifier, [(".bin", fasttext_file(3, loss)) for loss in (1, 3, 4)]),
    "sets": (
        lambda path: read_sets([path]),
        [(".tsv", b"# note\nw1\tw2\tscore\na\tb\t1.5\n"), (".txt", b": part\na b c d\n")],
    ),
}


def main() -> None:
    """Write the seeds of the parser that the first argument names, and fuzz it."""
    if len(sys.argv) < 2 or sys.argv[1] not in PARSERS:
        sys.exit(f"{__doc__}PARSER is one of: {', '.join(PARSERS)}")
    parse, seeds = PARSERS[sys.argv[1]]
    corpus = WORK / sys.argv[1]
    corpus.mkdir(parents=True, exist_ok=True)
    logging.disable()

    def try_input(data: bytes) -> None:
        choice = data[0] if data else 0
        suffix, _ = seeds[choice % len(seeds)]
        path = WORK / f"{os.getpid()}{suffix}"
        path.write_bytes(data[1:])
        with suppress(InputError):
            parse(path)

    for number, (_, content) in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(bytes([number]) + content)
        try_input(bytes([number]) + content)  # Compiles the kernels before the clock starts.
    atheris.Setup([sys.argv[0], str(corpus), f"-artifact_prefix={WORK}/", *sys.argv[2:]], try_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
