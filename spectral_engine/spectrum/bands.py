"""Pick a band out of the components' spectra: one band for the whole graph, or one for each component."""

from dataclasses import dataclass, replace

import numpy as np

from ..solvers.contract import residual_target
from .export import Vectors
from .parts import Part, PartSolver

_ENTRY = np.dtype([("value", float), ("residual", float), ("part", int), ("component", int), ("pair", int)])


@dataclass(frozen=True, eq=False)
class Band:
    """A row per spectrum. `values` adds the band's neighbour at either end; what is absent is infinite."""

    values: np.ndarray
    residuals: np.ndarray
    units: np.ndarray  # half the norm of each pair's operator
    vectors: Vectors  # in the symmetric form, in the graph's node order
    present: np.ndarray  # per component: it has a pair in the band
    parts: list[Part]


def whole_band(solver: PartSolver, first: int, last: int, zeros: int) -> Band:
    """Pairs first to last of the union of all spectra, which starts with `zeros` null vectors."""
    problem = solver.problem
    parts = list(solver.solve_all(max(last - zeros, 1)))
    ranked, chosen = _merge(parts, first - zeros, last - zeros)

    # A component is solved relative to its own last eigenvalue, which may lie far above the band.
    top, tol = chosen["value"].max(initial=0), solver.settings.tol
    missed = chosen["residual"] > residual_target(tol, top, problem.unit[chosen["component"]])
    for index in np.unique(chosen["part"][missed]):
        part = parts[index]
        if part.applications and top < (own_top := part.values[0, -2]):
            stricter = replace(solver.settings, tol=0.9 * tol * top / own_top)
            parts[index] = replace(solver, settings=stricter).solve(part.components, part.residuals.shape[1])
    if missed.any():
        ranked, chosen = _merge(parts, first - zeros, last - zeros)

    width = last - first + 1
    null = np.flatnonzero(problem.singular)[:zeros][first - 1 : last]
    vectors, columns = solver.blank_vectors(width, 1, parts), np.arange(len(null), width)
    _write_null(solver, vectors, null, np.arange(len(null)))
    for index in np.unique(chosen["part"]):
        here = chosen["part"] == index
        local = chosen["component"][here] - parts[index].components[0]
        parts[index].write(vectors, local, chosen["pair"][here], columns[here])
    owners = np.concatenate([null, chosen["component"]])
    values = np.concatenate([[np.inf], np.zeros(zeros), ranked["value"], [np.inf]])[first - 1 : last + 2]
    residuals = np.concatenate([np.zeros(len(null)), chosen["residual"]])
    present = np.isin(np.arange(len(problem.unit)), owners)
    return Band(values[None], residuals[None], problem.unit[owners][None], vectors, present, parts)


def band_of_each(solver: PartSolver, first: int, last: int, include_zero: bool) -> Band:
    """Pairs first to last of every component."""
    problem, width = solver.problem, last - first + 1
    skipped = problem.singular * int(include_zero)
    values, residuals = np.full((len(skipped), width + 2), np.inf), np.zeros((len(skipped), width))
    parts = list(solver.solve_all(np.maximum(last - skipped, 1)))
    vectors = solver.blank_vectors(width, len(skipped), parts)
    for part in parts:
        pair = np.arange(first - 2, last + 1) - skipped[part.components, None]
        local, column = np.nonzero((pair >= 0) & (pair < part.values.shape[1]))
        values[part.components[local], column] = part.values[local, pair[local, column]]
        local, column = np.nonzero(np.isfinite(values[part.components, 1:-1]))
        residuals[part.components[local], column] = part.residuals[local, pair[local, column + 1]]
        part.write(vectors, local, pair[local, column + 1], column)
    null = np.flatnonzero(skipped)
    if first <= 2:
        values[null, 2 - first] = 0
    if first == 1:
        _write_null(solver, vectors, null, np.zeros_like(null))
    return Band(values, residuals, problem.unit[:, None], vectors, np.isfinite(values[:, 1]), parts)


def _merge(parts: list[Part], first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
    """Tables of the non-zero eigenvalues 1 to last + 1, and of those from first to last."""
    entries = np.concatenate([_lowest(part, index, max(last + 1, 0)) for index, part in enumerate(parts)])
    ranked = entries[np.argsort(entries["value"], kind="stable")[: max(last + 1, 0)]]
    return ranked, ranked[max(first - 1, 0) : max(last, 0)]


def _lowest(part: Part, index: int, count: int) -> np.ndarray:
    """A table of the part's `count` lowest eigenvalues. One that has no vector sorts after all its equals."""
    values = part.values.copy()
    values[:, -1] = np.nextafter(values[:, -1], np.inf)
    flat = np.argsort(values, axis=None, kind="stable")[: min(count, np.isfinite(values).sum())]
    local, pair = np.unravel_index(flat, values.shape)
    residuals = np.pad(part.residuals, ((0, 0), (0, 1)), constant_values=np.inf)[local, pair]
    columns = values[local, pair], residuals, np.full(len(pair), index), part.components[local], pair
    return np.rec.fromarrays(columns, _ENTRY)


def _write_null(solver: PartSolver, out: Vectors, components: np.ndarray, columns: np.ndarray) -> None:
    if len(components):
        problem = solver.problem
        column_of = np.full(len(problem.unit), -1)
        column_of[components] = columns
        column_of = np.repeat(column_of, problem.layout.sizes)
        rows = column_of >= 0
        out[problem.layout.order[rows], column_of[rows]] = (problem.flip * problem.null_vectors)[rows]
