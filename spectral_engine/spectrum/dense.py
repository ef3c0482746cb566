"""Solve a stack of equally large components as dense matrices."""

from collections.abc import Callable

import numpy as np
from numba import njit
from scipy import linalg

from ..graph.interrupt import interruptibly
from ..solvers.contract import FLOOR, residual_target
from .householder import lowest_by_reflections
from .problem import Problem

SMALL = 300  # nodes up to which our own kernel solves a matrix
_BRIEF = 2000  # nodes. SciPy's partial solve holds the GIL, so a longer one would not hear Ctrl-C
_LIFT = 2.25  # puts the known null vector above the spectrum, apart from any tiny eigenvalue

# (matrices, count) -> at least min(count + 1, size) eigenvalues of each, and `count` eigenvectors
StackSolver = Callable[[np.ndarray, int], tuple[np.ndarray, np.ndarray]]


def _lowest_by_lapack(matrices: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    if 4 * (count + 1) < matrices.shape[1] <= _BRIEF and len(matrices) == 1:
        values, vectors = linalg.eigh(matrices[0], subset_by_index=(0, count), overwrite_a=True, driver="evx")
        return values[None], vectors[None, :, :count].copy()
    values, vectors = interruptibly(lambda: np.linalg.eigh(matrices), matrices[0].size)
    return values, vectors[:, :, :count].copy()


def dense_pairs(
    problem: Problem, first: int, stop: int, count: int, tol: float, lowest: StackSolver | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `count` lowest non-zero pairs of components `first` to `stop` − 1; `count` is at most their size.

    Values (one more, and infinite if absent), residuals, and vectors in the symmetric form before `flip`.
    """
    layout, stack = problem.layout, stop - first
    row, size = int(layout.starts[first]), int(layout.sizes[first])
    lowest = lowest or (lowest_by_reflections if size <= SMALL else _lowest_by_lapack)
    pattern = row, layout.indptr, layout.indices
    weights = np.empty(0) if problem.weights is None else problem.weights
    operator = weights, problem.scale, problem.mass, problem.degrees, problem.diagonal, problem.null_vectors
    matrices = np.empty((stack, size, size))
    entries = np.empty(layout.indptr[row + stack * size] - layout.indptr[row] + stack * size)
    _fill(*pattern, *operator, matrices, entries)
    found, vectors = lowest(matrices, count)
    values, residuals = np.empty((stack, count + 1)), np.zeros((stack, count))
    units = problem.unit[first:stop]
    worst = _verify(*pattern, entries, units, found, vectors, values, residuals)
    if worst > FLOOR and lowest is not _lowest_by_lapack:  # which is a few roundings more accurate
        missed = residuals > residual_target(tol, values[:, :-1], units[:, None])
        for item in np.flatnonzero(missed.any(axis=1)).tolist():
            again = dense_pairs(problem, first + item, first + item + 1, count, tol, _lowest_by_lapack)
            values[item], residuals[item], vectors[item] = (array[0] for array in again)
    return values, residuals, vectors


@njit(cache=True, nogil=True, error_model="numpy")
def _fill(
    first_row: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    scale: np.ndarray,
    mass: np.ndarray,
    degrees: np.ndarray,
    diagonal: np.ndarray,
    null: np.ndarray,
    matrices: np.ndarray,
    entries: np.ndarray,
) -> None:
    """Write the lifted symmetric forms, and list the unlifted entries: a row's diagonal, then its edges."""
    size, listed = matrices.shape[1], 0
    for item in range(len(matrices)):
        start = first_row + item * size
        for i in range(size):
            u = start + i
            for j in range(size):
                matrices[item, i, j] = _LIFT * (null[u] * null[np.uint64(start + j)])
            entries[listed] = scale[u] * degrees[u] + diagonal[u]
            matrices[item, i, i] += entries[listed]
            listed += 1
            for edge in range(indptr[u], indptr[u + 1]):
                v, weight = indices[edge], weights[edge] if len(weights) else 1.0
                low, high = min(u, v), max(u, v)  # both directions get the same rounding
                entries[listed] = -weight * scale[low] * np.sqrt(mass[low] / mass[high])
                matrices[item, i, v - start] += entries[listed]
                listed += 1


@njit(cache=True, nogil=True)
def _verify(
    first_row: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    entries: np.ndarray,
    units: np.ndarray,
    found: np.ndarray,
    vectors: np.ndarray,
    values: np.ndarray,
    residuals: np.ndarray,
) -> float:
    """Write the eigenvalues and ‖Lv − λv‖ in the graph's own units. Return the worst residual, unscaled."""
    _, size, count = vectors.shape
    errors, listed, worst = np.empty(count), 0, 0.0
    for item in range(len(vectors)):
        start = first_row + item * size
        for i in range(size):
            for j in range(count):
                errors[j] = (entries[listed] - found[item, j]) * vectors[item, i, j]
            listed += 1
            for edge in range(indptr[start + i], indptr[start + i + 1]):
                entry, other = entries[listed], np.uint64(indices[edge] - start)
                for j in range(count):
                    errors[j] += entry * vectors[item, other, j]
                listed += 1
            for j in range(count):
                residuals[item, j] += errors[j] ** 2
        for j in range(count + 1):
            exists = j < size and found[item, j] < (2 + _LIFT) / 2
            values[item, j] = units[item] * max(found[item, j], 0.0) if exists else np.inf
            if j < count:
                residual = np.sqrt(residuals[item, j]) * exists
                residuals[item, j], worst = units[item] * residual, max(worst, residual)
    return worst
