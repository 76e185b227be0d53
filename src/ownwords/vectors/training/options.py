"""What a user can say about training word vectors. Importing it loads no NumPy."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ownwords.vectors.word_vectors import WordVectors


@dataclass(frozen=True, kw_only=True)
class VectorOptions:
    """The unchecked options of every vector trainer. None stands for the method's default.

    `api.trainers` describes each.
    """

    dim: int | None = None
    window: int | None = None
    negatives: int | None = None
    epochs: int | None = None
    min_count: int | None = None
    sample: float | None = None
    learning_rate: float | None = None
    min_n: int | None = None
    max_n: int | None = None
    buckets: int | None = None
    x_max: float | None = None
    memory: float | None = None
    anchor: float | None = None
    keep: float | None = None
    phrases: bool = False
    tokenizer: str | None = None
    update: str | None = None
    init: "WordVectors | None" = None
