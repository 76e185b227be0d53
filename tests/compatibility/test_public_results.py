"""The names that programs read from results. New ones may be added; these must stay.

public_results.json lists them as paths: `a.b` is a key within a dict, and `a[].b` one within the
dicts of a list. `out.csv:a` is a column of a table that a command wrote, and `results.json:a.b` a
key in that file.
"""

import csv
import json
import shlex
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pytest

import ownwords
from ownwords import LanguageModel, TextClassifier, TextEmbedder, TextEncoder

PINNED = json.loads(Path(__file__).with_name("public_results.json").read_bytes())
TINY = {"dim": 4, "epochs": 1, "n_jobs": 1}
TRAINERS = ("CBOW", "Doc2VecC", "GloVe", "SkipGram", "Subword")
COMMANDS = {
    "demo": "-o demo",
    "fit": "data.csv -o fitted --method tfidf --method mean --vectors vectors",
    "compare": "data.csv -o compared --method tfidf --method nbow --vectors vectors --epochs 2 "
    "--trials 2 --label-counts 12,24",
    "compare --study nbow": "data.csv -o studied --vectors vectors --trials 2",
    "fit --precision 0.6": "all.csv -o capped --method tfidf --max-size 0.05 --weight weight",
    "fit --classes classes.txt": "texts.txt -o named",
    "topics": "all.csv -o topics --count 3",
    "suggest": "texts.txt -o suggested.csv --count 10 --classes classes.txt",
    "audit": "data.csv -o audited",
    "predict": "model data.csv --top-k 2 --explain",
    "predict -o out.csv": "model data.csv",
    "predict --familiarity": "careful data.csv -o careful.csv --top-k 2 --explain "
    "--explain-weights",
    "evaluate": "model data.csv",
    "evaluate --against careful": "careful ratings.csv -o evaluated",
    "index": "all.csv -o indexed --keywords-only",
    "search": "index art1",
    "search --queries new.txt": "index -o hits.csv",
    "duplicates": "twice.txt",
    "duplicates -o repeats.csv": "twice.txt",
    "similarity": "lexical all.csv --text text --other label",
    "similarity -o alike.csv": "lexical all.csv --text text --other label",
    "embed": "vectors texts.txt -o out.npy",
    "methods": "",
    "vectors train": "texts.txt -o trained --dim 4 --epochs 1",
    "vectors similar": "vectors art1",
    "vectors analogy": "vectors art1 art2 law1",
    "vectors evaluate": "vectors pairs.tsv analogies.txt",
    "vectors coverage": "vectors data.csv",
    "vectors adapt": "vectors texts.txt -o adapted --method context",
    "vectors adapt --check": "vectors texts.txt",
    "vectors plot": "vectors art1 -o map.html --count 20",
    "vectors convert": "vectors -o converted.txt",
    "vectors cache": "",
    "vectors cache --clear": "",
    "encoder train": "texts.txt -o encoder --dim 4 --epochs 1",
    "encoder train --method cnn-sc": "texts.txt -o cnn --dim 4 --epochs 1 --start random",
    "encoder probe": "texts.txt -o probed --vectors vectors --method content --dims 4 --epochs 1",
    "encoder senses": "art1 texts.txt -o senses.html --transformer {bert} --uses 20",
    "lm train": "texts.txt -o lstm --vectors vectors --epochs 1 --valid new.txt",
    "lm train --method ngram": "texts.txt -o counted --valid new.txt",
    "lm evaluate": "ngram new.txt",
    "lm evaluate --mix ngram": "ngram new.txt --weight 0.5",
    "lm score": "ngram new.txt",
    "lm score -o out.csv": "ngram new.txt",
    "lm score --junk": "ngram new.txt -o junk.csv --valid texts.txt",
    "lm complete": "ngram art1",
    "lm complete --partial": "ngram art",
    "lm complete --samples 2": "ngram art1",
    "lm compare": "texts.txt -o models --dim 4 --epochs 1 --vectors vectors",
    "lm convert": "ngram -o ngram.arpa",
}


def fitted(model):
    """Return an estimator's fitted attributes."""
    names = [name for name in dir(model) if name.endswith("_") and not name.startswith("_")]
    return {name: getattr(model, name) for name in names}


def compared(w):
    options = {"vectors": w.vectors, "epochs": 2, "trials": 2, "label_counts": [12, 24]}
    found = ownwords.compare(w.texts, w.labels, method=["tfidf", "nbow"], n_jobs=1, **options)
    found.save(w.folder / "report")
    saved = json.loads((w.folder / "report" / "results.json").read_bytes())
    return {"results": found.results, "to_records": found.to_records(), "results.json": saved}


def attributes(result, *names):
    return {name: getattr(result, name) for name in names}


def suggested(w):
    suggester = ownwords.Suggester(w.texts, n_jobs=1)
    for _ in range(2):
        suggester.update([w.labels[row] for row in suggester.query(60)])
    return suggester.estimate()


def audited(w):
    found = ownwords.audit(w.texts[:60], w.labels[:60], n_jobs=1)
    return {**attributes(found, "issues", "results"), "to_frame": found.to_frame().to_dict("list")}


def grouped(w):
    found = ownwords.topics(w.texts, 3, n_jobs=1)
    frame = found.to_frame().to_dict("list")
    return {**attributes(found, "labels", "weak_fits", "results"), "to_frame": frame}


def repeated(w):
    found = ownwords.duplicates(w.new * 2, n_jobs=1)
    return attributes(found, "rows", "duplicate_of", "similarity", "is_unique")


def predicted(w):
    frame = w.careful.predict_frame(w.new, top_k=2, explain=True, familiarity=True)
    return frame.to_dict("list")


CALLS = {
    **{
        name: lambda w, name=name: fitted(getattr(ownwords, name)(**TINY).fit(w.texts))
        for name in TRAINERS
    },
    "TextClassifier": lambda w: fitted(w.classifier),
    "TextClassifier loaded": lambda w: fitted(ownwords.load(w.folder / "model")),
    "TextClassifier.evaluate": lambda w: w.classifier.evaluate(w.texts, w.labels[::-1]),
    "TextClassifier.predict_frame": predicted,
    "TextClassifier.promise": lambda w: w.careful.promise(0.9),
    "Suggester.estimate": suggested,
    "SearchIndex.search": lambda w: w.index.search("art1"),
    "audit": audited,
    "topics": grouped,
    "duplicates": repeated,
    "TextEmbedder": lambda w: fitted(TextEmbedder(w.vectors).fit()),
    "TextEncoder": lambda w: fitted(TextEncoder("cnn-sc", start="random", **TINY).fit(w.texts)),
    "TextEncoder of word vectors": lambda w: fitted(TextEncoder("doc2vecc", **TINY).fit(w.texts)),
    "LanguageModel": lambda w: fitted(LanguageModel(**TINY).fit(w.texts)),
    "LanguageModel loaded": lambda w: fitted(ownwords.load(w.folder / "ngram")),
    "LanguageModel.evaluate": lambda w: w.ngram.evaluate(w.new),
    "LanguageModel.score_lines": lambda w: w.ngram.score_lines(w.new),
    "LanguageModel.complete": lambda w: w.ngram.complete("art", partial=True),
    "compare": compared,
    "probe": lambda w: ownwords.probe(w.texts, w.vectors, n_jobs=1),
    "senses": lambda w: ownwords.senses("art1", w.texts, transformer=w.bert, uses=20, n_jobs=1),
}
# Each is named after the folder that is served, and the path. A request without a body is a GET.
REQUESTS = {
    "careful /info": None,
    "careful /predict": {"inputs": [["art1"], ["unheard"]], "explain": True, "familiarity": True},
    "careful /predict, refused": {"inputs": 1},
    "tags /predict": {"inputs": "art1"},
    "vectors /info": None,
    "vectors /v1/embeddings": {"input": "art1"},
    "vectors /v1/embeddings, refused": {"input": 1},
    "index /info": None,
    "index /search": {"query": "art1", "excerpts": True},
    "ngram /info": None,
    "ngram /complete": {"prompt": "art", "partial": True},
}


def paths(value, where=""):
    if isinstance(value, list | tuple):
        return {path for item in value for path in paths(item, f"{where}[]")}
    found = set()
    for key, item in value.items() if isinstance(value, dict) else ():
        here = f"{where}.{key}".removeprefix(".")
        found |= {here, *paths(item, here)}
    return found


def written(output):
    """Return the columns of the tables at a command's output, and the keys of its results.json."""
    found = set()
    for file in output.iterdir() if output.is_dir() else [output]:
        if file.suffix == ".csv":
            header = next(csv.reader(file.read_text("utf-8-sig").splitlines()))
            found |= {f"{file.name}:{column}" for column in header}
        elif file.name == "results.json":
            found |= {f"{file.name}:{path}" for path in paths(json.loads(file.read_bytes()))}
    return found


@pytest.fixture(scope="module")
def world(tmp_path_factory, prose, write_csv, tiny_bert):
    folder, (texts, labels) = tmp_path_factory.mktemp("results"), prose(240)
    labels[:6] = [{"art": "law"}.get(label, "art") for label in labels[:6]]  # For the mistakes.
    new = [*prose(10, seed=1)[0], "An unheard art1."]
    write_csv(folder / "data.csv", ["text", "label"], list(zip(texts, labels, strict=True))[:60])
    rows = [
        (text, label, 1 + i % 2) for i, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    write_csv(folder / "all.csv", ["text", "label", "weight"], rows)
    stars = [sorted(set(labels)).index(label) for label in labels]
    write_csv(folder / "ratings.csv", ["text", "label"], list(zip(texts, stars, strict=True))[:60])
    files = {
        "classes.txt": ["art: art1 art2", "law: law1 law2", "sea: sea1 sea2"],
        "twice.txt": new * 2,
        "texts.txt": texts,
        "new.txt": new,
        "pairs.tsv": [f"art{i}\tlaw{i}\t{i}" for i in range(12)],
        "analogies.txt": [": topics", *(f"art{i} art{i + 1} law{i} law{i + 1}" for i in range(9))],
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    known = [
        " ".join(w for w in text.split() if not w.lower().startswith("sea1")) for text in texts
    ]
    vectors = ownwords.SkipGram(**TINY).fit(known).vectors_
    classifier = TextClassifier("tfidf", n_jobs=1).fit(texts, labels)
    ngram = LanguageModel("ngram", order=2).fit(texts)
    models = {
        "vectors": vectors,
        "ngram": ngram,
        "careful": TextClassifier("tfidf", precision=0.6, ordinal=True, n_jobs=1).fit(texts, stars),
        "tags": TextClassifier("tfidf", n_jobs=1).fit(texts[:40], [[y, "x"] for y in labels[:40]]),
        "index": ownwords.SearchIndex(texts, encoder=vectors, n_jobs=1),
    }
    for name, model in {**models, "model": classifier}.items():
        model.save(folder / name)
    large = ownwords.WordVectors(map(str, range(3000)), np.full((3000, 64), 1 / 3))
    large.save(folder / "large.txt", "glove")
    models |= {"classifier": classifier, "bert": tiny_bert}
    return SimpleNamespace(folder=folder, texts=texts, labels=labels, new=new, **models)


def test_every_case_is_pinned():
    cases = {"python": CALLS.keys(), "commands": COMMANDS.keys(), "http": REQUESTS.keys()}
    assert {name: group.keys() for name, group in PINNED.items()} == cases
    assert all(pinned for group in PINNED.values() for pinned in group.values())


@pytest.mark.parametrize("name", CALLS)
def test_python_results_keep_their_names(name, world):
    found = paths(CALLS[name](world))
    assert not set(PINNED["python"][name]) - found


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_commands_keep_their_keys_and_columns(name, world, cli, monkeypatch):
    monkeypatch.chdir(world.folder)
    monkeypatch.setenv("OWNWORDS_CACHE", str(world.folder / "cache"))
    if name == "vectors cache":
        ownwords.WordVectors.load("large.txt")  # Small files are not cached.
    arguments = [part.format(bert=world.bert) for part in shlex.split(f"{name} {COMMANDS[name]}")]
    threaded = name != "methods" and "cache" not in name
    done = cli(*arguments, *["--threads", 1] * threaded, "--json")
    assert done.status == 0, done.err
    found = paths(json.loads(done.out))
    if "-o" in arguments:
        found |= written(Path(arguments[arguments.index("-o") + 1]))
    assert not set(PINNED["commands"][name]) - found


@pytest.mark.parametrize("name", REQUESTS)
def test_http_answers_keep_their_keys(name, world, monkeypatch):
    monkeypatch.delenv("OWNWORDS_API_KEY", raising=False)
    model, path = name.removesuffix(", refused").split()
    with (
        ownwords.serve(world.folder / model, port=0, n_jobs=1) as server,
        closing(HTTPConnection(urlsplit(server.url).netloc, timeout=60)) as connection,
    ):
        if REQUESTS[name] is None:
            connection.request("GET", path)
        else:
            connection.request("POST", path, json.dumps(REQUESTS[name]))
        response = connection.getresponse()
        found = paths(json.load(response))
    assert (response.status == 200) != name.endswith("refused")
    assert not set(PINNED["http"][name]) - found
