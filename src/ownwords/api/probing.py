"""`probe` and `senses`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ownwords.api.base import unwrapped
from ownwords.experiments.probe_results import ProbeResults
from ownwords.explore.senses import SensesResult
from ownwords.jobs.encoder import probe as probe_job
from ownwords.jobs.encoder import senses as senses_job
from ownwords.runtime.options import listed
from ownwords.tables.columns import as_texts


def probe(
    texts: Iterable[str],
    encoder: object = None,
    *,
    method: str | Sequence[str] | None = None,
    dims: Sequence[int] = (),
    epochs: int | None = None,
    minutes: float | None = None,
    paragraphs: int = probe_job.PARAGRAPHS,
    output: str | Path | None = None,
    device: str = "auto",
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> ProbeResults:
    """Test whether a paragraph's vector tells which sentences it holds; see docs/how-to/probe.md.

    Parameters
    ----------
    texts
        Texts of several sentences each. At least 100 must differ.
    encoder
        A function from a list of texts to a matrix, or any model that `TextEmbedder` takes; or a
        list of them, or a dictionary of them by name.
    method
        One method of `TextEncoder` or several, to train on the texts and probe as well.
    dims
        Train each method at each of these sizes. By default once, at its usual size.
    epochs
        How many passes over the texts each of those methods makes.
    minutes
        A time limit for training each of them.
    paragraphs
        The most paragraphs to use; of more, a random sample is taken.
    output
        A folder for report.html and results.json.
    device
        Where networks run: "auto", "cpu", "cuda", "cuda:N" or "mps".
    random_state
        The seed of the sample, the pairs and all training.
    n_jobs
        The number of threads. By default, one for each core.

    Returns
    -------
    dict
        `verdict`, the scores of the `encoders` with the best first, and the sanity `checks`, as
        in results.json.
    """
    options = probe_job.ProbeOptions(
        encoders={name: unwrapped(model) for name, model in probe_job.by_name(encoder).items()},
        methods=listed(method),
        dims=listed(dims),
        epochs=epochs,
        minutes=minutes,
        paragraphs=paragraphs,
        output=None if output is None else Path(output),
        seed=random_state,
        threads=n_jobs,
        device=device,
    )
    return probe_job.probe(as_texts(texts, "texts"), options)


def senses(
    word: str,
    texts: Iterable[str],
    *,
    transformer: str | Path = senses_job.TRANSFORMER,
    encoder: object = None,
    count: int | None = None,
    uses: int = senses_job.USES,
    output: str | Path | None = None,
    device: str = "auto",
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> SensesResult:
    """Group a word's uses into senses, by its vectors in context; see docs/how-to/probe.md.

    Parameters
    ----------
    word
        A word or a phrase, matched in any case.
    texts
        Texts that use it. They are read once.
    transformer
        A hub name or a folder.
    encoder
        A fitted "elmo" or "bert" `TextEncoder`, or its path, to use in place of the transformer.
    count
        The number of senses. By default, as many as stand apart, up to 8.
    uses
        The most uses to read; of more, a random sample is taken.
    output
        An HTML file for the map and the examples.
    device
        Where the model runs: "auto", "cpu", "cuda", "cuda:N" or "mps".
    random_state
        The seed of the sample and of the grouping.
    n_jobs
        The number of threads. By default, one for each core.

    Returns
    -------
    dict
        `senses`, the commonest first, each with its number of `uses` and its most typical
        `examples`; `uses`, each with its `sentence` and the index of its `sense`; and how far the
        senses stand apart, as `silhouette`, `cosine_within` and `cosine_between`.
    """
    options = senses_job.SensesOptions(
        transformer=unwrapped(transformer),
        encoder=unwrapped(encoder),
        count=count,
        uses=uses,
        output=None if output is None else Path(output),
        seed=random_state,
        threads=n_jobs,
        device=device,
    )
    return senses_job.senses(word, as_texts(texts, "texts"), options)
