"""Locally optimal block preconditioned conjugate gradients (Knyazev), in float64.

The search basis is kept orthonormal, after Hetmaniuk and Lehoucq, and converged panels rest.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ..spaces import Block, Panel, Space
from .orthogonal import orthonormalize
from .rayleigh_ritz import RitzPairs, residual, ritz_rotation


def lobpcg(
    space: Space,
    start: Block,
    precondition: Callable[[Panel], Panel],
    unfinished: Callable[[RitzPairs], list[int]],
    rng: np.random.Generator,
) -> Iterator[RitzPairs]:
    """Ever better pairs, as many as `start` has columns. `unfinished` names the panels to work on next.

    `start` is given up, and each state's panels change at the next step.
    """
    width, null = space.width, space.null_block(np.float64)
    vectors: Block = []
    for panel in start:
        vectors += orthonormalize(space, [panel], null + vectors, rng)[0]
    count = len(vectors) * width
    vectors = space.combine(vectors, ritz_rotation(space, vectors), vectors)
    directions: Block = []
    while True:
        pairs = RitzPairs.of(space, vectors)
        yield pairs
        active = unfinished(pairs)
        corrections = [precondition(residual(space, vectors[i])[1]) for i in active]
        basis = vectors + directions
        basis += orthonormalize(space, corrections, null + basis, rng)[0]
        rotation = ritz_rotation(space, basis)
        # The next directions: where the active vectors came from, within the Ritz vectors that are dropped.
        rows = np.concatenate([np.arange(i * width, (i + 1) * width) for i in active])
        origins = np.linalg.qr(rotation[rows, count:].T)[0]
        kept = space.combine(basis, np.hstack([rotation[:, :count], rotation[:, count:] @ origins]), basis)
        vectors, directions = kept[: len(vectors)], kept[len(vectors) :]
