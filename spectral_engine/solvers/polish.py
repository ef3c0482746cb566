"""Remove the rounding noise that float32 leaves in nearly converged eigenvectors."""

from collections.abc import Callable
from functools import partial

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
    for i, target in enumerate(targets.reshape(len(vectors), -1)):
        vectors[i] = space.transform(partial(_step, space, smooth, target), vectors[i], np.float64)
    return RitzPairs.of(space, space.combine(vectors, ritz_rotation(space, vectors), vectors))


def _step(space: Space, smooth: Callable[[Panel, float], Panel], target: np.ndarray, panel: Panel) -> Panel:
    panel = _centred(space, space.cast(panel, np.float64))
    remainder = residual(space, panel)[1]
    excess = np.max(np.sqrt(space.dots(remainder, remainder)) / target)
    if excess > 0.8:
        return _centred(space, space.blend(-1, smooth(remainder, excess), 1, panel))
    return panel


def _centred(space: Space, panel: Panel) -> Panel:
    """The null panel is made anew each time: kept, it would add to the peak of memory in `smooth`."""
    if not (null := space.null_block(np.float64)):
        return panel
    along = space.gram(null, [panel])
    return space.combine([*null, panel], np.vstack([-along, np.eye(space.width)]), [panel])[0]
