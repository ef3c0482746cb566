"""Conjugate gradients on all columns of a panel at once."""

from collections.abc import Callable

import numpy as np

from ..spaces import Panel, Space


def conjugate_gradients(
    space: Space, precondition: Callable[[Panel], Panel], right: Panel, tolerance: float, limit: float
) -> tuple[Panel, int]:
    """Solve Lx = right, which is given up; returns x and the iterations taken, at most `limit` + 1.

    Each iteration adds a known amount to the energy ⟨x, Lx⟩. The last few additions estimate what is
    still missing (Hestenes and Stiefel), so `tolerance` is relative and in the energy norm.
    """
    solution = space.from_host(np.zeros((1, 1)), right.dtype)
    residual, direction = right, precondition(right)
    squares = space.dots(residual, direction)
    gains: list[np.ndarray] = []
    while True:
        image = space.apply(direction)
        length = _ratio(squares, space.dots(direction, image))
        solution = space.blend(length, direction, 1, solution)
        gains.append(length * squares)
        recent = np.sum(gains[-1 - len(gains) // 16 :], axis=0)
        active = recent > tolerance**2 * np.sum(gains, axis=0)
        if len(gains) > limit or not active.any():
            return solution, len(gains)
        residual = space.blend(-length, image, 1, residual)
        smoothed = precondition(residual)
        squares, previous = active * space.dots(residual, smoothed), squares
        direction = space.blend(1, smoothed, _ratio(squares, previous), direction)


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)
