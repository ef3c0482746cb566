"""Aligned memory for panels, recycled because a fresh page costs more than a pass over it."""

import math
import weakref
from collections import defaultdict, deque

import numpy as np
from numpy.typing import DTypeLike

from ...threads import over_rows

_CACHE_LINE = 64
_PAGE = 4096
_SPARE = 3  # buffers kept of each size


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """An uninitialised array that starts on a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, raw, -raw.ctypes.data % _CACHE_LINE)


class Buffers:
    """Hands out aligned arrays, and takes their memory back once nothing refers to them."""

    def __init__(self) -> None:
        self._spare: defaultdict[int, deque[np.ndarray]] = defaultdict(lambda: deque(maxlen=_SPARE))

    def take(self, shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        spare = self._spare[size]
        if spare:
            raw = spare.pop()
        else:
            raw = aligned((size,), np.uint8)
            # Threads that scatter rows would all wait on the same page faults.
            over_rows(lambda start, stop: raw[start:stop:_PAGE].fill(0), size, 1 / 32)
        array = np.frombuffer(raw.data, dtype)  # views keep this array alive, not just `raw`
        weakref.finalize(array, _give_back, weakref.ref(spare), raw).atexit = False
        return array.reshape(shape)


def _give_back(spare: "weakref.ref[deque[np.ndarray]]", raw: np.ndarray) -> None:
    if (buffers := spare()) is not None:
        buffers.append(raw)
