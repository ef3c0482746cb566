"""Numbering, signs, rows, options and refusals."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import spectral_engine as se
from tests.contract import check_contract, check_vectors
from tests.gallery import barbell, communities, cycle, path, random_graph, reweighted, union

GRAPH = reweighted(random_graph(900, 4, seed=1), 1, seed=1)


def test_a_band_includes_both_ends_and_knows_its_neighbours():
    whole, band = se.eigenpairs(GRAPH, 41), se.eigenpairs(GRAPH, band=(20, 40))
    assert_allclose([band.previous_value, *band.values, band.next_value], whole.values[18:], rtol=1e-5)
    assert np.isnan(whole.previous_value)
    assert band.cut == (False, False)


@pytest.mark.parametrize(
    ("band", "cut"), [((1, 2), (False, False)), ((2, 4), (True, False)), ((1, 3), (False, True))]
)
def test_a_cut_through_a_repeated_eigenvalue_is_reported(band, cut):
    assert se.eigenpairs(cycle(700), band=band).cut == cut


def test_residuals_are_the_true_ones():
    pairs = se.eigenpairs(GRAPH, 8, laplacian="combinatorial")
    true = check_vectors(GRAPH, "combinatorial", pairs.values, pairs.vectors, 1e-4)
    assert_allclose(pairs.residuals, true, rtol=1e-5)


def test_signs_follow_the_cubes_and_then_the_node_order():
    assert np.all((se.eigenpairs(GRAPH, 16).vectors ** 3).sum(axis=0) > 0)
    assert np.all(se.eigenpairs(path(40), 5).vectors[0, ::2] > 0)  # antisymmetric: the cubes cancel


def test_random_walk_vectors_are_the_symmetric_ones_over_root_degree():
    symmetric, walk = (se.eigenpairs(GRAPH, 8, laplacian=kind).vectors for kind in ("sym", "rw"))
    assert_allclose(walk * np.sqrt(GRAPH.sum(axis=1))[:, None], symmetric, atol=1e-14)


def test_the_largest_component_keeps_its_ids_in_order():
    pairs = se.eigenpairs(union(path(3), cycle(9), path(4)), 2, components="largest")
    assert_array_equal(pairs.node_ids, np.arange(3, 12))
    assert (pairs.n_dropped, pairs.n_zero) == (7, 1)


def test_the_tolerance_is_relative_to_the_merged_band():
    loose = [barbell(random_graph(300, 6, seed), 1e-4) for seed in (0, 0, 1, 2)]
    graph = union(*loose, path(12))
    pairs = se.eigenpairs(graph, 4, filter="polynomial")
    assert pairs.row_mask.sum() == 2400
    check_contract(graph, pairs)


@pytest.mark.parametrize("factor", [1e-200, 1e200])
@pytest.mark.parametrize("laplacian", ["rw", "combinatorial"])
def test_the_unit_of_the_weights_does_not_matter(laplacian, factor):
    plain, scaled = (se.eigenpairs(graph, 4, laplacian=laplacian) for graph in (GRAPH, GRAPH * factor))
    assert_allclose(scaled.values / (1 if laplacian == "rw" else factor), plain.values, rtol=1e-6)
    assert_allclose(scaled.vectors * (factor**0.5 if laplacian == "rw" else 1), plain.vectors, atol=1e-3)


def test_float32_is_the_rounded_float64_result():
    assert_array_equal(
        se.eigenpairs(GRAPH, 4, dtype="float32").vectors, se.eigenpairs(GRAPH, 4).vectors.astype("f4")
    )


def test_progress_ends_converged():
    seen = []
    se.eigenpairs(GRAPH, 20, progress=seen.append)
    assert (seen[-1].converged, seen[-1].wanted) == (20, 20)
    assert seen[-1].error <= 1 < max(step.error or 0 for step in seen)


@pytest.mark.parametrize("options", [{}, {"preconditioner": "amg"}])
def test_the_global_generator_is_left_alone(options):
    before = np.random.get_state()[1:3]  # noqa: NPY002
    se.eigenpairs(GRAPH, 4, **options)
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002


def test_the_run_that_compiles_gives_the_same_arrays_as_later_ones(tmp_path):
    job = """
import zlib, spectral_engine as se
from tests.gallery import communities, cycle, product
for graph in (cycle(40), product(cycle(30), cycle(30)), communities(10, 400, 0)):
    for filter in ("auto", "inverse"):
        print(zlib.crc32(se.eigenpairs(graph, 8, filter=filter).vectors))
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    first, later = (subprocess.check_output([sys.executable, "-c", job], env=environment) for _ in range(2))
    assert len(first.split()) == 6
    assert first == later


def threaded_solve():
    return se.eigenpairs(communities(40, 1000, seed=0), 8).vectors


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_solves_run_side_by_side_and_after_a_fork():
    expected = threaded_solve()
    with ThreadPoolExecutor(2) as threads:
        results = [future.result() for future in [threads.submit(threaded_solve) for _ in range(2)]]
    with multiprocessing.get_context("fork").Pool(1) as processes:
        results.append(processes.apply_async(threaded_solve).get(120))
    for result in results:
        assert_array_equal(result, expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "at least 1"),
        ({"k": 2.5}, "whole number"),
        ({"k": 900}, "at most 899"),
        ({"k": 3, "band": (1, 3)}, "give one of them"),
        ({"band": (5, 4)}, "first ≤ last"),
        ({"band": "1:4"}, "two whole numbers"),
        ({"laplacian": "normal"}, "sym, rw, combinatorial, unsigned"),
        ({"components": "some"}, "all, largest, each"),
        ({"tol": float("nan")}, "between 0 and 1"),
        ({"dtype": "int8"}, "float32, float64"),
        ({"seed": -1}, "at least 0"),
        ({"method": "lobpcg", "filter": "inverse"}, "belongs to method='lanczos'"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(se.InputError, match=message):
        se.eigenpairs(GRAPH, **options)


def test_weights_beyond_float64_are_refused():
    with pytest.raises(se.InputError, match="negligible edges"):
        se.eigenpairs(reweighted(path(50), 300, seed=0), 2)


@pytest.mark.parametrize(
    "options",
    [
        {"k": 900_000},
        {"band": (100_000, 100_001)},
        {"band": (900_000, 900_001)},
        {"k": 10**12, "components": "each"},
    ],
)
def test_what_cannot_fit_is_refused_with_its_size(options):
    with pytest.raises(se.TooLargeError, match=r"needs about [\d,.]+ GB"):
        se.eigenpairs(path(1_000_000), **options)
