"""Solve components one by one, or equally small ones together. Their spectra make up the graph's."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass

import numpy as np

from ..checkpoints import Checkpoint, Checkpoints
from ..laplacian import Laplacian
from ..memory import require_memory
from ..progress import Progress, Reporter
from ..solvers.driver import Driver
from ..solvers.journal import Journal
from ..solvers.rayleigh_ritz import RitzPairs
from ..solvers.settings import Settings
from ..solvers.sizes import least_panels, least_size
from ..spaces import Space
from ..spaces.devices import Placement
from ..threads import single_threaded_blas
from .dense import dense_pairs
from .export import HostVectors, Vectors
from .problem import Problem

_STACK_ENTRIES = 2**22  # of the dense matrices solved in one call
_DENSE_BASE, _DENSE_PER_PAIR = 300, 5  # a dense solve is the faster one up to this many nodes


@dataclass(frozen=True, eq=False)
class Part:
    """The lowest non-zero eigenpairs of some components, a row each, padded with infinite values.

    `values` has one column more than `residuals`, for the eigenvalue that follows.
    `write(out, rows, pairs, columns)` puts those vectors, in the symmetric form, into columns of `out`.
    """

    components: np.ndarray
    values: np.ndarray
    residuals: np.ndarray
    write: Callable[[Vectors, np.ndarray, np.ndarray, np.ndarray], None]
    method: str = "dense"
    device: str = "cpu"
    applications: int = 0
    complete: bool = True  # the solver saw no sign of a missing eigenvalue


@dataclass(frozen=True)
class PartSolver:
    problem: Problem
    settings: Settings
    placement: Placement
    report: Reporter
    checkpoints: Checkpoints | None = None

    def solve_all(self, counts: np.ndarray | int) -> Iterator[Part]:
        """Up to `counts` pairs of every component, largest component first."""
        return (self.solve(*batch) for batch in self.batches(counts))

    def batches(self, counts: np.ndarray | int) -> Iterator[tuple[np.ndarray, int]]:
        """The components that are solved together, with their count."""
        sizes = self.problem.layout.sizes
        for first, stop in self.problem.layout.equal_sizes():
            size = int(sizes[first])
            stack = max(_STACK_ENTRIES // size**2, 1) if size <= 100 else 1
            for low in range(first, stop, stack):
                components = np.arange(low, min(low + stack, stop))
                yield components, int(np.broadcast_to(counts, sizes.shape)[components].max())

    def solve(self, components: np.ndarray, count: int) -> Part:
        size = int(self.problem.layout.sizes[components[0]])
        if self.is_dense(size, count):
            return self._dense(components, size, min(count, size))
        return self._iterative(int(components[0]), count)

    def is_dense(self, size: int, count: int) -> bool:
        method = self.settings.method
        faster = method == "auto" and size <= _DENSE_BASE + _DENSE_PER_PAIR * count
        return method == "dense" or faster or size < least_size(count, self.placement.width)

    def blank_vectors(self, width: int, groups: int, parts: list[Part]) -> Vectors:
        """Room for the result, beside the largest part if it can be."""
        shape = len(self.problem.mass), width
        return self.placement.device_vectors(shape, groups, parts[0].device) or HostVectors(shape)

    def _iterative(self, component: int, count: int) -> Part:
        laplacian = self.problem.laplacian(component)
        gpu = self.placement.gpu_to_try(laplacian)
        with single_threaded_blas():
            if gpu and (part := self._attempt(gpu, laplacian, component, count)):
                return part
            driver = self._driver(self.placement, laplacian, component, count)
            return self._part(component, count, driver, driver.run())

    def _attempt(self, gpu: Placement, laplacian: Laplacian, component: int, count: int) -> Part | None:
        """The part from a GPU that was not asked for; None if it lacks the memory or the method."""
        if laplacian.size >= least_size(count, gpu.width):
            with suppress(MemoryError):
                driver = self._driver(gpu, laplacian, component, count)
                if pairs := driver.attempt():
                    return self._part(component, count, driver, pairs)
        return None

    def _driver(self, placement: Placement, laplacian: Laplacian, component: int, count: int) -> Driver:
        space = placement.space(laplacian, least_panels(count, placement.width))
        rng, journal = np.random.default_rng(self.settings.seed), self._journal(space, component, count)
        return Driver(space, count, self.settings, rng, self.report, journal)

    def _journal(self, space: Space, component: int, count: int) -> Journal:
        if self.checkpoints is None:
            return Journal()
        request = {"component": component, "count": count, "width": space.width, "inverts": space.can_invert}
        checkpoint = Checkpoint(self.checkpoints, space, request | asdict(self.settings), self.report)
        following = self.problem.layout.sizes[component + 1 : component + 2]
        return Journal(checkpoint, more_follow=any(not self.is_dense(size, count) for size in following))

    def _part(self, component: int, count: int, driver: Driver, pairs: RitzPairs) -> Part:
        problem, rows, space = self.problem, self.problem.rows(component), driver.space
        values = np.maximum.accumulate(np.append(pairs.values[:count], driver.next_value))
        nodes, factors = problem.layout.order[rows], problem.flip[rows] * np.sqrt(problem.mass[rows])

        def write(out: Vectors, _: np.ndarray, wanted: np.ndarray, columns: np.ndarray) -> None:
            panels = wanted // space.width
            for panel in np.unique(panels):
                here = panels == panel
                taken = wanted[here] % space.width
                out.scatter(space, pairs.vectors[panel], taken, factors, nodes, columns[here])

        unit = problem.unit[component]
        values, residuals = unit * values[None], unit * pairs.residuals[None, :count]
        work = driver.method, space.device, driver.applications, driver.complete
        return Part(np.array([component]), values, residuals, write, *work)

    def _dense(self, components: np.ndarray, size: int, count: int) -> Part:
        problem = self.problem
        task = f"a dense solve for {count:,} eigenpairs of {size:,} nodes"
        require_memory(40 * size**2, task, "ask for fewer than a fifth of the pairs")
        if size > 1000:
            self.report(Progress("dense"))
        rows = problem.layout.starts[components, None] + np.arange(size)
        first, stop = int(components[0]), int(components[-1]) + 1
        values, residuals, vectors = dense_pairs(problem, first, stop, count, self.settings.tol)

        def write(out: Vectors, local: np.ndarray, wanted: np.ndarray, columns: np.ndarray) -> None:
            entries = vectors[local, :, wanted] * problem.flip[rows[local]]
            out[problem.layout.order[rows[local]], columns[:, None]] = entries

        return Part(components, values, residuals, write)
