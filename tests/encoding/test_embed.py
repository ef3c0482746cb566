"""Coordinates against closed forms and dense solves."""

import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg

import spectral_engine as se

LONG, SHORT = 30, 7
PIECES = nx.disjoint_union_all(
    [nx.path_graph(LONG), nx.path_graph(SHORT), nx.path_graph(2), nx.empty_graph(1)]
)


def path_coordinates(n, k, t):
    """The random walk on a path has cosines for eigenvectors."""
    angles = np.pi * np.arange(1, k + 1) / (n - 1)
    vectors = np.cos(np.outer(np.arange(n), angles))
    degrees = np.r_[1, np.full(n - 2, 2), 1]
    return np.exp(-t * (1 - np.cos(angles))) * vectors / np.sqrt(degrees @ vectors**2)


def standardized(x, how):
    centred = x - x.mean(axis=0)
    return {
        "none": x,
        "center": centred,
        "rms": x / np.sqrt(np.mean(x**2)),
        "zscore": centred / x.std(axis=0),
    }[how]


def assert_equal_up_to_signs(actual, expected):
    assert_allclose(actual * np.sign(np.sum(actual * expected, axis=0)), expected, atol=1e-6)


def test_defaults_are_the_float32_eigenvectors_of_the_random_walk():
    embedding = se.embed(nx.path_graph(50))
    assert embedding.coordinates.dtype == np.float32
    assert embedding.eigenpairs.vectors.dtype == np.float64
    assert_equal_up_to_signs(embedding.coordinates, path_coordinates(50, 32, 0))
    assert_allclose(embedding.eigenvalues, 1 - np.cos(np.pi * np.arange(1, 33) / 49))


@given(
    seed=st.integers(0, 1000),
    laplacian=st.sampled_from(["rw", "sym", "combinatorial"]),
    first=st.integers(1, 5),
    t=st.floats(0, 2),
    how=st.sampled_from(["none", "center", "rms", "zscore"]),
)
def test_matches_a_dense_solve(seed, laplacian, first, t, how):
    t = 0 if how == "zscore" else t
    upper = np.triu(np.random.default_rng(seed).random((14, 14)) ** 4, 1)
    adjacency = upper + upper.T
    degrees = adjacency.sum(axis=1)
    mass = None if laplacian == "combinatorial" else np.diag(degrees)
    values, vectors = linalg.eigh(np.diag(degrees) - adjacency, mass)
    if laplacian == "sym":
        vectors *= np.sqrt(degrees)[:, None]
    expected = (np.exp(-t * values) * vectors)[:, first : first + 4]

    graph = se.Graph.from_adjacency(adjacency)
    embedding = se.embed(graph, band=(first, first + 3), laplacian=laplacian, t=t, standardize=how)
    assert_equal_up_to_signs(embedding.coordinates, standardized(expected, how))


@pytest.mark.parametrize("how", ["none", "center", "rms", "zscore"])
class TestComponents:
    def test_zero_rows_stay_zero_and_are_left_out(self, how):
        embedding = se.embed(PIECES, k=4, standardize=how)
        assert_array_equal(embedding.row_mask, np.arange(len(PIECES)) < LONG)
        assert not embedding.coordinates[LONG:].any()
        assert_equal_up_to_signs(
            embedding.coordinates[:LONG], standardized(path_coordinates(LONG, 4, 0), how)
        )

    def test_largest_drops_the_others(self, how):
        embedding = se.embed(PIECES, k=4, standardize=how, components="largest")
        assert_array_equal(embedding.node_ids, np.arange(LONG))
        assert_equal_up_to_signs(embedding.coordinates, standardized(path_coordinates(LONG, 4, 0), how))

    def test_each_component_is_embedded_as_if_alone(self, how):
        t = 0 if how == "zscore" else 1.5
        embedding = se.embed(PIECES, k=8, t=t, standardize=how, components="each")
        for label, (n, k) in enumerate([(LONG, 8), (SHORT, SHORT - 1), (2, 1)]):
            rows = embedding.coordinates[embedding.component == label]
            assert_equal_up_to_signs(rows[:, :k], standardized(path_coordinates(n, k, t), how))
            assert not rows[:, k:].any()
        assert_array_equal(embedding.mask.sum(axis=1), [8, SHORT - 1, 1, 0])
        assert not embedding.coordinates[-1].any()

    def test_a_graph_without_edges_is_all_padding(self, how):
        embedding = se.embed(nx.empty_graph(3), k=2, standardize=how, components="each")
        assert_array_equal(embedding.coordinates, np.zeros((3, 2)))


def test_statistics_span_blocks_of_rows():
    n_paths = 700
    edges = [(node, node + n_paths) for node in range(19 * n_paths)]  # interleaved paths of 20 nodes
    embedding = se.embed(edges, k=19, standardize="zscore", components="each")
    expected = standardized(path_coordinates(20, 19, 0), "zscore")
    assert_equal_up_to_signs(embedding.coordinates[3::n_paths], expected)


@pytest.mark.parametrize("how", ["center", "zscore"])
def test_a_constant_column_centres_to_zero_not_to_noise(how):
    embedding = se.embed(nx.karate_club_graph(), k=3, include_zero=True, standardize=how)
    assert not embedding.coordinates[:, 0].any()
    assert embedding.coordinates[:, 1:].any(axis=0).all()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("how", ["none", "center", "rms"])
def test_underflow_is_refused_with_a_usable_t(dtype, how):
    options = {"k": 8, "dtype": dtype, "standardize": how}
    with pytest.raises(se.InputError, match="underflow") as refusal:
        se.embed(nx.path_graph(10), t=1e4, **options)
    usable = float(re.search(r"use t=(\S+) or less", str(refusal.value))[1])
    peaks = np.abs(se.embed(nx.path_graph(10), t=usable, **options).coordinates).max(axis=0)
    assert np.finfo(dtype).tiny <= peaks.min() < 1e4 * np.finfo(dtype).tiny


def test_rms_cancels_a_decay_that_all_columns_share():
    coordinates = se.embed(nx.complete_graph(6), k=5, t=1e4, standardize="rms").coordinates
    assert_allclose(coordinates.T @ coordinates, 6 * np.eye(5), atol=1e-5)


@pytest.mark.parametrize("weight", [1e-100, 1e100])
def test_entries_beyond_float32_are_refused(weight):
    graph = se.Graph.from_adjacency(weight * nx.to_numpy_array(nx.path_graph(5)))
    with pytest.raises(se.InputError, match="outside the range of float32"):
        se.embed(graph, k=2)
    coordinates = se.embed(graph, k=2, standardize="rms").coordinates
    assert_equal_up_to_signs(coordinates, standardized(path_coordinates(5, 2, 0), "rms"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"t": -1}, "diffusion time"),
        ({"t": np.nan}, "diffusion time"),
        ({"t": "80"}, "diffusion time"),
        ({"t": 1, "standardize": "zscore"}, "cancels t=1"),
        ({"standardize": "centre"}, "choose from none, center"),
        ({"encoding": "wavelet"}, "choose from diffusion"),
        ({"dtype": np.int32}, "choose from float32"),
        ({"dtype": "real"}, "choose from float32"),
        ({"k": 2, "band": (1, 2)}, "band"),
    ],
)
def test_bad_options_are_refused_before_the_solve(options, message):
    reports = []
    with pytest.raises(se.InputError, match=message):
        se.embed(nx.path_graph(50), progress=reports.append, **options)
    assert not reports
