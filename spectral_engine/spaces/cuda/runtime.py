"""Launches, uploads and memory on CuPy's current device and stream."""

from functools import cache
from typing import Any, TypeAlias

import cupy
import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .source import THREADS, compiler_options, kernel_source

DeviceArray: TypeAlias = Any  # a cupy.ndarray


def blocks_for(count: int, per_block: int = THREADS) -> int:
    return -(-count // per_block)


def launch(name: str, dtype: DTypeLike, blocks: int, *arguments: Any, threads: int = THREADS) -> None:
    """Queue a kernel. CuPy checks no argument: arrays must be contiguous, and floats typed. None is null."""
    typed = tuple(np.int64(argument) if isinstance(argument, int) else argument for argument in arguments)
    _kernel(name, np.dtype(dtype))((blocks,), (threads,), typed)


def upload(values: ArrayLike, dtype: DTypeLike) -> DeviceArray:
    """A row-major copy on the device. It passes through pinned memory, so the host does not wait for it."""
    return cupy.asarray(np.ascontiguousarray(values, dtype))


def free_bytes() -> int:
    """What CuPy can still allocate: its pool's cached blocks count as free, and the pool's limit holds."""
    pool = cupy.get_default_memory_pool()
    free, limit = cupy.cuda.runtime.memGetInfo()[0] + pool.free_bytes(), pool.get_limit()
    return max(min(free, limit - pool.used_bytes()), 0) if limit else free


def check_device() -> None:
    """Raise whatever CuPy raises unless there is a device, a driver, and a compiler for the kernels."""
    cupy.cuda.runtime.memGetInfo()
    _kernel("step_rows", np.dtype(np.float32))


@cache
def _kernel(name: str, dtype: np.dtype) -> Any:
    return _module(dtype).get_function(name)


@cache
def _module(dtype: np.dtype) -> Any:
    return cupy.RawModule(code=kernel_source(), options=compiler_options(dtype))
