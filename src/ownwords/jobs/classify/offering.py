"""The first step of `fit` and `compare`: read the labelled texts, and open what was offered."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from time import perf_counter

from ownwords.classify.examples import Examples
from ownwords.classify.training.given import GivenEncoder, GivenVectors, Offered, name_for
from ownwords.classify.training.options import ClassifierOptions
from ownwords.classify.training.targets import is_multi_label
from ownwords.encoders.standalone import Standalone
from ownwords.jobs.auto_transformer import open_auto_transformer
from ownwords.jobs.classify.examples import LabelledFiles
from ownwords.jobs.classify.named_classes import (
    check_one_label_a_text,
    spelled_as_labels,
    without_guessed_labels,
)
from ownwords.jobs.opening import (
    check_prompt,
    is_auto,
    open_encoder,
    open_transformer,
    open_vectors,
)
from ownwords.runtime.errors import InputError
from ownwords.runtime.naming import option
from ownwords.runtime.options import listed
from ownwords.tables.classes import NamedClass
from ownwords.vectors.word_vectors import WordVectors

_TYPICAL_TEXTS = 1000  # So many show the language and length of the texts, with or without labels.


def read_inputs(
    data: Examples | LabelledFiles, options: ClassifierOptions, named: Sequence[NamedClass] = ()
) -> tuple[Examples, Offered]:
    """Return the examples, and the options with the vectors and encoders that they name.

    With `named` classes, the data need have no label.
    """
    if isinstance(data, Examples):
        examples = data.without_weightless()
    else:
        files = data.with_multi_label(options.multi_label)
        files = replace(files, reading=files.reading.naming(one.name for one in named))
        examples = files.read(needs_labels=not named).without_weightless()
        if named and not data.reading.label:
            examples = without_guessed_labels(examples, named)
        if options.multi_label is None and examples.labels and isinstance(examples.labels[0], list):
            options = replace(options, multi_label=True)
    if not named:
        return examples, _open_offered(options, examples, examples.texts)

    check_one_label_a_text(examples, bool(options.multi_label))
    unlabelled = iter(examples.unlabelled)
    first = list(islice(unlabelled, max(_TYPICAL_TEXTS - len(examples.texts), 0)))
    examples = replace(examples, unlabelled=chain(first, unlabelled))
    offered = _open_offered(options, examples, [*examples.texts, *first])
    return examples, replace(offered, classes=spelled_as_labels(named, examples))


def _open_offered(options: ClassifierOptions, examples: Examples, texts: Sequence[str]) -> Offered:
    """Each model counts as what it is: an encoder that is only word vectors, as vectors."""
    if options.vector_file.given() and not listed(options.vectors):
        raise InputError(
            f"{option(options.vector_file.given()[0])} says how to open vectors. Give "
            f"{option('vectors')}, or leave it out."
        )

    def open_given(role: str, source: object) -> tuple[object, WordVectors | Standalone]:
        """Return what the model is named after, and the model."""
        if role == "vectors":
            return source, open_vectors(source, options.vector_file, options.threads)
        if role == "encoder":
            return source, open_encoder(source, prompt=options.prompt)
        if is_auto(source):
            return open_auto_transformer(texts, options)
        return source, open_transformer(source, options.prompt)

    roles = "vectors", "encoder", "transformer"
    to_open = [(role, source) for role in roles for source in listed(getattr(options, role))]
    names: list[str] = []
    vectors, encoders = [], []
    for role, given_source in to_open:
        started = perf_counter()
        source, model = open_given(role, given_source)
        seconds = perf_counter() - started
        if isinstance(model, WordVectors):
            names.append(name_for(source, "vectors", names))
            vectors.append(GivenVectors(names[-1], model, seconds))
        else:
            names.append(name_for(source, model.method, names))
            encoders.append(GivenEncoder(names[-1], model, seconds, options.vector_file.cache))
    check_prompt(options.prompt, [given.model for given in encoders])
    return Offered(
        options=options,
        vectors=vectors,
        encoders=[given for given in encoders if given.model.type != "transformer"],
        transformers=[given for given in encoders if given.model.type == "transformer"],
        mean_length=sum(map(len, texts)) / max(len(texts), 1),
        labelled=len(examples.texts),
        multi_label=is_multi_label(examples.labels, options.multi_label),
    )
