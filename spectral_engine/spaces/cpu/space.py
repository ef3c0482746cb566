"""Panels as aligned NumPy arrays."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ...laplacian import Laplacian
from ...memory import available_memory
from ...threads import on_threads, over_rows, threads_for
from ..interface import Block, Inverse, Panel
from ..local import LocalSpace
from . import kernels
from .buffers import Buffers, aligned
from .lanes import WIDTH

if TYPE_CHECKING:
    from ...factor import Factor

_RANGES_PER_THREAD = 16  # dealt out in turn, which evens out the cache misses


def _addresses(block: Block) -> np.ndarray:
    return np.array([panel.ctypes.data for panel in block], np.uint64)


class _Entries(NamedTuple):
    weights: np.ndarray
    scale: np.ndarray
    diagonal: np.ndarray
    mass: np.ndarray


class CpuSpace(LocalSpace):
    """A panel's row is one cache line in float32. Rows of zeros pad it to a multiple of 16."""

    width = WIDTH
    device = "cpu"
    can_invert = True

    def __init__(self, laplacian: Laplacian) -> None:
        self.laplacian = laplacian
        self._size = laplacian.size
        self._rows = -(-self._size // WIDTH) * WIDTH
        self._pattern = laplacian.indptr.view(np.uint64), laplacian.indices.view(np.uint32)
        self._entries: dict[np.dtype, _Entries] = {}
        self._buffers = Buffers()
        self._threads = threads_for(laplacian.product_cost)
        cost = laplacian.indptr + 6 * np.arange(self._size + 1)
        shares = np.linspace(0, cost[-1], self._threads * _RANGES_PER_THREAD + 1)
        self._bounds = np.searchsorted(cost, shares).astype(np.uint64)

    def _entries_for(self, panel: Panel) -> _Entries:
        if panel.dtype not in self._entries:
            of = self.laplacian
            weights = np.empty(0) if of.weights is None else of.weights
            arrays = weights, of.scale, of.diagonal, of.mass
            self._entries[panel.dtype] = _Entries(
                *(array.astype(panel.dtype, copy=False) for array in arrays)
            )
        return self._entries[panel.dtype]

    def free_bytes(self) -> int:
        return available_memory()

    def inverse(self, factor: "Factor") -> Inverse:
        from .substitution import Substitution

        return Substitution(self, factor)

    def empty(self, dtype: DTypeLike) -> Panel:
        panel = self._buffers.take((self._rows, WIDTH), dtype)
        panel[self._size :] = 0
        return panel

    def random(self, rng: np.random.Generator, dtype: DTypeLike) -> Panel:
        panel, seed = self.empty(dtype), rng.integers(2**64, dtype=np.uint64)
        over_rows(lambda *rows: kernels.fill_random(seed, self.laplacian.mass, panel, *rows), self._size, 8)
        return panel

    def from_host(self, columns: np.ndarray, dtype: DTypeLike) -> Panel:
        panel = self.empty(dtype)
        padded = (
            columns if columns.shape[1] == WIDTH else np.pad(columns, ((0, 0), (0, WIDTH - columns.shape[1])))
        )
        panel[: self._size] = padded
        return panel

    def to_host(self, panel: Panel) -> np.ndarray:
        return panel[: self._size]

    def cast(self, panel: Panel, dtype: DTypeLike) -> Panel:
        if panel.dtype == dtype:
            return panel
        out = self.empty(dtype)
        over_rows(lambda start, stop: np.copyto(out[start:stop], panel[start:stop]), self._size, 8)
        return out

    def gram(self, left: Block, right: Block) -> np.ndarray:
        operands = _addresses(left), _addresses(right), right[0], self._entries_for(right[0]).mass

        def partial_sums(start: int, stop: int) -> np.ndarray:
            sums = np.zeros((len(right), len(left) * WIDTH, WIDTH))
            kernels.gram(*operands, start, stop, sums)
            return sums

        return np.hstack(np.sum(over_rows(partial_sums, self._size, 4 * len(left) * len(right)), axis=0))

    def dots(self, left: Panel, right: Panel) -> np.ndarray:
        mass = self._entries_for(left).mass

        def partial_sums(start: int, stop: int) -> np.ndarray:
            sums = np.zeros((1, WIDTH))
            kernels.dots(left, right, mass, start, stop, sums)
            return sums[0]

        return np.sum(over_rows(partial_sums, self._size, 3), axis=0)

    def combine(self, block: Block, coefficients: np.ndarray, reuse: Sequence[Panel] = ()) -> Block:
        like, count = block[0], coefficients.shape[1] // WIDTH
        out = [*reuse[:count], *(self.empty(like.dtype) for _ in range(count - len(reuse)))]
        factors = aligned((count, len(block) * WIDTH, WIDTH), like.dtype)
        factors[:] = coefficients.reshape(-1, count, WIDTH).swapaxes(0, 1)
        operands = _addresses(block), _addresses(out), like, factors

        def multiply(start: int, stop: int) -> None:
            sums = aligned((count * kernels.CHUNK, WIDTH), like.dtype)
            sums[:] = 0
            kernels.combine(*operands, start, stop, sums)

        over_rows(multiply, self._rows, 4 * len(block) * count, step=WIDTH)
        return out

    def blend(self, a: np.ndarray | float, x: Panel, b: np.ndarray | float, y: Panel) -> Panel:
        factors = np.empty((2, WIDTH), y.dtype)
        factors[0], factors[1] = a, b
        over_rows(lambda *rows: kernels.blend(factors, x, y, *rows), self._size, 3)
        return y

    def step(self, coefficients: np.ndarray, y: Panel, previous: Panel, x: Panel, out: Panel) -> None:
        weights, scale, diagonal, _ = self._entries_for(y)
        operands = *self._pattern, weights, scale, diagonal, coefficients.astype(y.dtype), y, previous, x, out
        on_threads(
            lambda thread: kernels.fused_step(*operands, self._bounds, thread, self._threads), self._threads
        )
