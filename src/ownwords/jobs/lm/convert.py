"""Save a language model: an n-gram model as ARPA, or any of ours as a folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from ownwords.jobs.lm.models import LmOpening, ModelSource, open_for_use, open_with_good_text
from ownwords.lm.saving import check_output, is_arpa_name, save_model
from ownwords.storage.overwriting import refuse_replacing


@dataclass(frozen=True, kw_only=True)
class LmConvertOptions:
    """How to open the model, and where it goes. The output's name chooses the format."""

    opening: LmOpening
    output: Path


class LmConvertSummary(TypedDict):
    """What `lm convert --json` prints."""

    output: str


def convert(source: ModelSource, options: LmConvertOptions) -> LmConvertSummary:
    """Write the model, or its mixture with another. A folder keeps what validation texts teach."""
    check_output(options.output, "ngram")  # Whether this model suits it shows once it is open.
    refuse_replacing(options.output, source, options.opening.mix)
    opener = open_for_use if is_arpa_name(options.output) else open_with_good_text
    save_model(opener(source, options.opening), options.output)
    return {"output": str(options.output)}
