"""The .zarr store: the embedding and its eigenpairs as row-chunked Zarr v3 arrays."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.abc.buffer import Buffer, BufferPrototype
from zarr.abc.store import ByteRequest
from zarr.storage import LocalStore, WrapperStore

from ..encoding.embedding import ARRAY_FIELDS, Embedding
from ..encoding.provenance import solve_fields
from ..encoding.rows import CHUNK_ENTRIES, each_block, row_blocks
from ..errors import InputError
from ..memory import require_memory
from ..spectrum.result import Eigenpairs, is_lazy
from .header import HEADER_KEY, make_header
from .ids import decode_ids, encode_ids
from .manifest import read_header, seal, verify

_EIGENPAIR_ARRAYS = ("vectors", "residuals", "previous_value", "next_value")
_VECTOR_ROW_MASK = "vector_row_mask"  # only where the encoding has more zero rows than the vectors


def recognises(path: Path) -> bool:
    return path.is_dir()


def write(embedding: Embedding, path: Path) -> None:
    arrays = {name: getattr(embedding, name) for name in ARRAY_FIELDS}
    arrays["node_ids"], id_kind = encode_ids(embedding.node_ids)
    if embedding.eigenpairs is not None:
        arrays |= {name: _as_array(getattr(embedding.eigenpairs, name)) for name in _EIGENPAIR_ARRAYS}
        if not np.array_equal(embedding.row_mask, embedding.eigenpairs.row_mask):
            arrays[_VECTOR_ROW_MASK] = embedding.eigenpairs.row_mask
    width = max(embedding.coordinates.shape[1], embedding.mask.shape[-1])
    # Zarr writes from background threads. Leaving the pool waits for them, so that none outlives Ctrl-C.
    with ThreadPoolExecutor(2) as pool:
        root = pool.submit(zarr.create_group, LocalStore(path), zarr_format=3).result()
        for name, values in arrays.items():
            _write_array(root, name, values, width, pool)
        header = seal(make_header(embedding, id_kind), path)
        pool.submit(root.update_attributes, {HEADER_KEY: header}).result()


def _as_array(values: Any) -> Any:
    return values if is_lazy(values) else np.asarray(values)


def _write_array(
    root: zarr.Group, name: str, values: np.ndarray, width: int, pool: ThreadPoolExecutor
) -> None:
    """All arrays with a row per node are cut at the same rows."""
    blocks: list[Any] = row_blocks((len(values), width), CHUNK_ENTRIES) if values.ndim else [...]
    array = pool.submit(
        root.create_array,
        name,
        shape=values.shape,
        chunks=values[blocks[0]].shape,
        dtype=str if values.dtype == object else values.dtype,
        compressors=None,
        config={"write_empty_chunks": True},
    ).result()
    if is_lazy(values):
        folder = Path(root.store.root, name)  # type: ignore[attr-defined]
        list(each_block(partial(_write_chunk, folder), values.rechunk(array.chunks)))  # type: ignore[attr-defined]
    else:
        list(pool.map(lambda rows: array.__setitem__(rows, values[rows]), blocks))


def _write_chunk(folder: Path, rows: slice, block: np.ndarray) -> None:
    """On a worker of a cluster."""
    if not folder.is_dir():
        raise InputError(
            f"a worker does not see {folder.parents[2]}; write to a folder that all of them share"
        )
    with zarr.config.set({"array.write_empty_chunks": True}):
        array = zarr.open_array(LocalStore(folder), mode="r+", zarr_format=3)
    array[rows] = block


def read(path: Path) -> Embedding:
    header = read_header(path)
    has_eigenpairs = "vectors/zarr.json" in header["files"]
    names = ARRAY_FIELDS + _EIGENPAIR_ARRAYS * has_eigenpairs
    names += (_VECTOR_ROW_MASK,) * (f"{_VECTOR_ROW_MASK}/zarr.json" in header["files"])
    stored = {name: open_array(path, name, header) for name in names}
    needed = sum(array.size * array.dtype.itemsize for array in stored.values())
    require_memory(needed, f"loading {path}", "read the rows you need with open_rows")

    arrays: dict[str, Any] = {name: array[()] for name, array in stored.items()}
    arrays["node_ids"] = decode_ids(arrays["node_ids"], header["id_kind"])
    eigenpairs = None
    if has_eigenpairs:
        eigenpairs = Eigenpairs(
            values=arrays["eigenvalues"],
            row_mask=arrays.get(_VECTOR_ROW_MASK, arrays["row_mask"]),
            **{name: arrays[name] for name in ("node_ids", "mask", "component", *_EIGENPAIR_ARRAYS)},
            **solve_fields(header["provenance"]),
        )
    return Embedding(
        **{name: arrays[name] for name in ARRAY_FIELDS},
        eigenpairs=eigenpairs,
        provenance=header["provenance"],
    )


def open_array(path: Path, name: str, header: dict[str, Any]) -> zarr.Array:
    """One array of the store, which checks what it reads."""
    return zarr.open_array(_VerifiedStore(path, header["files"]), path=name, mode="r", zarr_format=3)


class _VerifiedStore(WrapperStore[LocalStore]):
    """Checks the very bytes that Zarr decodes, so a store replaced in mid-read is noticed too."""

    def __init__(self, path: Path, checksums: dict[str, int]) -> None:
        super().__init__(LocalStore(path, read_only=True))
        self._checksums = checksums

    async def get(
        self, key: str, prototype: BufferPrototype, byte_range: ByteRequest | None = None
    ) -> Buffer | None:
        content = await super().get(key, prototype, byte_range)
        verify(key, None if content is None else content.as_numpy_array().data, self._checksums)
        return content
