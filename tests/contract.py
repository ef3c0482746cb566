"""The accuracy contract, checked against a dense solve that shares no code with the engine."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

EPS = np.finfo(float).eps


def laplacian_of(adjacency, kind):
    """The symmetric form, and the factor that takes the engine's vectors to it."""
    degrees = adjacency.sum(axis=1)
    ones, roots = np.ones(len(degrees)), np.sqrt(np.where(degrees > 0, degrees, 1))
    matrix = sparse.diags_array(degrees) + (adjacency if kind == "unsigned" else -adjacency)
    if kind in ("sym", "rw"):
        matrix = sparse.diags_array(1 / roots) @ matrix @ sparse.diags_array(1 / roots)
    return sparse.csr_array(matrix), roots if kind == "rw" else ones


def count_zeros(adjacency, kind):
    count = connected_components(adjacency)[0]
    if kind != "unsigned":
        return count
    return connected_components(sparse.kron([[0, 1], [1, 0]], adjacency, format="csr"))[0] - count


def check_vectors(adjacency, kind, values, vectors, tol):
    """Residuals, orthonormality and the null space; returns the residuals."""
    matrix, factor = laplacian_of(adjacency, kind)
    vectors = vectors * factor[:, None]
    residuals = np.linalg.norm(matrix @ vectors - vectors * values, axis=0)
    assert residuals.max() <= tol * values.max() + 64 * EPS * matrix.diagonal().max()
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-6)
    if kind != "unsigned":
        labels = connected_components(adjacency)[1]
        null = laplacian_of(adjacency, "rw")[1] if kind != "combinatorial" else np.ones(len(labels))
        null = null / np.sqrt(np.bincount(labels, null**2))[labels]
        overlaps = sparse.csr_array((null, (labels, np.arange(len(labels))))) @ vectors[:, values > 0]
        assert np.abs(overlaps).max(initial=0) < 1e-6
    return residuals


def check_contract(adjacency, pairs):
    """Everything that the engine promises of `pairs`, in any component mode."""
    if pairs.components == "each":
        for label in range(len(pairs.values)):
            rows = np.flatnonzero(pairs.component == label)
            band = pairs.values[label], pairs.vectors[rows], pairs.mask[label], pairs.next_value[label]
            _check_band(adjacency[rows][:, rows], pairs, *band)
        return
    rows = np.arange(adjacency.shape[0]) if pairs.components == "all" else pairs.node_ids
    adjacency = adjacency[rows][:, rows]
    assert pairs.mask.all()
    assert pairs.n_zero == count_zeros(adjacency, pairs.laplacian)
    assert not pairs.vectors[~pairs.row_mask].any()
    _check_band(adjacency, pairs, pairs.values, pairs.vectors, pairs.mask, pairs.next_value)


def _check_band(adjacency, pairs, values, vectors, mask, next_value):
    matrix = laplacian_of(adjacency, pairs.laplacian)[0]
    spectrum = np.linalg.eigvalsh(matrix.toarray())
    spectrum = spectrum[0 if pairs.include_zero else count_zeros(adjacency, pairs.laplacian) :]
    first, last = pairs.band
    expected, rounding = spectrum[first - 1 : last], 256 * EPS * matrix.diagonal().max()
    assert mask.tolist() == [i < len(expected) for i in range(len(mask))]
    assert not values[~mask].any()
    assert not vectors[:, ~mask].any()
    if len(expected):
        assert np.all(np.diff(values[mask]) >= 0)
        np.testing.assert_allclose(
            values[mask], expected, atol=pairs.tol * abs(expected[-1]) + rounding, rtol=0
        )
        check_vectors(adjacency, pairs.laplacian, values[mask], vectors[:, mask], pairs.tol)
    following = spectrum[last] if last < len(spectrum) else np.nan
    np.testing.assert_allclose(next_value, following, rtol=max(10 * pairs.tol, 1e-9), atol=rounding)
