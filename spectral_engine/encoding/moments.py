"""Column statistics over the rows that take part in the band."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse

from ..spectrum.result import Eigenpairs
from .rows import each_block, map_blocks


class RowGroups:
    """Rows that share a spectrum: all of them, or each component's with `components="each"`.

    Statistics are tables of shape (groups, k), in float64. Zero rows have no part in them.
    """

    def __init__(self, pairs: Eigenpairs) -> None:
        self._pairs = pairs
        self.shape = np.atleast_2d(pairs.values).shape
        self._labels = pairs.component if self.shape[0] > 1 else np.zeros_like(pairs.component)

    def mean(self) -> np.ndarray:
        return self._average(lambda _, block: block)

    def rms(self, about: np.ndarray | None = None) -> np.ndarray:
        labels = self._labels
        return np.sqrt(
            self._average(lambda rows, block: np.square(_less(block, about, labels[rows]), dtype=np.float64))
        )

    def rescaled(self, shift: np.ndarray | None, scale: np.ndarray, dtype: str) -> np.ndarray:
        """(vectors − shift) × scale. Zero rows stay zero."""
        labels, row_mask = self._labels, self._pairs.row_mask

        def coordinates(rows: slice, block: np.ndarray) -> np.ndarray:
            block = _less(block, shift, labels[rows]) * _spread(scale, labels[rows])
            block[~row_mask[rows]] = 0
            return block

        return map_blocks(coordinates, self._pairs.vectors, self.shape[1], dtype)

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.bincount(self._labels[self._pairs.row_mask], minlength=self.shape[0])

    def _average(self, terms: Callable[[slice, np.ndarray], np.ndarray]) -> np.ndarray:
        labels, row_mask = self._labels, self._pairs.row_mask

        def sum_by_group(rows: slice, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            groups, position = np.unique(labels[rows], return_inverse=True)
            counted = row_mask[rows].astype(np.float64)
            return groups, sparse.csc_array((counted, position, np.arange(len(position) + 1))) @ terms(
                rows, block
            )

        sums = np.zeros(self.shape)
        for groups, part in each_block(sum_by_group, self._pairs.vectors):
            sums[groups] += part
        return self._per_row(sums)

    def _per_row(self, sums: np.ndarray) -> np.ndarray:
        sums /= np.maximum(self._sizes, 1)[:, None]
        return sums


def _spread(table: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's line of `table`, or the only line, for broadcasting."""
    return table if len(table) == 1 else table[labels]


def _less(block: np.ndarray, table: np.ndarray | None, labels: np.ndarray) -> np.ndarray:
    return block if table is None else block - _spread(table, labels)
