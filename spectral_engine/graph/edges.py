"""Edges as they were listed, and the one place that applies the cleaning rules to them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import InputError, TooLargeError
from ..memory import require_memory
from . import kernels
from .graph import Graph, Source
from .interrupt import interruptibly

MAX_NODES = 2**31 - 1
IGNORE_WEIGHTS = 'correct it, or ignore all weights with --weights none (in Python, weights="none")'
_BYTES_PER_NODE = 32

Place = Callable[[int], str]  # an edge's position in its list -> where the user finds it


def row_number(position: int) -> str:
    return f"row {position + 1}"


@dataclass(frozen=True)
class Edges:
    """Listed edges, with repeats and self-loops. `sources` and `targets` index `node_ids`."""

    node_ids: np.ndarray
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None = None
    weights_from: str | None = None
    place: Place | None = None  # by default, edges are named by their ends

    def locate(self, position: int) -> str:
        if self.place:
            return self.place(position)
        ends = self.node_ids[[self.sources[position], self.targets[position]]].tolist()
        return f"edge {tuple(ends)}"


def declared_nodes(count: int, first_id: int = 0) -> np.ndarray:
    """Consecutive ids for a number of nodes that a header or a shape declares."""
    remedy = "check the declared size, or give a plain edge list, where unused ids cost nothing"
    require_memory(count * _BYTES_PER_NODE, f"a graph of {count:,} nodes", remedy)
    if count > MAX_NODES:
        raise TooLargeError(f"{count:,} nodes exceed the limit of {MAX_NODES:,}; {remedy}")
    return np.arange(first_id, first_id + count, dtype=np.int64)


def clean(edges: Edges, origin: tuple[str, str] | None = None) -> Graph:
    """The undirected graph of the edges. `origin` is the name and format to record as its source."""
    n_listed, n_nodes = len(edges.sources), len(edges.node_ids)
    if n_nodes == 0:
        raise InputError("the graph has no nodes; give at least one edge or node")
    needed = n_listed * (24 if edges.weights is None else 64) + n_nodes * 24
    require_memory(needed, f"cleaning {n_listed:,} edges", "use a machine with more memory")
    return interruptibly(lambda: _clean(edges, origin), n_listed)


def _clean(edges: Edges, origin: tuple[str, str] | None) -> Graph:
    n_listed = len(edges.sources)
    sources, targets = (np.require(ends, np.int32, ["C", "W"]) for ends in (edges.sources, edges.targets))
    keys = np.empty(n_listed, np.int64)
    n_loops = kernels.pack(sources, targets, keys)
    if edges.weights is None:
        keys.sort()
        weights, n_zeros = np.empty(0), 0
    else:
        weights = valid_weights(edges, edges.weights)
        order = np.argsort(keys)
        order = order[weights[order] > 0]
        n_zeros = int(np.count_nonzero((weights == 0) & (sources != targets)))
        keys, weights = keys[order], weights[order]

    indptr = np.zeros(len(edges.node_ids) + 1, np.int64)
    n_edges = kernels.merge(keys, weights, indptr[1:])
    indptr.cumsum(out=indptr)
    weights = weights[:n_edges]
    if len(weights) and weights.max() == np.inf:
        raise InputError("the weights of a repeated edge add up to more than a float holds; scale them down")
    if len(weights) and (weights == 1).all():
        weights = weights[:0]
    indices, values = np.empty(2 * n_edges, np.int32), np.empty(2 * len(weights))
    kernels.mirror(keys[:n_edges], weights, indptr[:-1].copy(), indices, values)

    n_repeats = n_listed - n_loops - n_zeros - n_edges
    weights_from = None if edges.weights is None else edges.weights_from
    source = Source(*origin, n_listed, n_loops, n_repeats, weights_from, n_zeros) if origin else None
    return Graph(indptr, indices, values if len(values) else None, edges.node_ids, source)


def valid_weights(edges: Edges, listed: np.ndarray) -> np.ndarray:
    weights = listed if listed.dtype.kind in "biuf" else _real_numbers(edges, listed)
    weights = weights.astype(np.float64, copy=False)
    valid = (weights >= 0) & (weights < np.inf)
    if not valid.all():
        position = int(valid.argmin())
        fault = "negative" if weights[position] < 0 else "not a finite number"
        raise InputError(
            f"{edges.locate(position)}: the weight {weights[position]:g} is {fault}; {IGNORE_WEIGHTS}"
        )
    return weights


def _real_numbers(edges: Edges, listed: np.ndarray) -> np.ndarray:
    weights = np.empty(len(listed))
    for position, value in enumerate(
        listed.astype(str).tolist() if listed.dtype.kind in "mM" else listed.tolist()
    ):
        try:
            weights[position] = float(value)
        except (TypeError, ValueError, OverflowError):
            fault = "is missing" if value is None else f"{value!r:.60} is not a real number"
            raise InputError(f"{edges.locate(position)}: the weight {fault}; {IGNORE_WEIGHTS}") from None
    return weights
