"""Cut a stream into batches that bound both memory and the time to answer Ctrl-C."""

from collections.abc import Callable, Iterable, Iterator

from ownwords.runtime.threads import Item

_CHARACTERS, _TEXTS = 1 << 20, 4096


def batches(
    items: Iterable[Item], size_of: Callable[[Item], int], slowness: int = 1
) -> Iterator[list[Item]]:
    """A slow model gets smaller batches, so that all threads have work and progress shows."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size * slowness >= _CHARACTERS or len(batch) == _TEXTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
