"""What `embed` and `load` return."""

from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np

from ..spectrum.result import Eigenpairs, on_host

ARRAY_FIELDS = ("coordinates", "node_ids", "eigenvalues", "mask", "component", "row_mask")


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """Coordinates for the nodes of a graph, one row each.

    With `components="each"`, `eigenvalues` and `mask` gain a leading axis with one entry per component.
    """

    coordinates: np.ndarray  # (n, k), or as wide as "psi" or "heat" makes it
    node_ids: np.ndarray  # (n,)
    eigenvalues: np.ndarray  # (k,) float64; NaN when loaded from .csv
    mask: np.ndarray  # (k,) False where a pair is padding
    component: np.ndarray  # (n,) int32 labels, from 0, largest component first
    row_mask: np.ndarray  # (n,) False where a row is zero, as its component has no part in the band
    eigenpairs: Eigenpairs | None = None  # None when loaded from .npz, .parquet or .csv
    provenance: dict[str, Any] = field(default_factory=dict)  # see provenance.py; empty from .csv

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write to .zarr, .npz, .parquet or .csv, by the suffix. `path` never holds a partial result."""
        from ..store import Destination

        graph_file = self.provenance.get("graph", {}).get("path")
        with Destination(path, overwrite=overwrite, graph_file=graph_file) as destination:
            destination.write(self.to_host())

    def to_host(self) -> "Embedding":
        """This embedding with NumPy arrays, if `keep_on_device` left them on a GPU."""
        pairs = self.eigenpairs and self.eigenpairs.to_host()
        return replace(self, coordinates=on_host(self.coordinates), eigenpairs=pairs)

    def __repr__(self) -> str:
        n_nodes, width = self.coordinates.shape
        return f"Embedding({n_nodes:,} nodes × {width}, {self.coordinates.dtype})"
