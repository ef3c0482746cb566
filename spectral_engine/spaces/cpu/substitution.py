"""(L + shift)⁻¹ on a panel, from a factor."""

from collections.abc import Callable
from itertools import pairwise, starmap

import numpy as np
from numba import njit

from ...factor import Factor
from ...solvers.conjugate_gradients import conjugate_gradients
from ...threads import on_threads, over_rows, threads_for
from ..interface import Panel
from .buffers import aligned
from .lanes import load, prefetch, store, zero
from .space import CpuSpace

_LOOKAHEAD = 16  # rows


class Substitution:
    """Forward through the eliminated nodes, conjugate gradients on the core, and back."""

    def __init__(self, space: CpuSpace, factor: Factor) -> None:
        self._space, self.factor = space, factor
        self._core = None if factor.core is None else CpuSpace(factor.core)
        self._sweep_cost = len(factor.by_row) + 12 * len(factor.mass)
        self._work = space.empty(factor.mass.dtype)
        self.cost: float = 2 * self._sweep_cost

    def solve(self, x: Panel, tolerance: float, max_cost: float) -> Panel:
        factor, pattern, work = self.factor, self.factor.pattern, self._work
        out, tasks, eliminated = self._space.empty(x.dtype), pattern.tasks, pattern.eliminated
        threads = threads_for(self._sweep_cost)

        def forward(start: int, stop: int) -> None:
            _forward(*pattern.rows, factor.by_row, pattern.order, factor.mass, x, work, start, stop)

        def backward(start: int, stop: int) -> None:
            values = factor.by_column, pattern.order, factor.reciprocal_pivots
            _backward(*pattern.columns, *values, work, out, start, stop)

        def over_subtrees(sweep: Callable[[int, int], None]) -> None:
            pending = iter(list(pairwise(tasks)))  # each thread takes the next group when it is free
            on_threads(lambda _: list(starmap(sweep, pending)), threads)

        over_subtrees(forward)
        forward(tasks[-1], eliminated)
        if self._core:
            size, core_entries = self._core.laplacian.size, np.ptp(pattern.rows.starts[[eliminated, -1]])
            over_rows(
                lambda low, high: forward(eliminated + low, eliminated + high), size, core_entries / size
            )
            rows = slice(eliminated, eliminated + size)
            work[rows] = out[pattern.order[rows]] = self._solve_core(
                self._core, work[rows], tolerance, max_cost
            )
        backward(tasks[-1], eliminated)
        over_subtrees(backward)
        return out

    def _solve_core(self, core: CpuSpace, right: np.ndarray, tolerance: float, max_cost: float) -> np.ndarray:
        assert self.factor.aggregates
        parent, weight = self.factor.aggregates
        size = core.laplacian.size
        groups = aligned((len(weight) - size, core.width), right.dtype)

        def precondition(residual: Panel) -> Panel:
            out = core.empty(residual.dtype)
            _spread(parent, weight, residual, groups, out)
            return out

        each = core.laplacian.product_cost + 24 * size
        panel = core.from_host(right, right.dtype)
        solution, iterations = conjugate_gradients(core, precondition, panel, tolerance, max_cost / each)
        self.cost = 2 * self._sweep_cost + iterations * each
        return core.to_host(solution)


@njit(cache=True, nogil=True)
def _spread(
    parent: np.ndarray, weight: np.ndarray, x: np.ndarray, groups: np.ndarray, out: np.ndarray
) -> None:
    """Apply the aggregates' preconditioner: sum x up the tree, and hand the weighted sums down."""
    n, root = len(weight) - len(groups), len(groups) - 1
    for group in range(root + 1):
        store(groups, group, zero(x))
    for node in range(n + root):
        own = load(x, node) if node < n else load(groups, node - n)
        store(groups, parent[node] - n, load(groups, parent[node] - n) + own)
    store(groups, root, weight[n + root] * load(groups, root))
    for group in range(root - 1, -1, -1):
        store(groups, group, weight[n + group] * load(groups, group) + load(groups, parent[n + group] - n))
    for node in range(n):
        store(out, node, weight[node] * load(x, node) + load(groups, parent[node] - n))


@njit(cache=True, nogil=True)
def _forward(
    starts: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    mass: np.ndarray,
    x: np.ndarray,
    work: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for j in range(start, stop):
        prefetch(x, order[min(j + _LOOKAHEAD, stop - 1)])
        even, odd = mass[j] * load(x, order[j]), zero(x)
        for entry in range(np.uint64(starts[j]), np.uint64(starts[j + 1])):
            even, odd = odd, even + values[entry] * load(work, indices[entry])
        store(work, j, even + odd)


@njit(cache=True, nogil=True)
def _backward(
    starts: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    reciprocal_pivots: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for j in range(stop - 1, start - 1, -1):
        prefetch(out, order[max(j - _LOOKAHEAD, start)])
        even, odd = reciprocal_pivots[j] * load(work, j), zero(work)
        for entry in range(np.uint64(starts[j]), np.uint64(starts[j + 1])):
            even, odd = odd, even + values[entry] * load(work, indices[entry])
        store(work, j, even + odd)
        store(out, order[j], even + odd)
