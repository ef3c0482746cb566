"""Squares, psi and heat: their formulas, each invariance claimed, and the one that fails."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

import spectral_engine as se
from tests import gallery
from tests.contract import check_contract, laplacian_of

GRAPH = gallery.reweighted(gallery.random_graph(30, 4, 0), 1, 0)
TWINS = gallery.union(gallery.cycle(6), gallery.path(7), gallery.cycle(6), gallery.path(1))
SYMMETRIC = [gallery.cycle(6), gallery.star(3, 3), gallery.product(gallery.path(4), gallery.path(4)), TWINS]


def encoded(source, encoding, **options):
    return se.embed(source, encoding=encoding, dtype="float64", **options).coordinates


@pytest.mark.parametrize("t", [0, 3])
def test_squares_and_psi_follow_their_formulas(t):
    values, vectors = np.linalg.eigh(laplacian_of(GRAPH, "sym")[0].toarray())
    values, damped = values[1:5], vectors[:, 1:5] * np.exp(-t * values[1:5])
    products = np.array([abs(u * v) for u, v in combinations(damped.T, 2)]).T
    options = {"k": 4, "t": t, "laplacian": "sym"}
    np.testing.assert_allclose(encoded(GRAPH, "squares", **options), damped**2, atol=1e-13)
    expected = np.hstack([np.tile(values, (30, 1)), damped**2, products])
    np.testing.assert_allclose(encoded(GRAPH, "psi", **options), expected, atol=1e-13)


@pytest.mark.parametrize("laplacian", ["sym", "combinatorial", "unsigned"])
def test_heat_of_the_whole_spectrum_is_the_heat_kernels_diagonal(laplacian):
    matrix = laplacian_of(GRAPH, laplacian)[0].toarray()
    expected = np.array([expm(-t * matrix).diagonal() for t in (0.25, 0.5, 1, 2, 4, 8)]).T
    found = encoded(GRAPH, "heat", k=30, include_zero=True, laplacian=laplacian, t=8, dim=6)
    np.testing.assert_allclose(found, expected, atol=1e-13)


def test_heat_tapers_both_edges_of_a_band():
    values, vectors = np.linalg.eigh(laplacian_of(GRAPH, "sym")[0].toarray())
    before, after = values[4], values[15]
    gaps = np.array([values - before, after - values]) - 1e-3 * after
    weights = (4 * gaps / (after - before)).clip(0, 1).prod(axis=0)
    expected = vectors**2 @ (weights * np.exp(-8 * values / after))
    np.testing.assert_allclose(encoded(GRAPH, "heat", band=(5, 14), laplacian="sym", dim=1)[:, 0], expected)


@pytest.mark.parametrize("encoding", ["squares", "psi", "heat"])
def test_no_sign_matters(encoding):
    pairs = se.eigenpairs(GRAPH, k=6)
    flipped = replace(pairs, vectors=pairs.vectors * [1, -1, -1, 1, -1, 1])
    assert np.array_equal(encoded(flipped, encoding), encoded(pairs, encoding))


def test_against_the_published_claim_psi_depends_on_the_basis_and_heat_does_not():
    pairs = se.eigenpairs(gallery.cycle(6), k=4)
    turn = np.eye(4)
    turn[:2, :2] = [[np.cos(0.6), -np.sin(0.6)], [np.sin(0.6), np.cos(0.6)]]
    turned = replace(pairs, vectors=pairs.vectors @ turn)
    check_contract(gallery.cycle(6), turned)
    for encoding in ("squares", "psi"):
        assert np.abs(encoded(turned, encoding) - encoded(pairs, encoding)).max() > 0.1
    np.testing.assert_allclose(encoded(turned, "heat"), encoded(pairs, "heat"), atol=1e-14)


@given(
    st.sampled_from(SYMMETRIC),
    st.sampled_from([(1, 1), (1, 3), (2, 3), (2, 4), (3, 5)]),
    st.sampled_from(["sym", "rw", "combinatorial", "unsigned"]),
    st.sampled_from(["none", "center", "rms", "zscore"]),
    st.booleans(),
    st.integers(0, 99),
)
def test_heat_ignores_node_order_and_basis_even_at_a_cut(graph, band, laplacian, standardize, zero, seed):
    order = np.random.default_rng(seed).permutation(graph.shape[0])
    options = {"band": band, "laplacian": laplacian, "include_zero": zero}
    first = se.embed(graph, encoding="heat", standardize=standardize, dtype="float64", **options)
    pairs = se.perturb(se.eigenpairs(graph[order][:, order], **options), flip=0.5, rotation=1, seed=seed)
    np.testing.assert_allclose(
        encoded(pairs, "heat", standardize=standardize), first.coordinates[order], atol=1e-9
    )
    assert not first.coordinates[~first.row_mask].any()


def test_heat_is_invariant_at_a_cut_of_an_iterative_solve_where_squares_are_not():
    grid = gallery.product(gallery.path(30), gallery.path(30))
    order = np.random.default_rng(0).permutation(900)
    pairs, other = se.eigenpairs(grid, k=6), se.eigenpairs(grid[order][:, order], k=6, seed=1)
    assert pairs.cut == (False, True)
    assert pairs.work.method != "dense"

    def change(encoding):
        found = encoded(pairs, encoding)
        return np.abs(encoded(other, encoding) - found[order]).max() / found.max()

    assert change("heat") < 1e-3
    assert change("squares") > 0.1


@pytest.mark.parametrize("graph", [gallery.cycle(12), SYMMETRIC[2]], ids=["cycle", "grid"])
def test_heat_changes_in_proportion_to_the_weights_and_squares_jump(graph):
    def change(encoding, size):
        before, after = (encoded(each, encoding, k=6) for each in (graph, gallery.reweighted(graph, size, 1)))
        return np.abs(after - before).max() / before.max()

    for size in 10.0 ** np.arange(-8, 0):
        assert 0 < change("heat", size) < 10 * size
        assert change("squares", size) > 0.1


@pytest.mark.parametrize("encoding", ["squares", "psi", "heat"])
def test_features_are_standardised_as_columns(encoding):
    plain = encoded(GRAPH, encoding, k=4, t=2)
    centred = encoded(GRAPH, encoding, k=4, t=2, standardize="center")
    np.testing.assert_allclose(centred, plain - plain.mean(axis=0), atol=1e-14)
    scaled = encoded(GRAPH, encoding, k=4, t=2, standardize="rms")
    np.testing.assert_allclose(scaled, plain / np.sqrt(np.mean(plain**2)))


@pytest.mark.parametrize("encoding", ["diffusion", "squares", "psi", "heat"])
@pytest.mark.parametrize("standardize", ["none", "center", "rms"])
def test_a_batch_and_each_component_are_encoded_as_if_alone(encoding, standardize):
    options = {"encoding": encoding, "standardize": standardize, "t": "auto"}
    graphs = [GRAPH, TWINS, gallery.path(9)]
    alone = [encoded(graph, k=4, laplacian="sym", **options) for graph in graphs]
    np.testing.assert_allclose(
        encoded(se.eigenpairs_batch(graphs, 4), **options), np.vstack(alone), atol=1e-12
    )
    union = gallery.union(GRAPH, gallery.path(9), gallery.path(1))
    each = encoded(union, k=4, laplacian="sym", components="each", **options)
    np.testing.assert_allclose(each[:-1], np.vstack(alone[::2]), atol=1e-12)
    assert not each[-1].any()


@pytest.mark.parametrize("suffix", ["zarr", "npz", "parquet"])
@pytest.mark.parametrize("options", [{"encoding": "psi", "t": "auto"}, {"encoding": "heat", "dim": 2}])
def test_other_widths_are_saved(tmp_path, suffix, options):
    embedding = se.embed(TWINS, k=3, **options)
    embedding.save(path := tmp_path / f"x.{suffix}")
    loaded = se.load(path)
    for name in ("coordinates", "eigenvalues", "mask", "row_mask"):
        assert np.array_equal(getattr(loaded, name), getattr(embedding, name))
    if suffix == "zarr":
        assert np.array_equal(se.embed(path).coordinates, embedding.coordinates)
        again, fresh = (se.embed(x, k=3, encoding="diffusion", t=0) for x in (path, TWINS))
        assert np.array_equal(again.coordinates, fresh.coordinates)


def test_automatic_t_damps_the_last_pair_by_e():
    embedding = se.embed(gallery.path(20), k=4, t="auto", dtype="float64")
    assert embedding.provenance["time"] == pytest.approx(1 / (1 - np.cos(4 * np.pi / 19)))
    np.testing.assert_allclose(embedding.coordinates[:, -1], embedding.eigenpairs.vectors[:, -1] / np.e)


@pytest.mark.parametrize(
    ("graph", "options", "k"),
    [
        (gallery.communities(7, 100, 0), {}, 6),
        (gallery.communities(7, 30, 0), {"include_zero": True}, 7),
        (gallery.union(gallery.barbell(gallery.clique(5), 1), gallery.path(3)), {"components": "largest"}, 1),
        (gallery.star(8), {}, 7),
        (gallery.clique(5), {}, 4),
    ],
)
def test_automatic_k_stops_at_the_widest_gap(graph, options, k):
    embedding = se.embed(graph, k="auto", **options)
    assert np.array_equal(embedding.coordinates, se.embed(graph, k=k, **options).coordinates)
    assert se.embed(embedding, k="auto").coordinates.shape[1] == k


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 4}, "dim belongs"),
        ({"encoding": "heat", "dim": 0}, "dim=0"),
        ({"t": "long"}, "t='long'"),
        ({"t": "auto", "standardize": "zscore"}, "cancels t=auto"),
        ({"encoding": "squares", "t": 500}, "underflow"),
        ({"encoding": "heat", "t": 5000}, "underflow"),
        ({"k": "auto", "band": (1, 2)}, "give one of them"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(se.InputError, match=message):
        se.embed(GRAPH, **{"k": 4} | options)
