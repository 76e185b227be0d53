"""What a server is told, and the limits that it states."""

from dataclasses import dataclass

from ownwords.classify.deciding.costs import GivenWeights
from ownwords.jobs.embed import EmbedOptions

MAX_BODY_BYTES = 4_000_000
MAX_TEXTS = 2048  # In one request, as OpenAI has it.
MAX_WAITING_REQUESTS = 512
MAX_WAITING_SIZE = 32_000_000  # Characters of text, and 8 for each number in the answers.


@dataclass(frozen=True, kw_only=True)
class ServeOptions(EmbedOptions):
    """Where to listen and how a classifier answers, besides how text vectors are made."""

    host: str = "127.0.0.1"
    port: int = 8000  # 0 takes any free one.
    precision: float | None = None  # By default the model's own. A request may ask for another.
    class_weight: GivenWeights = None
