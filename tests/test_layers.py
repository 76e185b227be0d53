"""What import-linter cannot see: circles, what is imported at run time, and flags in messages."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

import ownwords

SOURCE = Path(ownwords.__file__).parent
FIXTURES = Path(__file__).parent / "fixtures" / "format-1"
TRAINING = re.compile(
    r"ownwords\.(selection|experiments|report|jobs\.classify\.fit|nets\.objectives\.(?!base))"
    r"|ownwords\..*training|jinja2"
)


@pytest.fixture(scope="module")
def trees():
    return [
        (path.relative_to(SOURCE).as_posix(), ast.parse(path.read_text("utf-8")))
        for path in SOURCE.rglob("*.py")
    ]


def test_no_imports_go_round_in_a_circle():
    """Imports inside functions count too. The package's own table of public names is left out."""
    graph = grimp.build_graph("ownwords", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(imports) > 100
    TopologicalSorter(imports | {"ownwords": set()}).prepare()  # Its error lists a circle.


def test_no_two_classes_share_a_name(trees):
    names = Counter(
        node.name
        for path, tree in trees
        for node in tree.body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_command_line_spells_flags(trees):
    """Elsewhere `runtime.naming.option` names an option as the caller would."""
    spelled = []
    listing = "runtime/methods.py", "runtime/naming.py"
    of_other_programs = "runtime/dask_mapper.py", "jobs/classify/demo_data.py"
    for path, tree in trees:
        if path.startswith("cli/") or path in listing + of_other_programs:
            continue
        docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        spelled += [
            f"{path}:{node.lineno}"
            for node in ast.walk(tree)
            if isinstance(node, ast.Constant)
            and id(node) not in docstrings
            and re.search(r"(?<![\w-])(?<!var\()--[a-z]{2}", str(node.value))  # But not CSS.
        ]
    assert spelled == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fixture", "use"),
    [
        ("blend", "predict"),
        ("cnn-sc", "predict"),
        ("encoder-content", "transform"),
        ("lm-mixture", "score_lines"),
        ("subword-vectors", "lookup"),
    ],
)
def test_using_a_model_imports_no_training(fixture, use):
    code = f"import sys, ownwords; ownwords.load(sys.argv[1]).{use}(['art0']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, FIXTURES / fixture], text=True)
    assert "ownwords.jobs.opening" in modules.split()
    if "torch" in modules.split():  # PyTorch may bring Jinja itself.
        modules = modules.replace("jinja2", "")
    assert [name for name in modules.split() if TRAINING.match(name)] == []
