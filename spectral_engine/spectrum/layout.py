"""Renumber a graph so that components are contiguous and neighbours lie close together in memory."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numba import njit

from ..graph import Graph
from ..threads import over_rows

_WINDOW = 2048  # rows sorted by degree at a time: the kernel's branches become predictable
_LONG_ROW = 31  # rows longer than this count as equal there


@dataclass(frozen=True, eq=False)
class Layout:
    """Components by falling size, each in breadth-first order. Row i is the graph's node `order[i]`."""

    order: np.ndarray
    starts: np.ndarray  # component c has rows starts[c] to starts[c + 1]
    bipartite: np.ndarray  # per component
    side: np.ndarray  # per row, ±1; the two sides of a bipartite component
    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray | None

    @cached_property
    def sizes(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    def equal_sizes(self) -> list[tuple[int, int]]:
        """The first and the stop of each run of equally large components."""
        return list(pairwise(np.flatnonzero(np.diff(self.sizes, prepend=0, append=0)).tolist()))

    def largest(self) -> tuple["Layout", np.ndarray]:
        """The layout of the largest component alone, and its nodes, ascending."""
        size = self.starts[1]
        kept = np.zeros(len(self.order), bool)
        kept[self.order[:size]] = True
        order = (np.cumsum(kept, dtype=np.int32) - 1)[self.order[:size]]
        edges = self.indptr[size]
        weights = None if self.weights is None else self.weights[:edges]
        structure = self.indptr[: size + 1], self.indices[:edges], weights
        return Layout(
            order, self.starts[:2], self.bipartite[:1], self.side[:size], *structure
        ), np.flatnonzero(kept)


def lay_out(graph: Graph) -> Layout:
    found, starts, bipartite, side = _search(graph.indptr, graph.indices)
    sizes = np.diff(starts)
    by_size = np.argsort(-sizes, kind="stable")
    order = _arrange(graph.indptr, found, starts, by_size)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order), dtype=order.dtype)
    indptr = np.concatenate([[0], np.cumsum(np.diff(graph.indptr)[order])])
    indices = np.empty_like(graph.indices)
    old_weights = np.empty(0) if graph.weights is None else graph.weights
    weights = np.empty_like(old_weights)
    old, new = (graph.indptr, graph.indices, old_weights), (indptr, indices, weights)
    over_rows(
        lambda *rows: _renumber(*old, order, rank, *new, *rows), len(order), 10 + len(indices) / len(order)
    )
    starts = np.concatenate([[0], np.cumsum(sizes[by_size])])
    kept_weights = None if graph.weights is None else weights
    return Layout(order, starts, bipartite[by_size], side[order], indptr, indices, kept_weights)


@njit(cache=True, nogil=True)
def _search(indptr: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Breadth-first search: nodes as found, component starts, which are bipartite, each node's side."""
    n = len(indptr) - 1
    found, side = np.empty(n, np.int32), np.zeros(n, np.int8)
    starts, bipartite = np.empty(n + 1, np.int64), np.empty(n, np.bool_)
    head = tail = count = 0
    for root in range(n):
        if side[root]:
            continue
        starts[count], found[tail], side[root] = tail, root, 1
        tail += 1
        odd_cycle = False
        while head < tail:
            u = found[head]
            head += 1
            own = side[u]
            for edge in range(indptr[u], indptr[u + 1]):
                v = indices[edge]
                odd_cycle |= side[v] == own
                if not side[v]:
                    found[tail], side[v] = v, -own
                    tail += 1
        bipartite[count] = not odd_cycle
        count += 1
    starts[count] = n
    return found, starts[: count + 1], bipartite[:count], side


@njit(cache=True, nogil=True)
def _arrange(indptr: np.ndarray, found: np.ndarray, starts: np.ndarray, components: np.ndarray) -> np.ndarray:
    """The nodes of `components` in turn, with each window counting-sorted by degree."""
    order = np.empty(len(found), np.int32)
    place, keys = np.empty(_LONG_ROW + 1, np.int64), np.empty(_WINDOW, np.int64)
    filled = 0
    for component in components:
        for low in range(starts[component], starts[component + 1], _WINDOW):
            rows = min(_WINDOW, starts[component + 1] - low)
            for key in range(len(place)):
                place[key] = 0
            for row in range(rows):
                u = found[low + row]
                keys[row] = min(indptr[u + 1] - indptr[u], _LONG_ROW)
                place[keys[row]] += 1
            for key in range(len(place)):
                place[key], filled = filled, filled + place[key]
            for row in range(rows):
                order[place[keys[row]]] = found[low + row]
                place[keys[row]] += 1
    return order


@njit(cache=True, nogil=True)
def _renumber(
    old_indptr: np.ndarray,
    old_indices: np.ndarray,
    old_weights: np.ndarray,
    order: np.ndarray,
    rank: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        offset = old_indptr[order[row]] - indptr[row]
        for edge in range(indptr[row], indptr[row + 1]):
            indices[edge] = rank[old_indices[edge + offset]]
            if len(weights):
                weights[edge] = old_weights[edge + offset]
