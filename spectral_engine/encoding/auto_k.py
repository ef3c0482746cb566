"""Choose k at the widest gap of the low spectrum (von Luxburg, "A tutorial on spectral clustering", 2007)."""

from typing import Any

import numpy as np

from ..errors import InputError
from ..graph import Graph
from ..spectrum import Eigenpairs, eigenpairs
from ..spectrum.problem import count_pairs

_MOST = 64
_EQUAL = 1e-3  # of the largest eigenvalue; gaps that differ less are equally wide


def k_for_graph(graph: Graph, options: dict[str, Any]) -> int:
    """From a solve for the first 65 pairs, with the options of `eigenpairs`."""
    probe: dict[str, Any] = options | {"k": _MOST + 1}
    if probe.get("components") in ("largest", "each"):
        probe["components"] = "each"  # which pads, and lists the largest component first
    else:
        existing = count_pairs(graph, probe["laplacian"], probe.get("include_zero", False))
        probe["k"] = max(min(_MOST + 1, existing), 1)
    return _before_widest_gap(_lowest(eigenpairs(graph, **probe)))


def k_for_stored(pairs: Eigenpairs) -> int:
    if pairs.band[0] > 1:
        raise InputError("k='auto' needs the lowest eigenvalues, and the stored band lacks them; give a band")
    values = np.append(_lowest(pairs), np.ravel(pairs.next_value)[0])
    return min(_before_widest_gap(values[np.isfinite(values)]), pairs.band[1])


def _lowest(pairs: Eigenpairs) -> np.ndarray:
    """Of the largest component, if each has its own."""
    return np.atleast_2d(pairs.values)[0][np.atleast_2d(pairs.mask)[0]]


def _before_widest_gap(values: np.ndarray) -> int:
    """The first k with the widest λ_(k+1) − λ_k; all the pairs if there is no gap."""
    values = values[: _MOST + 1]
    gaps, equal = np.diff(values), _EQUAL * values.max(initial=0)
    if gaps.max(initial=0) <= equal:
        return max(min(len(values), _MOST), 1)
    return int(np.argmax(gaps >= max(gaps.max() - equal, gaps.max() / 2))) + 1
