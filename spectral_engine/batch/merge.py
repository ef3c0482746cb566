"""Merge the spectra of each graph's components into the graph's band, in `whole_band`'s order."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def rank_pairs(
    owners: np.ndarray,
    singular: np.ndarray,
    spectra: np.ndarray,
    first: int,
    include_zero: bool,
    values: np.ndarray,
    picks: np.ndarray,
    n_zero: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Component c, of graph `owners[c]`, has the non-zero eigenvalues `spectra[c]` and gets `labels[c]`.

    `values[g]` becomes graph g's band between its two neighbours, NaN where there is none. `picks[g, j]` is
    the component and the pair (−1 for its null vector) in the band's column j, or twice −1.
    """
    width = picks.shape[1]
    heads, following = np.empty(len(values), np.int64), np.empty(len(owners), np.int64)
    cursors = np.empty(len(owners), np.int64)
    for graph in range(len(values)):
        heads[graph] = -1
    for component in range(len(owners) - 1, -1, -1):
        following[component], heads[owners[component]] = heads[owners[component]], component
        cursors[component] = -1 if include_zero and singular[component] else 0

    for graph in range(len(values)):
        component, label, n_zero[graph] = heads[graph], 0, 0
        while component >= 0:
            labels[component] = label
            n_zero[graph] += singular[component]
            component, label = following[component], label + 1
        values[graph, 0] = np.nan
        for column in range(1 - first, width + 1):
            component, best, least = heads[graph], -1, np.inf
            while component >= 0:
                pair = cursors[component]
                value = -1.0 if pair < 0 else spectra[component, pair] if pair < spectra.shape[1] else np.inf
                if value < least:
                    best, least = component, value
                component = following[component]
            if column >= -1:
                values[graph, column + 1] = max(least, 0.0) if best >= 0 else np.nan
            if 0 <= column < width:
                picks[graph, column, 0], picks[graph, column, 1] = best, cursors[best] if best >= 0 else -1
            if best >= 0:
                cursors[best] += 1


@njit(cache=True, nogil=True)
def write_pairs(
    picks: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    flip: np.ndarray,
    null: np.ndarray,
    own_vectors: np.ndarray,
    own_residuals: np.ndarray,
    vectors: np.ndarray,
    residuals: np.ndarray,
) -> None:
    """Copy the picked pairs from the layout's rows to the nodes' own. The rest stays as it is."""
    for graph in range(len(picks)):
        for column in range(picks.shape[1]):
            component, pair = picks[graph, column, 0], picks[graph, column, 1]
            if component >= 0:
                residuals[graph, column] = 0 if pair < 0 else own_residuals[component, pair]
                for row in range(starts[component], starts[component + 1]):
                    entry = null[row] if pair < 0 else own_vectors[row, pair]
                    vectors[order[row], column] = flip[row] * entry
