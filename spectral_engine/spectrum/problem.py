"""A laid-out graph with one kind of Laplacian: each component's operator and null vector."""

from functools import cached_property

import numpy as np

from ..errors import InputError
from ..graph import Graph
from ..laplacian import Laplacian
from ..options import LaplacianKind
from .layout import Layout, lay_out

_WIDEST_WEIGHTS = 1e100  # largest over smallest; products of two must stay within float64


class Problem:
    """Component c's Laplacian is unit[c] times an operator with spectrum in [0, 2].

    On a bipartite component D + A is D − A with one side's sign flipped, and is solved as that.
    """

    def __init__(self, layout: Layout, kind: LaplacianKind) -> None:
        self.layout, self.kind = layout, kind
        self.weights, self.weight_unit = _normalised(layout.weights)
        self.degrees = self._row_sums(self.weights)
        sizes, starts = layout.sizes, layout.starts[:-1]
        self.singular = layout.bipartite if kind == "unsigned" else np.ones(len(sizes), bool)
        self.flip = np.ones(len(self.degrees), np.int8)
        self.diagonal = np.zeros_like(self.degrees)
        if kind in ("sym", "rw"):
            self.mass = np.where(self.degrees > 0, self.degrees, 1 / self.weight_unit)
            self.scale, self.unit = 1 / self.mass, np.ones(len(sizes))
            return
        # Merris's bound on the spectrum: a node's degree plus the mean degree of its neighbours.
        around = self.degrees[layout.indices]
        around = self._row_sums(around if self.weights is None else around * self.weights)
        bound = self.degrees + np.divide(around, self.degrees, out=np.ones_like(around), where=around > 0)
        half_norm = np.maximum.reduceat(bound, starts) / 2
        self.mass, self.unit = np.ones_like(self.degrees), half_norm * self.weight_unit
        self.scale = np.repeat(1 / half_norm, sizes)
        if kind == "unsigned":
            as_signed = np.repeat(self.singular, sizes)
            self.flip[as_signed] = layout.side[as_signed]
            self.diagonal = np.where(as_signed, 0, 2 * self.degrees * self.scale)
            self.scale[~as_signed] *= -1

    def rows(self, component: int) -> slice:
        return slice(self.layout.starts[component], self.layout.starts[component + 1])

    def laplacian(self, component: int) -> Laplacian:
        rows = self.rows(component)
        indptr = self.layout.indptr[rows.start : rows.stop + 1]
        edges = slice(indptr[0], indptr[-1])
        indices = self.layout.indices[edges]
        if rows.start:
            indptr, indices = indptr - indptr[0], indices - np.int32(rows.start)
        weights = None if self.weights is None else self.weights[edges]
        entries = self.scale[rows], self.diagonal[rows], self.mass[rows]
        return Laplacian(indptr, indices, weights, *entries, bool(self.singular[component]))

    @cached_property
    def null_vectors(self) -> np.ndarray:
        """Each row's entry in its component's unit null vector, in the symmetric form and before `flip`."""
        volumes = np.add.reduceat(self.mass, self.layout.starts[:-1])
        return np.sqrt(self.mass) * np.repeat(self.singular / np.sqrt(volumes), self.layout.sizes)

    def _row_sums(self, values: np.ndarray | None) -> np.ndarray:
        lengths = np.diff(self.layout.indptr)
        if values is None:
            return lengths.astype(float)
        sums = np.zeros(len(lengths))
        sums[lengths > 0] = np.add.reduceat(values, self.layout.indptr[:-1][lengths > 0])
        return sums


def count_pairs(graph: Graph, laplacian: LaplacianKind, include_zero: bool) -> int:
    """How many numbered eigenpairs the graph has."""
    return graph.n_nodes - (0 if include_zero else int(Problem(lay_out(graph), laplacian).singular.sum()))


def _normalised(weights: np.ndarray | None) -> tuple[np.ndarray | None, float]:
    """The weights over a power of two near the largest, and that power."""
    if weights is None or not len(weights):
        return None, 1.0
    unit = float(weight_units(weights.min(keepdims=True), weights.max(keepdims=True))[0])
    return weights / unit, unit


def weight_units(smallest: np.ndarray, largest: np.ndarray) -> np.ndarray:
    """A power of two near the largest weight, for each graph with these extremes."""
    if (largest / _WIDEST_WEIGHTS > smallest).any():
        worst = np.argmin(smallest / largest)
        raise InputError(
            f"the weights run from {smallest[worst]:.3g} to {largest[worst]:.3g}, a wider range than the "
            f"{_WIDEST_WEIGHTS:g} that float64 can work with; drop the negligible edges"
        )
    return np.ldexp(0.5, np.frexp(largest)[1])
