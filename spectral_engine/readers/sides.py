"""Bipartite graphs whose two sides count their nodes separately."""

from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..graph.edges import Edges, declared_nodes
from ..graph.node_ids import id_array
from ..memory import require_memory

_BYTES_PER_LABEL = 80


def settle_sides(edges: Edges, bipartite: bool | None, declared: bool = False) -> Edges:
    """Keep the columns' ids apart if asked to. A file `declared` bipartite must not leave it in doubt."""
    if not (bipartite or (declared and bipartite is None)):
        return edges
    left, left_rows = np.unique(edges.sources, return_inverse=True)
    right, right_rows = np.unique(edges.targets, return_inverse=True)
    if bipartite:
        ids = _labels(edges.node_ids[left], edges.node_ids[right])
        return replace(edges, node_ids=ids, sources=left_rows, targets=right_rows + len(left))
    if len(shared := np.intersect1d(left, right, assume_unique=True)):
        raise InputError(
            f"the file is bipartite, and both sides have a node {edges.node_ids[shared[0]]}; keep the sides "
            "apart with --bipartite, or take equal ids for one node with --no-bipartite"
        )
    return edges


def matrix_nodes(shape: tuple[int, int], bipartite: bool | None, first_id: int) -> tuple[np.ndarray, int]:
    """The node ids of a matrix, and the row among them of its first column."""
    if bipartite:
        return _labels(*(declared_nodes(size, first_id) for size in shape)), shape[0]
    if shape[0] != shape[1]:
        raise InputError(
            f"the matrix is {shape[0]:,} × {shape[1]:,}, and an adjacency matrix is square; "
            "take its rows and columns for separate nodes with --bipartite"
        )
    return declared_nodes(shape[0], first_id), 0


def _labels(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    count = len(left) + len(right)
    require_memory(count * _BYTES_PER_LABEL, f"naming {count:,} nodes", "check the declared size")
    return id_array(
        [f"{side}:{node}" for side, ids in (("left", left), ("right", right)) for node in ids.tolist()]
    )
