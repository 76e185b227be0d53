"""The flags that `fit` and `compare` share."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

from ownwords.cli.options import (
    MORE,
    Labelling,
    MultiLabel,
    Reading,
    Source,
    Sources,
)
from ownwords.runtime.errors import InputError
from ownwords.vectors.plan import Start, Update

if TYPE_CHECKING:
    from ownwords.jobs.classify.examples import LabelledFiles

Data = Annotated[
    Source,
    Parameter(
        help="A table of texts and labels, a fastText file, or a folder with one subfolder per "
        "label. Rows with an empty label count as unlabelled text."
    ),
]
NoExamples = Annotated[bool, Parameter(help="Quote none of your texts in the report.", group=MORE)]

_CANDIDATES = Group("What to try", sort_key=1)
_SCORING = Group("How to choose the best", sort_key=1)
_NETWORKS = Group("Neural methods", sort_key=1)


@Parameter(name="*", group=_CANDIDATES)
@dataclass(frozen=True)
class Choices:
    """What to try, and how to judge it.

    Parameters
    ----------
    unlabelled
        More texts of the same kind, without labels.
    answers
        A file that `label` or `suggest` wrote, with labels for the texts of DATA.
    method
        Try only this method; `ownwords methods` lists them.
    vectors
        Also try these word vectors, in any known format.
    encoder
        Also try this folder saved by `encoder train`.
    transformer
        Also try this transformer: a hub name, a folder, or auto to download a small one that suits
        the texts' language.
    prompt
        What a transformer reads before each text. By default its own, such as "query: " for E5.
    start
        Where the word vectors start. Each value given is tried.
    update
        Whether training may change the word vectors: frozen (no), tuned (all) or missing (only
        words that had none). An encoder or a transformer is frozen unless you give tuned.
    epochs
        Passes over the labelled texts. By default, more for fewer texts.
    depth
        deep-cnn's number of convolutions: 9 (the default), 17, 29 or 49.
    size
        deep-cnn's width: small (the default), or paper, which needs a GPU.
    metric
        What to choose by. The default is accuracy, or macro_f1 with several labels a text.
    class_weight
        `balanced`, or LABEL=NUMBER to make mistakes on a label count that many times.
        Candidates are then ranked by what their mistakes cost.
    ordinal
        The labels are ratings, such as 1 to 5: predict the median, and choose by the mean absolute
        error.
    group
        A column such as the customer. Texts of one group are never both trained and scored on.
    weight
        A column of numbers that say how much each row counts.
    time
        A column of dates or rising numbers. Validate on later rows, after training on earlier ones.
    valid
        A table with the same columns, to validate on in place of folds. It is not trained on.
    tokenizer
        How text is cut into tokens.
    """

    unlabelled: Sources = ()
    answers: Sources = ()
    method: tuple[str, ...] = ("auto",)
    vectors: tuple[str, ...] = ()
    encoder: tuple[str, ...] = ()
    transformer: tuple[str, ...] = ()
    prompt: str | None = None
    start: Annotated[tuple[Start, ...], Parameter(group=_NETWORKS)] = ()
    update: Annotated[tuple[Update, ...], Parameter(group=_NETWORKS)] = ()
    epochs: Annotated[int | None, Parameter(group=_NETWORKS)] = None
    depth: Annotated[tuple[int, ...], Parameter(group=_NETWORKS)] = ()
    size: Annotated[Literal["small", "paper"] | None, Parameter(group=_NETWORKS)] = None
    metric: Annotated[
        Literal["accuracy", "balanced_accuracy", "macro_f1", "micro_f1"] | None,
        Parameter(group=_SCORING),
    ] = None
    class_weight: Annotated[tuple[str, ...], Parameter(group=_SCORING)] = ()
    ordinal: Annotated[bool, Parameter(group=_SCORING)] = False
    multi_label: MultiLabel = None
    group: Annotated[str | None, Parameter(group=_SCORING)] = None
    weight: Annotated[str | None, Parameter(group=_SCORING)] = None
    time: Annotated[str | None, Parameter(group=_SCORING)] = None
    valid: Annotated[
        str | None, Parameter(allow_leading_hyphen=True), Parameter(group=_SCORING)
    ] = None
    tokenizer: Literal["words", "whitespace", "characters", "bpe"] = "words"

    def files(self, data: str, reading: Reading, labelling: Labelling) -> "LabelledFiles":
        """Return the files to learn from."""
        from ownwords.jobs.classify.examples import LabelledFiles

        options = replace(
            labelling.options(reading), group=self.group, weight=self.weight, time=self.time
        )
        return LabelledFiles(data, options, self.unlabelled, self.valid, self.answers)

    def keywords(self) -> dict[str, Any]:
        """Return the other flags, as keywords of `ClassifierOptions`."""
        return {
            "method": self.method,
            "vectors": self.vectors,
            "encoder": self.encoder,
            "transformer": self.transformer,
            "prompt": self.prompt,
            "start": self.start,
            "update": self.update,
            "epochs": self.epochs,
            "depth": self.depth,
            "size": self.size,
            "metric": self.metric,
            "class_weight": class_weight_of(self.class_weight),
            "ordinal": self.ordinal,
            "multi_label": self.multi_label,
            "tokenizer": self.tokenizer,
        }


AUTO = Choices()


def class_weight_of(values: tuple[str, ...]) -> str | dict[str, float] | None:
    """Read the values of --class-weight."""
    if not values:
        return None
    if values == ("balanced",):
        return "balanced"
    try:
        return {label: float(weight) for label, weight in (v.rsplit("=", 1) for v in values)}
    except ValueError:
        raise InputError(
            f"--class-weight is {' '.join(values)!r}. Give `balanced`, or LABEL=NUMBER once for "
            "each label that counts more or less than 1."
        ) from None
