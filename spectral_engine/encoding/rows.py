"""Tall arrays are worked on a few rows at a time, so that temporaries stay small.

`each_block` and `map_blocks` take NumPy and Dask arrays alike. For a Dask array their function runs on the
workers, so it may refer to arrays with a row per node, but not to a Dask array or to what holds one.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from ..spectrum.result import is_lazy

Result = TypeVar("Result")

CHUNK_ENTRIES = 2**21  # of a chunk in a store, and of a block of a Dask array


def row_blocks(shape: tuple[int, ...], entries: int = 2**17) -> list[slice]:
    """Consecutive slices that cover the rows of a 2-D `shape`, each with about `entries` entries."""
    n_rows, width = shape
    step = max(entries // width, 1)
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def each_block(function: Callable[[slice, np.ndarray], Result], array: Any) -> Iterator[Result]:
    """function(rows, array[rows]), which is small, for consecutive blocks of rows."""
    if is_lazy(array):
        from ..cluster import arrays

        return arrays.each_block(function, array)
    return (function(rows, array[rows]) for rows in row_blocks(array.shape))


def map_blocks(
    function: Callable[[slice, np.ndarray], np.ndarray], array: Any, width: int, dtype: DTypeLike
) -> Any:
    """The array of `width` columns whose rows are function(rows, array[rows]). It is lazy if `array` is."""
    if is_lazy(array):
        from ..cluster import arrays

        return arrays.map_blocks(function, array, width, dtype)
    out = np.empty((len(array), width), dtype)
    for rows in row_blocks((len(array), max(width, array.shape[1]))):
        out[rows] = function(rows, array[rows])
    return out
