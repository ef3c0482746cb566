"""The entry points: many graphs in, a verified band of eigenpairs for each out."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..errors import InputError
from ..options import Device, LaplacianKind, check_choice
from ..spaces.devices import Placement
from ..spectrum.dense import SMALL
from ..spectrum.request import band_of, float_type, settings_of
from ..threads import on_threads, single_threaded_blas, threads_for
from .chunks import Chunk, chunks_of
from .result import BatchEigenpairs, joined
from .solve import ChunkSolver

_CHUNKS_PER_THREAD = 8  # in one wave; evens out the load
_ROWS_PER_THREAD = 200_000  # likewise; keeps large graphs from being solved many at once


def eigenpairs_batch(
    graphs: Any = None,
    k: int | None = None,
    *,
    edge_index: Any = None,
    ptr: Any = None,
    edge_weight: Any = None,
    band: tuple[int, int] | None = None,
    laplacian: LaplacianKind = "sym",
    include_zero: bool = False,
    tol: float = 1e-4,
    dtype: DTypeLike = "float64",
    seed: int = 0,
    device: Device = "auto",
    client: Any = None,
) -> BatchEigenpairs:
    """What `eigenpairs` gives for each graph, on all cores. Pairs that a graph lacks are masked zeros.

    `graphs` is an iterable of whatever `as_graph` takes, or a PyG batch. Or else give a batch's
    `edge_index` and `ptr`, and any `edge_weight`. A graph's result does not depend on the other graphs.

    Graphs are read a few thousand at a time, so beyond the result, memory does not grow with their number.
    With a Dask `client`, its workers solve them; the result is NumPy arrays all the same.

    >>> eigenpairs_batch([[(0, 1)], [(0, 1), (1, 2)]], k=2).values.round(6)
    array([[2., 0.],
           [1., 2.]])
    """
    if (graphs is None) == (edge_index is None):
        raise InputError("give either graphs, or an edge_index with its ptr")
    solver = _solver(k, band, laplacian, include_zero, tol, dtype, seed, device, client)
    parts = _solve_all(solver, chunks_of(edge_index if graphs is None else graphs, ptr, edge_weight), client)
    if len(leading := list(islice(parts, 2))) == 1:
        return leading[0]
    return joined(solver.blank(np.zeros(1, np.int64), np.empty(0, np.int64)), chain(leading, parts))


def eigenpairs_stream(
    graphs: Any,
    k: int | None = None,
    *,
    band: tuple[int, int] | None = None,
    laplacian: LaplacianKind = "sym",
    include_zero: bool = False,
    tol: float = 1e-4,
    dtype: DTypeLike = "float64",
    seed: int = 0,
    device: Device = "auto",
    client: Any = None,
) -> Iterator[BatchEigenpairs]:
    """`eigenpairs_batch` in consecutive parts of up to a few thousand graphs, in constant memory."""
    solver = _solver(k, band, laplacian, include_zero, tol, dtype, seed, device, client)
    return _solve_all(solver, chunks_of(graphs, None, None), client)


def _solver(
    k: int | None,
    band: tuple[int, int] | None,
    laplacian: LaplacianKind,
    include_zero: bool,
    tol: float,
    dtype: DTypeLike,
    seed: int,
    device: Device,
    client: Any,
) -> ChunkSolver:
    check_choice("laplacian", laplacian, LaplacianKind)
    settings = settings_of(tol, seed, "auto", "auto", "auto")
    check_choice("device", device, Device)
    if client is None:  # a cluster's GPUs are on its workers
        Placement.of(device, settings, False)
    options = laplacian, bool(include_zero), settings.tol, settings.seed, float_type(dtype), device
    return ChunkSolver(band_of(k, band), *options)


def _solve_all(solver: ChunkSolver, chunks: Iterable[Chunk], client: Any) -> Iterator[BatchEigenpairs]:
    threads = 1 if solver.device == "cuda" else threads_for(2**62)  # CuPy's current device is the thread's
    solve = partial(_solve_wave, solver, threads=threads)
    if client is not None:
        from ..cluster.spread import Spreader

        spreader = Spreader(client)
        threads, solve = spreader.threads, partial(_spread_wave, solver, spreader)
    wave: list[Chunk] = []
    rows = 0
    for chunk in chunks:
        wave.append(chunk)
        rows += chunk.ptr[-1]
        if len(wave) >= _CHUNKS_PER_THREAD * threads or rows >= _ROWS_PER_THREAD * threads:
            yield from solve(wave)
            wave, rows = [], 0
    yield from solve(wave)


def _spread_wave(solver: ChunkSolver, spreader: Any, wave: list[Chunk]) -> list[BatchEigenpairs]:
    return spreader(lambda chunks: list(map(solver, chunks)), wave, [chunk.cost for chunk in wave])


def _solve_wave(solver: ChunkSolver, wave: list[Chunk], threads: int) -> list[BatchEigenpairs]:
    """Threads share out the chunks, but a graph that could keep several busy has them all to itself."""
    if len(wave) == 1 and wave[0].ptr[-1] <= SMALL:
        return [solver(wave[0])]
    alone = [chunk for chunk in wave if len(chunk.ptr) == 2 and threads_for(chunk.cost) > 1]
    shared = iter([chunk for chunk in wave if chunk not in alone])
    results: dict[Chunk, BatchEigenpairs] = {}
    with single_threaded_blas():
        count = min(threads, len(wave) - len(alone))
        for solved in on_threads(lambda _: {chunk: solver(chunk) for chunk in shared}, count):
            results |= solved
        results |= {chunk: solver(chunk) for chunk in alone}
    return [results[chunk] for chunk in wave]
