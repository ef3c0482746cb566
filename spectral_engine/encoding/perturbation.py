"""Other eigenvectors that a solver could equally have returned: other signs, other bases of eigenspaces."""

from dataclasses import replace
from numbers import Real
from typing import TypeVar

import numpy as np

from ..batch.result import BatchEigenpairs
from ..errors import InputError
from ..spectrum.result import Eigenpairs
from .rowwise import map_rows, times_matrix

Pairs = TypeVar("Pairs", Eigenpairs, BatchEigenpairs)
Seed = int | np.random.Generator | None

_REPEATED = 1e-6  # of the band's last eigenvalue; neighbours that differ less share an eigenspace


def perturb(pairs: Pairs, *, flip: float = 0.0, rotation: float = 0.0, seed: Seed = None) -> Pairs:
    """`pairs` with each spectrum's vectors times its own `random_bases`. `residuals` become upper bounds."""
    if not isinstance(pairs, Eigenpairs | BatchEigenpairs):
        raise InputError(
            f"perturb takes eigenpairs, not a {type(pairs).__name__}; embed its result afterwards"
        )
    values, vectors = np.atleast_2d(pairs.values), pairs.vectors
    bases = random_bases(values, np.atleast_2d(pairs.mask), flip=flip, rotation=rotation, seed=seed)
    labels = pairs.graph if isinstance(pairs, BatchEigenpairs) else pairs.component
    errors = np.atleast_2d(pairs.residuals)[:, :, None] + abs(values[:, :, None] - values[:, None])
    return replace(
        pairs,
        vectors=map_rows(times_matrix, vectors, labels, [bases], values.shape[1], vectors.dtype),
        residuals=(abs(bases) * errors).sum(axis=1).reshape(pairs.residuals.shape),
    )


def random_bases(
    values: np.ndarray, mask: np.ndarray, *, flip: float = 0.0, rotation: float = 0.0, seed: Seed = None
) -> np.ndarray:
    """An orthogonal k × k matrix for each row of `values` (g, k), to multiply its eigenvectors by.

    Each sign flips with probability `flip`: 0.5 makes them uniform. Within each repeated eigenvalue the
    basis turns by `rotation`, from 0 (not at all) to 1 (uniformly, by Haar measure).
    """
    for name, strength in (("flip", flip), ("rotation", rotation)):
        if not isinstance(strength, Real) or not 0 <= strength <= 1:
            raise InputError(f"{name}={strength!r} must be a number from 0 to 1")
    rng, (count, k) = np.random.default_rng(seed), values.shape
    bases = np.tile(np.eye(k), (count, 1, 1))
    starts = (np.diff(values, prepend=-np.inf) > _REPEATED * values.max(axis=1, keepdims=True)) | ~mask
    if rotation and len(turning := np.flatnonzero(~starts.all(axis=1))):
        space = starts[turning].cumsum(axis=1)
        together = space[:, :, None] == space[:, None]
        together &= together.sum(axis=2, keepdims=True) > 1
        mixed = rotation * rng.standard_normal(together.shape) + (1 - rotation) * np.eye(k)
        q, r = np.linalg.qr(np.where(together, mixed, np.eye(k)))
        bases[turning] = np.where(together, q * np.sign(r.diagonal(axis1=1, axis2=2))[:, None], np.eye(k))
    return bases * np.where(rng.random((count, 1, k)) < flip, -1, 1)
