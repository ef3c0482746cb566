"""Signs that a run should not go on as it is."""

from collections import deque

import numpy as np


class Stall:
    """Tells when `patience` looks at the errors have together removed under 5% of the missing digits."""

    def __init__(self, patience: int) -> None:
        self._best: deque[float] = deque(maxlen=patience + 1)

    def __call__(self, errors: np.ndarray) -> bool:
        missing = float(np.log(np.clip(errors, 0.5, 1e20) / 0.5).sum())
        self._best.append(min([missing, *self._best]))
        return len(self._best) == self._best.maxlen and self._best[-1] >= 0.95 * self._best[0]


def fills_block(values: np.ndarray, residuals: np.ndarray, errors: np.ndarray, width: int) -> bool:
    """Whether a converged cluster inside the band is about as large as the block.

    A block finds no more copies of an eigenvalue than it has columns, so others may then be missing.
    """
    run = width - 2
    converged = int(np.argmax(np.append(errors, np.inf) > 1))
    if converged < run:
        return False
    blur = 4 * np.lib.stride_tricks.sliding_window_view(residuals[:converged], run).max(axis=1)
    lowest, highest = values[: converged - run + 1], values[run - 1 : converged]
    return bool(np.any((highest - lowest <= blur) & (values[-1] - lowest > blur / 4)))
