"""The .parquet file: one row per node, with the header and the eigenvalues in the file's metadata."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from ..encoding.embedding import Embedding
from ..encoding.rows import row_blocks
from .header import HEADER_KEY, check_version, make_header
from .ids import decode_ids, encode_ids
from .table import LABEL_COLUMNS, from_table, to_table

_ROW_GROUP_ENTRIES = 2**22
_LONGEST_METADATA = 2**31 - 1


def recognises(path: Path) -> bool:
    with _open(path) as file:
        return HEADER_KEY.encode() in (file.metadata.metadata or {})


def write(embedding: Embedding, path: Path) -> None:
    stored_ids, id_kind = encode_ids(embedding.node_ids)
    ids = pa.array(stored_ids, pa.large_string() if stored_ids.dtype == object else None)
    header = make_header(embedding, id_kind) | {
        "eigenvalues": _unpadded(embedding.eigenvalues, embedding.mask),
        "n_pairs": embedding.mask.shape[-1],
    }
    with (
        path.open("wb") as file,
        parquet.ParquetWriter(
            file,
            to_table(embedding, ids, slice(0)).schema,
            compression="none",
            use_dictionary=LABEL_COLUMNS,
            write_statistics=["node_id", *LABEL_COLUMNS],
            write_page_checksum=True,
            store_schema=False,
        ) as writer,
    ):
        for rows in row_blocks(embedding.coordinates.shape, _ROW_GROUP_ENTRIES):
            writer.write_table(to_table(embedding, ids, rows))
        writer.add_key_value_metadata({HEADER_KEY: json.dumps(header)})


def read(path: Path) -> Embedding:
    with _open(path) as file:
        header = json.loads(file.metadata.metadata[HEADER_KEY.encode()])
        check_version(header, path)
        table = file.read()
    fields = from_table(table)
    eigenvalues, mask = _padded(header["eigenvalues"], header.get("n_pairs", fields["coordinates"].shape[1]))
    node_ids = decode_ids(np.array(table["node_id"]), header["id_kind"])
    return Embedding(
        **fields, node_ids=node_ids, eigenvalues=eigenvalues, mask=mask, provenance=header["provenance"]
    )


def _open(path: Path) -> parquet.ParquetFile:
    return parquet.ParquetFile(
        path, page_checksum_verification=True, thrift_string_size_limit=_LONGEST_METADATA
    )


def _unpadded(eigenvalues: np.ndarray, mask: np.ndarray) -> list:
    """A list of eigenvalues, or one for each component. Padding would swell it for many tiny components."""
    if eigenvalues.ndim == 1:
        return eigenvalues[mask].tolist()
    return [_unpadded(*rows) for rows in zip(eigenvalues, mask, strict=True)]


def _padded(listed: list, width: int) -> tuple[np.ndarray, np.ndarray]:
    per_component = bool(listed) and isinstance(listed[0], list)
    rows = listed if per_component else [listed]
    mask = np.arange(width) < np.array([len(row) for row in rows])[:, None]
    eigenvalues = np.zeros(mask.shape)
    eigenvalues[mask] = [value for row in rows for value in row]
    return (eigenvalues, mask) if per_component else (eigenvalues[0], mask[0])
