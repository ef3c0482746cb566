"""An embedding as the table of .parquet and .csv: node_id, component, row_mask, x1 … xk."""

from typing import Any

import numpy as np
import pyarrow as pa

from ..encoding.embedding import Embedding
from ..encoding.rows import row_blocks

LABEL_COLUMNS = ["component", "row_mask"]


def coordinate_names(width: int) -> list[str]:
    return [f"x{number}" for number in range(1, width + 1)]


def to_table(embedding: Embedding, ids: pa.Array, rows: slice) -> pa.Table:
    labels = [getattr(embedding, name)[rows] for name in LABEL_COLUMNS]
    block = embedding.coordinates[rows]
    columns = np.empty(block.shape[::-1], block.dtype)
    for tile in row_blocks(block.shape, entries=2**13):  # a transpose is fast only within the cache
        columns[:, tile] = block[tile].T
    names = ["node_id", *LABEL_COLUMNS, *coordinate_names(len(columns))]
    return pa.table([ids[rows], *labels, *columns], names)


def from_table(table: pa.Table) -> dict[str, Any]:
    """The fields of an Embedding that have a row per node, less the ids."""
    if any(column.null_count for column in table.columns):
        raise ValueError("it has empty cells")
    columns = table.select(coordinate_names(table.num_columns - 1 - len(LABEL_COLUMNS)))
    coordinates = np.concatenate([batch.to_tensor().to_numpy() for batch in columns.to_batches(2**12)])
    return {"coordinates": coordinates} | {name: np.array(table[name]) for name in LABEL_COLUMNS}
