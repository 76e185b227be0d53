import copy
import json
import re

import numpy as np
import pytest
from scipy.sparse import csr_array

from ownwords.classify.deciding.costs import MistakeCosts
from ownwords.classify.evaluating.evaluation import answer_figures
from ownwords.report.comparison import drafted_report, write_report
from ownwords.report.folder import check_report_folder, remove_report
from ownwords.report.parts.learning import epochs
from ownwords.runtime.errors import InputError
from ownwords.text.vocabulary import Vocabulary
from ownwords.vectors.analysis.coverage import coverage
from ownwords.vectors.word_vectors import WordVectors

ARMS = ["learned", "frozen", "tuned"]
DENSE = [f"{arm}, dense Adam" for arm in ARMS]
MARKUP = ["<b>x</b>&amp;", "</script><img src=x>", "'\"%{x}<a href='x'>y</a>"]
ANSWERS = ["precision", "confusion", "mistakes", "calibration", "curves", "warnings"]
PARTS = [*ANSWERS, "ranking", "cost", "epochs", "coverage", "map", "run"]


def candidate(name, place, score, top, trains):
    epoch = {"macro_f1": score - 0.02, "seconds": 0.1}
    return {
        "name": name,
        "members": [name],
        "description": f"The method called {name}",
        **dict.fromkeys(["score", "accuracy", "balanced_accuracy", "macro_f1", "micro_f1"], score),
        "interval": [score - 0.015, score + 0.014],
        "behind": top - score,
        "behind_interval": [top - score - 0.012 * bool(place), top - score + 0.012 * bool(place)],
        "log_loss": 1.2 - score,
        "trial_scores": [score - 0.01, score, score + 0.01],
        "median": score,
        "load_seconds": 1.3 * (place % 2),
        "prepare_seconds": 4.0 / (place + 1) ** 2,
        "fit_seconds": 0.04 * (1 + place % 5),
        "texts_per_second": 9000.0 * (1 + place),
        "megabytes": 40 / (1 + place),
        "epoch_seconds": 0.05 * (1 + place) if trains else None,
        "best_accuracy": score + 0.003 if trains else None,
        "epochs": [
            {"accuracy": score - 0.2 / i**2, "loss": (1 + place) / i, **epoch}
            for i in range(1, 11 if trains else 0)
        ],
    }


def real_coverage(name, classes, rows):
    """Every other text is in the first class, and only those hold the first missing word."""
    vocabulary = Vocabulary(["the", "privateword", "privatejargon", "private99"])
    ids = np.array([[0, 1, 1, 3] if i % 2 else [2, 2, 2, 2] for i in range(rows)]).ravel()
    labels = csr_array(np.eye(len(classes), dtype=np.int8)[np.arange(rows) % 2])
    vectors = WordVectors(["the", "privatewords"], np.eye(2))
    found = coverage(vectors, vocabulary, ids, np.arange(0, len(ids) + 1, 4), labels, classes)
    return {"name": name, **found}


def made_up(classes, names, texts=("a private text",), *, multi=False, study=False, rows=60):
    """Return results with every part, and the vectors of their map."""
    random, size = np.random.default_rng(0), len(classes)
    true = np.arange(rows) % size
    given = np.where(random.random(rows) < 0.8, true, (true + random.integers(1, 4, rows)) % size)
    one_hot = np.eye(size, dtype=np.int8)
    candidates = [
        candidate(name, i, 0.9 - 0.008 * i, 0.9, study or i % 3 == 1)
        for i, name in enumerate(names)
    ]
    majority = candidate("majority", 1, 1 / size + 0.02, 0.9, False)
    found = real_coverage(names[-1], classes, 60)
    curve = np.array([0.6, 0.8, 0.88])
    points = [
        {"class": int(column) if i % 9 else -1, "text": texts[i % len(texts)]}
        for i, column in enumerate(true[:1200])
    ]
    results = {
        "ownwords_report": 1,
        "command": "compare",
        "winner": names[0],
        "verdict": f"Use {names[0]}: it reached 90.0% accuracy (likely 88% to 91%).",
        "answers": [f"Do the given vectors help? No. {names[-1]} is behind."],
        "metric": "macro_f1" if multi else "accuracy",
        "multi_label": multi,
        "labelled": rows,
        "unlabelled": 12_000,
        "held_out": rows,
        "trials": 3,
        "classes": list(classes),
        "class_counts": np.bincount(true, minlength=size).tolist(),
        "candidates": [*candidates, {**majority, "members": [], "texts_per_second": None}],
        "failed": [{"name": names[-1], "error": "KeyError: 'privateword'"}],
        "warnings": [f"Classes with only one example: {classes[0]}.", found["warning"]],
        "notes": ["Pretraining saw the held-out texts, without their labels."],
        "curves": {
            "counts": [100, 500, 2000],
            "series": [
                {"name": name, "scores": list(y), "low": list(y - 0.02), "high": list(y + 0.02)}
                for name, y in zip(names, [curve, curve**1.5, curve**2], strict=False)
            ],
            "baseline": names[-1],
            "sentence": f"{names[-1]} needs about 400 labels to match {names[0]} with 100.",
        },
        "coverage": [found],
        "evaluation": answer_figures(
            csr_array(one_hot[true]),
            csr_array(one_hot[given]),
            random.uniform(0.4, 1, rows),
            list(classes),
            MistakeCosts(),
        ),
        "mistakes": [
            {
                "text": texts[i % len(texts)],
                "labels": list(classes[: 1 + multi]),
                "predicted": [] if multi and i % 2 else [classes[-1]],
                "confidence": 0.99 - i / 100,
            }
            for i in range(20)
        ],
        "map": {"source": names[0], "points": points},
        "study": None,
        "run": {
            "command": f"ownwords compare tickets.csv -o report --method {names[0]}",
            "date": "2026-01-02T03:04:05",
            "read_seconds": 0.31,
            "versions": {"ownwords": "0.1.0", "numpy": "2.1.0"},
            "hardware": {"processor": "Some processor", "threads": 2},
        },
    }
    if study:
        steps = [(0.25, 0.02, 0.9), (0.6, 0.1, 0.89), (0.95, 0.4, 0.8)]
        results["study"] = {
            "name": "nbow",
            "arms": ARMS,
            "dense": DENSE,
            "controls": [name for name in names if name not in ARMS + DENSE],
            "missing": [
                {"types": types, "tokens": tokens, "score": y, "interval": [y - 0.01, y + 0.01]}
                for types, tokens, y in steps
            ],
            "findings": ["The frozen arm was held back by under-training."],
        }
    centres = random.normal(size=(size, 8))[true[:1200]]
    return results, (centres + 0.4 * random.normal(size=centres.shape)).astype(np.float32)


@pytest.fixture
def write(tmp_path):
    def write_(results, vectors, **options):
        write_report(tmp_path / "out", results, vectors, **options)
        return tmp_path / "out" / "report.html"

    return write_


def saved(path):
    return json.loads(path.with_name("results.json").read_bytes(), parse_constant=pytest.fail)


def parts_of(page):
    return page.eval_on_selector_all("section", "all => all.map(section => section.id)")


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def tip_of(page, dot):
    """Point at a dot, and return the lines of the label that appears."""
    dot.scroll_into_view_if_needed()
    page.evaluate("new Promise(requestAnimationFrame)")  # Scrolling hides the label.
    dot.hover()
    return page.inner_text("#tip").splitlines()


@pytest.mark.slow
def test_the_page_has_every_part_and_shows_markup_as_text(open_page, write):
    results, vectors = made_up(MARKUP, MARKUP[::-1], [MARKUP[0] + "\x07"])
    path = write(results, vectors)
    page = open_page(path)
    assert page.inner_text("#verdict") == results["verdict"]
    assert page.inner_text("#answers") == results["answers"][0]
    assert parts_of(page) == PARTS
    assert page.locator("section > .lead").count() == len(PARTS)
    assert page.locator(".map .point").count() == 60
    assert page.inner_text("#members").split("\n")[0] == MARKUP[-1]
    assert "quotes your texts" in page.inner_text("header")
    assert "--no-examples" in page.inner_text("header")
    assert page.locator("img, a:not([href^='#'])").count() == 0
    assert page.locator(".ladder .who b").all_inner_texts() == [*MARKUP[::-1], "majority"]
    assert page.locator(".ladder .score b").all_inner_texts()[:2] == ["90.0%", "89.2%"]
    gaps = [gap.splitlines()[0] for gap in page.locator(".ladder .gap").all_inner_texts()[1:]]
    assert gaps == ["Winner", "Too close to call", "Clearly behind", "Clearly behind"]
    assert page.locator(".ladder .gap small").first.inner_text() == "−0.8 points (−2.0 to +0.4)"

    cells = [int(cell.split()[0]) for cell in page.locator(".matrix td").all_inner_texts() if cell]
    assert cells == [count for _, _, count in sorted(results["evaluation"]["matrix"])]
    assert page.locator(".quote:visible").all_inner_texts() == [MARKUP[0] + r"\x07"] * 6
    page.click("#mistakes .more")
    assert page.locator(".quote:visible").count() == 20

    top = page.locator(".map .point").last
    assert tip_of(page, top) == [MARKUP[-1], MARKUP[0] + r"\x07"]
    page.click("#cost button:text('Model size')")
    assert "Size of the model" in page.inner_text("#cost figure")
    assert tip_of(page, page.locator("#cost .point:visible").last)[:2] == [
        MARKUP[-1],
        "90.0% accuracy",
    ]


@pytest.mark.slow
def test_many_classes_and_long_names_fit_a_phone(open_page, write):
    classes = [*MARKUP, "退货与退款" * 9, *(f"a_rather_long_class_name_{i}" for i in range(73))]
    names = [f"mean:vectors/{'glove.6B.' * 9}{i}" for i in range(16)]
    page = open_page(write(*made_up(classes, names, ["很好" * 90], rows=400)), width=360)
    page.click("#confusion summary")
    page.click("#ranking summary")
    assert not overflows(page)
    rows = [
        tick.rsplit(maxsplit=1)[0] for tick in page.locator(".picture .name").all_text_contents()
    ]
    assert len(rows) == 77
    assert set(MARKUP) < set(rows)
    page.wait_for_selector("#map .sign.shown")
    page.select_option("#map select", "5")
    picked = page.locator("#map .picked .point").count()
    assert picked == sum(i % 77 == 5 and i % 9 > 0 for i in range(400))


@pytest.mark.slow
def test_a_study_shows_sparse_updates_beside_dense_adam(open_page, write):
    names = [*ARMS, *DENSE, "frozen, converged"]
    page = open_page(write(*made_up([0, 1], names, study=True)), width=360)
    assert "under-training" in page.inner_text("header")
    of_candidates = ["ranking", "cost", "epochs", "controls", "missing", "coverage"]
    assert parts_of(page) == [*of_candidates, *ANSWERS, "map", "run"]
    times = page.locator("#epochs figure").first.locator("b").all_inner_texts()
    assert times == ["50 ms", "0.10 s", "0.15 s", "0.20 s", "0.25 s", "0.30 s"]
    assert page.locator("#controls .who b").all_inner_texts() == ["frozen", DENSE[1], names[-1]]
    page.click("#epochs button:text('Loss')")
    firsts = page.locator("#epochs .point:first-child:visible").all()
    losses = [float(dot.get_attribute("data-tip").split()[-1]) for dot in firsts]
    assert losses == [3, 2, 1, 6, 5, 4]
    assert not overflows(page)


def test_an_arm_keeps_its_colour_when_another_failed():
    rows = made_up("ab", ARMS[1:] + DENSE, study=True)[0]["candidates"]
    sparse, dense = epochs(rows, {"arms": ARMS[1:], "dense": DENSE}).groups.values()
    assert [row["style"].name for row in dense] == ARMS
    assert [row["style"] for row in sparse] == [row["style"] for row in dense[1:]]


@pytest.mark.slow
def test_parts_without_data_are_left_out(open_page, write):
    results, _ = made_up([False, True], ["tfidf"])
    results |= {"curves": None, "map": None}
    results |= {key: [] for key in ("coverage", "mistakes", "warnings", "notes", "failed")}
    results["candidates"][0] |= {"log_loss": float("nan"), "megabytes": 0, "interval": [1, 1]}
    results["run"]["command"] = None
    path = write(results, None)
    page = open_page(path)
    assert parts_of(page) == ["precision", "confusion", "calibration", "ranking", "cost", "run"]
    assert page.locator("head meta[name=generator]").count() == 1
    assert re.search("--label-counts.*--vectors", page.inner_text("#more"))
    assert not re.search(r"\b(None|nan|undefined)\b", page.text_content("main"))
    assert saved(path)["candidates"][0]["log_loss"] is None


@pytest.mark.slow
def test_a_thousand_classes_show_the_most_confused(open_page, write):
    results, vectors = made_up([i / 2 for i in range(1000)], ["a", "b"], multi=True, rows=2000)
    results["evaluation"]["matrix"].append([998, 3, 2])
    results["map"]["points"][100:] = []
    page = open_page(write(results, vectors[:100]))
    rows = [tick.split()[0] for tick in page.locator(".picture .name").all_text_contents()]
    assert len(rows) <= 61
    assert page.locator("#confusion tbody tr:visible").count() == 8
    page.click("#confusion summary")
    cell = page.locator(".picture .wrong[data-tip^='499.0'][data-tip*='for 1.5']")
    assert tip_of(page, cell) == ["499.0", "taken for 1.5", "2 texts (100%)"]


def test_results_of_the_first_release_still_make_a_small_page(write):
    results, vectors = made_up(["ham", "spam"], ["content", "tfidf"])
    del results["evaluation"]["precision_curve"], results["evaluation"]["reliability"]
    page = write(results, vectors).read_text("utf-8")
    newer = "precision", "calibration"
    assert re.findall(r'<section id="(\w+)"', page) == [p for p in PARTS if p not in newer]
    assert len(page) < 100_000


def test_a_blend_is_named_by_its_members_and_no_error_is_rounded_away(write):
    results, _ = made_up(["ham", "spam"], ["a + b", "a", "b"])
    results["candidates"][0] |= {"members": ["a", "b"], "score": 0.9996}
    header = write(results, None).read_text("utf-8").partition("</header>")[0]
    assert "<dd>99.96%<" in header
    assert re.findall("<dt>(.)</dt><dd>The method called", header) == ["a", "b"]


def test_without_examples_nothing_is_quoted(write):
    results, vectors = made_up(["ham", "spam"], ["content", "tfidf"])
    assert "private" in results["coverage"][0]["warning"]
    assert results["coverage"][0]["telling"]
    quoted = re.compile("privateword|privatejargon|private99|private text")
    before = copy.deepcopy(results)
    for examples in (True, False):
        path = write(results, vectors, examples=examples)
        for file in path.parent.iterdir():
            assert bool(quoted.search(file.read_text("utf-8"))) == examples
    assert results == before
    page = path.read_text("utf-8")
    assert re.findall(r'<section id="(\w+)"', page) == [p for p in PARTS if p != "mistakes"]
    assert "quotes none of the texts" in page
    assert "<th>spam</th>" in page


def test_the_results_are_saved_as_given_with_places_on_the_map(write):
    results, vectors = made_up(["差评", "lone \ud800"], ["content"])
    found = saved(write({**results, "trials": np.int64(3)}, vectors))
    places = [(point.pop("x"), point.pop("y")) for point in found["map"]["points"]]
    assert found == {**results, "examples": True}
    assert len(set(places)) == len(vectors)


def test_a_failure_leaves_the_old_report_whole(write):
    results, vectors = made_up(["ham", "spam"], ["content"])
    folder = write(results, vectors).parent
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(KeyError):
        write({**results, "metric": "unknown"}, vectors)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "content"),
    [("report.html", b"<p>Mine"), *(("results.json", c) for c in (b"{}", b"[1]", b"\xff", b""))],
)
def test_files_of_others_are_neither_replaced_nor_removed(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name} is not part of an ownwords report.*Move"):
        check_report_folder(tmp_path)
    with pytest.raises(InputError):
        write_report(tmp_path, *made_up("ab", ["content"]))
    remove_report(tmp_path)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {name: content}


def test_only_our_two_files_are_removed(write, tmp_path):
    check_report_folder(tmp_path / "new")
    remove_report(tmp_path / "new")
    assert not list(tmp_path.iterdir())
    folder = write(*made_up("ab", ["content"])).parent
    (folder / "notes.txt").touch()
    check_report_folder(folder)
    remove_report(folder)
    assert [file.name for file in folder.iterdir()] == ["notes.txt"]


def test_a_drafted_report_appears_only_if_its_block_succeeds(tmp_path):
    results, vectors = made_up("ab", ["content"])
    with pytest.raises(KeyError), drafted_report(tmp_path, results, vectors):
        raise KeyError
    assert not list(tmp_path.iterdir())
    with drafted_report(tmp_path, results, vectors):
        assert not (tmp_path / "report.html").exists()
    assert {file.name for file in tmp_path.iterdir()} == {"report.html", "results.json"}
