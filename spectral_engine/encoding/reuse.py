"""Answering a request from eigenpairs that are already solved."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..spectrum.request import band_of, settings_of
from ..spectrum.result import Eigenpairs
from .rows import each_block

_FIXED_BY_THE_SOLVE = ("laplacian", "components", "include_zero", "seed")
_SOLVER_CHOICES = ("method", "filter", "preconditioner", "device")


def reuse(pairs: Eigenpairs, options: dict[str, Any]) -> Eigenpairs:
    """The part of `pairs` that the given options of `eigenpairs` ask for, or an InputError."""
    for name in _FIXED_BY_THE_SOLVE:
        if options.get(name, stored := getattr(pairs, name)) != stored:
            raise InputError(
                f"{name}={options[name]!r} conflicts with the stored eigenpairs, which have "
                f"{name}={stored!r}; leave it out, or embed the graph again"
            )
    for name in _SOLVER_CHOICES:
        if options.get(name, "auto") != "auto":
            raise InputError(
                f"{name}={options[name]!r} has no effect on stored eigenpairs, which are not solved again; "
                "leave it out, or embed the graph again"
            )
    if "k" in options or "band" in options:
        pairs = sub_band(pairs, band_of(options.get("k"), options.get("band")))
    return _held_to(options["tol"], pairs) if "tol" in options else pairs


def _held_to(tol: float, pairs: Eigenpairs) -> Eigenpairs:
    tol = settings_of(tol, pairs.seed, "auto", "auto", "auto").tol
    if tol < (reached := min(pairs.tol, worst_relative_residual(pairs))):
        raise InputError(
            f"tol={tol:g} is tighter than the {reached:.2g} that the stored eigenpairs reach in this band; "
            "leave it out, or embed the graph again"
        )
    return replace(pairs, tol=min(tol, pairs.tol))


def sub_band(pairs: Eigenpairs, band: tuple[int, int]) -> Eigenpairs:
    """The pairs numbered `band`, with the tolerance that they meet.

    The tolerance is relative to the band's largest eigenvalue, so it can loosen when the top is cut off.
    """
    if band == pairs.band:
        return pairs
    (first, last), (stored_first, stored_last) = band, pairs.band
    if first < stored_first or last > stored_last:
        raise InputError(
            f"band {first}:{last} is outside the stored band {stored_first}:{stored_last}; "
            "choose a band within it, or embed the graph again"
        )
    start, stop = first - stored_first, last - stored_first + 1
    vectors = pairs.vectors[:, start:stop]

    def value_at(column: int) -> Any:
        return np.where(pairs.mask[..., column], pairs.values[..., column], np.nan)[()]

    part = replace(
        pairs,
        band=band,
        values=pairs.values[..., start:stop],
        vectors=vectors,
        residuals=pairs.residuals[..., start:stop],
        mask=pairs.mask[..., start:stop],
        row_mask=_rows_taking_part(vectors, pairs.component),
        previous_value=value_at(start - 1) if first > stored_first else pairs.previous_value,
        next_value=value_at(stop) if last < stored_last else pairs.next_value,
    )
    return replace(part, tol=max(pairs.tol, worst_relative_residual(part)))


def worst_relative_residual(pairs: Eigenpairs) -> float:
    """The largest ‖Lv − λv‖ over the largest λ of its band; a band of zeros alone has no such scale."""
    largest = pairs.values.max(axis=-1, keepdims=True)
    relative = np.divide(pairs.residuals, largest, where=largest > 0, out=np.zeros(pairs.residuals.shape))
    return float(relative.max())


def _rows_taking_part(vectors: np.ndarray, component: np.ndarray) -> np.ndarray:
    takes_part = np.zeros(component.max() + 1, bool)
    for labels in each_block(lambda rows, block: component[rows][block.any(axis=1)], vectors):
        takes_part[labels] = True
    return takes_part[component]
