"""Between tensors and the arrays of a model folder, which belong to no device."""

from collections.abc import Mapping

import torch
from torch import nn

from ownwords.runtime.arrays import Array


def arrays_of(tensors: Mapping[str, torch.Tensor]) -> dict[str, Array]:
    """On a CPU the arrays share the tensors' memory."""
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def tensors_of(
    arrays: Mapping[str, Array], device: torch.device | None = None
) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array, device=device) for name, array in arrays.items()}


def restore(module: nn.Module, arrays: Mapping[str, Array]) -> None:
    try:
        module.load_state_dict(tensors_of(arrays))
    except RuntimeError as error:
        raise ValueError("its weights do not fit its network") from error
