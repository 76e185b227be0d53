"""Add up sparse matrices that would not fit in memory together."""

from collections import defaultdict

import numpy as np
from scipy.sparse import csr_array

from ownwords.storage.spool import Spool


class SparseSums:
    """One sum for each numbered block. Its terms wait in a temporary file, at 12 bytes a value."""

    def __init__(self, limit: int) -> None:
        self._spool = Spool(np.uint8, limit)
        # For each term of each block: where it starts, and its number of values.
        self._terms: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def add(self, block: int, term: csr_array) -> None:
        """Put a term aside."""
        self._terms[block].append((len(self._spool), term.nnz))
        self._spool.append(term.data.astype(np.float64, copy=False).view(np.uint8))
        for indices in (term.indices, term.indptr):
            self._spool.append(indices.astype(np.int32, copy=False).view(np.uint8))

    def total(self, block: int, last: csr_array) -> csr_array:
        """Return the block's terms plus `last`, which has their shape. Threads may share this."""
        for start, size in self._terms.get(block, ()):
            stored = self._spool.read(start, start + 12 * size + 4 * len(last.indptr))
            values, columns, offsets = np.split(np.array(stored), [8 * size, 12 * size])
            parts = values.view(np.float64), columns.view(np.int32), offsets.view(np.int32)
            last = last + csr_array(parts, last.shape)
        return last
