"""The one operator that stands for all four Laplacians."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Laplacian:
    """(Lx)_u = scale_u Σ_v w_uv (x_u − x_v) + diagonal_u x_u, on a connected graph.

    L is self-adjoint in ⟨x, y⟩ = Σ_u mass_u x_u y_u, and √mass · x is the vector of the symmetric form.
    Summing differences keeps smooth vectors accurate in float32, and an unweighted graph needs no values.
    Eigensolvers get it scaled to a spectrum within [0, 2].
    """

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray | None
    scale: np.ndarray
    diagonal: np.ndarray
    mass: np.ndarray
    singular: bool  # the constant vector is null; otherwise L is positive definite

    @property
    def size(self) -> int:
        return len(self.mass)

    @property
    def product_cost(self) -> int:
        """The cost of one product, in units of one gathered row."""
        return len(self.indices) + 6 * self.size

    @property
    def fits_float32(self) -> bool:
        """Whether the weights leave room for squares of the vectors' entries in float32."""
        return self.weights is None or bool(self.weights.min() > 1e-15 * self.weights.max())

    def stiffness(self, shift: float) -> sparse.csr_array:
        """The symmetric matrix mass · (L + shift)."""
        coupling, diagonal = self.stiffness_entries(shift)
        links = sparse.csr_array((-coupling, self.indices, self.indptr), (self.size,) * 2)
        return (links + sparse.diags_array(diagonal)).tocsr()

    def stiffness_entries(self, shift: float) -> tuple[np.ndarray, np.ndarray]:
        """That matrix's negated entries off the diagonal, in CSR order, and its diagonal."""
        factor = self.mass[0] * self.scale[0]  # the same for every row, by symmetry
        coupling = np.full(len(self.indices), factor) if self.weights is None else factor * self.weights
        return coupling, np.add.reduceat(coupling, self.indptr[:-1]) + self.mass * (self.diagonal + shift)
