"""Cut a data set into chunks: a few hundred small graphs side by side, or one large graph alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from os import PathLike
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from ..errors import InputError
from ..graph import Graph, as_graph
from ..graph.edges import Edges, clean
from ..graph.libraries import pyg_edges
from ..spectrum.dense import SMALL

Item = TypeVar("Item")

_CHUNK_COST = 2**19  # matrix entries: enough to hide a chunk's fixed cost, and few enough to stay in cache
_GRAPH_COST = 64  # of a graph's place in the tables


@dataclass(frozen=True, eq=False)
class Chunk:
    """Graphs `first`, `first` + 1, … as one disjoint union, in which they start at the rows `ptr`."""

    first: int
    ptr: np.ndarray
    union: Graph | Edges

    @property
    def cost(self) -> int:
        """About that of one product with the Laplacian, in gathered rows."""
        edges = self.union.indices if isinstance(self.union, Graph) else self.union.sources
        return len(edges) + 6 * int(self.ptr[-1])

    def graph(self) -> Graph:
        union = self.union
        if isinstance(union, Graph):
            return union
        return clean(union if union.weights is None else replace(union, place=self._place))

    def _place(self, position: int) -> str:
        assert isinstance(self.union, Edges)
        number = self.first + np.searchsorted(self.ptr, self.union.sources[position], "right") - 1
        return f"graph {number}, {self.union.locate(position)}"


class _Plain(NamedTuple):
    """Unweighted PyG data. It is checked and cleaned with its whole chunk, which is ten times quicker."""

    n_nodes: int
    ends: np.ndarray
    data: Any


def chunks_of(graphs: Any, ptr: Any, edge_weight: Any) -> Iterator[Chunk]:
    if ptr is not None:
        return _packed_chunks(_Packed(graphs, edge_weight, _checked_ptr(ptr)))
    if edge_weight is not None:
        raise InputError("edge_weight belongs with edge_index and ptr; other graphs carry their own weights")
    if hasattr(type(graphs), "to_data_list") and not hasattr(type(graphs), "edge_types"):
        return _packed_chunks(graphs)
    is_one_graph = isinstance(graphs, Graph | str | PathLike) or sparse.issparse(graphs)
    if is_one_graph or hasattr(type(graphs), "is_multigraph") or hasattr(type(graphs), "is_undirected"):
        raise InputError(f"a {type(graphs).__name__} is one graph; put it in a list, or call eigenpairs")
    if getattr(graphs, "ndim", None) == 2 or not (isinstance(graphs, Iterable) or hasattr(graphs, "get")):
        raise InputError("graphs must be an iterable of graphs, a PyG batch, or an edge_index with its ptr")
    return (_join(first, run) for first, run in _runs(map(_read, enumerate(graphs))))


class _Packed(NamedTuple):
    """What we read of a PyG batch."""

    edge_index: Any
    edge_weight: Any
    ptr: np.ndarray

    @property
    def num_nodes(self) -> int:
        return self.ptr[-1]


def _runs(sized: Iterable[tuple[int, Item]]) -> Iterator[tuple[int, list[Item]]]:
    """The items of each chunk with the number of its first, from items that follow their graphs' sizes."""
    run: list[Item] = []
    first = cost = 0
    for size, item in sized:
        own = _CHUNK_COST if size > SMALL else size * size + _GRAPH_COST
        if cost + own > _CHUNK_COST:
            yield first, run
            first, run, cost = first + len(run), [], 0
        run.append(item)
        cost += own
    if run:
        yield first, run


def _read(numbered: tuple[int, Any]) -> tuple[int, Graph | _Plain]:
    number, item = numbered
    try:
        ends = item.edge_index.numpy()
        if item.edge_weight is None and ends.dtype == np.int64 and ends.ndim == 2 and len(ends) == 2:
            size = int(item.num_nodes)
            return size, _Plain(size, ends, item)
    except (AttributeError, TypeError, RuntimeError):  # not PyG data, or not a plain tensor on the host
        pass
    graph = _converted(number, item)
    return graph.n_nodes, graph


def _converted(number: int, item: Any) -> Graph:
    try:
        if hasattr(type(item), "is_undirected") and not item.num_nodes and not item.num_edges:
            return Graph(np.zeros(1, np.int64), np.empty(0, np.int32), None, np.empty(0, np.int64))
        return as_graph(item)
    except InputError as error:
        raise InputError(f"graph {number}: {error}") from None


def _join(first: int, items: list[Any]) -> Chunk:
    sizes = np.array([item.n_nodes for item in items])
    ptr = np.zeros(len(items) + 1, np.int64)
    sizes.cumsum(out=ptr[1:])
    if all(type(item) is _Plain for item in items):
        ends, counts = (
            np.concatenate([item.ends for item in items], 1),
            [item.ends.shape[1] for item in items],
        )
        if (ends.view(np.uint64) < sizes.view(np.uint64).repeat(counts)).all():  # negative ends wrap around
            ends += ptr[:-1].repeat(counts)
            return Chunk(first, ptr, Edges(_positions(ptr), ends[0], ends[1]))
    graphs = [
        _converted(number, item.data) if type(item) is _Plain else item
        for number, item in enumerate(items, first)
    ]
    return Chunk(first, ptr, graphs[0] if len(graphs) == 1 else _disjoint_union(graphs, ptr))


def _disjoint_union(graphs: list[Graph], ptr: np.ndarray) -> Graph:
    counts = np.array([len(graph.indices) for graph in graphs])
    indptr = np.concatenate([[0], *(graph.indptr[1:] for graph in graphs)])
    indptr[1:] += (counts.cumsum() - counts).repeat(np.diff(ptr))
    indices = np.concatenate([graph.indices for graph in graphs]) + ptr[:-1].astype(np.int32).repeat(counts)
    weights = None
    if any(graph.weights is not None for graph in graphs):
        weights = np.concatenate(
            [np.ones(len(g.indices)) if g.weights is None else g.weights for g in graphs]
        )
    same_kind = len({graph.node_ids.dtype for graph in graphs}) == 1
    node_ids = np.concatenate([graph.node_ids for graph in graphs], dtype=None if same_kind else object)
    return Graph(indptr, indices, weights, node_ids)


def _positions(ptr: np.ndarray) -> np.ndarray:
    """Each row's number within its graph."""
    return np.arange(ptr[-1]) - ptr[:-1].repeat(ptr[1:] - ptr[:-1])


def _checked_ptr(ptr: Any) -> np.ndarray:
    ptr = np.asarray(ptr.cpu() if hasattr(ptr, "cpu") else ptr)
    if ptr.ndim != 1 or ptr.dtype.kind not in "iu" or not len(ptr) or ptr[0] or (ptr[1:] < ptr[:-1]).any():
        raise InputError("ptr must be whole numbers that rise from 0 to the node count, as a PyG batch's do")
    return ptr.astype(np.int64)


def _packed_chunks(batch: Any) -> Iterator[Chunk]:
    ptr, edges = _checked_ptr(getattr(batch, "ptr", None)), pyg_edges(batch, None)
    sources, targets, weights = edges.sources, edges.targets, edges.weights
    del edges
    sizes = np.diff(ptr).tolist()
    firsts = [*(first for first, _ in _runs(zip(sizes, sizes, strict=True))), len(sizes)]
    listed = _edges_of_chunks(sources, ptr[firsts])
    for first, stop, own in zip(firsts, firsts[1:], listed, strict=False):
        start, local = ptr[first], ptr[first : stop + 1] - ptr[first]
        u, v = (ends[own].astype(np.int64, copy=False) - start for ends in (sources, targets))
        owner = np.append(np.arange(stop - first).repeat(sizes[first:stop]), -1)  # −1 is any other chunk
        if (crossing := owner[u] != owner[v.clip(-1, local[-1])]).any():
            ends = int(u[crossing][0] + start), int(v[crossing][0] + start)
            raise InputError(f"the edge {ends} joins two graphs of the batch; check edge_index against ptr")
        yield Chunk(first, local, Edges(_positions(local), u, v, None if weights is None else weights[own]))


def _edges_of_chunks(sources: np.ndarray, bounds: np.ndarray) -> list[Any]:
    """Which edges start between each two `bounds`. A batch usually lists them graph by graph."""
    cuts = np.searchsorted(sources, bounds)
    runs = [slice(*ends) for ends in pairwise(cuts)]
    if all(
        run.start == run.stop
        or (run.start < run.stop and low <= sources[run].min() <= sources[run].max() < high)
        for run, low, high in zip(runs, bounds, bounds[1:], strict=False)
    ):
        return runs
    order = np.argsort(sources, kind="stable")
    return np.split(order, np.searchsorted(sources[order], bounds[1:-1]))
