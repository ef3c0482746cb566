"""Embedding from stored eigenpairs gives what a fresh solve would."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import spectral_engine as se

PATHS = nx.disjoint_union_all([nx.path_graph(n) for n in (30, 18, 6, 1)])


@pytest.fixture(scope="module")
def stored():
    return se.embed(PATHS, band=(3, 12), t=2, standardize="center", dtype="float64", laplacian="sym")


@given(st.integers(2, 12), st.integers(2, 12), st.sampled_from(["all", "largest", "each"]), st.booleans())
def test_a_sub_band_equals_a_fresh_solve(one_end, other_end, components, include_zero):
    options = {"components": components, "include_zero": include_zero}
    request = {"band": tuple(sorted((one_end, other_end))), "t": 3, "standardize": "center"}
    reused = se.embed(se.embed(PATHS, band=(2, 12), **options), **request)
    fresh = se.embed(PATHS, **request, **options)
    assert_allclose(reused.coordinates, fresh.coordinates, atol=1e-6)
    assert_array_equal(reused.row_mask, fresh.row_mask)
    assert_array_equal(reused.mask, fresh.mask)
    for name in ("values", "previous_value", "next_value", "band"):
        assert_allclose(getattr(reused.eigenpairs, name), getattr(fresh.eigenpairs, name), atol=1e-12)


def test_defaults_come_from_the_store(stored, tmp_path):
    stored.save(tmp_path / "out.zarr")
    again = se.embed(tmp_path / "out.zarr")
    assert_array_equal(again.coordinates, stored.coordinates)
    assert again.provenance == stored.provenance
    plain = se.embed(tmp_path / "out.zarr", t=0, standardize="none")
    assert_array_equal(plain.coordinates, stored.eigenpairs.vectors)


def test_eigenpairs_keep_their_laplacian_and_are_not_changed():
    pairs = se.eigenpairs(PATHS, k=4)
    before = pairs.vectors.copy()
    assert_allclose(se.embed(pairs, t=5).coordinates, np.exp(-5 * pairs.values) * before, atol=1e-7)
    se.embed(pairs, standardize="zscore", dtype="float64")
    assert_array_equal(pairs.vectors, before)


def test_a_sub_band_reports_the_tolerance_that_it_meets():
    pairs = se.eigenpairs(nx.path_graph(100), k=10)
    barely = replace(pairs, residuals=np.full(10, pairs.tol * pairs.values[-1]))
    met = pairs.tol * pairs.values[-1] / pairs.values[1]
    assert se.embed(barely, k=2).eigenpairs.tol == pytest.approx(met)
    assert se.embed(barely, band=(9, 10)).eigenpairs.tol == pytest.approx(pairs.tol)
    assert se.embed(pairs, k=2, tol=1e-8).eigenpairs.tol == 1e-8
    with pytest.raises(se.InputError, match="tighter"):
        se.embed(barely, k=2, tol=1e-4)


def test_a_sub_band_reports_its_own_cut():
    cycle = se.embed(nx.cycle_graph(20), k=6)
    assert cycle.eigenpairs.cut == (False, False)
    assert se.embed(cycle, band=(2, 4)).eigenpairs.cut == (True, False)
    assert se.embed(cycle, band=(3, 5)).eigenpairs.cut == (False, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"band": (3, 13)}, "outside the stored band 3:12"),
        ({"k": 4}, "1:4 is outside"),
        ({"laplacian": "rw"}, "laplacian='sym'"),
        ({"components": "each"}, "components='all'"),
        ({"include_zero": True}, "include_zero=False"),
        ({"seed": 1}, "seed=0"),
        ({"method": "lobpcg"}, "not solved again"),
        ({"standardize": "zscore"}, "cancels t=2"),
        ({"tol": 1e-30}, "tighter"),
    ],
)
def test_conflicts_are_refused(stored, options, message):
    with pytest.raises(se.InputError, match=message):
        se.embed(stored, **options)


def test_outputs_without_eigenpairs_are_not_taken_for_graphs(stored, tmp_path):
    stored.save(tmp_path / "out.csv")
    with pytest.raises(se.InputError, match=r"only a \.zarr store"):
        se.embed(tmp_path / "out.csv")
