"""Check what the caller asks for."""

from contextlib import suppress
from numbers import Integral, Real

import numpy as np
from numpy.typing import DTypeLike

from ..errors import InputError
from ..options import FilterKind, Method, PreconditionerKind, check_choice
from ..solvers.settings import Settings

DEFAULT_K = 32


def band_of(k: int | None, band: tuple[int, int] | None) -> tuple[int, int]:
    """The first and last eigenpair wanted, numbered from 1."""
    if band is None:
        k = DEFAULT_K if k is None else k
        if not _is_whole(k) or k < 1:
            raise InputError(f"k={k!r} must be a whole number, at least 1")
        return 1, int(k)
    if k is not None:
        raise InputError(f"k={k!r} and band={band!r} both say which pairs to return; give one of them")
    ends = tuple(band) if hasattr(band, "__len__") else ()
    if len(ends) != 2 or not all(map(_is_whole, ends)) or not 1 <= ends[0] <= ends[1]:
        raise InputError(f"band={band!r} must be two whole numbers (first, last) with 1 ≤ first ≤ last")
    return int(ends[0]), int(ends[1])


def settings_of(
    tol: float, seed: int, method: Method, filter: FilterKind, preconditioner: PreconditionerKind
) -> Settings:
    """The solver's settings. Naming a filter asks for Lanczos, and naming a preconditioner for LOBPCG."""
    if not isinstance(tol, Real) or not 0 < tol < 1:
        raise InputError(f"tol={tol!r} must be a number between 0 and 1, such as 1e-4")
    if not _is_whole(seed) or seed < 0:
        raise InputError(f"seed={seed!r} must be a whole number, at least 0")
    check_choice("method", method, Method)
    check_choice("filter", filter, FilterKind)
    check_choice("preconditioner", preconditioner, PreconditionerKind)
    owners: tuple[tuple[str, str, Method], ...] = (
        ("filter", filter, "lanczos"),
        ("preconditioner", preconditioner, "lobpcg"),
    )
    for name, value, owner in owners:
        if value != "auto":
            if method not in ("auto", owner):
                raise InputError(
                    f"{name}={value!r} belongs to method={owner!r}, not {method!r}; leave it out"
                )
            method = owner
    return Settings(float(tol), int(seed), method, filter, preconditioner)


def float_type(dtype: DTypeLike) -> np.dtype:
    with suppress(TypeError):
        if np.dtype(dtype) in (np.float32, np.float64):
            return np.dtype(dtype)
    raise InputError(f"dtype={dtype!r} is unknown; choose from float32, float64")


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
