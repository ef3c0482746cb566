"""Run the solvers on one connected graph: when to stop, when to change course, what to report."""

from collections.abc import Callable
from functools import cached_property
from itertools import islice
from typing import TypeVar

import numpy as np

from ..progress import Progress, Reporter
from ..spaces import Block, Panel, Space
from .contract import FLOOR, residual_target
from .filters import Filter
from .journal import Journal
from .lobpcg import lobpcg
from .multigrid import multigrid
from .planner import Planner
from .polish import polish
from .rayleigh_ritz import RitzPairs
from .settings import Settings
from .sizes import ACTIVE_PANELS, fit_lanczos, lobpcg_panels, panels_for
from .stopping import Stall, fills_block

Decision = TypeVar("Decision")

_LOOSEST = 1e-3  # a looser tolerance could not tell neighbouring eigenvalues apart, and might skip one
_NEXT_SLACK = 10  # the eigenvalue past the band needs no accurate vector
_MAX_ATTEMPTS = 12


class Driver:
    """Finds the lowest `count` eigenpairs past the null vector, and the eigenvalue after them.

    Lanczos runs on a filter, in float32 where it can, and a float64 polish follows. Should that miss,
    Lanczos runs once more on the most robust filter, and then LOBPCG takes over from the best vectors.
    """

    def __init__(
        self,
        space: Space,
        count: int,
        settings: Settings,
        rng: np.random.Generator,
        report: Reporter,
        journal: Journal,
    ) -> None:
        self._space, self._count, self._settings = space, count, settings
        self._rng, self._report, self._journal = rng, report, journal
        self._tol = float(np.clip(settings.tol, 1e-15, _LOOSEST))
        self._values = np.full(count + 1, np.inf)  # the latest estimates
        self._block = max(1 + count // (16 * space.width), space.lanes)
        self.complete = False  # the latest run converged, with no sign of a missing eigenvalue
        self.method = ""
        self.applications = 0

    @property
    def next_value(self) -> float:
        return float(self._values[-1])

    @property
    def space(self) -> Space:
        return self._space

    @cached_property
    def _planner(self) -> Planner:
        settings = self._settings
        kind = settings.preconditioner if settings.method == "lobpcg" else settings.filter
        return Planner(self._space, self._count + 1, self._tol, kind, self._rng)

    def attempt(self) -> RitzPairs | None:
        """As `run`, but None where a polynomial is a poor choice or misses the tolerance."""
        if not self._journal.stage and not self._plan(Planner.polynomial_is_practical):
            return None
        pairs = self.run()
        return pairs if self._met(pairs) else None

    def run(self) -> RitzPairs:
        """The best pairs found, whether or not they meet the tolerance. They may be more than `count`."""
        journal = self._journal
        if vectors := journal.take_vectors("finished"):
            self._values, self.method = np.array(journal.facts["values"]), journal.facts["method"]
            self.complete = True
            return RitzPairs.of(self._space, vectors)
        pairs = self._solve()
        if self._met(pairs):
            journal.note_finished(pairs.vectors, self._values, self.method)
        return pairs

    def _plan(self, decide: Callable[[Planner], Decision]) -> Decision:
        """Probing and factorising take many small steps, so they are done beside the graph."""
        planner = self._planner
        self._planner, decision = self._space.compute(lambda: (planner, decide(planner)))
        return decision

    def _solve(self) -> RitzPairs:
        settings, journal = self._settings, self._journal
        self._report(Progress("choosing a method"))
        if settings.method == "lobpcg" and settings.preconditioner == "amg":
            return self._lobpcg(journal.take_vectors("lobpcg"), None)
        recipe = journal.facts.get("filter")
        filter = self._plan(lambda planner: planner.restore(recipe) if recipe else planner.first())
        planner = self._planner
        first_try = self._lobpcg_on if "lobpcg" in (settings.method, journal.stage) else self._lanczos
        pairs, filter = first_try(planner, filter)
        if self._met(pairs):
            return pairs
        filter = planner.fallback(filter, self._values)
        if settings.method != "lobpcg":
            del pairs
            pairs, filter = self._lanczos(planner, filter)
            if self._met(pairs):
                return pairs
        return self._lobpcg(pairs.vectors, filter)

    def _met(self, pairs: RitzPairs) -> bool:
        return self.complete and bool(self._errors(pairs).max() <= 1)

    def _errors(self, pairs: RitzPairs) -> np.ndarray:
        return pairs.residuals[: self._count] / residual_target(self._tol, pairs.values[self._count - 1])

    def _show(self, errors: np.ndarray) -> None:
        errors = errors[: self._count]
        worst = float(errors.max()) if np.isfinite(errors).all() else None
        self._report(Progress(self.method, int((errors <= 1).sum()), self._count, worst))

    def _counted(self, function: Callable[[Panel], Panel]) -> Callable[[Panel], Panel]:
        def counted(panel: Panel) -> Panel:
            self.applications += self._space.width
            return function(panel)

        return counted

    def _lanczos(self, planner: Planner, filter: Filter) -> tuple[RitzPairs, Filter]:
        """Iterate, starting over with a better filter or a wider block as needed, then polish."""
        for attempts_left in reversed(range(_MAX_ATTEMPTS)):
            outcome = self._iterate(planner, filter, may_start_over=attempts_left > 0)
            if not isinstance(outcome, Filter):
                break
            filter = outcome
        assert not isinstance(outcome, Filter)
        return self._polish(outcome, filter), filter

    def _iterate(self, planner: Planner, filter: Filter, may_start_over: bool) -> Block | Filter:
        """One run of Lanczos: the Ritz vectors, or the filter to start over with."""
        space, count = self._space, self._count
        self.method = f"lanczos, {filter.name} filter"
        if state := self._journal.take_lanczos():
            self._block = len(state.frontier)
        solver, stalled, last_cycle = (
            fit_lanczos(space, count, self._block, filter.dtype),
            Stall(patience=6),
            0,
        )
        states = solver.iterate(space, self._counted(filter.apply), count + 1, filter.dtype, self._rng, state)
        for state in states:
            self._values = values = filter.eigenvalues(state.values[: count + 1])
            with np.errstate(invalid="ignore"):
                residuals = state.residuals[: count + 1] * filter.sensitivity(values)
                allowed = self._tol * np.append(np.full(count, values[-2]), _NEXT_SLACK * values[-1])
                errors = np.where(
                    np.isfinite(values), 2 * residuals / np.maximum(allowed, FLOOR / 1e3), np.inf
                )
            self._show(errors)
            crowded = self._block * space.width < count + 3 and fills_block(
                values, residuals + allowed[0] / 10, errors, self._block * space.width
            )
            self.complete = errors.max() <= 1 and not crowded
            if may_start_over and (better := planner.refit(filter, values, state.cycle)):
                return better
            if may_start_over and crowded:
                self._block = min(3 * self._block, panels_for(count + 3, space.width))
                return filter
            if errors.max() <= 1 or (state.cycle > last_cycle and stalled(errors)):
                break
            last_cycle = state.cycle
            self._journal.note_lanczos(state, filter)
        assert state
        return state.take_vectors(space, panels_for(count, space.width))

    def _polish(self, vectors: Block, filter: Filter) -> RitzPairs:
        self._report(Progress("polishing in float64", self._count, self._count))
        targets = np.full(len(vectors) * self._space.width, np.inf)
        targets[: self._count] = residual_target(self._tol, self._values[self._count - 1])
        worst = np.inf
        while True:
            pairs = polish(self._space, vectors, filter.smooth, targets)
            vectors, previous, worst = pairs.vectors, worst, self._errors(pairs).max()
            if worst <= 1 or not worst < previous / 3 or not self.complete:
                break
        self._show(self._errors(pairs))
        if len(pairs.values) > self._count:
            self._values[-1] = pairs.values[self._count]
        return pairs

    def _lobpcg_on(self, _: Planner, filter: Filter) -> tuple[RitzPairs, Filter]:
        return self._lobpcg(self._journal.take_vectors("lobpcg"), filter), filter

    def _lobpcg(self, start: Block, filter: Filter | None) -> RitzPairs:
        """Its block is wider than the band, so no repeated eigenvalue is missed. No filter is multigrid."""
        precondition, name = (filter.precondition, filter.name) if filter else (multigrid(self._space), "amg")
        space, count, width = self._space, self._count, self._space.width
        self.method = f"lobpcg, {name} preconditioner"
        panels = lobpcg_panels(space, count, len(start))
        start += [space.random(self._rng, np.float64) for _ in range(panels - len(start))]

        def errors_of(pairs: RitzPairs) -> np.ndarray:
            slack = residual_target(_NEXT_SLACK * self._tol, pairs.values[count])
            return np.append(self._errors(pairs), pairs.residuals[count] / slack)

        def unfinished(pairs: RitzPairs) -> list[int]:
            first = int(np.argmax(errors_of(pairs) > 1)) // width
            return list(range(first, min(first + ACTIVE_PANELS, panels)))

        stalled = Stall(patience=30 + 10 * panels)
        # Random vectors can pass for copies of a vastly repeated eigenvalue: the first states do not count.
        states = lobpcg(space, start, self._counted(precondition), unfinished, self._rng)
        for pairs in islice(states, 3, None):
            errors = errors_of(pairs)
            self._show(errors)
            self._values, self.complete = pairs.values[: count + 1], errors.max() <= 1
            if self.complete or stalled(errors):
                break
            self._journal.note_lobpcg(pairs.vectors, filter)
        if filter and 1 < errors.max() < 100:
            # Near the contract's floor, what is left may be the rounding of the wide search basis.
            targets = np.full(panels * width, residual_target(self._tol, pairs.values[count - 1]))
            pairs = polish(space, pairs.vectors, filter.smooth, targets)
            self._values, self.complete = pairs.values[: count + 1], errors_of(pairs).max() <= 1
        return pairs
