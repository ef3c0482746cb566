"""Share the components out: a large one over all the workers, and runs of small ones to one worker each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..progress import Progress
from ..spaces import Panel, Space
from ..spaces.devices import Placement
from ..spectrum.export import HostVectors
from ..spectrum.parts import Part, PartSolver
from ..threads import single_threaded_blas
from .placement import ClusterPlacement
from .spread import even_runs
from .vectors import LazyVectors, Piece

_BYTES_PER_ENTRY = 48  # of a local solve, for each node and each of count + 100 columns, with room to spare

Batch = tuple[np.ndarray, int]  # components that are solved together, and how many pairs of each


@dataclass(frozen=True)
class ClusterSolver(PartSolver):
    placement: ClusterPlacement

    def solve_all(self, counts: np.ndarray | int) -> Iterator[Part]:
        small: list[Batch] = []
        for batch in self.batches(counts):
            if not small and self._is_large(*batch):
                yield super().solve(*batch)
            else:
                small.append(batch)
        yield from self._solve_apart(small)

    def solve(self, components: np.ndarray, count: int) -> Part:
        if self._is_large(components, count):
            return super().solve(components, count)
        return next(self._solve_apart([(components, count)]))

    def blank_vectors(self, width: int, groups: int, parts: list[Part]) -> LazyVectors:
        return LazyVectors(self.placement.cluster, (len(self.problem.mass), width))

    def _is_large(self, components: np.ndarray, count: int) -> bool:
        """Whether the component is more than one worker's share, or more than one of its threads can hold."""
        size, cluster = int(self.problem.layout.sizes[components[0]]), self.placement.cluster
        dominant = size * max(cluster.slots, 2) > len(self.problem.mass)
        return not self.is_dense(size, count) and (dominant or size > self._rows_per_thread(count))

    def _rows_per_thread(self, count: int) -> float:
        cluster = self.placement.cluster
        memory = cluster.roster.memory_limit * cluster.slots / cluster.roster.threads
        return memory / (_BYTES_PER_ENTRY * (count + 100))

    def _solve_apart(self, batches: list[Batch]) -> Iterator[Part]:
        if not batches:
            return
        self.report(Progress("solving small components"))
        cluster, sizes = self.placement.cluster, self.problem.layout.sizes
        rows = [sizes[components[0]] * len(components) for components, _ in batches]
        runs = even_runs(
            rows, cluster.roster.threads, self._rows_per_thread(max(count for _, count in batches))
        )
        problem = cluster.call(_with_null_vectors, self.problem)
        local = PartSolver(problem, self.settings, Placement(self.placement.device), lambda _: None)
        for piece, parts in cluster.map(_solve_run, [(local, batches[run]) for run in runs]):
            for part in parts:
                yield replace(part, write=partial(_pick, piece, part.components[0] - parts[0].components[0]))


class _Section(HostVectors):
    """The rows of some nodes only."""

    def __init__(self, nodes: np.ndarray, width: int) -> None:
        super().__init__((len(nodes), width))
        self._nodes = nodes

    def __setitem__(self, where: tuple[np.ndarray, np.ndarray], entries: np.ndarray) -> None:
        super().__setitem__((self._rows(where[0]), where[1]), entries)

    def scatter(
        self,
        space: Space,
        panel: Panel,
        taken: np.ndarray,
        factors: np.ndarray,
        nodes: np.ndarray,
        columns: np.ndarray,
    ) -> None:
        super().scatter(space, panel, taken, factors, self._rows(nodes), columns)

    def piece(self, labels: np.ndarray) -> Piece:
        return Piece(self._nodes, self._array, labels, np.empty((0, 0), np.int32))

    def _rows(self, nodes: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._nodes, nodes).astype(np.int32)


def _with_null_vectors(problem: Any) -> Any:
    """Once, rather than in every task."""
    _ = problem.null_vectors, problem.layout.sizes
    return problem


def _solve_run(solver: PartSolver, batches: list[Batch]) -> tuple[Piece, list[Part]]:
    """All the vectors of consecutive components, pair j in column j, and the parts without them."""
    layout, first, stop = solver.problem.layout, batches[0][0][0], batches[-1][0][-1] + 1
    nodes = layout.order[layout.starts[first] : layout.starts[stop]]
    order = np.argsort(nodes)
    section = _Section(nodes[order], min(max(count for _, count in batches), layout.sizes[first]))
    parts = []
    for batch in batches:
        with single_threaded_blas():
            part = solver.solve(*batch)
        local, pairs = np.nonzero(np.isfinite(part.values[:, :-1]))
        part.write(section, local, pairs, pairs)
        parts.append(replace(part, write=None))  # type: ignore[arg-type]
    labels = np.repeat(np.arange(stop - first, dtype=np.int32), layout.sizes[first:stop])
    return section.piece(labels[order]), parts


def _pick(
    piece: Piece, first: int, out: LazyVectors, local: np.ndarray, pairs: np.ndarray, columns: np.ndarray
) -> None:
    out.pick(piece, first + local, pairs, columns)
