"""Number the nodes of an edge list in the order of their ids, which stay exactly what they were."""

from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InputError
from .interrupt import interruptibly

if TYPE_CHECKING:
    import pyarrow as pa

Numbering = tuple[np.ndarray, np.ndarray, np.ndarray]  # the ids; the rows of the sources and of the targets


def id_array(ids: Collection[Any]) -> np.ndarray:
    """Ids as int64 or uint64 if all fit, and else as Python objects."""
    if all(issubclass(kind, int | np.integer) and kind is not bool for kind in set(map(type, ids))):
        ids = list(map(int, ids))
        for dtype in (np.int64, np.uint64):
            with suppress(OverflowError):
                return np.array(ids, dtype)
    return np.fromiter(ids, object, len(ids))


def number_objects(sources: Collection[Any], targets: Collection[Any]) -> Numbering:
    """For any hashable ids. Those that cannot be compared are grouped by type, in order of their text."""
    try:
        distinct = list(dict.fromkeys([*sources, *targets]))
    except TypeError as error:
        raise InputError(f"a node id must be hashable ({error}); use numbers, text or tuples") from None
    try:
        distinct.sort()
    except TypeError:
        distinct.sort(key=lambda node: (type(node).__name__, str(node)))
    row_of = {node: row for row, node in enumerate(distinct)}.__getitem__
    source_rows, target_rows = (np.fromiter(map(row_of, ends), np.int32) for ends in (sources, targets))
    return id_array(distinct), source_rows, target_rows


def number_integers(sources: list[np.ndarray], targets: list[np.ndarray]) -> Numbering:
    """For int64 ids, each column in pieces that are not empty."""
    pieces = sources + targets
    n_ends = sum(map(len, pieces))
    lowest, highest = min(int(piece.min()) for piece in pieces), max(int(piece.max()) for piece in pieces)
    if lowest < 0 or highest > 2 * n_ends + 2**12:  # a table indexed by id would outweigh the edges
        import pyarrow as pa

        return number_columns(pa.chunked_array(sources), pa.chunked_array(targets))

    def look_up() -> Numbering:
        used = np.zeros(highest + 1, bool)
        for piece in pieces:
            used[piece] = True
        row_of = used.cumsum(dtype=np.int32) - 1
        return np.flatnonzero(used), _gather(row_of, sources), _gather(row_of, targets)

    return interruptibly(look_up, n_ends)


def number_columns(sources: "pa.ChunkedArray", targets: "pa.ChunkedArray") -> Numbering:
    """For Arrow columns of one type, text or integer, without nulls."""
    import pyarrow as pa
    import pyarrow.compute as pc

    def hash_and_sort() -> Numbering:
        encoded = pa.chunked_array(sources.chunks + targets.chunks).dictionary_encode()
        distinct = encoded.chunks[-1].dictionary
        order = pc.sort_indices(distinct)
        row_of = np.empty(len(order), np.int32)
        row_of[np.from_dlpack(order).view(np.int64)] = np.arange(len(order))
        rows = _gather(row_of, [np.from_dlpack(chunk.indices) for chunk in encoded.chunks])
        ids = distinct.take(order)
        ids = np.from_dlpack(ids).copy() if pa.types.is_integer(ids.type) else id_array(ids.to_pylist())
        return ids, rows[: len(sources)], rows[len(sources) :]

    return interruptibly(hash_and_sort, len(sources))


def _gather(table: np.ndarray, pieces: list[np.ndarray]) -> np.ndarray:
    gathered = np.empty(sum(map(len, pieces)), table.dtype)
    start = 0
    for piece in pieces:
        table.take(piece, out=gathered[start : start + len(piece)], mode="clip")  # "raise" would buffer
        start += len(piece)
    return gathered
