"""Diffusion coordinates e^(−tλ) φ, standardised (Coifman and Lafon, "Diffusion maps", 2006)."""

import math

import numpy as np

from ..errors import InputError
from ..spectrum.result import Eigenpairs, is_lazy
from .moments import RowGroups
from .settings import EncodingSettings

_CONSTANT = 1e-6  # a column that varies less, next to its mean, is constant within the vectors' accuracy


def column_map(
    groups: RowGroups, pairs: Eigenpairs, settings: EncodingSettings
) -> tuple[np.ndarray | None, np.ndarray]:
    """The shift and the scale: with its decay, every standardisation is (φ − shift) × scale."""
    shift = groups.mean() if settings.standardize in ("center", "zscore") else None
    size = groups.rms(about=shift)
    if shift is not None:
        size[size <= _CONSTANT * np.abs(shift)] = 0
    return shift, _column_scale(pairs, size, settings)


def row_groups(pairs: Eigenpairs) -> RowGroups:
    if isinstance(pairs.vectors, np.ndarray) or is_lazy(pairs.vectors):
        return RowGroups(pairs)
    from .device_moments import DeviceRowGroups

    return DeviceRowGroups(pairs)


def _column_scale(pairs: Eigenpairs, size: np.ndarray, settings: EncodingSettings) -> np.ndarray:
    """The factor for each column of root mean square `size`; 0 for padding and centred constants."""
    used, t = size > 0, float(settings.t)
    if settings.standardize == "zscore":
        return _reciprocal(size)
    rates = np.atleast_2d(pairs.values)
    if settings.standardize != "rms":
        _check_range(size[used], rates[used], len(pairs.vectors), settings)
        return np.exp(-t * rates, where=used, out=np.zeros_like(size))

    # The common factor cancels the slowest decay, so only differences of eigenvalues can underflow.
    rates = rates - rates[:, :1]
    _check_range((size * _common_factor(size, used))[used], rates[used], len(pairs.vectors), settings)
    decay = np.exp(-t * rates, where=used, out=np.zeros_like(size))
    return decay * _common_factor(size * decay, used)


def _common_factor(size: np.ndarray, used: np.ndarray) -> np.ndarray:
    """For each group, the one factor that gives its columns together a root mean square of 1."""
    return np.sqrt(used.sum(axis=1, keepdims=True)) * _reciprocal(np.linalg.norm(size, axis=1, keepdims=True))


def _reciprocal(values: np.ndarray) -> np.ndarray:
    return np.divide(1, values, where=values > 0, out=np.zeros_like(values))


def _check_range(size: np.ndarray, rates: np.ndarray, n_rows: int, settings: EncodingSettings) -> None:
    """Refuse unless a typical entry of every column, size × e^(−t × rate), is a normal number of dtype."""
    limits = np.finfo(settings.dtype)
    headroom = np.log(size) - math.log(limits.tiny)
    if np.any(headroom <= 0) or np.any(size * math.sqrt(n_rows) > limits.max):
        raise InputError(
            f"the eigenvectors' entries are outside the range of {settings.dtype}; "
            "rescale the edge weights, or standardize with 'rms'"
        )
    decaying = rates > 0
    longest = np.min(headroom[decaying] / rates[decaying], initial=math.inf)
    if float(settings.t) > longest:
        unit = 10.0 ** (math.floor(math.log10(longest)) - 2)
        wider = ", or dtype float64" if settings.dtype == "float32" else ""
        raise InputError(
            f"t={settings.t:g} makes e^(−tλ) underflow a column to zero in {settings.dtype}; "
            f"use t={math.floor(longest / unit) * unit:g} or less{wider}"
        )
