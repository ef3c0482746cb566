"""What is worth knowing about a graph or an embedding, as plain JSON values."""

from typing import Any

import numpy as np

from ..encoding import Embedding
from ..encoding.provenance import graph_record
from ..graph import Graph

Facts = dict[str, Any]


def graph_facts(graph: Graph) -> Facts:
    from scipy.sparse.csgraph import connected_components

    # Strong components of a symmetric matrix are its components, and need no transpose.
    sizes = np.bincount(connected_components(graph.adjacency(), connection="strong")[1])
    return {
        "kind": "graph",
        **graph_record(graph),
        "n_components": len(sizes),
        "largest_component": int(sizes.max(initial=0)),
        "n_isolated": int(np.count_nonzero(sizes == 1)),
    }


def embedding_facts(embedding: Embedding) -> Facts:
    """With a spectrum for each component, "eigenvalues" are those of the largest."""
    known = embedding.mask & np.isfinite(embedding.eigenvalues)
    values = embedding.eigenvalues[known]
    return {
        "kind": "embedding",
        "n_nodes": len(embedding.coordinates),
        "n_columns": embedding.coordinates.shape[1],
        "dtype": embedding.coordinates.dtype.name,
        "n_components": int(embedding.component.max()) + 1,
        "n_zero_rows": int(np.count_nonzero(~embedding.row_mask)),
        "n_padded_components": int(np.count_nonzero(~embedding.mask[..., -1])),
        "has_eigenpairs": embedding.eigenpairs is not None,
        "eigenvalue_range": [float(values.min()), float(values.max())] if len(values) else None,
        "eigenvalues": np.atleast_2d(embedding.eigenvalues)[0][np.atleast_2d(known)[0]].tolist(),
        **embedding.provenance,
    }
