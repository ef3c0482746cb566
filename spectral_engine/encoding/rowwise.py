"""Apply one formula to the rows of a NumPy, CuPy or Dask array."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..memory import require_memory
from ..spectrum.result import is_lazy
from .rows import CHUNK_ENTRIES, map_blocks, row_blocks

_ENTRIES, _DEVICE_ENTRIES = 2**18, 2**24  # of the largest temporary

# formula(xp, block, *lines): `xp` is NumPy or CuPy, and each of `lines` has a line per row, or one for all
Formula = Callable[..., Any]


def map_rows(
    formula: Formula,
    array: Any,
    labels: np.ndarray,
    tables: Sequence[np.ndarray],
    width: int,
    dtype: DTypeLike,
) -> Any:
    """The formula's `width` columns, where `array` is. Row i sees line `labels[i]` of each table."""
    widest = max(width, *(table[0].size for table in tables if len(table) > 1), array.shape[1])

    def fill(out: Any, xp: Any, block: Any, labels: np.ndarray, send: Callable, entries: int) -> Any:
        for rows in row_blocks((len(block), widest), entries):
            lines = (send(table if len(table) == 1 else table[labels[rows]]) for table in tables)
            out[rows] = formula(xp, block[rows], *lines)
        return out

    def on_host(rows: slice, block: np.ndarray) -> np.ndarray:
        return fill(np.empty((len(block), width), dtype), np, block, labels[rows], np.asarray, _ENTRIES)

    if is_lazy(array):
        height = max(CHUNK_ENTRIES // width, 1)
        return map_blocks(
            on_host, array if width <= array.shape[1] else array.rechunk((height, -1)), width, dtype
        )
    size = 1.5 * len(array) * width * np.dtype(dtype).itemsize  # with a float32 copy
    task, remedy = f"{width:,} columns for {len(array):,} nodes", "narrow the band"
    if isinstance(array, np.ndarray):
        require_memory(size, task, remedy)
        return on_host(slice(None), array)
    import cupy

    from ..spaces.cuda.runtime import free_bytes, upload

    require_memory(size, f"{task} on the GPU", remedy, free_bytes())
    out = cupy.empty((len(array), width), dtype)
    return fill(out, cupy, array, labels, lambda lines: upload(lines, np.float64), _DEVICE_ENTRIES)


def times_matrix(_: Any, block: Any, matrices: Any) -> Any:
    """The formula that multiplies each row by its matrix."""
    return block @ matrices[0] if len(matrices) == 1 else (block[:, None] @ matrices)[:, 0]
