"""Choose a filter from the graph itself, and a better one when the choice goes badly."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..factor import Pattern, analyse
from ..spaces import Space
from .filters import Filter, InverseFilter, PolynomialFilter
from .probe import Probe

_MAX_DEGREE = 4000
_PRACTICAL_DEGREE = 1000  # beyond it, a factor on the CPU should beat a polynomial on a GPU
_MAX_GROWTH = 14.0  # log of what a polynomial may gain from its cut to zero; float32 drowns beyond
_ANALYSIS = 1000  # products that a polynomial solve must cost before an elimination is worth trying
_CORE_ROW = 2000  # the least that a row of the core costs in one solve, in gathered rows
_FACTOR_ENTRY_BYTES = 48  # at the peak of the factorisation


def _degree_for(cut: float) -> float:
    return 3 / np.sqrt(cut)


class Planner:
    """Plans for the lowest `count` eigenpairs. `kind` is "polynomial", "inverse", or "auto" for either."""

    def __init__(self, space: Space, count: int, tol: float, kind: str, rng: np.random.Generator) -> None:
        self._space, self._count, self._tol, self._rng = space, count, tol, rng
        self._reach = 1.15 * count + 8  # eigenvalues that the filter should pass
        self._may_invert = kind != "polynomial" and space.can_invert
        self._must_invert = kind == "inverse"
        self._dtype: DTypeLike = np.float32 if tol >= 2e-5 and space.laplacian.fits_float32 else np.float64

    def first(self) -> Filter:
        """The polynomial, unless its degree would be high and elimination leaves little to iterate on."""
        product = self._space.laplacian.product_cost
        if self._must_invert:
            return self._inverse(0, self._dtype)
        if not self._may_invert or self._polynomial_is_cheap():
            return self._probed_polynomial()
        degree = self._probe.steps_needed(self._reach)
        core_rows = self._space.laplacian.size - self._pattern.eliminated
        if _CORE_ROW * core_rows > 1.5 * degree * product and self._probe.advance(self._reach, 4 * degree):
            return self._probed_polynomial()
        inverse = self._inverse(0, self._dtype)
        if not core_rows:
            return inverse
        inverse.apply(self._space.apply(self._space.random(self._rng, self._dtype)))  # measures its cost
        cheaper = self._probe.advance(self._reach, inverse.cost / product)
        return self._probed_polynomial() if cheaper else inverse

    def polynomial_is_practical(self) -> bool:
        """Whether its degree stays moderate. The probe gives up early if not."""
        located = self._locates_within(_PRACTICAL_DEGREE)
        return located and _degree_for(self._probe.eigenvalue(self._reach)) <= _PRACTICAL_DEGREE

    def refit(self, filter: Filter, values: np.ndarray, cycle: int) -> Filter | None:
        """A better filter, if the Ritz values, which are upper bounds, show this one to be poor."""
        if isinstance(filter, InverseFilter):
            spread = (values[-1] + filter.shift) / (values[0] + filter.shift + 1e-300)
            if spread > 0.1 / np.finfo(filter.dtype).eps * min(1, 1e4 * self._tol):
                return self._inverse(self._shift_for(values), filter.dtype)
        elif isinstance(filter, PolynomialFilter) and cycle:
            if not np.isfinite(values[-1]):
                seen = max(np.isfinite(values).sum(), 1)
                factor = np.clip(self._reach / seen, 1.3, 4)
                return self._polynomial(
                    factor * (filter.cut + 8 / filter.degree**2), filter.degree / factor**0.5
                )
            if 4 * values[-1] < filter.cut and filter.degree < _MAX_DEGREE:
                return self._polynomial(1.2 * values[-1], 0)
        return None

    def fallback(self, filter: Filter, values: np.ndarray) -> Filter:
        """The most robust filter at hand, after `filter` has failed."""
        if self._may_invert:
            return self._inverse(self._shift_for(values), np.float64)
        assert isinstance(filter, PolynomialFilter)
        return PolynomialFilter(self._space, np.float64, filter.cut, min(2 * filter.degree, _MAX_DEGREE))

    def restore(self, recipe: dict[str, Any]) -> Filter:
        """The filter with that `recipe`."""
        return self._inverse(**recipe) if "shift" in recipe else PolynomialFilter(self._space, **recipe)

    def __getstate__(self) -> dict[str, Any]:
        """A planner travels between a client and a worker without the probe's panels."""
        return {name: value for name, value in vars(self).items() if name != "_probe"}

    @cached_property
    def _probe(self) -> Probe:
        return Probe(self._space, self._dtype, self._rng)

    @cached_property
    def _pattern(self) -> Pattern:
        return analyse(self._space.laplacian, self._space.free_bytes() // (2 * _FACTOR_ENTRY_BYTES))

    def _polynomial_is_cheap(self) -> bool:
        shrinks = np.mean(np.diff(self._space.laplacian.indptr) <= 2) > 0.2  # leaves and chains always do
        affordable = _ANALYSIS / (3 if shrinks else 1) / (8 + self._count / 10) / 1.2  # probe steps
        return self._locates_within(affordable)

    def _locates_within(self, affordable: float) -> bool:
        steps = 12
        while not self._probe.advance(self._reach, steps):
            if self._probe.steps_needed(self._reach) > affordable:
                return False
            steps += steps // 2
        return True

    def _probed_polynomial(self) -> Filter:
        self._probe.advance(self._reach, _MAX_DEGREE)
        return self._polynomial(self._probe.eigenvalue(self._reach), self._probe.steps)

    def _polynomial(self, cut: float, least_degree: float) -> Filter:
        cut = float(np.clip(cut, 1e-9, 1.9))
        degree = min(max(_degree_for(cut), least_degree), _MAX_GROWTH / np.arccosh((2 + cut) / (2 - cut)))
        dtype = self._dtype if cut > 2e-6 else np.float64
        return PolynomialFilter(self._space, dtype, cut, int(np.clip(degree, 2, _MAX_DEGREE)))

    def _inverse(self, shift: float, dtype: DTypeLike) -> Filter:
        accuracy = max(min(self._tol, 1e-4) / 10, 1e-14)
        max_cost = _MAX_DEGREE * self._space.laplacian.product_cost
        return self._space.compute(
            lambda: InverseFilter(self._space, dtype, self._pattern, shift, accuracy, max_cost)
        )

    @staticmethod
    def _shift_for(values: np.ndarray) -> float:
        return float(max(values[np.isfinite(values)].max(initial=0) / 30, 1e-14))
