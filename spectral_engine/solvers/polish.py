"""Remove the rounding noise that float32 leaves in nearly converged eigenvectors."""

from collections.abc import Callable

import numpy as np

from ..spaces import Block, Panel, Space
from .rayleigh_ritz import RitzPairs, residual, ritz_rotation


def polish(
    space: Space, vectors: Block, smooth: Callable[[Panel, float], Panel], targets: np.ndarray
) -> RitzPairs:
    """One step x ← x − smooth(Lx − λx) on the panels that miss their targets, then Rayleigh-Ritz.

    The residual is float64, so `smooth`, which approximates L⁻¹ above the band, may work in float32: its
    rounding is relative to the residual. The list is converted in place, which frees panels one by one.
    """
    null = space.null_block(np.float64)

    def centred(panel: Panel) -> Panel:
        if not null:
            return panel
        along = space.gram(null, [panel])
        return space.combine([*null, panel], np.vstack([-along, np.eye(space.width)]), [panel])[0]

    for i, target in enumerate(targets.reshape(len(vectors), -1)):
        vectors[i] = centred(space.cast(vectors[i], np.float64))
        remainder = residual(space, vectors[i])[1]
        excess = np.max(np.sqrt(space.dots(remainder, remainder)) / target)
        if excess > 0.8:
            vectors[i] = centred(space.blend(-1, smooth(remainder, excess), 1, vectors[i]))
    return RitzPairs.of(space, space.combine(vectors, ritz_rotation(space, vectors), vectors))
