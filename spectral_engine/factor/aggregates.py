"""A tree of tightly linked groups, which preconditions the core.

A tight group with weak links outward has a small eigenvalue, and a web graph's core holds hundreds. Joining
each node to its strongest neighbour, level after level, makes every such group one node on some level.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.csgraph import connected_components

_DAMPING = 0.5  # of the groups' corrections, which overlap from level to level


class Aggregates(NamedTuple):
    """The preconditioner Σ_g weight_g 1_g 1_gᵀ over the nodes, then the groups by level."""

    parent: np.ndarray  # the root, which comes last, has none
    weight: np.ndarray


def aggregate(links: sparse.csr_array, diagonal: np.ndarray) -> Aggregates:
    """For the connected, positive definite matrix diag(diagonal) − links."""
    parents, weights, numbered = [], [1 / diagonal], 0
    rounding = np.finfo(float).eps * diagonal
    while (n := len(diagonal)) > 1:
        nodes, ones = np.arange(n + 1), np.ones(n)
        strongest = _strongest(links.indptr.astype(np.int64), links.indices.astype(np.int32), links.data)
        _, group = connected_components(sparse.csr_array((ones, strongest, nodes), (n, n)), directed=False)
        merge = sparse.csr_array((ones, group, nodes))
        links = merge.T.tocsr() @ (links @ merge)
        rounding = rounding @ merge
        diagonal = np.maximum(diagonal @ merge - links.diagonal(), rounding)
        links = links - sparse.diags_array(links.diagonal())
        numbered += n
        parents.append(numbered + group)
        weights.append(_DAMPING / diagonal)
    return Aggregates(np.concatenate([np.empty(0, np.int32), *parents]), np.concatenate(weights))


@njit(cache=True, nogil=True)
def _strongest(indptr: np.ndarray, indices: np.ndarray, values: np.ndarray) -> np.ndarray:
    best = np.zeros(len(indptr) - 1, np.int32)
    for u in range(len(best)):
        strength = -1.0
        for edge in range(indptr[u], indptr[u + 1]):
            if abs(values[edge]) > strength:
                best[u], strength = indices[edge], abs(values[edge])
    return best
