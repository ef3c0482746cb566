"""The cleaned, undirected graph that every solver starts from."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An undirected graph without self-loops or repeated edges, as a symmetric CSR pattern.

    Row u's neighbours are `indices[indptr[u]:indptr[u + 1]]`, ascending. `indptr` is int64 and
    `indices` int32. `weights` is float64, positive and finite, or None when every weight is 1.
    """

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray | None
    node_ids: np.ndarray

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
