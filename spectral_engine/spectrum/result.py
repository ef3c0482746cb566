"""What a solve returns."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..options import ComponentMode, LaplacianKind


def on_host(array: Any) -> np.ndarray:
    """A NumPy or Dask array itself, or a copy of a CuPy array."""
    return array if isinstance(array, np.ndarray) or is_lazy(array) else array.get()


def is_lazy(array: Any) -> bool:
    """Whether it is a Dask array."""
    return hasattr(array, "dask")


@dataclass(frozen=True)
class Work:
    """How a result was reached. With several components, the method is that of the largest."""

    method: str  # such as "dense" or "lanczos, inverse filter"
    device: str
    applications: int  # vectors passed through a filter or preconditioner
    seconds: float
    host_components: int = 0  # solved on the CPU although a GPU was asked for or used


@dataclass(frozen=True, eq=False, repr=False)
class Eigenpairs:
    """A band of k eigenpairs of a Laplacian, ascending, with the evidence for them.

    With `components="each"`, `values`, `residuals`, `mask`, `previous_value` and `next_value` gain a
    leading axis with one entry per component, and pairs that a component lacks are zeros.
    """

    values: np.ndarray  # (k,) float64
    vectors: np.ndarray  # (n, k); D-orthonormal for "rw", else orthonormal. Or CuPy's, or Dask's
    residuals: np.ndarray  # (k,) ‖Lv − λv‖, recomputed in float64
    mask: np.ndarray  # (k,) False where a pair is padding
    node_ids: np.ndarray  # (n,)
    component: np.ndarray  # (n,) int32 labels, from 0, largest component first
    row_mask: np.ndarray  # (n,) False where a node's component has no part in the band
    n_zero: int  # zero eigenvalues of the kept nodes; skipped unless `include_zero`
    n_dropped: int  # nodes left out by components="largest"
    previous_value: Any  # the eigenvalue numbered just before the band; NaN if there is none
    next_value: Any  # the first one past it; NaN if there is none
    band: tuple[int, int]
    laplacian: LaplacianKind
    components: ComponentMode
    include_zero: bool
    tol: float
    seed: int
    work: Work

    @property
    def cut(self) -> tuple[bool, bool]:
        """Whether the band's lower and upper edge split eigenvalues that `tol` cannot tell apart."""
        last = self.values.max(axis=-1)
        resolution = self.tol * last
        lower = np.abs(self.values[..., 0] - self.previous_value) <= resolution
        upper = np.abs(self.next_value - last) <= resolution
        return bool(np.any(lower & self.mask[..., 0])), bool(np.any(upper))

    def to_host(self) -> "Eigenpairs":
        """These pairs with NumPy vectors."""
        return self if isinstance(self.vectors, np.ndarray) else replace(self, vectors=on_host(self.vectors))

    def __repr__(self) -> str:
        first, last = self.band
        return f"Eigenpairs({self.laplacian}, band {first}:{last}, {len(self.node_ids):,} nodes)"
