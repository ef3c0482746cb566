"""Thick-restart block Lanczos with full reorthogonalisation, for the largest eigenvalues of a filter."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from ..spaces import Block, Panel, Space
from .orthogonal import orthonormalize


@dataclass(frozen=True, eq=False)
class LanczosState:
    """F · basis · rotation = basis · rotation · diag(values) + frontier · leakage, with values descending.

    The panels are the solver's own, and change at its next step.
    """

    values: np.ndarray
    rotation: np.ndarray
    leakage: np.ndarray
    basis: Block
    frontier: Block
    cycle: int  # restarts so far

    @property
    def residuals(self) -> np.ndarray:
        return np.linalg.norm(self.leakage, axis=0)

    def take_vectors(self, space: Space, panels: int) -> Block:
        """The leading Ritz vectors, filtered once more at no cost. This ends the iteration."""
        count = panels * space.width
        scale = np.maximum(np.abs(self.values[:count]), 3 * self.residuals[:count]) + np.finfo(float).tiny
        coefficients = np.vstack([self.rotation[:, :count], self.leakage[:, :count] / scale])
        return space.combine(self.basis + self.frontier, coefficients, self.basis)


@dataclass(frozen=True)
class Lanczos:
    """Sizes are in panels: the block, what a restart keeps, and the most that the basis holds."""

    block: int
    keep: int
    capacity: int

    def iterate(
        self,
        space: Space,
        apply: Callable[[Panel], Panel],
        count: int,
        dtype: DTypeLike,
        rng: np.random.Generator,
        start: LanczosState | None = None,
    ) -> Iterator[LanczosState]:
        """States with at least `count` Ritz pairs, for ever, within the complement of L's null vector.

        They carry on from `start`, a state with the same filter and block, whose panels are given up.
        """
        width, null = space.width, space.null_block(dtype)
        basis: Block = []
        projection = np.zeros((self.capacity * width,) * 2)  # basisᵀ F basis, upper triangle
        cycle = unexamined = 0
        if start:
            basis, frontier, cycle = self._restart(space, start, projection), start.frontier, start.cycle
            del start
        else:
            frontier = orthonormalize(
                space, [space.random(rng, dtype) for _ in range(self.block)], null, rng
            )[0]
        while True:
            basis = basis + frontier
            known = null + basis
            likely = [*range(len(null)), *range(max(len(null), len(known) - 2 * self.block), len(known))]
            frontier, overlap, link = orthonormalize(
                space, [apply(panel) for panel in frontier], known, rng, likely
            )
            size, new = len(basis) * width, self.block * width
            projection[:size, size - new : size] = overlap[len(null) * width :]

            # A small eigenproblem is not free: solve one only after steps that cost several times as much.
            full = len(basis) + self.block > self.capacity
            unexamined += new * (space.laplacian.size * size + 30 * space.laplacian.product_cost)
            if not full and (size < count + new or unexamined < 40 * size**3):
                continue
            values, rotation = np.linalg.eigh(projection[:size, :size], UPLO="U")
            values, rotation, unexamined = values[::-1], rotation[:, ::-1], 0
            yield (state := LanczosState(values, rotation, link @ rotation[-new:], basis, frontier, cycle))
            if full:
                basis, cycle = self._restart(space, state, projection), cycle + 1

    def _restart(self, space: Space, state: LanczosState, projection: np.ndarray) -> Block:
        """The Ritz vectors that there is room to keep, with their projection written."""
        panels = len(state.basis)
        kept = space.width * (self.keep if panels + self.block > self.capacity else panels)
        projection[:kept, :kept] = np.diag(state.values[:kept])
        return space.combine(state.basis, state.rotation[:, :kept], state.basis)
