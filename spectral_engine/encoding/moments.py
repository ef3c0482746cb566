"""Column statistics over the rows that take part in the band."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse

from ..spectrum.result import Eigenpairs
from .rows import row_blocks


class RowGroups:
    """Rows that share a spectrum: all of them, or each component's with `components="each"`.

    Statistics are tables of shape (groups, k), in float64. Zero rows have no part in them.
    """

    def __init__(self, pairs: Eigenpairs) -> None:
        self._pairs = pairs
        self.shape = np.atleast_2d(pairs.values).shape
        self._labels = pairs.component if self.shape[0] > 1 else np.zeros_like(pairs.component)

    def spread(self, table: np.ndarray, rows: slice) -> np.ndarray:
        """Each row's line of `table`, or the only line, for broadcasting."""
        return table if len(table) == 1 else table[self._labels[rows]]

    def mean(self) -> np.ndarray:
        return self._average(lambda rows: self._pairs.vectors[rows])

    def rms(self, about: np.ndarray | None = None) -> np.ndarray:
        def squares(rows: slice) -> np.ndarray:
            block = self._pairs.vectors[rows]
            return np.square(block if about is None else block - self.spread(about, rows), dtype=np.float64)

        return np.sqrt(self._average(squares))

    def rescaled(self, shift: np.ndarray | None, scale: np.ndarray, dtype: str) -> np.ndarray:
        """(vectors − shift) × scale. Zero rows stay zero."""
        vectors = self._pairs.vectors
        out = np.empty(vectors.shape, dtype)
        for rows in row_blocks(out.shape):
            block = vectors[rows] if shift is None else vectors[rows] - self.spread(shift, rows)
            np.multiply(block, self.spread(scale, rows), out=out[rows])
        out[~self._pairs.row_mask] = 0
        return out

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.bincount(self._labels[self._pairs.row_mask], minlength=self.shape[0])

    def _average(self, block_of: Callable[[slice], np.ndarray]) -> np.ndarray:
        sums = np.zeros(self.shape)
        for rows in row_blocks(self._pairs.vectors.shape):
            groups, position = np.unique(self._labels[rows], return_inverse=True)
            counted = self._pairs.row_mask[rows].astype(np.float64)
            membership = sparse.csc_array((counted, position, np.arange(len(position) + 1)))
            sums[groups] += membership @ block_of(rows)
        return self._per_row(sums)

    def _per_row(self, sums: np.ndarray) -> np.ndarray:
        sums /= np.maximum(self._sizes, 1)[:, None]
        return sums
