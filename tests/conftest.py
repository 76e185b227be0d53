import csv
import gc
import os
import re
import shlex
import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

import ownwords

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Collect garbage less often: with PyTorch and Numba loaded, each full pass is slow.
gc.set_threshold(50_000)

TESTS = Path(__file__).parent
LONGEST_FILES = [
    "api/test_text_classifier.py",
    "cli/test_classify_commands.py",
    "cli/test_cluster.py",
    "compatibility/test_saved_fixtures.py",
    "encoders/test_trained_encoders.py",
    "manual/test_examples.py",
    "manual/test_tutorial.py",
    "nets/training/test_loop.py",
    "report/test_comparison.py",
    "report/test_probe.py",
    "runtime/test_simd.py",
    "server/label/test_labelling_page.py",
]
# `make test` leaves out the peers, and `make lowest` leaves out PyTorch too.
PEERS = "fasttext", "gensim", "kenlm"
WITH_TORCH = "sentence_transformers", "sentencex", "torch", "transformers"
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def skip_for_want_of_a_package(error):
    """Skip if the error, or a cause of it, is that an optional package is not installed."""
    while error is not None:
        for name in PEERS + WITH_TORCH:
            if find_spec(name) is not None:
                continue
            not_imported = isinstance(error, ModuleNotFoundError) and error.name == name
            if not_imported or f'pip install ".[{name}]"' in str(error):
                pytest.skip(f"{name} is not installed", allow_module_level=True)
        error = error.__cause__


class SkippableModule(pytest.Module):
    def collect(self):
        try:
            return super().collect()
        except self.CollectError as error:
            skip_for_want_of_a_package(error)
            raise


def pytest_pycollect_makemodule(module_path, parent):
    return SkippableModule.from_parent(parent, path=module_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except Exception as error:
        skip_for_want_of_a_package(error)
        raise


pytest_runtest_setup = pytest_runtest_call


def pytest_collection_modifyitems(items):
    """Start the longest files first, so that neither process is left to finish one alone."""
    first = {TESTS / name for name in LONGEST_FILES}
    items.sort(key=lambda item: item.path not in first)


def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of test names: archives hold a time, and processes must agree on names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OWNWORDS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("OWNWORDS_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("OWNWORDS_DATA does not name the benchmark data")
    return Path(folder)


@pytest.fixture(scope="session")
def gensim():
    return pytest.importorskip("gensim.models")


@pytest.fixture(scope="session")
def topical():
    """Make texts that mix filler with words of their topic, which start with its name."""

    @cache
    def draw(count, topics, seed, words, share, length, p):
        random = np.random.default_rng(seed)
        labels = [topics[i] for i in random.choice(len(topics), count, p=p)]
        texts = [
            " ".join(
                f"{label}{random.integers(words)}"
                if random.random() < share
                else f"filler{random.integers(60)}"
                for _ in range(length)
            )
            for label in labels
        ]
        return texts, labels

    def make(count, topics=("art", "law", "sea"), seed=0, words=40, share=0.4, length=20, p=None):
        p = None if p is None else tuple(p)
        texts, labels = draw(count, tuple(topics), seed, words, share, length, p)
        return list(texts), list(labels)

    return make


@pytest.fixture(scope="session")
def write_csv():
    def write(path, header, rows):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    return write


@pytest.fixture(scope="module")  # While Playwright runs, no other event loop can.
def browser():
    names = (os.environ.get("OWNWORDS_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if (program := next(filter(None, map(shutil.which, names)), None)) is None:
        pytest.skip("Chromium is not on PATH, and OWNWORDS_CHROMIUM does not name it")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=QUIET_CHROMIUM)
        yield launched
        launched.close()


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""
    from ownwords.cli.main import run

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        steps = [shlex.split(line)[1:] for line in re.findall(r"(?m)^  ownwords .*", err)]
        next_steps = {words[0]: words for words in steps}
        return SimpleNamespace(status=status, out=out, err=err, next_steps=next_steps)

    return call


@pytest.fixture(scope="session")
def prose(topical):
    """Make topical texts of several sentences."""

    def make(count, seed=0, sentences=4):
        flat, labels = topical(count, seed=seed, length=6 * sentences, share=0.5)
        texts = []
        for text in flat:
            words = text.split()
            parts = (" ".join(words[i : i + 6]) for i in range(0, len(words), 6))
            texts.append(" ".join(f"{part.capitalize()}." for part in parts))
        return texts, labels

    return make


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory, prose):
    """A random BERT with its pretraining heads, saved by transformers."""
    import torch
    from transformers import BertConfig, BertForPreTraining, BertTokenizer

    folder = tmp_path_factory.mktemp("models") / "tiny"
    words = sorted(set(" ".join(prose(500)[0]).lower().replace(".", " .").split()))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", *words]
    BertTokenizer(vocab={token: i for i, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "max_position_embeddings": 48}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=2, num_attention_heads=2, **sizes)
    BertForPreTraining(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def from_hub():
    """Return a hub model's name, or skip the test where it cannot be fetched."""

    def check(name, file="model.safetensors"):
        from huggingface_hub import hf_hub_download

        try:
            hf_hub_download(name, file)
        except Exception as error:
            pytest.skip(f"{name} cannot be fetched: {type(error).__name__}")
        return name

    return check


@pytest.fixture(scope="session")
def chain():
    """Make lines in which each word mostly follows from the one before, with some rare words."""

    def make(count, seed=0, words=40):
        random, lines = np.random.default_rng(seed), []
        for _ in range(count):
            line = [random.integers(words)]
            while random.random() > 0.12:
                usual = (3 * line[-1] + random.integers(2)) % words
                line.append(usual if random.random() < 0.85 else min(random.zipf(1.3), 300))
            lines.append(" ".join(f"w{word}" for word in line))
        return lines

    return make


@pytest.fixture(scope="session")
def ngram(chain):
    return ownwords.LanguageModel("ngram", order=4, tokenizer="whitespace").fit(chain(1500))


@pytest.fixture(scope="session")
def lstm(chain):
    options = {"dim": 24, "epochs": 4, "dropout": 0.2, "tokenizer": "whitespace", "n_jobs": 1}
    return ownwords.LanguageModel(**options).fit(chain(1500), valid=chain(100, 1))


@pytest.fixture
def write(tmp_path):
    def write_(name, lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return tmp_path / name

    return write_
