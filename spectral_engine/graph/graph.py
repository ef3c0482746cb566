"""The cleaned, undirected graph that every solver starts from."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Source:
    """Where a graph was read from, and what cleaning did to its edges.

    `edges_listed` = `Graph.n_edges` + `self_loops` + `zero_weights` + `repeats`.
    """

    name: str
    format: str
    edges_listed: int
    self_loops: int
    repeats: int  # entries merged into another, reverse directions included
    weights: str | None  # where they came from, such as "column 3"
    zero_weights: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An undirected graph without self-loops or repeated edges, as a symmetric CSR pattern.

    Row u's neighbours are `indices[indptr[u]:indptr[u + 1]]`, ascending. `indptr` is int64 and
    `indices` int32. `weights` is float64, positive and finite, or None when every weight is 1.
    `node_ids` is int64 or uint64 where the ids allow, and otherwise holds Python objects.
    """

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray | None
    node_ids: np.ndarray
    source: Source | None = None

    @staticmethod
    def from_adjacency(matrix: Any) -> "Graph":
        """The graph of a square adjacency matrix, dense or sparse."""
        from .matrices import matrix_graph

        return matrix_graph(matrix)

    @property
    def n_nodes(self) -> int:
        return len(self.indptr) - 1

    @property
    def n_edges(self) -> int:
        return len(self.indices) // 2

    def adjacency(self) -> sparse.csr_array:
        """The symmetric adjacency matrix."""
        weights = np.ones(len(self.indices)) if self.weights is None else self.weights
        return sparse.csr_array((weights, self.indices, self.indptr), (self.n_nodes,) * 2, copy=True)

    def fingerprint(self) -> str:
        """SHA-256 of the structure and the weights, in hexadecimal. Node ids play no part."""
        digest = hashlib.sha256(self.n_nodes.to_bytes(8, "little"))
        for array in (self.indptr, self.indices, self.weights):
            if array is not None:
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def __repr__(self) -> str:
        kind = "unweighted" if self.weights is None else "weighted"
        return f"Graph({self.n_nodes:,} nodes, {self.n_edges:,} edges, {kind})"
