"""The flags that `fit` and `compare` share."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

from ownwords.cli.options import (
    Labelling,
    Reading,
    Source,
    Sources,
    TokenizerName,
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
NoExamples = Annotated[bool, Parameter(help="Quote none of your texts in the report.")]


@Parameter(name="*", group=Group("Candidates and judging", sort_key=0))
@dataclass(frozen=True)
class Choices:
    """What to try, and how to judge it.

    Parameters
    ----------
    unlabelled
        More texts of the same kind, without labels. Repeat it for several files.
    answers
        A file from `suggest` or `label`, with labels for rows of DATA. Repeat it for several.
    method
        One of `ownwords methods`. Repeat it for several. The default is auto.
    vectors
        Word vectors in any known format, to offer as further candidates. Repeat it for several.
    encoder
        A folder saved by `encoder train`, likewise.
    transformer
        A transformer's hub name or folder, likewise; or auto, to download a small one that suits
        the texts' language.
    prompt
        What a transformer reads before each text. By default its own, such as "query: " for E5.
    start
        Where a neural method's table starts. Repeat it for several.
    update
        Which rows of that table training may move; for an encoder or a transformer, frozen (the
        default) or tuned as a whole. Repeat it for several.
    epochs
        A neural method's passes over the labelled texts. By default, more for fewer texts.
    depth
        The convolutions of deep-cnn: 9 (the default), 17, 29 or 49. Repeat it for several.
    size
        The width of deep-cnn: small (the default), or the paper's, which wants a GPU.
    metric
        What to choose by. The default is accuracy, or macro_f1 with several labels a text.
    class_weight
        `balanced`, or LABEL=NUMBER to make mistakes on a label count that many times.
        Candidates are then ranked by what their mistakes cost.
    ordinal
        The labels are ratings, such as 1 to 5: predict the median, and choose by the mean absolute
        error.
    multi_label
        Whether a text may have several labels, or none. By default, yes if some row has several.
    group
        A column, such as a customer, whose rows must stay on one side of every split.
    weight
        A column of numbers that say how much each row counts.
    time
        A column of dates or rising numbers. Validate on later rows, after training on earlier ones.
    valid
        A table with the same columns, to validate on in place of folds. It is not trained on.
    """

    unlabelled: Sources = ()
    answers: Sources = ()
    method: tuple[str, ...] = ("auto",)
    vectors: tuple[str, ...] = ()
    encoder: tuple[str, ...] = ()
    transformer: tuple[str, ...] = ()
    prompt: str | None = None
    start: tuple[Start, ...] = ()
    update: tuple[Update, ...] = ()
    epochs: int | None = None
    depth: tuple[int, ...] = ()
    size: Literal["small", "paper"] | None = None
    metric: Literal["accuracy", "balanced_accuracy", "macro_f1", "micro_f1"] | None = None
    class_weight: tuple[str, ...] = ()
    ordinal: bool = False
    multi_label: Annotated[bool | None, Parameter(negative="--no-multi-label")] = None
    group: str | None = None
    weight: str | None = None
    time: str | None = None
    valid: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    tokenizer: TokenizerName = "words"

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
