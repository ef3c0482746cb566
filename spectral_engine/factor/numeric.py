"""The values of the factor: mass · (L + shift) = (I − N) diag(pivots, core) (I − N)ᵀ."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import DTypeLike
from scipy import sparse
from scipy.linalg import lapack

from ..laplacian import Laplacian
from .aggregates import Aggregates, aggregate
from .pattern import Pattern

_ROUNDING = float(np.finfo(float).eps)
_LEAST_ROOT = 300
_SLICE = 1_000_000_000  # multiply-adds between returns to Python, which is where Ctrl-C is heard


@dataclass(frozen=True, eq=False)
class Factor:
    pattern: Pattern
    mass: np.ndarray  # by position
    reciprocal_pivots: np.ndarray
    by_column: np.ndarray  # N's entries, in the order of `pattern.columns`
    by_row: np.ndarray
    core: Laplacian | None  # the Schur complement, with unit mass
    aggregates: Aggregates | None

    @classmethod
    def of(cls, laplacian: Laplacian, pattern: Pattern, shift: float, dtype: DTypeLike) -> "Factor":
        """Factorise in float64, and keep the result in `dtype`.

        A singular matrix is grounded at one node: solutions are then right up to a constant.
        """
        n, eliminated, entries = laplacian.size, pattern.eliminated, len(pattern.place)
        coupling, diagonal = laplacian.stiffness_entries(shift)
        if laplacian.singular and not shift:
            last = pattern.order[min(eliminated, n - 1) :]
            diagonal[last[np.argmax(diagonal[last])]] *= 2
        rank = np.empty(n, np.int32)
        rank[pattern.order] = np.arange(n, dtype=np.int32)
        pivots, by_column, by_row = diagonal[pattern.order], np.empty(entries), np.empty(entries, np.float64)
        matrix = laplacian.indptr, laplacian.indices, coupling, pattern.order, rank
        factor = *pattern.rows, pattern.place, *pattern.columns, pivots, by_column, by_row
        scratch = np.zeros(n), np.full(n, -1, np.int32)
        core_starts = np.zeros(n - eliminated + 1, np.int64)
        core_indices, core_values = np.empty(4 * n, np.int32), np.empty(4 * n)
        done, root = 0, _dense_root(pattern)
        while done < n:
            if core_starts[max(done - eliminated, 0)] + 2 * n > len(core_indices):
                core_indices, core_values = np.tile(core_indices, 2), np.tile(core_values, 2)
            done = _factorise(*matrix, *factor, *scratch, core_starts, core_indices, core_values, done, root)
            if done == n and root < n and not _factorise_root(pattern, root, pivots, by_column, by_row):
                pivots[root:], done, root = diagonal[pattern.order[root:]], root, n
        reciprocal_pivots, core, aggregates = 1 / pivots, None, None
        if eliminated < n:
            half = core_values[: core_starts[-1]], core_indices[: core_starts[-1]], core_starts
            core, aggregates = _core(
                sparse.csr_array(half, (n - eliminated,) * 2), pivots[eliminated:], dtype
            )
        kept = laplacian.mass[pattern.order], reciprocal_pivots, by_column, by_row
        mass, reciprocal_pivots, by_column, by_row = (array.astype(dtype, copy=False) for array in kept)
        return cls(pattern, mass, reciprocal_pivots, by_column, by_row, core, aggregates)


def _dense_root(pattern: Pattern) -> int:
    """The first of the last columns that are full, if there are enough for LAPACK to gain; else the end."""
    n, counts = len(pattern.order), np.diff(pattern.columns.starts)
    full = int(np.sum(counts == np.arange(n - 1, -1, -1))) if pattern.eliminated == n else 0
    return n - full if full >= _LEAST_ROOT else n


def _factorise_root(
    pattern: Pattern, root: int, pivots: np.ndarray, by_column: np.ndarray, by_row: np.ndarray
) -> bool:
    """Finish the columns from `root`, which hold their Schur complement. False if rounding defeats it."""
    size, columns, rows = len(pivots) - root, pattern.columns.starts[root:], pattern.rows.starts[root:]
    matrix = np.diag(pivots[root:]).T
    for j in range(size):
        matrix[j + 1 :, j] = -by_column[columns[j] : columns[j + 1]]
    lower, failed = lapack.dpotrf(matrix, lower=True, overwrite_a=True, clean=False)
    if not failed:
        pivots[root:] = np.diag(lower) ** 2
        lower /= -np.diag(lower)
        for j in range(size):
            by_column[columns[j] : columns[j + 1]] = lower[j + 1 :, j]
            by_row[rows[j + 1] - j : rows[j + 1]] = lower[j, :j]
    return not failed


def _core(half: sparse.csr_array, diagonal: np.ndarray, dtype: DTypeLike) -> tuple[Laplacian, Aggregates]:
    links, ones = (half + half.T).tocsr(), np.ones(len(diagonal))
    indptr, indices = links.indptr.astype(np.int64), links.indices.astype(np.int32)
    core = Laplacian(
        indptr, indices, links.data.astype(dtype), ones, diagonal - links @ ones, ones, singular=False
    )
    parent, weight = aggregate(links, diagonal)
    return core, Aggregates(parent, weight.astype(dtype))


@njit(inline="always")
def _sum_columns(
    values: np.ndarray, starts: np.ndarray, factors: np.ndarray, run: int, out: np.ndarray, count: np.uint64
) -> None:
    """out[:count] = Σ_c factors[c] · values[starts[c]:][:count], four columns to a pass."""
    for t in range(count):
        out[t] = 0.0
    for c in range(0, run - 3, 4):
        p, q, r, s = starts[c], starts[c + 1], starts[c + 2], starts[c + 3]
        fp, fq, fr, fs = factors[c], factors[c + 1], factors[c + 2], factors[c + 3]
        for t in range(count):
            out[t] += fp * values[p + t] + fq * values[q + t] + fr * values[r + t] + fs * values[s + t]
    for c in range(run - run % 4, run):
        p, fp = starts[c], factors[c]
        for t in range(count):
            out[t] += fp * values[p + t]


@njit(cache=True, nogil=True, fastmath={"contract"})
def _factorise(
    indptr: np.ndarray,
    indices: np.ndarray,
    coupling: np.ndarray,
    order: np.ndarray,
    rank: np.ndarray,
    row_starts: np.ndarray,
    row_indices: np.ndarray,
    place: np.ndarray,
    column_starts: np.ndarray,
    column_indices: np.ndarray,
    pivots: np.ndarray,
    by_column: np.ndarray,
    by_row: np.ndarray,
    sums: np.ndarray,
    seen: np.ndarray,
    core_starts: np.ndarray,
    core_indices: np.ndarray,
    core_values: np.ndarray,
    j: int,
    root: int,
) -> int:
    """Left-looking elimination from column j, for one slice of work; returns the next column.

    The same sums give the lower half of the core, whose pattern is found on the way, and leave the
    Schur complement in the columns from `root`.
    """
    n, eliminated = len(order), len(column_starts) - 1
    tails, factors, dense = np.empty(n, np.uint64), np.empty(n), np.empty(n)
    work = 0
    while j < n and work < _SLICE:
        in_core = j >= eliminated
        top = core_starts[max(j - eliminated, 0)]
        if top + n > len(core_indices):
            break
        for edge in range(indptr[order[j]], indptr[order[j] + 1]):
            r = rank[indices[edge]]
            if r > j:
                sums[r] = coupling[edge]
                if in_core:
                    seen[r], core_indices[top] = j, r
                    top += 1

        entry, stop, pivot = row_starts[j], row_starts[j + 1] - max(j - root, 0), pivots[j]
        while entry < stop:
            # A run of columns, each the parent of the last, with equal patterns below j, is summed densely.
            i = row_indices[entry]
            below = np.uint64(column_starts[i] + place[entry] + 1)
            count, run = np.uint64(column_starts[i + 1]) - below, 0
            while True:
                at = column_starts[i] + place[entry]
                by_row[entry] = by_column[at]
                tails[run], factors[run] = at + 1, by_column[at] * pivots[i]
                pivot -= factors[run] * by_column[at]
                run, entry = run + 1, entry + 1
                if entry == stop or row_indices[entry] != column_indices[column_starts[i]]:
                    break
                i = row_indices[entry]
                if column_starts[i + 1] - column_starts[i] - place[entry] - 1 != np.int64(count):
                    break
            _sum_columns(by_column, tails, factors, run, dense, count)
            work += run * (int(np.int64(count)) + 8)
            for t in range(count):
                sums[np.uint32(column_indices[below + t])] += dense[t]
            if in_core:
                for t in range(count):
                    r = column_indices[below + t]
                    core_indices[top] = r
                    top += seen[r] != j
                    seen[r] = j

        pivots[j] = pivot = max(pivot, _ROUNDING * pivots[j])
        if in_core:
            for entry in range(core_starts[j - eliminated], top):
                r = core_indices[entry]
                core_indices[entry], core_values[entry], sums[r] = r - eliminated, sums[r], 0.0
            core_starts[j - eliminated + 1] = top
        else:
            divisor = pivot if j < root else 1.0
            for entry in range(column_starts[j], column_starts[j + 1]):
                r = column_indices[entry]
                by_column[entry], sums[r] = sums[r] / divisor, 0.0
        j += 1
    return j
