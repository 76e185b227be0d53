"""The method table. A new method is one file and one line here; nothing is imported until used."""

from dataclasses import KW_ONLY, dataclass
from difflib import get_close_matches
from importlib import import_module
from math import inf
from typing import Any, Literal

from ownwords.runtime.errors import InputError
from ownwords.runtime.extras import require
from ownwords.runtime.naming import on_command_line, option

Job = Literal["classify", "vectors", "encoder", "lm"]
_LEARNERS, _BAGS = "classify.training.methods", "encoders.bags"


def _imported(target: str) -> Any:
    module, attribute = target.split(":")
    return getattr(import_module(f"ownwords.{module}"), attribute)


@dataclass(frozen=True)
class Method:
    """One line of the table. A target is "module:attribute" within the package."""

    job: Job  # The command that offers it: `fit`, or that group's `train`.
    name: str
    target: str  # Its `runtime.trainer.Trainer`.
    summary: str
    needs: str = "labels"  # In words, for `ownwords methods`.
    extra: str = ""  # The optional dependency that it needs.
    has_recipe: bool = False  # If so, the target makes its trainer from its name.
    from_pairs: bool = False  # Whether an encoder learns from labelled pairs, and not from texts.
    # The rest is for the methods of `fit`.
    encoder: str = "encoders.standalone:Standalone"  # The class that opens its saved encoder.
    cost: int = 0  # Ranks training and prediction cost; the cheaper of two equals is preferred.
    auto: bool = False  # Whether `auto` tries it, if its learner says that it applies.
    in_default_blend: bool = False  # Whether it joins the blend that serves most data well.
    longest: float = inf  # `auto` leaves it out if the texts average more characters than this.

    def check(self) -> None:
        """Refuse a method whose optional dependency is not installed."""
        if self.extra:
            require(self.extra, f"The method {self.name}")

    def check_data(self, *, are_pairs: bool) -> None:
        """Refuse plain texts for an encoder that learns from pairs, and pairs for any other."""
        if self.from_pairs and not are_pairs:
            raise InputError(
                f"The method {self.name} learns from labelled pairs of texts. {self.how_to_train()}"
            )
        if are_pairs and not self.from_pairs:
            others = " or ".join(option("method", line.name) for line in METHODS if line.from_pairs)
            raise InputError(
                f"The method {self.name} learns from texts alone. Leave out {option('other')} and "
                f"the labels, or give {others}."
            )

    def how_to_train(self) -> str:
        """Say how an encoder is trained, for a user who asked for it somewhere else."""
        if on_command_line():
            data = "PAIRS --other COLUMN" if self.from_pairs else "TEXTS"
            how = f"ownwords encoder train {data} --method {self.name} -o FOLDER"
        else:
            data = "texts, labels, other=second_texts" if self.from_pairs else "texts"
            how = f"TextEncoder({self.name!r}).fit({data})"
        return f"Train it with `{how}`; the result can then be given as {option('encoder')}."

    def trainer(self) -> Any:
        """Import its trainer only to ask about it. That of a method of `auto` needs no extra."""
        target = _imported(self.target)
        return target(self.name) if self.has_recipe else target

    def load(self) -> Any:
        """Import its trainer, to train with."""
        self.check()
        return self.trainer()

    def encoder_class(self) -> Any:
        """Import the class of its encoder, and none of its training."""
        return _imported(self.encoder)


@dataclass(frozen=True)
class NetworkLine:
    """A network's one line. The rest is in its recipe: encoders/recipes/cnn_sc.py for `cnn-sc`.

    What the line repeats lets the methods be listed without importing PyTorch.
    """

    name: str
    _: KW_ONLY
    fit: str = ""  # Its summary in `fit` and `compare`. Without one, they do not offer it.
    encoder: str = ""  # Its summary in `encoder train` and the probe, if it has an objective.
    needs: str = "labels; takes --start and --update"  # In `fit`.
    cost: int = 30
    from_pairs: bool = False  # Whether its objective needs labelled pairs of texts.

    def recipe(self) -> Any:
        """Import its `encoders.recipes.recipe.Recipe`."""
        return _imported(f"encoders.recipes.{self.name.replace('-', '_')}:RECIPE")

    def fit_method(self) -> Method:
        """Return it as a method of `fit`."""
        return Method(
            "classify",
            self.name,
            f"{_LEARNERS}.networks:learner_of",
            self.fit,
            self.needs,
            extra="torch",
            has_recipe=True,
            cost=self.cost,
        )

    def encoder_method(self) -> Method:
        """Return it as a method of `encoder train`."""
        return Method(
            "encoder",
            self.name,
            "encoders.training.networks:NetworkTrainer",
            self.encoder,
            "labelled pairs, and --other" if self.from_pairs else "texts",
            extra="torch",
            has_recipe=True,
            from_pairs=self.from_pairs,
        )


# fmt: off
NETWORKS = (
    NetworkLine("cnn", fit="a CNN over words, with no pretraining",
                needs="many labels; takes --start and --update", cost=20),
    NetworkLine("char-cnn", fit="a CNN over characters, with no pretraining",
                needs="many labels", cost=26),
    NetworkLine("deep-cnn", fit="a very deep CNN over characters (VDCNN), with no pretraining",
                needs="many labels; takes --depth and --size", cost=32),
    NetworkLine("cnn-sc", fit="a CNN pretrained on sentence content", cost=22,
                encoder="a CNN that learns which paragraph a sentence comes from"),
    NetworkLine("cnn-r", fit="a CNN pretrained on reconstruction", cost=24,
                encoder="a CNN whose vector must restore the paragraph"),
    NetworkLine("lstm-r", fit="an LSTM pretrained on reconstruction", cost=28,
                encoder="an LSTM whose vector must restore the paragraph"),
    NetworkLine("lstm-sc", encoder="a language model's LSTM, new or from --language-model, "
                                   "on sentence content"),
    NetworkLine("elmo", fit="the layers of a two-way language model over characters",
                encoder="ELMo: a two-way language model over characters; any word has a vector",
                needs="labels; takes --update", cost=34),
    NetworkLine("skip-thoughts", fit="a GRU pretrained on neighbouring sentences", cost=30,
                encoder="a GRU whose vector must give the sentences before and after"),
    NetworkLine("infersent", encoder="a max-pooled BiLSTM, trained on labelled pairs of texts",
                from_pairs=True),
)

METHODS = (
    Method("classify", "onehot", f"{_LEARNERS}.sparse:OneHot",
           "which words occur, and a linear SVM",
           encoder=f"{_BAGS}.bag:Bag", cost=1, auto=True),
    Method("classify", "tfidf", f"{_LEARNERS}.sparse:TfIdf",
           "TF-IDF of words and word pairs, and a linear SVM",
           encoder=f"{_BAGS}.bag:Bag", cost=2, auto=True),
    Method("classify", "nbsvm", f"{_LEARNERS}.sparse:NbSvm",
           "an SVM on naive Bayes ratios of words and word pairs",
           encoder=f"{_BAGS}.bag:Bag", cost=2, auto=True),
    Method("classify", "nb-tfidf", f"{_LEARNERS}.sparse:NbTfIdf",
           "TF-IDF scaled by naive Bayes ratios, and a linear SVM",
           encoder=f"{_BAGS}.bag:Bag", cost=2, auto=True, in_default_blend=True),
    Method("classify", "spelling", f"{_LEARNERS}.sparse:Spelling",
           "TF-IDF of the character n-grams within words, and a linear SVM",
           encoder=f"{_BAGS}.spelling:SpellingEncoder", cost=3, auto=True, in_default_blend=True,
           longest=400),
    Method("classify", "prototypes", f"{_LEARNERS}.prototypes:Prototypes",
           "a prototype of character n-grams for each class, filled out from unlabelled texts",
           "few labels; best with short unlabelled texts",
           encoder=f"{_BAGS}.spelling:SpellingEncoder", cost=3, auto=True, in_default_blend=True,
           longest=400),
    Method("classify", "content", f"{_LEARNERS}.content:Content",
           "text vectors learned from your own texts, and logistic regression",
           "labels; best with many unlabelled texts",
           encoder=f"{_BAGS}.content:ContentEncoder", cost=8, auto=True, in_default_blend=True),
    Method("classify", "mean", f"{_LEARNERS}.mean:Mean",
           "the weighted mean of frozen word vectors, and logistic regression",
           "labels, and --vectors or --encoder",
           encoder=f"{_BAGS}.mean:MeanEncoder", cost=3, auto=True, in_default_blend=True),
    Method("classify", "nbow", f"{_LEARNERS}.nbow:Nbow",
           "a neural bag of words", "labels; takes --start and --update",
           encoder=f"{_BAGS}.nbow:NbowEncoder", cost=4, auto=True),
    Method("classify", "nbow-bigram", f"{_LEARNERS}.nbow:NbowBigram",
           "a neural bag of words and word pairs, like fastText's classifier",
           "labels; takes --start and --update", encoder=f"{_BAGS}.nbow:NbowEncoder", cost=6),
    *(network.fit_method() for network in NETWORKS if network.fit),
    Method("classify", "encoder", f"{_LEARNERS}.neural:SavedEncoder",
           "a saved encoder, and a linear head", "labels, and --encoder; takes --update",
           cost=20, auto=True, in_default_blend=True),
    Method("classify", "transformer", f"{_LEARNERS}.neural:GivenTransformer",
           "a transformer such as BERT, and a linear head",
           "labels, and --transformer; takes --update",
           cost=50, auto=True, in_default_blend=True),
    Method("classify", "distilled", f"{_LEARNERS}.distilled:Distilled",
           "a transformer turned into a table of word vectors, as fast as a bag of words",
           "labels, and --transformer; best with unlabelled texts",
           encoder=f"{_BAGS}.mean:MeanEncoder", cost=9, in_default_blend=True),
    Method("vectors", "skipgram", "vectors.training.word2vec:SKIPGRAM",
           "word2vec: a word predicts its neighbours; the best all-rounder", "texts"),
    Method("vectors", "cbow", "vectors.training.word2vec:CBOW",
           "word2vec: neighbours predict a word; the fastest", "texts"),
    Method("vectors", "subword", "vectors.training.subword:SUBWORD",
           "fastText: skip-gram over character n-grams, so any word has a vector", "texts"),
    Method("vectors", "glove", "vectors.training.glove:GLOVE",
           "GloVe: a fit to the logarithms of co-occurrence counts", "texts"),
    Method("encoder", "content", "encoders.training.content:CONTENT",
           "a bag of words and pairs: two parts of a text must find each other; the default",
           "texts"),
    Method("encoder", "doc2vecc", "encoders.training.doc2vecc:DOC2VECC",
           "word vectors trained so that their mean stands for a text", "texts"),
    *(network.encoder_method() for network in NETWORKS if network.encoder),
    Method("encoder", "bert", "encoders.training.bert:BERT",
           "BERT: masked words and the next sentence, from scratch or from --transformer",
           "texts", extra="torch"),
    Method("lm", "lstm", "lm.lstm.training:LSTM",
           "the AWD-LSTM, with tables that are tied or not, pretrained or not; the default",
           "texts", extra="torch"),
    Method("lm", "ngram", "lm.ngram.training.kneser_ney:NGRAM",
           "interpolated modified Kneser-Ney: trains in seconds, and writes ARPA", "texts"),
)
# fmt: on


def methods_for(job: Job) -> list[Method]:
    """Return the methods that a command offers, in the table's order."""
    return [method for method in METHODS if method.job == job]


def find_method(job: Job, name: str) -> Method:
    """Return a command's method, or refuse the name and suggest the nearest."""
    known = {method.name: method for method in methods_for(job)}
    encoders = {method.name: method for method in methods_for("encoder")}
    if job == "classify" and name not in known and name in encoders:
        raise InputError(
            f"There is no method {name!r} for classifiers: it makes an encoder. "
            f"{encoders[name].how_to_train()}"
        )
    if name not in known:
        names = ["auto", *known] if job == "classify" else list(known)
        close = get_close_matches(str(name), names, 1)
        hint = f"Did you mean {close[0]!r}? " if close else ""
        raise InputError(f"There is no method {name!r}. {hint}Choose from: {', '.join(names)}.")
    return known[name]


def find_network(name: str) -> NetworkLine:
    """Return the line of a network, whose name has already been checked."""
    return {network.name: network for network in NETWORKS}[name]
