"""The rule that gives an eigenvector its sign, on any device."""

from collections.abc import Callable

import numpy as np

_BALANCED = 1e-6  # |Σv³| over Σ|v|³ below which the cubes do not decide the sign


def choose_signs(
    cubes: np.ndarray,
    sizes: np.ndarray,
    squares: np.ndarray,
    sign_by_first_entry: Callable[[np.ndarray, np.ndarray], None],
) -> np.ndarray:
    """The signs that make Σv³ positive or, where that is near zero, the first entry that is not small.

    The arrays are Σv³, Σ|v|³ and Σv². `sign_by_first_entry(small, signs)` fills in the signs that are 0.
    """
    signs = np.where(np.abs(cubes) > _BALANCED * sizes, np.sign(cubes), sizes == 0)
    if not signs.all():
        sign_by_first_entry(0.1 * sizes / np.maximum(squares, 1e-300), signs)
    return signs
