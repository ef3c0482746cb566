"""Graphs with known or awkward spectra, as SciPy adjacency matrices."""

from functools import reduce

import numpy as np
from scipy import sparse


def from_edges(edges, weights=None, n=None):
    u, v = np.asarray(edges).reshape(-1, 2).T
    n = n or max(u.max(), v.max()) + 1
    weights = np.ones(len(u)) if weights is None else np.asarray(weights, float)
    matrix = sparse.csr_array((weights[u != v], (u[u != v], v[u != v])), (n, n))
    return matrix.maximum(matrix.T).tocsr()


def path(n):
    return from_edges(np.c_[np.arange(n - 1), np.arange(1, n)], n=n)


def cycle(n):
    return from_edges(np.c_[np.arange(n), np.roll(np.arange(n), 1)])


def clique(n):
    return sparse.csr_array(1 - np.eye(n))


def star(arms, length=1):
    nodes = np.arange(1, arms * length + 1)
    return from_edges(np.c_[np.where((nodes - 1) % length, nodes - 1, 0), nodes])


def product(*graphs):
    return sparse.csr_array(reduce(sparse.kronsum, graphs))


def hypercube(dimensions):
    return product(*[path(2)] * dimensions)


def union(*graphs):
    return sparse.csr_array(sparse.block_diag(graphs))


def barbell(bell, bridge):
    n = bell.shape[0]
    return union(bell, bell) + from_edges([(0, n)], [bridge], 2 * n)


def random_graph(n, degree, seed):
    """Connected: a random tree, and random edges up to the mean degree."""
    rng = np.random.default_rng(seed)
    tree = np.c_[np.arange(1, n), (rng.random(n - 1) * np.arange(1, n)).astype(int)]
    return (from_edges(np.r_[tree, rng.integers(n, size=(int(n * (degree / 2 - 1)), 2))]) > 0).astype(float)


def bipartite(n, degree, seed):
    return sparse.csr_array(sparse.kron(path(2), random_graph(n // 2, degree, seed), format="csr"))


def communities(count, size, seed):
    """Dense groups, loosely linked: many small eigenvalues over an expander's."""
    links = np.random.default_rng(seed).integers(count * size, size=(3 * count, 2))
    groups = union(*(random_graph(size, 12, seed + i) for i in range(count)))
    return groups.maximum(from_edges(links, n=count * size))


def reweighted(graph, decades, seed):
    upper = sparse.triu(graph, format="csr")
    upper.data = 10 ** np.random.default_rng(seed).uniform(-decades / 2, decades / 2, upper.nnz)
    return sparse.csr_array(upper + upper.T)
