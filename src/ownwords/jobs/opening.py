"""The one place that decides what a path or a name is, and opens it.

`identify` tells the kind. Each `open_` function then takes the kinds that suit one role, and a
model that is already open. Imports are lazy, so that opening one kind loads no other's code.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

from ownwords.runtime.errors import InputError
from ownwords.runtime.extras import require
from ownwords.runtime.naming import option
from ownwords.storage.folder import folder_kind
from ownwords.storage.hub import files_of
from ownwords.storage.streams import open_source
from ownwords.vectors.options import WHOLE_FILE, VectorFileOptions
from ownwords.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from ownwords.classify.classifier import Classifier
    from ownwords.classify.predictors import Predictor
    from ownwords.encoders.standalone import Standalone
    from ownwords.encoders.transformer.encoder import TransformerEncoder
    from ownwords.explore.search.index import Index
    from ownwords.lm.base import Model
    from ownwords.lm.lstm.model import LstmModel

_HUB_OWNERS = {
    **dict.fromkeys(["gpt2", "gpt2-medium", "gpt2-large", "gpt2-xl"], "openai-community"),
    "distilgpt2": "distilbert",
}


class Kind(Enum):
    """What a source holds. The first five are the kinds of our own folders."""

    CLASSIFIER = "classifier"
    ENCODER = "encoder"
    LANGUAGE_MODEL = "language-model"
    VECTORS = "vectors"
    INDEX = "index"
    OTHER_FOLDER = "another of our folders"  # Such as a checkpoint.
    FILE = "a file"  # Vectors, ARPA or fastText.
    THIRD_PARTY = "a folder or a hub name"  # A transformer, or a static embedding model.
    MISSING = "nothing"


def identify(source: str | Path) -> Kind:
    """Tell the kind of a source, without the network and without using up a pipe."""
    saved = folder_kind(source)
    if saved is not None:
        return next((kind for kind in Kind if kind.value == saved), Kind.OTHER_FOLDER)
    if files_of(source) is not None:
        return Kind.THIRD_PARTY
    return Kind.FILE if os.path.exists(source) else Kind.MISSING  # noqa: PTH110 (never raises)


def open_saved(path: str | Path) -> "Predictor | Standalone | Model | WordVectors":
    """Open any model that ownwords writes, or a fastText model. It never downloads."""
    kind = identify(path)
    if kind is Kind.VECTORS:
        return open_vectors(path)
    if kind is Kind.ENCODER:
        return open_encoder(path)
    if kind is Kind.LANGUAGE_MODEL:
        return open_language_model(path)
    if kind is Kind.FILE:
        return _open_saved_file(path)
    return open_classifier(path)  # Its reader has the message for anything else.


def _open_saved_file(path: str | Path) -> "Predictor | Model | WordVectors":
    from ownwords.classify.fasttext.model import FastTextClassifier
    from ownwords.vectors.formats.fasttext import is_fasttext, read_header

    with open_source(path) as source:
        if is_fasttext(source.head) and read_header(source.name, source.head).model == "supervised":
            return FastTextClassifier.read(source)
        is_arpa = _opens_as_arpa(source.head)
    if is_arpa:
        return open_language_model(path)
    try:
        return open_vectors(path)
    except InputError as error:
        raise InputError(
            f"{path} is not an ownwords model folder: it is a file. Give the folder that the model "
            f"was saved to. If it is meant as word vectors: {error}"
        ) from error


def open_vectors(
    source: object, options: VectorFileOptions = WHOLE_FILE, threads: int | None = None
) -> WordVectors:
    """Open word vectors in any known format."""
    if isinstance(source, WordVectors):
        return source
    if not isinstance(source, str | Path):
        raise InputError(
            f"Vectors cannot be a {type(source).__name__}. Give a path or WordVectors."
        )
    return WordVectors.load(
        source,
        dim=options.dim,
        member=options.member,
        limit=options.limit,
        format=options.format,
        cache=options.cache,
        n_jobs=threads,
    )


def open_starting_vectors(source: object, dim: int | None, threads: int | None) -> WordVectors:
    """Open vectors for training to start from. `dim` only picks among the files of a zip."""
    is_zip = isinstance(source, str | Path) and str(source).lower().endswith(".zip")
    return open_vectors(source, VectorFileOptions(dim=dim if is_zip else None), threads)


def open_classifier(path: str | Path) -> "Predictor":
    """Open a classifier's folder, or the file of a supervised fastText model."""
    if identify(path) is not Kind.FILE:
        from ownwords.classify.classifier import Classifier

        return Classifier.load(path)
    from ownwords.classify.fasttext.model import FastTextClassifier
    from ownwords.vectors.formats.fasttext import is_fasttext

    with open_source(path) as source:
        if not is_fasttext(source.head):
            raise InputError(
                f"{path} is not an ownwords model folder: it is a file, and not a fastText model. "
                "Give the folder that the model was saved to, or a supervised .bin or .ftz file."
            )
        return FastTextClassifier.read(source)


def open_index(path: str | Path) -> "Index":
    """Open the folder of a search index."""
    kind = identify(path)
    if kind is not Kind.INDEX:
        cause = "it does not exist" if kind is Kind.MISSING else "it is something else"
        raise InputError(
            f"There is no search index at {path}: {cause}. Give a folder that `ownwords index` "
            "saved."
        )
    from ownwords.explore.search.index import Index

    return Index.load(path)


def open_transformer(source: object, prompt: str | None = None) -> "TransformerEncoder":
    """Open a hub name, a folder saved by transformers or sentence-transformers, or one of ours."""
    from ownwords.encoders.standalone import Standalone

    if not isinstance(source, str | Path | Standalone):
        raise InputError(
            f"A transformer cannot be a {type(source).__name__}. Give a name or a path."
        )
    check_prompt_type(prompt)
    if is_auto(source):
        raise InputError(
            f"Only `fit` and `compare` take {option('transformer', 'auto')}. Give a name such as "
            "sentence-transformers/all-MiniLM-L6-v2."
        )
    from ownwords.encoders.transformer.encoder import TransformerEncoder
    from ownwords.encoders.transformer.files import read_transformer

    if isinstance(source, Standalone):
        encoder = source
    elif (fetch := files_of(source)) is None:
        raise InputError(
            f"{str(source)!r} is not a folder, nor a hub name of the form OWNER/MODEL. Check the "
            "path, or give a name such as google-bert/bert-base-uncased."
        )
    elif identify(source) is Kind.THIRD_PARTY:
        return read_transformer(source, fetch, prompt)
    else:
        encoder = Standalone.load(source)
    if not isinstance(encoder, TransformerEncoder):
        raise InputError(f"That {encoder.method} encoder is no transformer. Give one that is.")
    return encoder


def is_auto(source: object) -> bool:
    """Tell whether the choice of a transformer is left to us. A folder `auto` is still a folder."""
    return isinstance(source, str) and source == "auto" and files_of(source) is None


def check_prompt_type(prompt: object) -> None:
    """Refuse a prompt that is not text."""
    if not isinstance(prompt, str | None):
        raise InputError(f"{option('prompt')} cannot be a {type(prompt).__name__}. Give a string.")


def check_prompt(prompt: str | None, opened: Iterable[object]) -> None:
    """Refuse a prompt that the models did not take: only someone else's transformer takes one."""
    if prompt is None:
        return
    prompts = [model.prompt for model in opened if _is_open_transformer(model)]
    if not prompts:
        raise InputError(
            f"{option('prompt')} is for a transformer's hub name or folder. Give one, or leave it "
            "out."
        )
    if any(own != prompt for own in prompts):
        raise InputError(
            "A transformer that ownwords trained keeps the prompt that it had then. Leave "
            f"{option('prompt')} out."
        )


def _is_open_transformer(model: object) -> TypeGuard["TransformerEncoder"]:
    return getattr(model, "type", None) == "transformer"  # Its class is slow to import.


def open_encoder(
    source: object,
    options: VectorFileOptions = WHOLE_FILE,
    threads: int | None = None,
    prompt: str | None = None,
) -> "Standalone | WordVectors":
    """Open an encoder, a transformer, an LSTM language model as an encoder, or word vectors."""
    from ownwords.encoders.standalone import Standalone
    from ownwords.lm.base import Model

    if isinstance(source, Standalone | WordVectors):
        return source
    if isinstance(source, Model):
        return _encoder_of_lstm(source)
    if not isinstance(source, str | Path):
        raise InputError(
            f"An encoder cannot be a {type(source).__name__}. Give a path or a fitted TextEncoder."
        )
    kind = identify(source)
    if kind is Kind.LANGUAGE_MODEL:
        _refuse_vector_options(source, "a language model", options)
        return _encoder_of_lstm(source)
    if kind is Kind.ENCODER:
        _refuse_vector_options(source, "an encoder", options)
        return Standalone.load(source)
    if kind is Kind.THIRD_PARTY and _is_transformer(source):
        _refuse_vector_options(source, "an encoder", options)
        return open_transformer(source, prompt)
    return open_vectors(source, options, threads)


def open_embedding_model(
    source: object,
    options: VectorFileOptions = WHOLE_FILE,
    threads: int | None = None,
    prompt: str | None = None,
) -> "Classifier | Standalone | WordVectors":
    """Open anything that gives text vectors: what `open_encoder` takes, or a classifier."""
    from ownwords.classify.classifier import Classifier

    if isinstance(source, Classifier):
        return source
    if isinstance(source, str | Path) and identify(source) is Kind.CLASSIFIER:
        _refuse_vector_options(source, "a classifier", options)
        return Classifier.load(source)
    return open_encoder(source, options, threads, prompt)


def open_servable(
    source: object,
    options: VectorFileOptions = WHOLE_FILE,
    threads: int | None = None,
    prompt: str | None = None,
    tokenizer: str | None = None,
) -> object:
    """Open a classifier, an index, a language model, or what `open_encoder` takes.

    An open model is kept. `tokenizer` is used here only for an ARPA file.
    """
    if not isinstance(source, str | Path):
        return source
    kind = identify(source)
    if kind is Kind.MISSING:
        raise InputError(f"There is no model at {source}: it does not exist. Check the path.")
    if kind is Kind.LANGUAGE_MODEL or (Path(source).is_file() and _is_arpa_file(source)):
        _refuse_vector_options(source, "a language model", options)
        return open_language_model(source, tokenizer)
    if kind is Kind.INDEX:
        _refuse_vector_options(source, "a search index", options)
        return open_index(source)
    if kind is Kind.FILE and Path(source).is_file() and _is_supervised_fasttext(source):
        _refuse_vector_options(source, "a classifier", options)
        return open_classifier(source)
    return open_embedding_model(source, options, threads, prompt)


def _opens_as_arpa(head: bytes) -> bool:
    # Our comment on a BPE tokeniser holds all its merges, and so puts the heading far down.
    first_lines = map(bytes.strip, head[:4096].splitlines())
    return head.startswith(b"# ownwords tokenizer: ") or b"\\data\\" in first_lines


def _is_arpa_file(path: str | Path) -> bool:
    if Path(path).suffix.lower() == ".zip":  # It may hold several files of vectors.
        return False
    with open_source(path) as source:
        return _opens_as_arpa(source.head)


def _is_supervised_fasttext(path: str | Path) -> bool:
    from ownwords.vectors.formats.fasttext import is_fasttext, read_header

    if Path(path).suffix.lower() == ".zip":  # It may hold several files of vectors.
        return False
    with open_source(path) as source:
        head = source.head
        return is_fasttext(head) and read_header(source.name, head).model == "supervised"


def open_lstm(source: object) -> "LstmModel":
    """Open a saved LSTM language model, to go on training it or to use its layers."""
    from ownwords.lm.model import load_model

    model = load_model(source) if isinstance(source, str | Path) else source
    if getattr(model, "method", None) != "lstm":
        name = source if isinstance(source, str | Path) else "That language model"
        raise InputError(f"{name} is no LSTM. Give one trained with {option('method', 'lstm')}.")
    return model  # type: ignore[return-value]


def open_language_model(
    source: object,
    tokenizer: str | None = None,
    window: int | None = None,
    stride: int | None = None,
) -> "Model":
    """Open our own folder, an ARPA file, or a causal transformer's folder or hub name."""
    from ownwords.lm.base import Model
    from ownwords.lm.model import load_model
    from ownwords.lm.saving import is_arpa_name

    if isinstance(source, Model):
        return source
    if not isinstance(source, str | Path):
        raise InputError(f"A language model cannot be a {type(source).__name__}. Give a path.")
    if str(source) in _HUB_OWNERS and identify(source) is Kind.MISSING:
        source = f"{_HUB_OWNERS[str(source)]}/{source}"
    kind = identify(source)
    if kind is Kind.THIRD_PARTY and not is_arpa_name(source):
        _refuse_tokenizer(source, tokenizer, None)
        return _open_causal_transformer(source, window, stride)
    if window is not None or stride is not None:
        raise InputError(
            f"{source} is no transformer. Leave {option('window')} and {option('stride')} out."
        )
    if kind is Kind.FILE:
        from ownwords.lm.ngram.arpa_reading import read_arpa

        return read_arpa(source, tokenizer)
    model = load_model(source)
    _refuse_tokenizer(source, tokenizer, model.lexicon.tokenizer.name)
    return model


def _open_causal_transformer(source: str | Path, window: int | None, stride: int | None) -> "Model":
    fetch = files_of(source)
    if fetch is None or fetch("config.json") is None:
        raise InputError(
            f"{source} holds no language model. Give a folder saved by `ownwords lm train`, an "
            "ARPA file, or a causal transformer such as openai-community/gpt2."
        )
    require("torch", "A transformer")
    from ownwords.lm.transformer import CausalModel

    return CausalModel(repr(str(source)), fetch, window, stride)


def _encoder_of_lstm(source: object) -> "Standalone":
    model = open_lstm(source)
    from ownwords.encoders.word_network import WordEncoder

    return WordEncoder.of_language_model(model)


def _is_transformer(source: str | Path) -> bool:
    from ownwords.vectors.formats.static import is_static

    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        fetch = files_of(source)
        return fetch is not None and not is_static(fetch)
    return False  # The reader of vectors has the message for it.


def _refuse_vector_options(source: str | Path, what: str, options: VectorFileOptions) -> None:
    if given := options.given():
        raise InputError(f"{source} is {what}, not vectors. Leave {option(given[0])} out.")


def _refuse_tokenizer(source: str | Path, given: str | None, own: str | None) -> None:
    if given not in (None, own):
        raise InputError(f"{source} has a tokenizer of its own. Leave {option('tokenizer')} out.")
