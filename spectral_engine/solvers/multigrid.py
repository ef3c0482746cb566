"""Algebraic multigrid from pyamg, as a preconditioner."""

from collections.abc import Callable

import numpy as np

from ..spaces import Panel, Space

_SHIFT = 1e-13  # keeps the coarsest level invertible


def multigrid(space: Space) -> Callable[[Panel], Panel]:
    """One V-cycle of smoothed aggregation for L⁻¹, on the host."""
    import pyamg

    matrix = space.laplacian.stiffness(_SHIFT)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    # Local weighting needs no spectral radius, whose estimate would draw on NumPy's global generator.
    cycle = pyamg.smoothed_aggregation_solver(
        matrix,
        strength=("classical", {"theta": 0.25}),
        smooth=("jacobi", {"weighting": "local"}),
        max_coarse=100,
        coarse_solver="splu",
    ).aspreconditioner()

    def precondition(residual: Panel) -> Panel:
        columns = np.ascontiguousarray(space.to_host(residual).T) * space.laplacian.mass
        return space.from_host(np.stack([cycle @ column for column in columns], axis=1), np.float64)

    return precondition
