"""Column statistics of vectors that were kept on a GPU."""

import numpy as np

from ..spaces.cuda.runtime import DeviceArray
from ..spaces.cuda.vectors import DeviceRows
from ..spectrum.result import Eigenpairs
from .moments import RowGroups


class DeviceRowGroups(RowGroups):
    """Only the small tables reach the host."""

    def __init__(self, pairs: Eigenpairs) -> None:
        super().__init__(pairs)
        self._rows = DeviceRows(pairs.vectors.astype(np.float64, copy=False), self._labels, pairs.row_mask)

    def mean(self) -> np.ndarray:
        return self._per_row(self._rows.power_sums()[0])

    def rms(self, about: np.ndarray | None = None) -> np.ndarray:
        return np.sqrt(self._per_row(self._rows.power_sums(0 if about is None else about)[1]))

    def rescaled(self, shift: np.ndarray | None, scale: np.ndarray, dtype: str) -> DeviceArray:
        return self._rows.rescaled(0 if shift is None else shift, scale, self._pairs.row_mask, dtype)
