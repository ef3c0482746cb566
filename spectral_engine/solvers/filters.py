"""Functions of L that make its lowest eigenvalues the largest, and that precondition it."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..factor import Factor, Pattern
from ..spaces import Panel, Recurrence, Space


class Filter(ABC):
    """A function f(L), positive and falling over the wanted eigenvalues, applied in `dtype`."""

    name: str
    cost: float  # of one panel, in gathered rows
    recipe: dict[str, Any]  # JSON values from which `Planner.restore` makes it again

    def __init__(self, space: Space, dtype: DTypeLike) -> None:
        self.space = space
        self.dtype: np.dtype = np.dtype(dtype)

    @abstractmethod
    def apply(self, x: Panel) -> Panel:
        """f(L) x, up to a multiple of the null vector."""

    @abstractmethod
    def eigenvalues(self, responses: np.ndarray) -> np.ndarray:
        """The λ with f(λ) = response; infinite where f does not tell."""

    @abstractmethod
    def sensitivity(self, eigenvalues: np.ndarray) -> np.ndarray:
        """About the residual in L, after one more filtering, for each unit of residual in f(L)."""

    @abstractmethod
    def precondition(self, residual: Panel) -> Panel:
        """About L⁻¹ residual above the wanted eigenvalues, from and to float64."""

    def smooth(self, residual: Panel, excess: float) -> Panel:
        """As `precondition`, but only good enough to shrink rounding noise by the factor `excess`."""
        return self.precondition(residual)


class PolynomialFilter(Filter):
    """The Jacobi polynomial P^(3/2, −1/2) on [cut, 2], scaled to 1 at zero.

    Below the cut it grows exponentially, as Chebyshev's does, but above the cut its ripples die away as
    1/λ. Filtering then removes the high frequencies that dominate the residual in L.
    """

    name = "polynomial"

    def __init__(self, space: Space, dtype: DTypeLike, cut: float, degree: int) -> None:
        super().__init__(space, dtype)
        self.cut, self.degree = cut, degree
        self.recipe = {"dtype": self.dtype.name, "cut": float(cut), "degree": int(degree)}
        self.cost = degree * space.laplacian.product_cost
        self._recurrence = _jacobi(cut, degree).astype(dtype).astype(float)

    def apply(self, x: Panel) -> Panel:
        return self.space.recur(x, self._recurrence)

    def eigenvalues(self, responses: np.ndarray) -> np.ndarray:
        points, values, _ = self._lobe
        estimates = np.interp(responses, values[::-1], points[::-1])
        for _ in range(2):  # Newton's method
            estimates += (self._response(estimates) - responses) * self.sensitivity(estimates)
        return np.where(responses > values[-1], estimates.clip(0), np.inf)

    def sensitivity(self, eigenvalues: np.ndarray) -> np.ndarray:
        points, _, slopes = self._lobe
        return -1 / np.interp(eigenvalues, points, slopes)

    def precondition(self, residual: Panel) -> Panel:
        return self._inverse(residual, self._recurrence)

    def smooth(self, residual: Panel, excess: float) -> Panel:
        degree = min(self.degree, int(4 + 2 * np.sqrt(excess) * np.log(2 + excess)))
        return self._inverse(residual, _jacobi(min(12 / degree**2, 0.5), degree))

    def _inverse(self, residual: Panel, recurrence: Recurrence) -> Panel:
        """(1 − p(L)) L⁻¹ residual, by p's own recurrence from zero with the residual as a source."""
        driven = recurrence.copy()
        driven[:, 3] = -driven[:, 0]
        driven[0, :3] = driven[1, 2] = 0
        return self.space.cast(self.space.recur(self.space.cast(residual, self.dtype), driven), np.float64)

    def _response(self, points: np.ndarray) -> np.ndarray:
        value = previous = np.ones_like(points)
        for a, b, c, _ in self._recurrence:
            value, previous = (a * points + b) * value + c * previous, value
        return value

    @cached_property
    def _lobe(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Points, values and slopes of f from zero for as long as it stays above all its ripples."""
        points = np.linspace(0, min(2, self.cut + 80 / self.degree**2), 2048)
        values = self._response(points)
        ripple = values[np.argmax(values <= 0) :].max()
        end = np.argmax(values <= max(1.02 * ripple, 0.02 * self._response(np.array(self.cut))))
        return points[:end], values[:end], np.gradient(values, points, edge_order=2)[:end]


def _jacobi(cut: float, degree: int) -> Recurrence:
    alpha, beta = 1.5, -0.5
    origin, slope = (2 + cut) / (2 - cut), -2 / (2 - cut)  # x = origin + slope · λ
    recurrence, growth = np.zeros((degree, 4)), 1.0
    for j in range(degree):
        # Monic form: P_{j+1} = (x − centre) P_j − link P_{j−1}.
        total = 2 * j + alpha + beta
        if j == 0:
            centre, link = (beta - alpha) / (total + 2), 0.0
        else:
            centre = (beta**2 - alpha**2) / (total * (total + 2))
            link = 4 * j * (j + alpha) * (j + beta) * (j + alpha + beta) / (total**2 * (total**2 - 1))
        back = link / growth
        growth = origin - centre - back
        recurrence[j, :3] = slope / growth, (origin - centre) / growth, -back / growth
    return recurrence


class InverseFilter(Filter):
    """(L + shift)⁻¹, with a relative error of `accuracy` where a core is left to conjugate gradients."""

    name = "inverse"

    def __init__(
        self, space: Space, dtype: DTypeLike, pattern: Pattern, shift: float, accuracy: float, max_cost: float
    ) -> None:
        super().__init__(space, dtype)
        self.shift, self.max_cost, self._accuracy = shift, max_cost, accuracy
        self.recipe = {"dtype": self.dtype.name, "shift": float(shift)}
        self._inverse = space.inverse(Factor.of(space.laplacian, pattern, shift, dtype))
        self.cost = self._inverse.cost

    def apply(self, x: Panel) -> Panel:
        solution = self._inverse.solve(x, self._accuracy, self.max_cost)
        self.cost = self._inverse.cost
        return solution

    def eigenvalues(self, responses: np.ndarray) -> np.ndarray:
        reciprocals = np.divide(1, responses, out=np.full_like(responses, np.inf), where=responses > 0)
        return (reciprocals - self.shift).clip(0)

    def sensitivity(self, eigenvalues: np.ndarray) -> np.ndarray:
        return (eigenvalues + self.shift) ** 2

    def precondition(self, residual: Panel) -> Panel:
        solution = self._inverse.solve(self.space.cast(residual, self.dtype), 3e-3, self.max_cost)
        return self.space.cast(solution, np.float64)
