"""Minimum-degree elimination on the quotient graph, stopped where fill runs away.

An eliminated node becomes an *element*: the clique of its remaining neighbours. Each node's key is a lower
bound on its degree, made exact only when it reaches the front of the queue, so hubs are seldom scanned.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

_MAX_DEGREE = 4000
_MAX_GROWTH = 4.0  # of the remaining graph, over the original; planar graphs stay below 3
_SLICE = 50_000_000  # entries scanned between returns to Python, which is where Ctrl-C is heard
_HARMLESS = 3  # eliminating a node of this degree adds no edges, so all lower degrees count as equal

# Records, so that a visit to a node touches one cache line.
_NODE = np.dtype(
    [("first", "i8"), *((name, "i4") for name in ("length", "key", "step", "seen", "back", "next"))]
)
_ELEMENT = np.dtype([("root", "i4"), ("seen", "i4")])


class Elimination(NamedTuple):
    """Step s eliminates `order[s]`, whose neighbours then are `members[starts[s]:starts[s + 1]]`."""

    order: np.ndarray
    starts: np.ndarray
    members: np.ndarray
    parent: np.ndarray  # the step that absorbs each step's element; −1 if none does


def minimum_degree(indptr: np.ndarray, indices: np.ndarray, max_entries: int) -> Elimination:
    """Eliminate until the graph is used up, its rest has grown too dense, or `max_entries` are stored."""
    n = len(indptr) - 1
    nodes = np.zeros(n + _MAX_DEGREE + 2, _NODE)  # then the head of a ring for each key
    _fill_queue(nodes, indptr)
    parent, order = np.full(n, -1, np.int32), np.empty(n, np.int32)
    starts, members = np.zeros(n + 1, np.int64), np.empty(2 * len(indices) + 2 * n, np.int32)
    state = nodes, indices.copy(), np.zeros(n, _ELEMENT), order, starts, parent
    steps, stamp, running = 0, 0, True
    while running and (starts[steps] < max_entries or steps == n - 1):
        if starts[steps] + 2 * n > len(members):
            members = np.concatenate([members, np.empty_like(members)])
        steps, stamp, running = _eliminate(*state, members, steps, stamp, _MAX_GROWTH * (len(indices) + n))
    return Elimination(order[:steps], starts[: steps + 1], members, parent[:steps])


@njit(inline="always")
def _unlink(nodes: np.ndarray, u: int | np.integer) -> None:
    node = nodes[u]
    nodes[node.back].next, nodes[node.next].back = node.next, node.back


@njit(inline="always")
def _enqueue(nodes: np.ndarray, u: int | np.integer, key: int | np.integer) -> None:
    """Put u at the back of its key's ring."""
    head = len(nodes) - _MAX_DEGREE - 2 + min(max(int(key), _HARMLESS), _MAX_DEGREE + 1)
    tail = nodes[head].back
    nodes[tail].next, nodes[u].back, nodes[u].next, nodes[head].back = u, tail, head, u


@njit(cache=True, nogil=True)
def _fill_queue(nodes: np.ndarray, indptr: np.ndarray) -> None:
    n = len(indptr) - 1
    for head in range(n, len(nodes)):
        nodes[head].back = nodes[head].next = head
    for u in range(n):
        node, degree = nodes[u], indptr[u + 1] - indptr[u]
        node.first, node.length, node.key, node.step = indptr[u], degree, degree, -1
        _enqueue(nodes, u, degree)


@njit(cache=True, nogil=True)
def _eliminate(
    nodes: np.ndarray,
    lists: np.ndarray,
    elements: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    parent: np.ndarray,
    members: np.ndarray,
    step: int,
    stamp: int,
    max_rest: float,
) -> tuple[int, int, bool]:
    """One slice of work. In `lists`, an eliminated node stands for the element that absorbed its own."""
    n = len(order)
    lowest, work = _HARMLESS, 0
    while work < _SLICE and starts[step] + n < len(members):
        while lowest <= _MAX_DEGREE and nodes[n + lowest].next == n + lowest:
            lowest += 1
        if lowest > _MAX_DEGREE or lowest * (n - step) > max_rest:
            return step, stamp, False
        u = np.int64(nodes[n + lowest].next)
        _unlink(nodes, u)
        node = nodes[u]
        node.seen = stamp = int(np.int32(stamp + 1))  # wraps around

        # Gather u's neighbours, and prune its list: first by its elements, then by its own edges.
        top, kept = starts[step], node.first
        for entry in range(node.first, node.first + node.length):
            v = lists[entry]
            e = nodes[v].step
            if e >= 0:
                while elements[e].root != e:
                    elements[e].root = elements[elements[e].root].root
                    e = elements[e].root
                if elements[e].seen == stamp:
                    continue
                elements[e].seen = stamp
                for member in range(np.uint64(starts[e]), np.uint64(starts[e + 1])):
                    members[np.uint64(top)] = w = members[member]
                    other = nodes[np.uint32(w)]
                    top += other.seen != stamp
                    other.seen = stamp
                work += starts[e + 1] - starts[e]
                v = order[e]
            lists[kept] = v
            kept += 1
        stop, kept = kept, node.first
        for entry in range(node.first, stop):
            v = lists[entry]
            if nodes[v].step < 0:
                if nodes[v].seen == stamp:
                    continue
                members[top] = v
                top += 1
            lists[kept] = v
            kept += 1
        work += node.length + 20
        node.length = kept - node.first

        degree = top - starts[step]
        if degree > lowest:
            node.key = degree
            _enqueue(nodes, u, degree)
            continue
        for entry in range(node.first, kept):
            e = nodes[lists[entry]].step
            if e >= 0:
                elements[e].root = parent[e] = step
        for member in range(starts[step], top):
            v = np.int64(members[member])
            old = np.int64(nodes[v].key)
            nodes[v].key = new = max(old, degree) - 1
            if max(new, _HARMLESS) != max(old, _HARMLESS) and new <= _MAX_DEGREE:
                _unlink(nodes, v)
                _enqueue(nodes, v, new)
        node.step = elements[step].root = step
        order[step], starts[step + 1] = u, top
        step += 1
        lowest = max(degree - 1, _HARMLESS)
    return step, stamp, True
