import csv
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
def topical():
    """Make texts that mix filler with words of their topic, which start with its name."""

    def make(count, topics=("art", "law", "sea"), seed=0, words=40, share=0.4, length=20, p=None):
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

    return make


@pytest.fixture(scope="session")
def write_csv():
    def write(path, header, rows):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    return write


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""
    from ownwords.cli.main import run

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return call
