"""A strict stand-in for the part of CuPy that the engine uses. It runs on the host, and times nothing."""

from types import SimpleNamespace

import numpy as np

from .device import computed, device, ndarray
from .kernels import RawModule

__all__ = ["RawModule", "asarray", "cuda", "device", "empty", "get_default_memory_pool", "ndarray", "zeros"]

cuda = SimpleNamespace(
    runtime=SimpleNamespace(
        memGetInfo=device.memory_info,
        deviceSynchronize=device.synchronize,
        getDevice=lambda: 0,
        getDeviceProperties=lambda _: {"name": b"stand-in", "memoryClockRate": 10**6, "memoryBusWidth": 64},
    )
)


def _eigh(stack):
    """With other signs than the host's, as another library would give."""
    device.events["eigh"] += 1
    return computed(lambda a: np.linalg.eigh(a)[0], stack), computed(lambda a: -np.linalg.eigh(a)[1], stack)


linalg = SimpleNamespace(eigh=_eigh)


def hstack(arrays):
    return computed(lambda *parts: np.hstack(parts), *arrays)


def broadcast_to(array, shape):
    return computed(lambda memory: np.broadcast_to(memory, shape), array)


def get_default_memory_pool():
    return device


def empty(shape, dtype):
    return device.allocate(shape, dtype)


def zeros(shape, dtype):
    array = empty(shape, dtype)
    array.memory[...] = 0
    return array


def asarray(values):
    if not values.flags.c_contiguous:
        raise TypeError("CuPy would keep a column-major order, which the kernels ignore")
    array = empty(values.shape, values.dtype)
    np.copyto(array.memory, values)
    device.events["uploads"] += 1
    device.events["bytes up"] += values.nbytes
    return array
