"""Real labelled text with no download: the prose of the installed SciPy's docstrings."""

import ast
import inspect
import re
import tokenize
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ownwords.runtime.errors import InputError
from ownwords.runtime.progress import task

MIN_WORDS = 8
MIN_TEXTS_PER_LABEL = 50

_SKIPPED_FOLDERS = {"tests", "_precompute", "_highspy", "_pocketfft", "_fast_matrix_market"}
_PROSE_SECTIONS = {"", "notes"}  # The description has no heading.

_HEADING = re.compile(r"^ *(\S.*)\n *[-=~^*]{3,} *$", re.MULTILINE)
_NOT_A_PARAGRAPH = re.compile(r"\s|\.\. |>>>|[-*+|:#@] ?|\d+[.)] |[\w, *]+ : |[\w.]+\(.*\)$")
_CITATION = re.compile(r",? ?\[[\w.-]+\]_")
_PLACEHOLDER = re.compile(r"%\(\w+\)s|\{\w+\}")
_NAME = re.compile(r"(?::[a-z:]+:)?(?<!:math:)(`+)[~.]*([A-Za-z_][\w.]*)(?:\(\))?\1")
_DOTTED = re.compile(r"\b(?:[A-Za-z_]\w+\.)+(?=[A-Za-z_]\w)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*\*?)(\w[\w -]*)\1(?![\w*])")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])")
_FINISHED = re.compile(r"""[.!?]["')]?$""")
# What is left of mathematics, code and links, and names that would give the label away.
_NOT_PROSE = re.compile(
    r"[`\\=<>{}\[\]|*^$@#~+]|://|::|:\w+:|---|scipy|\b(ndimage|linalg|stats|csgraph)\b",
    re.IGNORECASE,
)


class _LabelledText(NamedTuple):
    """A docstring's prose, and the subpackage that it comes from."""

    text: str
    label: str


def scipy_docstrings() -> list[tuple[str, str]]:
    """Return distinct (text, subpackage) pairs, in the order of SciPy's source files."""
    examples = _distinct(_all_examples())
    counts = Counter(example.label for example in examples)
    pairs = [(text, label) for text, label in examples if counts[label] >= MIN_TEXTS_PER_LABEL]
    if not pairs:
        raise InputError(
            "The demo reads SciPy's source files, and this installation has none. "
            "Install them with pip install --force-reinstall scipy."
        )
    return pairs


def _all_examples() -> list[_LabelledText]:
    files = _source_files()
    examples = []
    with task("Reading SciPy's docstrings", len(files), "files") as progress:
        for file, label in files:
            for text in map(prose, _docstrings(file)):
                if len(text.split()) >= MIN_WORDS:
                    examples.append(_LabelledText(text, label))
            progress.advance()
    return examples


def _distinct(examples: list[_LabelledText]) -> list[_LabelledText]:
    """Keep the first copy of each text. One that is in two subpackages has no right label."""
    first_copies: dict[str, _LabelledText] = {}
    ambiguous = set()
    for example in examples:
        letters = re.sub(r"\W+", "", example.text.casefold())
        if first_copies.setdefault(letters, example).label != example.label:
            ambiguous.add(letters)
    return [example for letters, example in first_copies.items() if letters not in ambiguous]


def prose(docstring: str) -> str:
    """Keep the plain sentences of a numpydoc docstring's description and notes."""
    sentences: list[str] = []
    for section in _prose_sections(docstring):
        for paragraph in _paragraphs(section):
            *complete, last = _SENTENCE_END.split(_without_markup(paragraph))
            sentences += complete
            # Only the summary may lack a full stop; other loose ends lead into a formula.
            is_summary = not sentences and not last.endswith(":")
            if is_summary or _FINISHED.search(last):
                sentences.append(last)
    return " ".join(sentence for sentence in sentences if not _NOT_PROSE.search(sentence))


def _prose_sections(docstring: str) -> Iterator[str]:
    parts = ["", *_HEADING.split(inspect.cleandoc(docstring))]  # Headings and bodies alternate.
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        if heading.strip().lower() in _PROSE_SECTIONS:
            yield body


def _paragraphs(section: str) -> Iterator[str]:
    """Yield each block's opening lines, up to any list, table, directive or code."""
    for block in re.split(r"\n\s*\n", _PLACEHOLDER.sub("", section).strip("\n")):
        lines = []
        for line in block.splitlines():
            if _NOT_A_PARAGRAPH.match(line):
                break
            lines.append(line)
        if lines:
            yield " ".join(" ".join(lines).split())


def _without_markup(paragraph: str) -> str:
    paragraph = _NAME.sub(r"\2", _CITATION.sub("", paragraph))
    return _DOTTED.sub("", _EMPHASIS.sub(r"\2", paragraph))


def _source_files() -> list[tuple[Path, str]]:
    """Return each of SciPy's modules with the name of its subpackage."""
    spec = find_spec("scipy")
    if spec is None or spec.origin is None:
        return []
    root = Path(spec.origin).parent
    # Vendored libraries live in private top-level folders; `__init__` docstrings are indexes.
    paths = sorted(file.relative_to(root).parts for file in root.glob("[a-z]*/**/*.py"))
    return [
        (root.joinpath(*parts), parts[0])
        for parts in paths
        if parts[-1] != "__init__.py" and _SKIPPED_FOLDERS.isdisjoint(parts)
    ]


def _docstrings(file: Path) -> Iterator[str]:
    with tokenize.open(file) as source:
        statements = ast.parse(source.read()).body
    for node in statements:  # Grows as classes add their methods.
        match node:
            case ast.FunctionDef() | ast.ClassDef():
                yield ast.get_docstring(node, clean=False) or ""
                if isinstance(node, ast.ClassDef):
                    statements.extend(node.body)
            case ast.Expr(ast.Call(ast.Name("add_newdoc"), [_, ast.Constant(str(text))])):
                yield text  # How compiled functions are documented.
