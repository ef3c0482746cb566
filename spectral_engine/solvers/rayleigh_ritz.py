"""The best approximations to L's lowest eigenpairs within a block, and their true residuals."""

from dataclasses import dataclass

import numpy as np

from ..spaces import Block, Panel, Space


@dataclass(frozen=True, eq=False)
class RitzPairs:
    """Orthonormal float64 vectors, with ascending Rayleigh quotients and the norms ‖Lx − λx‖."""

    vectors: Block
    values: np.ndarray
    residuals: np.ndarray

    @classmethod
    def of(cls, space: Space, vectors: Block) -> "RitzPairs":
        def judge(panel: Panel) -> tuple[np.ndarray, np.ndarray]:
            quotients, remainder = residual(space, panel)
            return quotients, np.sqrt(space.dots(remainder, remainder))

        values, norms = zip(*space.measure(judge, vectors), strict=True)
        # Rounding may swap the quotients of a repeated eigenvalue.
        return cls(vectors, np.maximum.accumulate(np.concatenate(values).clip(0)), np.concatenate(norms))


def residual(space: Space, panel: Panel) -> tuple[np.ndarray, Panel]:
    """The columns' Rayleigh quotients λ, and Lx − λx."""
    image = space.apply(panel)
    quotients = space.dots(panel, image) / space.dots(panel, panel)
    return quotients, space.blend(-quotients, panel, 1, image)


def ritz_rotation(space: Space, basis: Block) -> np.ndarray:
    """The coefficients of the Ritz vectors in a basis of full rank, lowest first."""
    size = len(basis) * space.width
    stiffness, overlap = np.zeros((size, size)), np.zeros((size, size))
    for first in range(0, len(basis), space.lanes):
        group = basis[first : first + space.lanes]
        products = space.gram(basis[:first] + group, [*map(space.apply, group), *group])
        upper = np.s_[: len(products), first * space.width : len(products)]
        stiffness[upper], overlap[upper] = np.hsplit(products, 2)
    # NumPy's routines release the GIL, which SciPy's generalised `eigh` would hold against Ctrl-C.
    whiten = np.linalg.inv(np.linalg.cholesky(overlap, upper=True))
    stiffness = np.triu(stiffness) + np.triu(stiffness, 1).T
    return whiten @ np.linalg.eigh(whiten.T @ stiffness @ whiten)[1]
