"""Each encoding as a formula for a node's row of eigenvectors, before decay and standardisation."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..spectrum.result import Eigenpairs
from .diffusion import row_groups
from .rowwise import Formula, times_matrix
from .settings import EncodingSettings

_NOISE = 1e-12  # of an eigenvector's root mean square; a smaller entry is rounding
_TAPER = 0.25  # of the band's span; over this a heat filter rises from zero
_LONGEST_HEAT_TIME = 8  # over the eigenvalue past the band
_HEAT_TIME_RANGE = 32  # longest over shortest


class Features(NamedTuple):
    """Tables have a line per spectrum. The formula's column j is yet to be damped by e^(−t × rates[j])."""

    formula: Formula | None  # None for the eigenvectors themselves
    tables: tuple[np.ndarray, ...]
    rates: np.ndarray
    t: np.ndarray  # a column


def diffusion_time(pairs: Eigenpairs, settings: EncodingSettings) -> np.ndarray:
    """The automatic time is 1/λ of the band's last pair: the longest that damps no pair by over e."""
    last = np.atleast_2d(pairs.values).max(axis=1, keepdims=True)
    return _over(1, last) if settings.automatic_time else np.full_like(last, settings.t)


def diffusion(pairs: Eigenpairs, settings: EncodingSettings) -> Features:
    return Features(None, (), np.atleast_2d(pairs.values), diffusion_time(pairs, settings))


def squares(pairs: Eigenpairs, settings: EncodingSettings) -> Features:
    """φ_j(v)², which no sign changes."""
    rates = 2 * np.atleast_2d(pairs.values)
    return Features(lambda _, block: block * block, (), rates, diffusion_time(pairs, settings))


def psi(pairs: Eigenpairs, settings: EncodingSettings) -> Features:
    """The eigenvalues, the squares, and |φ_i(v) φ_j(v)| for i < j. Another basis changes it."""
    values = np.atleast_2d(pairs.values)
    own = np.arange(values.shape[1])
    left, right = (np.concatenate([own, others]) for others in np.triu_indices(len(own), 1))

    def formula(xp: Any, block: Any, eigenvalues: Any, noise: Any) -> Any:
        sizes = abs(block)
        sizes = sizes * (sizes > noise)  # vectors on separate nodes have a product of exactly zero
        return xp.hstack([xp.broadcast_to(eigenvalues, block.shape), sizes[:, left] * sizes[:, right]])

    rates = np.hstack([np.zeros_like(values), values[:, left] + values[:, right]])
    return Features(
        formula, (values, _NOISE * row_groups(pairs).rms()), rates, diffusion_time(pairs, settings)
    )


def heat(pairs: Eigenpairs, settings: EncodingSettings) -> Features:
    """Σ_j w(λ_j) e^(−sλ_j) φ_j(v)² at times s up to `t`: the heat kernel's diagonal, within the band.

    It is the diagonal of a continuous function of L, as the taper w vanishes where the band ends.
    """
    values = np.atleast_2d(pairs.values)
    before, after = (np.reshape(value, (-1, 1)) for value in (pairs.previous_value, pairs.next_value))
    top = np.fmax(after, values.max(axis=1, keepdims=True))
    t = _over(_LONGEST_HEAT_TIME, top) if settings.automatic_time else np.full_like(top, settings.t)
    shares = np.geomspace(1, 1 / _HEAT_TIME_RANGE, settings.dim or values.shape[1])[::-1]

    unresolved = max(10 * pairs.tol, 1e-12) * top  # the accuracy of `next_value`
    rise = _TAPER * (top - np.fmin(before, values[:, :1]))
    weights = np.atleast_2d(pairs.mask).astype(float)
    for gaps in (values - before, after - values):  # NaN where the spectrum itself ends
        weights *= np.where(np.isnan(gaps), 1, _over(gaps - unresolved, rise).clip(0, 1))
    excess = (values - values[:, :1]).clip(0)
    filters = weights[:, :, None] * np.exp(-(t * excess)[:, :, None] * shares)

    def formula(xp: Any, block: Any, filters: Any) -> Any:
        return times_matrix(xp, block * block, filters)

    return Features(formula, (filters,), values[:, :1] * shares, t)


FEATURES: dict[str, Callable[[Eigenpairs, EncodingSettings], Features]] = {
    "diffusion": diffusion,
    "squares": squares,
    "psi": psi,
    "heat": heat,
}


def _over(above: np.ndarray | float, below: np.ndarray) -> np.ndarray:
    """The quotient, or 0 where `below` is 0."""
    return above / np.where(below > 0, below, np.inf)
