"""Diffusion distances against the dense matrix exponential."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

import spectral_engine as se
from tests import gallery
from tests.contract import laplacian_of

GRAPH = 5 * gallery.reweighted(
    gallery.union(gallery.random_graph(25, 4, 0), gallery.path(1), gallery.cycle(4)), 1, 0
)
PAIRS = np.argwhere(np.ones((30, 30)))[::7]


def exact(laplacian, t):
    matrix, factor = laplacian_of(GRAPH, laplacian)
    rows = expm(-t * matrix.toarray()) / factor[:, None]
    return np.linalg.norm(rows[PAIRS[:, 0]] - rows[PAIRS[:, 1]], axis=1)


@given(st.sampled_from(["sym", "rw", "combinatorial", "unsigned"]), st.floats(0, 200))
def test_products_and_a_whole_spectrum_give_the_definition(laplacian, t):
    expected = exact(laplacian, t)
    np.testing.assert_allclose(
        se.diffusion_distances(GRAPH, PAIRS, t, laplacian=laplacian), expected, atol=1e-11
    )
    for components in ("all", "each"):
        pairs = se.eigenpairs(GRAPH, k=30, include_zero=True, laplacian=laplacian, components=components)
        np.testing.assert_allclose(se.diffusion_distances(pairs, PAIRS, t), expected, atol=1e-11)


def test_a_long_time_on_a_long_cycle_matches_the_closed_form():
    angles = 2 * np.pi * np.arange(2000) / 2000
    expected = np.sqrt(np.mean(np.exp(-2e5 * (1 - np.cos(angles))) * (2 - 2 * np.cos(700 * angles))))
    assert se.diffusion_distances(gallery.cycle(2000), [(0, 700)], 1e5, laplacian="sym") == pytest.approx(
        [expected]
    )


def test_truncated_distances_are_those_between_coordinates_and_a_lower_bound(tmp_path):
    embedding = se.embed(GRAPH, k=5, t="auto", dtype="float64")
    embedding.save(tmp_path / "x.zarr")
    found = se.diffusion_distances(tmp_path / "x.zarr", PAIRS, "auto")
    np.testing.assert_allclose(found, np.linalg.norm(np.subtract(*embedding.coordinates[PAIRS.T]), axis=1))
    assert np.all(found <= exact("rw", embedding.provenance["time"]) + 1e-12)


def test_nodes_are_named_by_their_ids():
    grid = nx.grid_2d_graph(2, 3)
    named = se.diffusion_distances(grid, iter([((0, 0), (1, 2))]))
    assert named == se.diffusion_distances(nx.to_scipy_sparse_array(grid), [(0, 5)])
    assert se.diffusion_distances(grid, []).shape == (0,)


@pytest.mark.parametrize(
    ("node_pairs", "options", "message"),
    [
        ([(0, 30)], {}, "no node 30"),
        ([(0, "1")], {}, "no node '1'"),
        ([0, 1], {}, "two node ids a row"),
        (["ab"], {}, "two node ids a row"),
        (np.zeros((2, 3), int), {}, "two node ids a row"),
        ([(0, 1)], {"t": -1}, "not a diffusion time"),
        ([(0, 1)], {"t": "auto"}, "read from eigenvalues"),
        ([(0, 1)], {"t": 1e12}, "pass eigenpairs"),
    ],
)
def test_mistakes_are_named(node_pairs, options, message):
    with pytest.raises(se.InputError, match=message):
        se.diffusion_distances(GRAPH, node_pairs, **options)
