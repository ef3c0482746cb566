"""The .csv file: a header line and one row per node. It has no place for eigenvalues or provenance."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ..encoding.embedding import Embedding
from ..encoding.rows import row_blocks
from .csv_ids import from_cells, to_cells
from .ids import decode_ids, encode_ids
from .table import LABEL_COLUMNS, coordinate_names, from_table, to_table

_JSON_ID_COLUMN = "node_id_json"
_BLOCK_ENTRIES = 2**18
_BYTES_PER_READ = 2**24


def recognises(path: Path) -> bool:
    id_column, *others = _column_names(path)
    return id_column in ("node_id", _JSON_ID_COLUMN) and others[:3] == [*LABEL_COLUMNS, "x1"]


def write(embedding: Embedding, path: Path) -> None:
    ids, id_kind = encode_ids(embedding.node_ids)
    cells = to_cells(ids)
    id_column = _JSON_ID_COLUMN if id_kind == "json" else "node_id"

    def lines(rows: slice) -> pa.Buffer:
        sink = pa.BufferOutputStream()
        csv.write_csv(to_table(embedding, cells, rows), sink, csv.WriteOptions(include_header=False))
        return sink.getvalue()

    blocks = row_blocks(embedding.coordinates.shape, _BLOCK_ENTRIES)
    threads = pa.cpu_count()
    with path.open("wb") as file, ThreadPoolExecutor(threads) as pool:
        names = [id_column, *LABEL_COLUMNS, *coordinate_names(embedding.coordinates.shape[1])]
        file.write(",".join(names).encode() + b"\n")
        for start in range(0, len(blocks), 4 * threads):  # in waves, lest text pile up before a slow disk
            file.writelines(pool.map(lines, blocks[start : start + 4 * threads]))


def read(path: Path) -> Embedding:
    id_column, _, _, *coordinate_columns = _column_names(path)
    types = {id_column: pa.string(), "component": pa.int32(), "row_mask": pa.bool_()}
    with path.open("rb") as file:
        table = csv.read_csv(
            file,
            csv.ReadOptions(block_size=_BYTES_PER_READ),
            csv.ParseOptions(newlines_in_values=True),
            csv.ConvertOptions(column_types=types | dict.fromkeys(coordinate_columns, pa.float64())),
        )
        file.seek(-1, 2)
        if file.read() != b"\n" or not table.num_rows:
            raise ValueError("it is cut short")
    fields = from_table(table)
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        if all(pool.map(_was_float32, table.select(coordinate_columns).columns)):
            fields["coordinates"] = fields["coordinates"].astype(np.float32)
    ids = from_cells(table[id_column])
    return Embedding(
        **fields,
        node_ids=decode_ids(ids.astype(str), "json") if id_column == _JSON_ID_COLUMN else ids,
        eigenvalues=np.full(len(coordinate_columns), np.nan),
        mask=np.ones(len(coordinate_columns), bool),
    )


def _column_names(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(_BYTES_PER_READ).rstrip("\n").split(",")


def _was_float32(column: pa.ChunkedArray) -> bool:
    """Whether each number is the shortest decimal form of a float32."""
    return column.cast(pa.float32()).cast(pa.string()).cast(pa.float64()).equals(column)
