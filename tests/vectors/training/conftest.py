import pytest

from ownwords import GloVe
from ownwords.runtime.threads import SERIAL
from ownwords.text.corpus import Corpus
from ownwords.text.tokenizer import Tokenizer
from ownwords.vectors.training.options import VectorOptions
from ownwords.vectors.training.preparation import prepare_training
from ownwords.vectors.training.settings import settle

DIM = 20


@pytest.fixture(scope="session")
def training_for():
    """Prepare a run in which every word gets a vector, for tests of a method's parts."""

    def make(trainer, texts, workers=SERIAL, **options):
        settings = settle(
            VectorOptions(**{"min_count": 1, "dim": DIM, **options}), trainer.defaults
        )
        return prepare_training(Corpus.build(texts, Tokenizer()), settings, 0, workers)

    return make


@pytest.fixture(scope="session")
def small():
    """Make an estimator that suits a small corpus, and repeats itself."""

    def make(kind, **options):
        unthinned = {} if kind is GloVe else {"sample": 0}
        return kind(**{"dim": DIM, "n_jobs": 1, **unthinned, **options})

    return make


@pytest.fixture(scope="session")
def texts(topical):
    """Topics are mixed a little, as they are in real texts."""
    main, stray = topical(1500, share=0.6)[0], topical(1500, share=1, length=3, seed=1)[0]
    return [f"{first} {second}" for first, second in zip(main, stray, strict=True)]
