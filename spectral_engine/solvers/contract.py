"""The accuracy contract, for an operator with spectrum in [0, 2]."""

import numpy as np

EPSILON = float(np.finfo(float).eps)
FLOOR = 32 * EPSILON  # 16 roundings of ‖L‖


def residual_target(tol: float, largest: float | np.ndarray, unit: float | np.ndarray = 1.0) -> np.ndarray:
    """The residual allowed when `largest` is the top eigenvalue returned and ‖L‖ ≤ 2 · unit.

    The floor spares tiny eigenvalues. It does not cover for a `tol` that float64 itself cannot express.
    """
    return np.maximum(tol * largest, FLOOR * unit * (tol >= EPSILON))
