"""Panels as CuPy arrays."""

from collections.abc import Sequence

import cupy
import numpy as np
from numpy.typing import DTypeLike

from ...laplacian import Laplacian
from ...memory import require_memory
from ..interface import Block, Panel
from ..local import LocalSpace
from .runtime import DeviceArray, blocks_for, free_bytes, launch, upload
from .source import COMBINE_ROWS, GRAM_ROWS, LANES, WIDTH
from .step import DeviceLaplacian

_MAX_BLOCKS = 2048  # fills a large GPU. Fixed, so that the order of a sum does not depend on the device
_MAX_SCRATCH = 2**27  # bytes


def _addresses(block: Block) -> DeviceArray:
    return upload([panel.data.ptr for panel in block], np.uint64)


class CudaSpace(LocalSpace):
    """Only `gram`, `dots` and `to_host` wait for the device, once each.

    Nothing is uploaded unless there is room for the graph and for `panels` panels of float64.
    """

    width = WIDTH
    device = "cuda"

    def __init__(self, laplacian: Laplacian, panels: int = 0) -> None:
        self.laplacian, self._size = laplacian, laplacian.size
        panel_bytes = self._size * WIDTH * 8
        self._scratch = min(panel_bytes, _MAX_SCRATCH)  # for the partial results of one call
        require_memory(
            DeviceLaplacian.bytes_for(laplacian) + panels * panel_bytes + self._scratch,
            f"solving for {self._size:,} nodes on the GPU",
            "ask for a lower band, or use device='cpu'",
            free_bytes(),
        )
        self._operator = DeviceLaplacian(laplacian)

    def free_bytes(self) -> int:
        return max(free_bytes() - self._scratch, 0)

    def empty(self, dtype: DTypeLike) -> Panel:
        return cupy.empty((self._size, WIDTH), dtype)

    def random(self, rng: np.random.Generator, dtype: DTypeLike) -> Panel:
        panel, seed = self.empty(dtype), rng.integers(2**64, dtype=np.uint64)
        self._over_rows("fill_random", seed, self._operator.mass(np.dtype(np.float64)), panel)
        return panel

    def from_host(self, columns: np.ndarray, dtype: DTypeLike) -> Panel:
        panel = self.empty(dtype)
        panel[...] = upload(np.pad(columns, ((0, 0), (0, WIDTH - columns.shape[1]))), dtype)
        return panel

    def to_host(self, panel: Panel) -> np.ndarray:
        return panel.get()

    def cast(self, panel: Panel, dtype: DTypeLike) -> Panel:
        return panel.astype(dtype, copy=False)

    def gram(self, left: Block, right: Block) -> np.ndarray:
        dtype, pairs = right[0].dtype, len(left) * len(right)
        slabs = self._shares(4 * GRAM_ROWS, pairs * WIDTH * WIDTH * 8, _MAX_BLOCKS // pairs)
        partials = cupy.empty((slabs, len(left) * WIDTH, len(right) * WIDTH), np.float64)
        operands = self._operator.mass(dtype), _addresses(left + right), len(left), len(right), slabs
        launch("gram", dtype, slabs * pairs, self._size, *operands, partials, threads=LANES * LANES)
        return _sum_slabs(partials, dtype)

    def dots(self, left: Panel, right: Panel) -> np.ndarray:
        dtype, slabs = left.dtype, self._shares(256, WIDTH * 8)
        partials = cupy.empty((slabs, WIDTH), np.float64)
        launch("dots", dtype, slabs, self._size, self._operator.mass(dtype), left, right, partials)
        return _sum_slabs(partials, dtype)

    def combine(self, block: Block, coefficients: np.ndarray, reuse: Sequence[Panel] = ()) -> Block:
        dtype, count = block[0].dtype, coefficients.shape[1] // WIDTH
        out = [*reuse[:count], *(self.empty(dtype) for _ in range(count - len(reuse)))]
        waiting_rows = (count - 1) * COMBINE_ROWS
        blocks = self._shares(COMBINE_ROWS, waiting_rows * WIDTH * dtype.itemsize)
        operands = _addresses(block + out), len(block), count, upload(coefficients, dtype)
        launch(
            "combine", dtype, blocks, self._size, *operands, cupy.empty((blocks * waiting_rows, WIDTH), dtype)
        )
        return out

    def blend(self, a: np.ndarray | float, x: Panel, b: np.ndarray | float, y: Panel) -> Panel:
        self._over_rows(
            "blend", upload([np.broadcast_to(a, WIDTH), np.broadcast_to(b, WIDTH)], y.dtype), x, y
        )
        return y

    def step(self, coefficients: np.ndarray, y: Panel, previous: Panel, x: Panel, out: Panel) -> None:
        self._operator.step(coefficients, y, previous, x, out)

    def _over_rows(self, kernel: str, *operands: DeviceArray) -> None:
        """Launch a thread for each quad of the last operand."""
        launch(kernel, operands[-1].dtype, blocks_for(self._size * LANES), self._size, *operands)

    def _shares(self, rows: int, scratch: int, most: int = _MAX_BLOCKS) -> int:
        """Into how many shares to deal the rows, if each takes at least `rows` rows and `scratch` bytes."""
        return max(min(blocks_for(self._size, rows), self._scratch // max(scratch, 1), most), 1)


def _sum_slabs(partials: DeviceArray, dtype: np.dtype) -> np.ndarray:
    total = cupy.empty(partials.shape[1:], np.float64)
    launch("sum_slabs", dtype, total.size // WIDTH, len(partials), total.size, partials, total)
    return total.get()
