"""Read some rows of a saved embedding, such as a mini-batch's, without loading the rest."""

import os
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ..encoding.embedding import Embedding
from ..errors import InputError
from ..graph.node_index import NodeIndex
from ..options import check_choice
from .formats import load, reading
from .ids import decode_ids
from .manifest import read_header, verify

RowArray = Literal["coordinates", "vectors"]


class StoredRows:
    """An array with a row per node. It can be pickled, and so used by a data loader's workers."""

    def __init__(self, array: Any, node_ids: np.ndarray, eigenvalues: np.ndarray) -> None:
        self._array, self.node_ids, self.eigenvalues = array, node_ids, eigenvalues
        self.shape, self.dtype = array.shape, array.dtype

    def __len__(self) -> int:
        return len(self.node_ids)

    def __getitem__(self, rows: Any) -> np.ndarray:
        """By row number, as from a NumPy array."""
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else np.asarray(rows)
        if rows.size and (
            rows.dtype.kind not in "iu" or not -len(self) <= rows.min() <= rows.max() < len(self)
        ):
            raise IndexError(f"rows are numbered from 0 to {len(self) - 1:,}; for node ids, use of_nodes")
        found = np.asarray(self._array[rows.ravel().astype(np.int64) % len(self)])
        return found.reshape(*rows.shape, self.shape[1])

    def of_nodes(self, ids: Any, missing: Literal["error", "zero"] = "error") -> np.ndarray:
        """By node id. With `missing="zero"`, an id that the embedding lacks gets a row of zeros."""
        check_choice("missing", missing, Literal["error", "zero"])
        rows = self._index.rows(ids) if missing == "error" else self._index.find(ids)
        found = self[rows]
        found[rows < 0] = 0
        return found

    @cached_property
    def _index(self) -> NodeIndex:
        return NodeIndex(self.node_ids)


def open_rows(source: str | PathLike[str] | Embedding, array: RowArray = "coordinates") -> StoredRows:
    """The coordinates, or the eigenvectors, of an embedding. Only a .zarr store is read piecemeal."""
    check_choice("array", array, RowArray)
    if not isinstance(source, Embedding):
        path = Path(source).expanduser().absolute()
        if path.suffix.lower() == ".zarr":
            return _open_store(path, array)
        source = load(path)
    source = source.to_host()
    if array == "coordinates":
        return StoredRows(source.coordinates, source.node_ids, source.eigenvalues)
    if source.eigenpairs is None:
        raise _no_vectors()
    return StoredRows(source.eigenpairs.vectors, source.node_ids, source.eigenvalues)


def _open_store(path: Path, name: str) -> StoredRows:
    from .zarr_store import open_array

    with reading(path):
        header = read_header(path)
        if f"{name}/zarr.json" not in header["files"]:
            raise _no_vectors()
        ids, values = (np.asarray(open_array(path, each, header)[()]) for each in ("node_ids", "eigenvalues"))
        chunks = _MappedChunks(path, name, open_array(path, name, header), header["files"])
    return StoredRows(chunks, decode_ids(ids, header["id_kind"]), values)


def _no_vectors() -> InputError:
    return InputError(
        "this embedding has no eigenvectors, which only a .zarr store keeps; embed the graph again"
    )


class _MappedChunks:
    """Zarr would decode a whole chunk for one row. Ours are plain rows, which can be mapped.

    A chunk's checksum is verified on first use, and again if its file has changed since.
    """

    def __init__(self, store: Path, name: str, array: Any, checksums: dict[str, int]) -> None:
        self.shape, self.dtype, self._height = array.shape, array.dtype, array.chunks[0]
        self._store, self._name, self._checksums = store, name, checksums
        self._verified: dict[str, tuple[int, ...]] = {}

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        found = np.empty((len(rows), self.shape[1]), self.dtype)
        order = np.argsort(rows)
        chunks, starts = np.unique(rows[order] // self._height, return_index=True)
        with reading(self._store):
            for chunk, wanted in zip(chunks, np.split(order, starts[1:]), strict=False):
                found[wanted] = self._mapped(f"{self._name}/c/{chunk}/0")[rows[wanted] % self._height]
        return found

    def _mapped(self, name: str) -> np.ndarray:
        with (self._store / name).open("rb") as file:
            status, content = os.fstat(file.fileno()), np.memmap(file, np.uint8, "r")
        if self._verified.get(name) != (stamp := (status.st_ino, status.st_size, status.st_ctime_ns)):
            verify(name, content.data, self._checksums)
            self._verified[name] = stamp
        return content.view(self.dtype.newbyteorder("<")).reshape(self._height, -1)
