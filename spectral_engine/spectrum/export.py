"""Kernels that turn the solvers' panels into the caller's array."""

import numpy as np
from numba import njit

from ..threads import over_rows

_BALANCED = 1e-6  # |Σv³| over Σ|v|³ below which the cubes do not decide the sign


def scatter_columns(
    source: np.ndarray,
    taken: np.ndarray,
    factors: np.ndarray,
    out: np.ndarray,
    nodes: np.ndarray,
    columns: np.ndarray,
) -> None:
    """out[nodes, columns] = factors · source[:, taken]."""
    over_rows(lambda *rows: _scatter(source, taken, factors, out, nodes, columns, *rows), len(nodes), 20)


def orient(vectors: np.ndarray, group: np.ndarray, factors: np.ndarray) -> None:
    """Give each group of rows its own sign in each column, then multiply the rows by `factors`.

    The sign makes Σv³ positive or, where that is near zero, the first entry that is not small.
    """
    shape = (3, group.max() + 1, vectors.shape[1])

    def sums(start: int, stop: int) -> np.ndarray:
        totals = np.zeros(shape)
        _sum_powers(vectors, group, totals, start, stop)
        return totals

    cubes, sizes, squares = np.sum(over_rows(sums, len(vectors), shape[2] / 2), axis=0)
    signs = np.where(np.abs(cubes) > _BALANCED * sizes, np.sign(cubes), sizes == 0)
    if not signs.all():
        _sign_by_first_entry(vectors, group, 0.1 * sizes / np.maximum(squares, 1e-300), signs)
    over_rows(lambda *rows: _rescale(vectors, group, signs, factors, *rows), len(vectors), shape[2] / 2)


@njit(cache=True, nogil=True)
def _scatter(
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
def _sum_powers(vectors: np.ndarray, group: np.ndarray, totals: np.ndarray, start: int, stop: int) -> None:
    for row in range(start, stop):
        own = np.uint32(group[row])
        for column in range(vectors.shape[1]):
            entry = vectors[row, column]
            square = entry * entry
            totals[0, own, column] += square * entry
            totals[1, own, column] += square * abs(entry)
            totals[2, own, column] += square


@njit(cache=True, nogil=True)
def _sign_by_first_entry(
    vectors: np.ndarray, group: np.ndarray, small: np.ndarray, signs: np.ndarray
) -> None:
    for row in range(len(vectors)):
        for column in range(vectors.shape[1]):
            if not signs[group[row], column] and abs(vectors[row, column]) > small[group[row], column]:
                signs[group[row], column] = 1.0 if vectors[row, column] > 0 else -1.0


@njit(cache=True, nogil=True)
def _rescale(
    vectors: np.ndarray, group: np.ndarray, signs: np.ndarray, factors: np.ndarray, start: int, stop: int
) -> None:
    for row in range(start, stop):
        own, factor = np.uint32(group[row]), factors[row]
        for column in range(vectors.shape[1]):
            vectors[row, column] = vectors[row, column] * signs[own, column] * factor + 0.0  # no −0
