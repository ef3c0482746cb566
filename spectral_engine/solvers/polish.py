"""Remove the rounding noise that float32 leaves in nearly converged eigenvectors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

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
    step = _Step(space, smooth)
    for i, target in enumerate(targets.reshape(len(vectors), -1)):
        vectors[i] = space.transform(partial(step, target), vectors[i], np.float64)
    del step
    return RitzPairs.of(space, space.combine(vectors, ritz_rotation(space, vectors), vectors))


@dataclass
class _Step:
    """Holds no panel until it is first called, so that it can be sent to a worker."""

    space: Space
    smooth: Callable[[Panel, float], Panel]

    def __call__(self, target: np.ndarray, panel: Panel) -> Panel:
        space = self.space
        panel = self._centred(space.cast(panel, np.float64))
        remainder = residual(space, panel)[1]
        excess = np.max(np.sqrt(space.dots(remainder, remainder)) / target)
        if excess > 0.8:
            return self._centred(space.blend(-1, self.smooth(remainder, excess), 1, panel))
        return panel

    @cached_property
    def _null(self) -> Block:
        return self.space.null_block(np.float64)

    def _centred(self, panel: Panel) -> Panel:
        space, null = self.space, self._null
        if not null:
            return panel
        along = space.gram(null, [panel])
        return space.combine([*null, panel], np.vstack([-along, np.eye(space.width)]), [panel])[0]
