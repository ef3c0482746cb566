"""The benchmarks' graphs: real ones from a folder of edge lists, and generated families."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

import spectral_engine as se

STANDIN_PARTS = ("cnr-2000", "web-NotreDame", "com-dblp")


def load(name: str, folder: Path | None = None) -> sparse.csr_array:
    """The largest component of `FAMILY:NODES`, of "web-standin", or of the file NAME.* in `folder`."""
    family, _, size = name.partition(":")
    if family in FAMILIES:
        graph = FAMILIES[family](int(size), np.random.default_rng(0))
    else:
        graph = standin_edges(folder) if name == "web-standin" else edge_file(name, folder)
    adjacency = se.as_graph(graph).adjacency()
    labels = connected_components(adjacency, directed=False)[1]
    kept = labels == np.bincount(labels).argmax()
    adjacency = adjacency if kept.all() else adjacency[kept][:, kept]
    parts = adjacency.data, adjacency.indices.astype(np.int32), adjacency.indptr.astype(np.int32)
    return sparse.csr_array(parts, adjacency.shape)


def edge_file(name: str, folder: Path | None) -> Path:
    found = sorted(folder.glob(f"{name}.*")) if folder else []
    if not found:
        raise SystemExit(f"no edge list named {name}.*; give its folder with --data")
    return found[0]


def standin_edges(folder: Path | None) -> np.ndarray:
    """A graph of web-Google's size, not web-Google: three real graphs, 5,000 random links, shuffled ids."""
    edges, n = np.empty((0, 2), np.int64), 0
    for name in STANDIN_PARTS:
        ids, local = np.unique(np.loadtxt(edge_file(name, folder), np.int64), return_inverse=True)
        edges, n = np.r_[edges, n + local.reshape(-1, 2)], n + len(ids)
    rng = np.random.RandomState(0)  # its stream is the same in every NumPy version
    edges = np.r_[edges, edges.flat[rng.randint(edges.size, size=(5000, 2))]]
    return rng.permutation(n)[edges]


def _regular(n: int, rng: np.random.Generator) -> np.ndarray:
    """Random 3-regular, but for the few loops and repeats that cleaning drops."""
    return rng.permutation(np.repeat(np.arange(n), 3)).reshape(-1, 2)


def _grid(n: int, dimensions: int) -> np.ndarray:
    side = round(n ** (1 / dimensions))
    nodes = np.arange(np.prod(shape := side + np.arange(dimensions))).reshape(shape)
    lines = (np.moveaxis(nodes, axis, 0) for axis in range(dimensions))
    return np.concatenate([np.c_[line[:-1].ravel(), line[1:].ravel()] for line in lines])


def _tree(n: int, rng: np.random.Generator) -> np.ndarray:
    return np.c_[np.arange(1, n), rng.integers(np.arange(1, n))]


def _attachment(n: int, rng: np.random.Generator) -> np.ndarray:
    """Preferential attachment: each node's four edges end where a random earlier edge starts or ends."""
    edges = np.arange(4 * n)
    picks = rng.integers(2 * edges + 1)
    while (copied := picks % 2 == 1).any():
        picks[copied] = picks[picks[copied] // 2]
    return np.c_[edges // 4, picks // 8]


def _blocks(n: int, rng: np.random.Generator) -> np.ndarray:
    """Twenty equal blocks of mean degree 16, with 3% of the edges between them."""
    size, u = n // 20, rng.integers(n // 20 * 20, size=8 * n)
    block = np.where(rng.random(len(u)) < 0.97, u // size, rng.integers(20, size=len(u)))
    return np.c_[u, block * size + rng.integers(size, size=len(u))]


def _neighbours(n: int, dimensions: int, rng: np.random.Generator) -> sparse.csr_array:
    """Ten nearest neighbours of uniform points, with Gaussian weights."""
    points = rng.random((n, dimensions))
    distances, nearest = KDTree(points).query(points, range(2, 12))
    weights = np.exp(-((distances / distances.mean()) ** 2))
    return sparse.csr_array((weights.ravel(), nearest.ravel(), 10 * np.arange(n + 1)), (n, n))


FAMILIES: dict[str, Callable[[int, np.random.Generator], object]] = {
    "regular": _regular,
    "grid2": lambda n, _: _grid(n, 2),
    "grid3": lambda n, _: _grid(n, 3),
    "tree": _tree,
    "attachment": _attachment,
    "blocks": _blocks,
    "knn2": lambda n, rng: _neighbours(n, 2, rng),
    "knn8": lambda n, rng: _neighbours(n, 8, rng),
}
