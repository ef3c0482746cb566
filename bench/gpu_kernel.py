"""The fused step's share of the GPU's memory bandwidth, beside CuPy's own sparse product."""

import time
from collections.abc import Callable
from functools import partial
from operator import matmul

import cupy
import numpy as np
from cupyx.scipy.sparse import csr_matrix
from scipy import sparse

import spectral_engine as se
from spectral_engine.laplacian import Laplacian
from spectral_engine.spaces.cuda.space import CudaSpace
from spectral_engine.spectrum.layout import lay_out
from spectral_engine.spectrum.problem import Problem

_REPEATS = 100


def _properties() -> dict:
    return cupy.cuda.runtime.getDeviceProperties(cupy.cuda.runtime.getDevice())


def device_name() -> str:
    return _properties()["name"].decode()


def peak_bandwidth() -> float:
    """Bytes a second: two transfers a cycle, from a clock in kHz and a bus in bits."""
    return 2 * 1e3 * _properties()["memoryClockRate"] * _properties()["memoryBusWidth"] / 8


def least_traffic(laplacian: Laplacian, itemsize: int) -> int:
    """Bytes that a step must move: the graph and three panels, once each. Repeated gathers earn no credit."""
    per_edge = 4 + itemsize * (laplacian.weights is not None)
    return per_edge * len(laplacian.indices) + laplacian.size * (8 + itemsize * (2 + 3 * CudaSpace.width))


def seconds_each(work: Callable[[], object]) -> float:
    work()
    cupy.cuda.runtime.deviceSynchronize()
    started = time.perf_counter()
    for _ in range(_REPEATS):
        work()
    cupy.cuda.runtime.deviceSynchronize()
    return (time.perf_counter() - started) / _REPEATS


def report(adjacency: sparse.csr_array) -> None:
    laplacian = Problem(lay_out(se.as_graph(adjacency)), "sym").laplacian(0)
    space, rng = CudaSpace(laplacian), np.random.default_rng(0)
    print(f"| Step on {space.width} columns | ms | GB/s | Share of peak | CuPy's csr @ X, ms |")
    print("|---|--:|--:|--:|--:|")
    for dtype in map(np.dtype, ("float32", "float64")):
        y, previous = space.random(rng, dtype), space.random(rng, dtype)
        fused = seconds_each(partial(space.step, np.array([-1, 1, -0.5, 0]), y, previous, y, previous))
        plain = seconds_each(partial(matmul, csr_matrix(laplacian.stiffness(0).astype(dtype)), y))
        rate = least_traffic(laplacian, dtype.itemsize) / fused
        share = rate / peak_bandwidth()
        print(f"| {dtype} | {1e3 * fused:.3f} | {rate / 1e9:.0f} | {share:.0%} | {1e3 * plain:.3f} |")
    print(flush=True)
