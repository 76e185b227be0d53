"""The vectors that a candidate's table starts from, each made once however many use it."""

from ownwords.classify.candidates import Candidate
from ownwords.classify.learner import Material
from ownwords.runtime.methods import find_method
from ownwords.runtime.threads import SERIAL
from ownwords.vectors.word_vectors import WordVectors

# A model keeps the vectors of the words that it met, and of this many of the commonest others.
KEPT_WORDS = 100_000
_TOKENS = 30_000_000  # Small corpora are passed over more often, up to about this many tokens.


def _in_domain(material: Material, seed: int) -> WordVectors:
    from ownwords.vectors.training.train import finish, make_job, settle

    corpus, trainer = material.corpus, find_method("vectors", "skipgram").load()
    epochs = min(max(_TOKENS // len(corpus.tokens), 3), 30)
    given = {"epochs": epochs, "min_count": min(2, int(corpus.counts.max()))}
    # One thread, since a classifier must not depend on the timing of several.
    job = make_job(corpus, settle(trainer, given, None), seed, SERIAL)
    return finish(job, trainer.train(job))


def start_vectors(material: Material, candidate: Candidate, seed: int) -> WordVectors | None:
    from ownwords.vectors.adaptation import adapt

    start, source = candidate.plan and candidate.plan.start, candidate.source
    if start == "in-domain":
        return material.once("in-domain", lambda: _in_domain(material, seed))
    if source is not None and start == "adapted":
        arguments = source.vectors, material.corpus, "combined", 2, seed, SERIAL
        return material.once(f"adapted {source.name}", lambda: adapt(*arguments))
    return None if source is None else source.vectors
