"""From eigenpairs to an encoding's coordinates: features, then decay and standardisation."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..spectrum.result import Eigenpairs, on_host
from .diffusion import column_map, row_groups
from .features import FEATURES
from .rowwise import map_rows
from .settings import EncodingSettings


class Encoder:
    """An encoding, with the statistics of the nodes of `pairs`.

    `fragments` labels the rows' connected components, if `pairs.component` labels whole graphs.
    """

    def __init__(
        self, pairs: Eigenpairs, settings: EncodingSettings, fragments: np.ndarray | None = None
    ) -> None:
        self._dtype, self._features = settings.dtype, FEATURES[settings.encoding](pairs, settings)
        self.t, self.row_mask = self._features.t[:, 0], pairs.row_mask
        columns = self._columns(pairs.vectors, pairs.component)
        if settings.encoding == "heat":  # the taper may remove all that a component has in the band
            labels = pairs.component if fragments is None else fragments
            self.row_mask = np.bincount(labels, np.asarray(on_host(columns[:, :1]))[:, 0] > 0)[labels] > 0

        # Features decay and are standardised just as eigenvectors with these eigenvalues would be.
        rates = self._features.rates
        if settings.automatic_time:  # each spectrum has its own
            rates, settings = rates * self._features.t, replace(settings, t=1.0)
        stand_in = replace(pairs, vectors=columns, values=rates, row_mask=self.row_mask)
        self._groups = row_groups(stand_in)
        self._shift, self._scale = column_map(self._groups, stand_in, settings)

    def coordinates(self) -> Any:
        return self._groups.rescaled(self._shift, self._scale, self._dtype)

    def coordinates_of(self, vectors: np.ndarray, component: np.ndarray) -> np.ndarray:
        """For other rows of the same eigenvectors."""
        lines = component if len(self._scale) > 1 else 0
        shift = 0 if self._shift is None else self._shift[lines]
        return ((self._columns(vectors, component) - shift) * self._scale[lines]).astype(self._dtype)

    def _columns(self, vectors: Any, component: np.ndarray) -> Any:
        formula, tables, rates, _ = self._features
        if formula is None:
            return vectors
        exact = vectors.astype(np.float64, copy=False)
        return map_rows(formula, exact, component, tables, rates.shape[1], np.float64)
