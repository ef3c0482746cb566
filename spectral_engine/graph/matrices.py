"""Graphs from adjacency matrices."""

from typing import Any

import numpy as np
from scipy import sparse

from ..errors import InputError
from . import kernels
from .edges import MAX_NODES, Edges, clean, declared_nodes
from .graph import Graph


def matrix_graph(matrix: Any, weighted: bool = True) -> Graph:
    """The graph of a square matrix, dense or sparse, sharing no memory with it."""
    if not sparse.issparse(matrix):
        matrix = _dense_to_sparse(matrix)
    shape = matrix.shape
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(
            f"an adjacency matrix is square, and this one has shape {shape}; "
            "for a bipartite graph B, pass scipy.sparse.block_array([[None, B], [B.T, None]])"
        )
    return _already_clean(matrix, weighted) or clean(matrix_edges(matrix, declared_nodes(shape[0]), weighted))


def matrix_edges(matrix: Any, node_ids: np.ndarray, weighted: bool) -> Edges:
    """The stored entries of a sparse matrix. A stored zero is no edge, with or without weights."""
    if matrix.format in ("csr", "csc", "bsr"):
        _check_indices(matrix)
    entries = matrix.tocoo(copy=False)
    if weighted and entries.dtype != bool:
        return Edges(node_ids, entries.row, entries.col, entries.data, "matrix entries")
    present = entries.data != 0
    return Edges(node_ids, entries.row[present], entries.col[present])


def _already_clean(matrix: Any, weighted: bool) -> Graph | None:
    """The graph, if the matrix's arrays only need copying."""
    if matrix.format not in ("csr", "csc") or not 0 < matrix.shape[0] <= MAX_NODES:
        return None
    data = matrix.data
    if data.dtype.kind not in "biuf" or not len(data) == len(matrix.indices) == matrix.indptr[-1]:
        return None
    weights = None
    if np.count_nonzero(data != 1):
        if not (data.min() > 0 and data.max() < np.inf):
            return None
        weights = data.astype(np.float64) if weighted else None
    indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)
    weight_bits = np.empty(0, np.uint64) if weights is None else weights.view(np.uint64)
    if not kernels.is_clean(indptr, indices, weight_bits):
        return None
    return Graph(indptr, indices, weights, declared_nodes(len(indptr) - 1))


def _check_indices(matrix: Any) -> None:
    """SciPy trusts a compressed matrix's indices; the kernels must not."""
    try:
        # Checking may rebind the arrays, so it is done on a second matrix over the same memory.
        type(matrix)((matrix.data, matrix.indices, matrix.indptr), matrix.shape).check_format()
    except ValueError as error:
        raise InputError(f"the sparse matrix is malformed ({error}); build it again") from None


def _dense_to_sparse(matrix: Any) -> sparse.csr_array:
    try:
        dense = np.asarray(matrix)
        return sparse.csr_array(dense if dense.dtype.kind in "biuc" else dense.astype(np.float64))
    except (TypeError, ValueError) as error:
        raise InputError(f"an adjacency matrix is a square array of numbers ({error})") from None
