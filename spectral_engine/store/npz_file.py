"""The .npz file: plain arrays for `np.load`, with no pickle."""

import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from ..encoding.embedding import ARRAY_FIELDS, Embedding
from ..memory import require_memory
from .header import HEADER_KEY, check_version, make_header
from .ids import decode_ids, encode_ids


def recognises(path: Path) -> bool:
    with ZipFile(path) as archive:
        return f"{HEADER_KEY}.npy" in archive.namelist()


def write(embedding: Embedding, path: Path) -> None:
    ids, id_kind = encode_ids(embedding.node_ids)
    if ids.dtype == object:
        longest = max(map(len, ids))
        task = f"padding every node id to {longest:,} characters, as .npz must,"
        require_memory(4 * longest * len(ids), task, "save to .zarr or .parquet")
        ids = ids.astype(str)
    arrays = {name: getattr(embedding, name) for name in ARRAY_FIELDS}
    arrays |= {"node_ids": ids, HEADER_KEY: json.dumps(make_header(embedding, id_kind))}
    with path.open("wb") as file:
        np.savez(file, **arrays)


def read(path: Path) -> Embedding:
    with np.load(path, allow_pickle=False) as archive:
        header = json.loads(archive[HEADER_KEY].item())
        check_version(header, path)
        arrays = {name: archive[name] for name in ARRAY_FIELDS}
    arrays["node_ids"] = decode_ids(arrays["node_ids"], header["id_kind"])
    return Embedding(**arrays, provenance=header["provenance"])
