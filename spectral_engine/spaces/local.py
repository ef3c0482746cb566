"""What the spaces on a single device share."""

from abc import abstractmethod

import numpy as np
from numpy.typing import DTypeLike

from .interface import Panel, Recurrence, Space


class LocalSpace(Space):
    """A space whose panels are arrays that one fused kernel can overwrite."""

    @abstractmethod
    def empty(self, dtype: DTypeLike) -> Panel:
        """A panel with arbitrary entries."""

    @abstractmethod
    def step(self, coefficients: np.ndarray, y: Panel, previous: Panel, x: Panel, out: Panel) -> None:
        """out = (aL + b) y + c previous + s x. `out` may be `previous`, but not `y`."""

    def recur(self, x: Panel, recurrence: Recurrence) -> Panel:
        y = previous = x
        for coefficients in recurrence:
            out = self.empty(x.dtype) if previous is x else previous
            self.step(coefficients, y, previous, x, out)
            y, previous = out, y
        return y
