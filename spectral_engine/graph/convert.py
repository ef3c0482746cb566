"""One entry point for every kind of graph that users hold."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import InputError
from .columns import ignores_weights
from .edges import Edges, clean
from .graph import Graph
from .libraries import networkx_edges, pyg_edges
from .matrices import matrix_graph
from .tables import array_edges, frame_edges, list_edges


def as_graph(
    graph: Any, *, weights: str | None = None, columns: str | None = None, client: Any = None
) -> Graph:
    """Convert to a cleaned, undirected Graph, leaving the argument unchanged.

    Takes a Graph, a path, a SciPy sparse matrix, a NetworkX graph, PyG data, a data frame (pandas,
    Polars, Arrow), or an array or list with one edge a row. `weights` names the column or attribute
    that holds the weights, or is "none". `columns` names a table's two id columns, as "from,to".
    With a Dask `client`, its workers read a path or a Dask data frame, as in `read_graph`.

    >>> as_graph([("a", "b"), ("b", "c"), ("c", "b")])
    Graph(3 nodes, 2 edges, unweighted)
    """
    if isinstance(graph, Graph) or sparse.issparse(graph):
        weighted = not ignores_weights(weights)
        if columns is not None or (weights is not None and weighted):
            raise InputError('a matrix or Graph has no named columns; its only option is weights="none"')
        if isinstance(graph, Graph):
            return graph if weighted else replace(graph, weights=None, source=None)
        return matrix_graph(graph, weighted)
    if isinstance(graph, str | PathLike):
        from ..readers import read_graph

        return read_graph(graph, weights=weights, columns=columns, client=client)
    if client is not None and hasattr(type(graph), "to_delayed") and hasattr(type(graph), "columns"):
        from ..cluster.reading import read_frame

        return read_frame(client, graph, columns, weights)
    return clean(_listed_edges(graph, columns, weights))


def _listed_edges(graph: Any, columns: str | None, weights: str | None) -> Edges:
    kind = type(graph)  # frames and PyG data make up attributes on demand; their classes do not
    if hasattr(kind, "is_multigraph"):
        return networkx_edges(graph, weights)
    if hasattr(kind, "edge_types") or (hasattr(graph, "edge_index") and hasattr(graph, "num_nodes")):
        return pyg_edges(graph, weights)
    if hasattr(kind, "columns") and hasattr(kind, "__len__"):
        return frame_edges(graph, columns, weights)
    if hasattr(kind, "__array__"):
        return array_edges(np.asarray(graph), columns, weights)
    if isinstance(graph, Iterable) and not isinstance(graph, Mapping | bytes):
        return list_edges(graph, columns, weights)
    raise InputError(
        f"a {kind.__name__} is not a graph; pass a path, a SciPy sparse matrix, a NetworkX graph, "
        "PyG data, a data frame, or an array or list of edges"
    )
