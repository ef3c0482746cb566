"""Parquet tables of edges, and sparse matrices saved by SciPy."""

import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from ..errors import InputError
from ..graph.columns import choose_columns
from ..graph.edges import Edges
from ..graph.matrices import matrix_edges
from ..graph.tables import column_edges
from ..memory import require_memory
from .options import ReadOptions
from .sides import matrix_nodes, settle_sides
from .streams import DAMAGE, Content, damaged

_BYTES_PER_ROW = 80
_MORE_MEMORY = "use a machine with more memory, or a smaller graph"


def read_parquet(content: Content, options: ReadOptions) -> Edges:
    from pyarrow import parquet

    options.allow_only("weights", "columns", "bipartite")
    try:
        file = parquet.ParquetFile(
            pa.py_buffer(content.in_memory(1).getbuffer()), page_checksum_verification=True
        )
        names, n_rows = file.schema_arrow.names, file.metadata.num_rows
        picked = [
            names[at] for at in choose_columns(names, len(names), options.columns, options.weights).positions
        ]
        require_memory(n_rows * _BYTES_PER_ROW, f"reading {n_rows:,} edges", _MORE_MEMORY)
        batches = []
        for batch in file.iter_batches(columns=picked, use_threads=False):
            batches.append(batch)
            content.charge(2 * batch.nbytes)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, UnicodeDecodeError) as error:
        raise damaged(error) from None
    if not batches:
        raise InputError("the table has no rows; give at least one edge")
    table = pa.Table.from_batches(batches)
    edges = column_edges([table[name] for name in picked], f"column {picked[-1]!r}")
    return settle_sides(edges, options.bipartite)


def read_npz(content: Content, options: ReadOptions) -> Edges:
    """Nodes are numbered from 0, as in the matrix. Pickled arrays are never loaded."""
    options.allow_only("weights", "bipartite")
    weighted = options.keeps_weights()
    matrix = _load_matrix(content)
    ids, first_column = matrix_nodes(matrix.shape, options.bipartite, first_id=0)
    edges = matrix_edges(matrix, ids, weighted)
    return replace(edges, targets=edges.targets + np.int32(first_column)) if first_column else edges


def _load_matrix(content: Content) -> Any:
    file = content.in_memory(1)
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
        require_memory(2 * size, "unpacking the matrix", _MORE_MEMORY)
        file.seek(0)
        matrix = sparse.load_npz(file)
        if matrix.ndim != 2:
            raise ValueError(f"its shape is {matrix.shape}")
    except (*DAMAGE, MemoryError):
        raise
    except Exception as error:  # the arrays' names, types and sizes can each be wrong
        reason = str(error).replace(f"The file {file} ", "it ")
        raise InputError(
            f"this is not a sparse matrix ({reason}); save one with scipy.sparse.save_npz"
        ) from None
    return matrix
