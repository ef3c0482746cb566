"""Edges from the graph objects of NetworkX and PyTorch Geometric. Neither library is imported."""

from typing import Any

import numpy as np

from ..errors import InputError
from .columns import ignores_weights
from .edges import Edges, declared_nodes
from .node_ids import id_array
from .tables import attribute_weights


def networkx_edges(graph: Any, weights: str | None, default_weight: Any = 1) -> Edges:
    """Nodes keep the graph's order."""
    row_of = {node: row for row, node in enumerate(graph)}
    sources, targets, attributes = [], [], []
    for source, target, values in graph.edges(data=True):
        sources.append(row_of[source])
        targets.append(row_of[target])
        attributes.append(values)
    ends = np.array([sources, targets], np.int32)
    return Edges(id_array(row_of), ends[0], ends[1], *attribute_weights(attributes, weights, default_weight))


def pyg_edges(data: Any, weights: str | None) -> Edges:
    """Nodes are 0 to `num_nodes` − 1, whether or not an edge touches them."""
    if hasattr(type(data), "edge_types"):
        raise InputError("a heterogeneous graph has no single Laplacian; pass data.to_homogeneous()")
    if data.edge_index is None and any(
        getattr(data, name, None) is not None for name in ("adj", "adj_t", "face")
    ):
        raise InputError("the data has no edge_index; take its graph before the edges become another form")
    ends = np.empty((2, 0), np.int64) if data.edge_index is None else _to_numpy(data.edge_index)
    if ends.ndim != 2 or len(ends) != 2 or (ends.size and ends.dtype.kind not in "iu"):
        raise InputError(f"edge_index must hold integers in shape (2, m), not {ends.dtype} in {ends.shape}")
    n_nodes = int(data.num_nodes or 0)
    if ends.size and not 0 <= ends.min() <= ends.max() < n_nodes:
        raise InputError(
            f"edge_index runs from {ends.min()} to {ends.max()}, and num_nodes is {n_nodes}; correct either"
        )

    name = weights or "edge_weight"
    values = None if ignores_weights(weights) else getattr(data, name, None)
    if values is not None:
        values = _to_numpy(values)
        if values.shape not in (ends.shape[1:], (ends.shape[1], 1)):
            raise InputError(
                f"{name} has shape {values.shape}; give one weight for each of {ends.shape[1]} edges"
            )
        values = values.ravel()
    elif weights is not None and not ignores_weights(weights):
        raise InputError(f'the data has no attribute {weights!r}; name another, or pass weights="none"')
    return Edges(declared_nodes(n_nodes), ends[0], ends[1], values, name)


def _to_numpy(tensor: Any) -> np.ndarray:
    if not hasattr(tensor, "detach"):
        return np.asarray(tensor)
    tensor = tensor.detach().cpu()
    if hasattr(tensor, "as_tensor"):  # PyG's EdgeIndex
        tensor = tensor.as_tensor()
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
