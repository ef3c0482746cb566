"""Parquet row groups and data frame partitions as pieces."""

from typing import Any

import pyarrow as pa
from pyarrow import parquet

from ...errors import InputError
from ...graph.columns import choose_columns
from ...graph.tables import column_edges, frame_edges
from ...readers.options import ReadOptions
from ...readers.streams import damaged
from ..parcels import Parcel
from ..tasks import within_worker
from .files import File
from .pieces import stored_piece

_ROWS_PER_PIECE = 2**22


def split(file: File, size: int, options: ReadOptions) -> tuple[list[str], list[list[int]]]:
    """The columns to read, and runs of row groups of about `size` bytes."""
    try:
        with file.open() as stream:
            table = parquet.ParquetFile(stream)
            names, groups = table.schema_arrow.names, table.num_row_groups
    except (pa.ArrowException, OSError) as error:
        raise damaged(error, f"{file.path}: ") from None
    picked = [
        names[at] for at in choose_columns(names, len(names), options.columns, options.weights).positions
    ]
    step = max(groups * size // file.size, 1)
    return picked, [list(range(first, min(first + step, groups))) for first in range(0, groups, step)]


def parse(file: File, groups: list[int], picked: list[str], folder: str) -> list[Parcel]:
    try:
        with file.open() as stream:
            table = parquet.ParquetFile(stream, page_checksum_verification=True)
            batches = table.iter_batches(_ROWS_PER_PIECE, groups, picked, use_threads=False)
            tables = (pa.Table.from_batches([batch]) for batch in batches if len(batch))
            edges = (
                column_edges([each[name] for name in picked], f"column {picked[-1]!r}") for each in tables
            )
            return [stored_piece(each, folder) for each in edges]
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise damaged(error) from None


def parse_partition(
    frame: Any, index: int, columns: str | None, weights: str | None, folder: str
) -> list[Parcel]:
    try:
        with within_worker(threads=1):
            return [stored_piece(frame_edges(frame, columns, weights), folder)] if len(frame) else []
    except InputError as error:
        raise InputError(f"partition {index}: {error}") from None
