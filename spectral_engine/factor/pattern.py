"""Which nodes to eliminate, in what order, and where the factor's entries lie."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from ..laplacian import Laplacian
from .ordering import Elimination, minimum_degree

_CORE_ROW_COST = 60  # what a node left in the core costs beside its edges: vector work, and conditioning
_TASKS = 64  # independent groups of subtrees that threads share out


class Triangle(NamedTuple):
    """The factor's pattern by rows or by columns, with ascending indices."""

    starts: np.ndarray
    indices: np.ndarray


@dataclass(frozen=True, eq=False)
class Pattern:
    """Position j holds node `order[j]`: first independent subtrees, then their ancestors, then the core."""

    order: np.ndarray
    tasks: np.ndarray  # the bounds of the groups of subtrees
    eliminated: int
    columns: Triangle
    rows: Triangle
    place: np.ndarray  # where each entry of `rows` lies within its column


def analyse(laplacian: Laplacian, max_entries: int) -> Pattern:
    n = laplacian.size
    elimination = minimum_degree(laplacian.indptr, laplacian.indices, max_entries)
    counts = np.diff(elimination.starts)
    keep = np.ones(n, bool) if len(counts) == n else _worth_eliminating(laplacian, elimination)
    steps, tasks = _schedule(elimination.parent, keep, counts)
    in_core = np.ones(n, bool)
    in_core[elimination.order[steps]] = False
    order = np.concatenate([elimination.order[steps], np.flatnonzero(in_core).astype(np.int32)])
    rank = np.empty(n, np.int32)
    rank[order] = np.arange(n, dtype=np.int32)

    column_starts = np.concatenate([[0], np.cumsum(counts[steps])])
    indices, row_starts = np.empty(column_starts[-1], np.int32), np.zeros(n + 1, np.int64)
    _relabel(elimination.starts, elimination.members, steps, rank, indices, row_starts)
    np.cumsum(row_starts, out=row_starts)
    columns, rows = Triangle(column_starts, indices), Triangle(row_starts, np.empty_like(indices))
    place = np.empty(len(indices), np.uint16)
    _transpose(*columns, *rows, column_starts[:0].astype(np.uint16))
    _transpose(*rows, *columns, place)  # twice over, which sorts the columns
    return Pattern(order, tasks, len(steps), columns, rows, place)


def _worth_eliminating(laplacian: Laplacian, elimination: Elimination) -> np.ndarray:
    """The subtrees whose removal leaves the cheapest core."""
    step_of = np.full(laplacian.size, laplacian.size, np.int32)
    step_of[elimination.order] = np.arange(len(elimination.order))
    counts = np.diff(elimination.starts)
    return _prune(laplacian.indptr, laplacian.indices, elimination.order, step_of, elimination.parent, counts)


@njit(cache=True, nogil=True)
def _prune(
    indptr: np.ndarray,
    indices: np.ndarray,
    order: np.ndarray,
    step_of: np.ndarray,
    parent: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    """A subtree leaves its root's clique in the core. Leaving the root there costs its edges instead."""
    cost, keep = np.zeros(len(order), np.int64), np.zeros(len(order), np.bool_)
    for step in range(len(order)):
        cost[step] += _CORE_ROW_COST
        for edge in range(indptr[order[step]], indptr[order[step] + 1]):
            cost[step] += 2 * (step_of[indices[edge]] > step)
        clique = counts[step] * (counts[step] - 1)
        keep[step] = clique <= cost[step]
        if parent[step] >= 0:
            cost[parent[step]] += min(clique, cost[step])
    for step in range(len(order) - 1, -1, -1):
        if parent[step] >= 0 and keep[parent[step]]:
            keep[step] = True
    return keep


@njit(cache=True, nogil=True)
def _schedule(parent: np.ndarray, keep: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The kept steps, with the light subtrees first and in postorder, and bounds that group those."""
    n = len(parent)
    size, work = np.zeros(n, np.int64), np.zeros(n, np.int64)
    total = kept = 0
    for step in range(n):
        if keep[step]:
            size[step] += 1
            work[step] += counts[step] + 6
            total += counts[step] + 6
            kept += 1
            if parent[step] >= 0:
                size[parent[step]] += size[step]
                work[parent[step]] += work[step]
    postorder, free = np.empty(kept, np.int32), np.empty(n, np.int64)
    end = kept
    for step in range(n - 1, -1, -1):
        if keep[step]:
            if parent[step] >= 0 and keep[parent[step]]:
                free[step] = free[parent[step]] - 1
                free[parent[step]] -= size[step]
            else:
                free[step] = end - 1
                end -= size[step]
            postorder[free[step]] = step

    share = total // _TASKS + 1
    steps, tasks = np.empty(kept, np.int32), np.zeros(_TASKS + 2, np.int64)
    filled = groups = load = 0
    for visited in postorder:
        if work[visited] <= share:
            steps[filled] = visited
            filled += 1
            load += counts[visited] + 6
            above = parent[visited]
            if load >= share and (above < 0 or not keep[above] or work[above] > share):
                groups, load = groups + 1, 0
                tasks[groups] = filled
    tasks[groups + 1] = filled
    for visited in postorder:
        if work[visited] > share:
            steps[filled] = visited
            filled += 1
    return steps, tasks[: groups + 2]


@njit(cache=True, nogil=True)
def _relabel(
    starts: np.ndarray,
    members: np.ndarray,
    steps: np.ndarray,
    rank: np.ndarray,
    indices: np.ndarray,
    row_counts: np.ndarray,
) -> None:
    entry = 0
    for step in steps:
        for member in range(starts[step], starts[step + 1]):
            indices[entry] = rank[members[member]]
            row_counts[indices[entry] + 1] += 1
            entry += 1


@njit(cache=True, nogil=True)
def _transpose(
    starts: np.ndarray,
    indices: np.ndarray,
    new_starts: np.ndarray,
    new_indices: np.ndarray,
    place: np.ndarray,
) -> None:
    filled = np.zeros(len(new_starts), np.int32)
    for line in range(len(starts) - 1):
        for entry in range(starts[line], starts[line + 1]):
            other = indices[entry]
            new_indices[new_starts[other] + filled[other]] = line
            if len(place):
                place[entry] = filled[other]
            filled[other] += 1
