"""Kernels that turn the solvers' panels into the caller's array."""

from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numba import njit

from ..signs import choose_signs
from ..spaces import Panel, Space
from ..threads import over_rows

if TYPE_CHECKING:
    from ..cluster.vectors import LazyVectors
    from ..spaces.cuda.vectors import DeviceVectors

Vectors: TypeAlias = "HostVectors | DeviceVectors | LazyVectors"


class HostVectors:
    """The result's float64 columns, zero at first."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._array = np.zeros(shape)

    def __setitem__(self, where: tuple[np.ndarray, np.ndarray], entries: np.ndarray) -> None:
        self._array[where] = entries

    def scatter(
        self,
        space: Space,
        panel: Panel,
        taken: np.ndarray,
        factors: np.ndarray,
        nodes: np.ndarray,
        columns: np.ndarray,
    ) -> None:
        """self[nodes, columns] = factors · panel[:, taken]."""
        operands = space.to_host(panel), taken, factors, self._array, nodes, columns
        over_rows(partial(scatter_rows, *operands), len(nodes), 20)

    def oriented(self, group: np.ndarray, factors: np.ndarray, dtype: np.dtype) -> np.ndarray:
        return orient(self._array, group, factors, dtype)


def orient(vectors: np.ndarray, group: np.ndarray, factors: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The finished array: each group of rows has its own sign in each column, and each row its factor."""
    shape = (3, group.max() + 1, vectors.shape[1])

    def sums(start: int, stop: int) -> np.ndarray:
        totals = np.zeros(shape)
        sum_powers(vectors, group, totals, start, stop)
        return totals

    cubes, sizes, squares = np.sum(over_rows(sums, len(vectors), shape[2] / 2), axis=0)
    signs = choose_signs(cubes, sizes, squares, partial(sign_by_first_entry, vectors, group))
    over_rows(partial(rescale_rows, vectors, group, signs, factors), len(vectors), shape[2] / 2)
    return vectors.astype(dtype, copy=False)


@njit(cache=True, nogil=True)
def scatter_rows(
    source: np.ndarray,
    taken: np.ndarray,
    factors: np.ndarray,
    out: np.ndarray,
    nodes: np.ndarray,
    columns: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        node, factor = np.uint32(nodes[row]), factors[row]
        for i in range(len(taken)):
            out[node, np.uint64(columns[i])] = factor * source[row, np.uint64(taken[i])]


@njit(cache=True, nogil=True)
def sum_powers(vectors: np.ndarray, group: np.ndarray, totals: np.ndarray, start: int, stop: int) -> None:
    for row in range(start, stop):
        own = np.uint32(group[row])
        for column in range(vectors.shape[1]):
            entry = vectors[row, column]
            square = entry * entry
            totals[0, own, column] += square * entry
            totals[1, own, column] += square * abs(entry)
            totals[2, own, column] += square


@njit(cache=True, nogil=True)
def sign_by_first_entry(vectors: np.ndarray, group: np.ndarray, small: np.ndarray, signs: np.ndarray) -> None:
    for row in range(len(vectors)):
        for column in range(vectors.shape[1]):
            if not signs[group[row], column] and abs(vectors[row, column]) > small[group[row], column]:
                signs[group[row], column] = 1.0 if vectors[row, column] > 0 else -1.0


@njit(cache=True, nogil=True)
def rescale_rows(
    vectors: np.ndarray, group: np.ndarray, signs: np.ndarray, factors: np.ndarray, start: int, stop: int
) -> None:
    for row in range(start, stop):
        own, factor = np.uint32(group[row]), factors[row]
        for column in range(vectors.shape[1]):
            vectors[row, column] = vectors[row, column] * signs[own, column] * factor + 0.0  # no −0
