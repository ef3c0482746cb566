"""Estimate where L's lowest eigenvalues lie, by stochastic Lanczos quadrature on one random panel."""

import numpy as np
from numpy.typing import DTypeLike
from scipy.linalg import eigh_tridiagonal

from ..spaces import Space

_SPLIT = 2.5  # a node that stands for this many times the count, half of them below it, is near enough
_SHARP = 9.0  # steps × √eigenvalue at which a lump in the spectrum is located, though not split


class Probe:
    """A Lanczos recurrence with one pair of coefficients for all columns.

    Its tridiagonal matrix gives a Gauss rule for the density of the eigenvalues. The rule's weights bound
    how many lie below each node, up to a sampling error of √(2 count / width).
    """

    def __init__(self, space: Space, dtype: DTypeLike, rng: np.random.Generator) -> None:
        self._space = space
        self._current = space.random(rng, dtype)
        self._previous = self._current
        self._norms = [self._norm()]  # the panels are left unnormalised
        self._diagonal: list[float] = []
        self._exhausted = False

    @property
    def steps(self) -> int:
        return len(self._diagonal)

    def advance(self, count: float, max_steps: float) -> bool:
        """Go on until the `count`-th eigenvalue is located, or give up at `max_steps`."""
        while not self._locates(count):
            if self.steps >= max_steps:
                return False
            for _ in range(1 + self.steps // 10):
                if not self._exhausted:
                    self._step()
        return True

    def eigenvalue(self, count: float) -> float:
        """About the `count`-th eigenvalue. An overestimate, unless that one is located."""
        nodes, weights, i = self._rule(count)
        beyond = (count - weights[:i].sum() - weights[i] / 2) / (weights[i : i + 2].sum() / 2)
        step = nodes[min(i + 1, len(nodes) - 1)] - nodes[i]
        return float(max(nodes[i] + max(beyond, 0) * step, 1e-12))

    def steps_needed(self, count: float) -> float:
        """A forecast for `advance`. The lowest node's weight falls as a power of the steps, while the node
        itself nears the spectrum's edge as 1 / steps²."""
        earlier = 2 * self.steps // 3
        (nodes, weights, _), (old_nodes, old_weights, _) = self._rule(0), self._rule(0, earlier)
        ratio = self.steps / earlier
        power = max(np.log(old_weights[0] / weights[0]) / np.log(ratio), 1)
        by_weight = self.steps * max(weights[0] / (_SPLIT * count), 1) ** (1 / power)
        edge = nodes[0] - (old_nodes[0] - nodes[0]) / (ratio**2 - 1)
        return float(min(by_weight, _SHARP / np.sqrt(edge)) if edge > nodes[0] / 2 else by_weight)

    def _norm(self) -> float:
        return float(np.sqrt(self._space.dots(self._current, self._current).sum()))

    def _step(self) -> None:
        space, current, norm = self._space, self._current, self._norms[-1]
        image = space.recur(current, np.array([[1 / norm, 0, 0, 0]]))
        alpha = space.dots(current, image).sum() / norm
        image = space.blend(-alpha / norm, current, 1, image)
        if self.steps:
            image = space.blend(-norm / self._norms[-2], self._previous, 1, image)
        self._previous, self._current = current, image
        self._diagonal.append(alpha)
        self._norms.append(self._norm())
        self._exhausted = self._norms[-1] < 1e-6 * alpha

    def _rule(self, count: float, steps: int | None = None) -> tuple[np.ndarray, np.ndarray, int]:
        """Nodes, how many eigenvalues each stands for, and the node that holds the `count`-th."""
        diagonal = np.array(self._diagonal[:steps])
        nodes, vectors = eigh_tridiagonal(diagonal, np.array(self._norms[1 : len(diagonal)]))
        weights = self._space.laplacian.size * vectors[0] ** 2
        return nodes, weights, min(int(np.searchsorted(np.cumsum(weights), count)), len(nodes) - 1)

    def _locates(self, count: float) -> bool:
        if self._exhausted or self.steps < 4:
            return self._exhausted
        nodes, weights, i = self._rule(count)
        return bool(weights[i] <= _SPLIT * count or self.steps * np.sqrt(max(nodes[i], 0)) > _SHARP)
