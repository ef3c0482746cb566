"""Offsets beyond 2³²: kernels work on the last rows of huge arrays, whose other pages stay untouched."""

import math
import mmap
import sys

import numpy as np
import pytest

from spectral_engine.spaces.cuda import source
from spectral_engine.spaces.cuda.segments import cut
from spectral_engine.spaces.cuda.source import COMBINE_ROWS, GRAM_ROWS, LANES, SEGMENT, THREADS, WIDTH
from tests.spaces.cuda.graphs import laplacian_of, with_hubs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs mappings that reserve no memory")

SKIPPED_ROWS, SKIPPED_EDGES, ROWS = 2**29, 2**32, 128
SIZE = SKIPPED_ROWS + ROWS
MAP_NORESERVE = 0x4000


@pytest.fixture
def after(standin):
    """A device array with `values` after `skipped` rows of zeros."""

    def make(skipped, values, dtype=np.float32):
        shape = skipped + len(values), *np.shape(values)[1:]
        try:
            pages = mmap.mmap(
                -1, math.prod(shape) * np.dtype(dtype).itemsize, mmap.MAP_PRIVATE | MAP_NORESERVE
            )
        except OSError as error:
            pytest.skip(f"no room for a sparse mapping: {error}")
        memory = np.ndarray(shape, dtype, pages)
        memory[skipped:] = values
        return standin.ndarray(memory)

    return make


@pytest.fixture
def launch(standin):
    """Run only the blocks `first` to `stop` of a grid of `stop`."""
    module = standin.RawModule(
        code=source.kernel_source(), options=source.compiler_options(np.dtype("float32"))
    )

    def run(name, first, stop, *arguments, threads=THREADS):
        typed = [np.int64(value) if isinstance(value, int) else value for value in arguments]
        module.get_function(name)((stop,), (threads,), typed, only_blocks=(first, stop))

    return run


def tail(array):
    return array.memory[SKIPPED_ROWS:]


def test_step(after, launch):
    of = laplacian_of(with_hubs(ROWS, [100]))
    of.diagonal[:] = 0.25
    y, previous, x = np.random.default_rng(0).standard_normal((3, ROWS, WIDTH))
    hubs = np.flatnonzero(np.diff(of.indptr) > SEGMENT)
    segments = cut(SKIPPED_EDGES + of.indptr[hubs], np.diff(of.indptr)[hubs], SEGMENT)
    count, rows = len(segments.owners), after(0, SKIPPED_ROWS + hubs[segments.owners], np.int64)
    graph = (
        after(SKIPPED_ROWS, SKIPPED_EDGES + of.indptr, np.int64),
        after(SKIPPED_EDGES, SKIPPED_ROWS + of.indices, np.int32),
        after(SKIPPED_EDGES, np.ones(len(of.indices))),
        *(count, rows, after(0, segments.starts, np.int64)),
    )
    panels = [after(SKIPPED_ROWS, values) for values in (y, previous, x, 0 * y)]
    entries = (
        after(0, np.zeros((count, WIDTH))),
        after(SKIPPED_ROWS, of.scale),
        after(SKIPPED_ROWS, of.diagonal),
    )
    operands = *entries, *np.float32([2, 3, 4, 5]), *panels
    blocks = (count + SIZE) * LANES // THREADS + 1
    launch("step_rows", 0, 1, SIZE, *graph, *operands)
    launch("step_rows", blocks - 6, blocks, SIZE, *graph, *operands)
    launch("step_hubs", 0, len(hubs), after(0, segments.firsts, np.int64), rows, *operands)
    image = of.stiffness(0) @ y / of.mass[:, None]
    np.testing.assert_allclose(tail(panels[3]), 2 * image + 3 * y + 4 * previous + 5 * x, atol=2e-5)


def test_dense_kernels(after, launch):
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((2, ROWS, WIDTH))
    left, right, mass = after(SKIPPED_ROWS, x), after(SKIPPED_ROWS, y), after(SKIPPED_ROWS, np.ones(ROWS))
    table = after(0, [left.data.ptr, right.data.ptr], np.uint64)

    slabs = SIZE // (4 * GRAM_ROWS)
    partials = after(slabs - 1, np.zeros((1, WIDTH, WIDTH)), float)
    launch("gram", slabs - 1, slabs, SIZE, mass, table, 1, 1, slabs, partials, threads=LANES**2)
    np.testing.assert_allclose(partials.memory[-1], x.T @ y, atol=1e-4)

    first, blocks = SKIPPED_ROWS * LANES // THREADS, SIZE * LANES // THREADS
    partials = after(first, np.zeros((blocks - first, WIDTH)), float)
    launch("dots", first, blocks, SIZE, mass, left, right, partials)
    np.testing.assert_allclose(partials.memory[first:].sum(axis=0), (x * y).sum(axis=0), atol=1e-4)

    launch("blend", first, blocks, SIZE, after(0, np.ones((2, WIDTH))), left, right)
    np.testing.assert_allclose(tail(right), x + y, atol=1e-6)

    coefficients, tiles = rng.standard_normal((WIDTH, WIDTH)), SIZE // COMBINE_ROWS
    launch("combine", tiles - 1, tiles, SIZE, table, 1, 1, after(0, coefficients), None)
    np.testing.assert_allclose(tail(right), x @ coefficients, atol=1e-4)
