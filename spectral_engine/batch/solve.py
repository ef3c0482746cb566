"""Solve one chunk, by the steps that `eigenpairs` takes for one graph."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import ConvergenceError, InputError, SpectralEngineError
from ..graph import Graph
from ..options import Device, LaplacianKind
from ..solvers.contract import residual_target
from ..spectrum import eigenpairs
from ..spectrum.dense import SMALL, StackSolver, dense_pairs
from ..spectrum.export import orient
from ..spectrum.layout import lay_out
from ..spectrum.problem import Problem, count_pairs, weight_units
from .chunks import Chunk
from .merge import rank_pairs, write_pairs
from .result import BatchEigenpairs


@dataclass(frozen=True)
class ChunkSolver:
    band: tuple[int, int]
    laplacian: LaplacianKind
    include_zero: bool
    tol: float
    seed: int
    dtype: np.dtype
    device: Device

    def __call__(self, chunk: Chunk) -> BatchEigenpairs:
        if not chunk.ptr[-1]:
            return self.blank(chunk.ptr, np.empty(0, np.int64))
        graph = chunk.graph()
        if len(chunk.ptr) > 2 or graph.n_nodes <= SMALL:
            return self._small(chunk, graph)
        try:
            return self._large(graph)
        except SpectralEngineError as error:
            error.args = (f"graph {chunk.first}: {error}",)
            raise

    def blank(self, ptr: np.ndarray, node_ids: np.ndarray) -> BatchEigenpairs:
        """A result that is all padding."""
        count, width = len(ptr) - 1, self.band[1] - self.band[0] + 1
        tables = np.full((count, width + 2), np.nan), np.zeros((count, width)), np.zeros(count, np.int64)
        rows = np.zeros((ptr[-1], width), self.dtype), node_ids, np.zeros(ptr[-1], np.int32)
        return self._result(ptr, *tables, *rows, "cpu")

    def _small(self, chunk: Chunk, graph: Graph) -> BatchEigenpairs:
        (first, last), ptr = self.band, chunk.ptr
        count, width = len(ptr) - 1, last - first + 1
        graph_of = np.arange(count, dtype=np.int32).repeat(ptr[1:] - ptr[:-1])
        graph, units = _in_own_units(graph, chunk)
        layout = lay_out(graph)
        problem, owners = Problem(layout, self.laplacian), graph_of[layout.order[layout.starts[:-1]]]
        spectra, own_residuals, own_vectors = self._components(problem)

        values, picks = np.empty((count, width + 2)), np.empty((count, width, 2), np.int64)
        n_zero, labels = np.empty(count, np.int64), np.empty(len(owners), np.int32)
        rank_pairs(owners, problem.singular, spectra, first, self.include_zero, values, picks, n_zero, labels)
        vectors, residuals = np.zeros((graph.n_nodes, width)), np.zeros((count, width))
        rows = layout.starts, layout.order, problem.flip, problem.null_vectors
        write_pairs(picks, *rows, own_vectors, own_residuals, vectors, residuals)
        operator_units = problem.unit[picks[:, :, 0]]

        component, factors = np.empty(graph.n_nodes, np.int32), np.ones(graph.n_nodes)
        component[layout.order] = labels.repeat(layout.sizes)
        if self.laplacian == "rw":
            factors[layout.order] = problem.mass**-0.5
            if units is not None:
                factors *= np.where(np.diff(graph.indptr), units[graph_of] ** -0.5, 1)
        elif self.laplacian != "sym" and units is not None:
            for table in (values, residuals, operator_units):
                table *= units[:, None]
        vectors = orient(vectors, graph_of, factors, self.dtype)
        device = "cuda" if self.device == "cuda" else "cpu"
        result = self._result(ptr, values, residuals, n_zero, vectors, graph.node_ids, component, device)

        met = residuals <= residual_target(self.tol, result.values.max(axis=1, keepdims=True), operator_units)
        if not met.all():
            number = int(met.all(axis=1).argmin())
            raise ConvergenceError(
                f"graph {chunk.first + number} misses tol={self.tol:g} with a residual of "
                f"{residuals[number].max():.2e}; raise tol",
                result[number],
            )
        return result

    def _components(self, problem: Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Values and residuals with a row for each component, and vectors with the layout's rows."""
        sizes, starts = problem.layout.sizes, problem.layout.starts
        most, lowest = min(self.band[1], int(sizes[0])), self._stack_solver()
        if sizes[0] == sizes[-1]:
            values, residuals, vectors = dense_pairs(problem, 0, len(sizes), most, self.tol, lowest)
            return values, residuals, vectors.reshape(-1, most)
        values, residuals = np.full((len(sizes), most + 1), np.inf), np.empty((len(sizes), most))
        vectors = np.empty((starts[-1], most))
        for first, stop in problem.layout.equal_sizes():
            count = min(most, int(sizes[first]))
            found = dense_pairs(problem, first, stop, count, self.tol, lowest)
            values[first:stop, : count + 1], residuals[first:stop, :count] = found[:2]
            vectors[starts[first] : starts[stop], :count] = found[2].reshape(-1, count)
        return values, residuals, vectors

    def _stack_solver(self) -> StackSolver | None:
        if self.device != "cuda":
            return None
        from ..spaces.cuda.stacks import lowest_on_device

        return lowest_on_device

    def _large(self, graph: Graph) -> BatchEigenpairs:
        """`eigenpairs`, for as much of the band as exists."""
        (first, last), ptr = self.band, np.array([0, graph.n_nodes])
        existing = last
        if np.count_nonzero(np.diff(graph.indptr)) < 2 * last:  # otherwise there are surely enough
            existing = count_pairs(graph, self.laplacian, self.include_zero)
        stop = min(last, existing)
        options: dict[str, Any] = vars(self) | {"band": (max(min(first, stop), 1), max(stop, 1))}
        options["include_zero"] |= not existing  # for the components' sake
        pairs = eigenpairs(graph, **options)

        width, kept = last - first + 1, max(stop - first + 1, 0)
        values, residuals = np.full((1, width + 2), np.nan), np.zeros((1, width))
        if kept:
            values[0, : kept + 2] = pairs.previous_value, *pairs.values, pairs.next_value
            residuals[0, :kept] = pairs.residuals
        elif 0 < existing == first - 1:
            values[0, 0] = pairs.values[0]
        vectors = (
            pairs.vectors if kept == width else np.pad(pairs.vectors[:, :kept], ((0, 0), (0, width - kept)))
        )
        rows = vectors, pairs.node_ids, pairs.component
        return self._result(ptr, values, residuals, np.array([pairs.n_zero]), *rows, pairs.work.device)

    def _result(
        self,
        ptr: np.ndarray,
        values: np.ndarray,
        residuals: np.ndarray,
        n_zero: np.ndarray,
        vectors: np.ndarray,
        node_ids: np.ndarray,
        component: np.ndarray,
        device: str,
    ) -> BatchEigenpairs:
        """`values` has the band's neighbour at either end, and NaN for what is absent."""
        band = values[:, 1:-1]
        arrays = np.fmax(band, 0), vectors, residuals, band == band, ptr, node_ids, component, n_zero
        options = self.band, self.laplacian, self.include_zero, self.tol, self.seed
        return BatchEigenpairs(*arrays, values[:, 0], values[:, -1], *options, device)


def _in_own_units(graph: Graph, chunk: Chunk) -> tuple[Graph, np.ndarray | None]:
    """The union with each graph's weights in its own unit, so that no other graph matters; and the units."""
    if graph.weights is None:
        return graph, None
    bounds = graph.indptr[chunk.ptr]
    counts, units = np.diff(bounds), np.ones(len(bounds) - 1)
    linked = np.flatnonzero(counts)
    smallest, largest = (end.reduceat(graph.weights, bounds[linked]) for end in (np.minimum, np.maximum))
    try:
        units[linked] = weight_units(smallest, largest)
    except InputError as error:
        raise InputError(f"graph {chunk.first + linked[np.argmin(smallest / largest)]}: {error}") from None
    return replace(graph, weights=graph.weights / units.repeat(counts)), units
