"""A Laplacian on the device, with its fused filter step."""

from typing import NamedTuple

import cupy
import numpy as np

from ...laplacian import Laplacian
from ..interface import Panel
from .runtime import DeviceArray, blocks_for, launch, upload
from .segments import cut
from .source import LANES, SEGMENT, WIDTH


class _Entries(NamedTuple):
    weights: DeviceArray | None
    scale: DeviceArray
    diagonal: DeviceArray
    mass: DeviceArray
    partials: DeviceArray  # a row for each segment of a hub


class DeviceLaplacian:
    """Both precisions are made at once, so that a solve allocates nothing more for the graph."""

    def __init__(self, laplacian: Laplacian) -> None:
        hubs, degrees = _hubs(laplacian)
        segments = cut(laplacian.indptr[hubs], degrees, SEGMENT)
        self._size, self._hubs, self._segments = laplacian.size, len(hubs), len(segments.owners)
        self._pattern = upload(laplacian.indptr, np.int64), upload(laplacian.indices, np.int32)
        self._segment_rows, self._segment_starts, self._first_segments = (
            upload(array, np.int64) for array in (hubs[segments.owners], segments.starts, segments.firsts)
        )
        weights = None if laplacian.weights is None else upload(laplacian.weights, np.float64)
        per_node = [
            upload(array, np.float64) for array in (laplacian.scale, laplacian.diagonal, laplacian.mass)
        ]
        self._entries = {
            dtype: _Entries._make(
                [
                    None if weights is None else weights.astype(dtype, copy=False),
                    *(array.astype(dtype, copy=False) for array in per_node),
                    cupy.empty((self._segments, WIDTH), dtype),
                ]
            )
            for dtype in (np.dtype(np.float32), np.dtype(np.float64))
        }

    @staticmethod
    def bytes_for(laplacian: Laplacian) -> int:
        segments = int(np.sum(_hubs(laplacian)[1] // SEGMENT + 1))
        per_edge = 4 if laplacian.weights is None else 4 + 12
        return (
            per_edge * len(laplacian.indices) + (8 + 3 * 12) * laplacian.size + (24 + 12 * WIDTH) * segments
        )

    def mass(self, dtype: np.dtype) -> DeviceArray:
        return self._entries[dtype].mass

    def step(self, coefficients: np.ndarray, y: Panel, previous: Panel, x: Panel, out: Panel) -> None:
        weights, scale, diagonal, _, partials = self._entries[y.dtype]
        graph = self._size, *self._pattern, weights, self._segments, self._segment_rows, self._segment_starts
        operands = partials, scale, diagonal, *coefficients.astype(y.dtype), y, previous, x, out
        launch("step_rows", y.dtype, blocks_for((self._segments + self._size) * LANES), *graph, *operands)
        if self._hubs:
            launch("step_hubs", y.dtype, self._hubs, self._first_segments, self._segment_rows, *operands)


def _hubs(laplacian: Laplacian) -> tuple[np.ndarray, np.ndarray]:
    """The rows that are split, and their degrees."""
    degrees = np.diff(laplacian.indptr)
    hubs = np.flatnonzero(degrees > SEGMENT)
    return hubs, degrees[hubs]
