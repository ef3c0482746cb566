"""The result's vectors, assembled and finished on the device."""

import cupy
import numpy as np
from numpy.typing import DTypeLike

from ...memory import require_memory
from ...signs import choose_signs
from ..interface import Panel, Space
from .runtime import DeviceArray, blocks_for, free_bytes, launch, upload
from .segments import cut

_SEGMENT_ROWS = 1024


class DeviceVectors:
    """Float64 columns, zero at first. The counterpart of `spectrum.export.HostVectors`."""

    def __init__(self, shape: tuple[int, int], groups: int) -> None:
        rows, self._width = shape
        tables = 40 * (groups + rows // _SEGMENT_ROWS)
        require_memory(
            self._width * (12 * rows + tables) + 64 * rows,  # with a float32 copy, and the rows' labels
            f"a band of {self._width:,} vectors on the GPU",
            "narrow the band, or leave out keep_on_device",
            free_bytes(),
        )
        self._array = cupy.zeros(shape, np.float64)

    def __setitem__(self, where: tuple[np.ndarray, np.ndarray], entries: np.ndarray) -> None:
        nodes, columns, entries = np.broadcast_arrays(*where, entries)
        operands = upload(nodes, np.int64), upload(columns, np.int64), upload(entries, np.float64)
        self._launch("put_entries", entries.size, entries.size, *operands)

    def scatter(
        self,
        space: Space,
        panel: Panel,
        taken: np.ndarray,
        factors: np.ndarray,
        nodes: np.ndarray,
        columns: np.ndarray,
    ) -> None:
        source = panel if space.device == "cuda" else upload(space.to_host(panel), np.float64)
        origin = source, space.width, upload(taken, np.int64), upload(factors, np.float64)
        target = upload(nodes, np.int32), upload(columns, np.int64)
        self._launch("scatter_columns", len(nodes) * len(taken), len(nodes), len(taken), *origin, *target)

    def oriented(self, group: np.ndarray, factors: np.ndarray, dtype: np.dtype) -> DeviceArray:
        rows = DeviceRows(self._array, group)
        _, squares, cubes, sizes = rows.power_sums()
        signs = choose_signs(cubes, sizes, squares, rows.sign_by_first_entry)
        return rows.rescaled(0, signs, factors, dtype, overwrite=True)

    def _launch(self, kernel: str, threads: int, *arguments: DeviceArray) -> None:
        if threads:
            launch(kernel, np.float64, blocks_for(threads), *arguments, self._width, self._array)


class DeviceRows:
    """The rows of a float64 array in groups. Tables have a line for each group and a column for each column.

    Sums leave out the rows that are not `counted`.
    """

    def __init__(self, array: DeviceArray, group: np.ndarray, counted: np.ndarray | None = None) -> None:
        self._array, self._group = array, upload(group, np.int32)
        self._shape = int(group.max()) + 1, array.shape[1]
        nodes = np.argsort(group, kind="stable")
        nodes = nodes if counted is None else nodes[counted[nodes]]
        sizes = np.bincount(group[nodes], minlength=self._shape[0])
        self._owners, starts, _ = cut(np.cumsum(sizes) - sizes, sizes, _SEGMENT_ROWS)
        bounds = np.append(starts, len(nodes))
        self._segments = upload(bounds, np.int64), upload(self._owners, np.int64), upload(nodes, np.int32)

    def power_sums(self, shift: np.ndarray | float = 0) -> np.ndarray:
        """The tables Σd, Σd², Σd³ and Σ|d|³ of d = entry − shift."""
        sums = np.zeros((*self._shape, 4))
        np.add.at(sums, self._owners, self._over_segments("sum_powers", shift, 4))
        return np.moveaxis(sums, -1, 0)

    def sign_by_first_entry(self, small: np.ndarray, signs: np.ndarray) -> None:
        found = self._over_segments("first_signs", small)
        segments, columns = np.nonzero((found != 0) & (signs[self._owners] == 0))
        entries, first = np.unique(self._owners[segments] * self._shape[1] + columns, return_index=True)
        signs.flat[entries] = found[segments[first], columns[first]]

    def rescaled(
        self,
        shift: np.ndarray | float,
        scale: np.ndarray,
        factors: np.ndarray,
        dtype: DTypeLike,
        overwrite: bool = False,
    ) -> DeviceArray:
        """(array − shift) × scale, times a factor for each row."""
        array = self._array
        out = array if overwrite and array.dtype == dtype else cupy.empty(array.shape, dtype)
        operands = array, self._group, self._table(shift), self._table(scale), upload(factors, np.float64)
        launch("rescale", dtype, blocks_for(out.size), *out.shape, *operands, out)
        return out

    def _table(self, values: np.ndarray | float) -> DeviceArray:
        return upload(np.broadcast_to(values, self._shape), np.float64)

    def _over_segments(self, kernel: str, table: np.ndarray | float, *depth: int) -> np.ndarray:
        count, width = len(self._owners), self._shape[1]
        out = cupy.empty((count, width, *depth), np.float64)
        if count:
            operands = count, *self._segments, width, self._array, self._table(table), out
            launch(kernel, np.float64, blocks_for(count * width), *operands)
        return out.get()
