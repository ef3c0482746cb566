"""The accuracy contract through the CuPy block space, and the same results as on the CPU."""

import numpy as np
import pytest
from scipy import linalg

import spectral_engine as se
from tests import gallery
from tests.contract import check_contract
from tests.spaces.cuda.graphs import with_hubs

PIECES = gallery.union(
    gallery.path(1), gallery.communities(4, 150, 0), gallery.path(7), gallery.cycle(420), gallery.star(3)
)
GRAPHS = {
    "hubs": with_hubs(700, [70, 400]),
    "weighted": gallery.reweighted(with_hubs(600, [300]), 4, 0),
    "path": gallery.path(500),
    "torus": gallery.product(gallery.cycle(24), gallery.cycle(24)),
    "hypercube": gallery.hypercube(9),
    "spider": gallery.star(100, 8),  # an eigenvalue with more copies than a panel has columns
    "bipartite": gallery.bipartite(600, 6, 0),
    "barbell": gallery.barbell(gallery.random_graph(300, 8, 0), 1e-6),
}


def solve(graph, **options):
    pairs = se.eigenpairs(graph, device="cuda", **options)
    assert pairs.work.device == "cuda"
    check_contract(graph, pairs)
    return pairs


@pytest.mark.parametrize("method", ["lanczos", "lobpcg"])
@pytest.mark.parametrize("name", GRAPHS)
def test_gallery(cupy, name, method):
    assert "polynomial" in solve(GRAPHS[name], k=12, method=method).work.method


@pytest.mark.parametrize("laplacian", ["rw", "combinatorial", "unsigned"])
@pytest.mark.parametrize("name", ["weighted", "bipartite"])
def test_laplacians(cupy, name, laplacian):
    solve(GRAPHS[name], k=6, laplacian=laplacian)


@pytest.mark.parametrize("options", [{"band": (50, 81)}, {"k": 8, "tol": 1e-11}], ids=["band", "tight"])
def test_requests(cupy, options):
    solve(gallery.communities(8, 120, 0), **options)


def test_a_repeated_eigenvalue_that_fills_the_panel_is_found_in_full(cupy):
    solve(gallery.star(40, 20), k=45)


def test_grid_has_its_known_eigenvalues(cupy):
    line = 2 - 2 * np.cos(np.pi * np.arange(30) / 30)
    pairs = solve(gallery.product(gallery.path(30), gallery.path(30)), k=5, laplacian="combinatorial")
    np.testing.assert_allclose(pairs.values, np.sort(np.add.outer(line, line), axis=None)[1:6], rtol=1e-6)


@pytest.mark.parametrize("include_zero", [False, True])
@pytest.mark.parametrize("components", ["all", "largest", "each"])
def test_components_span_what_the_cpu_finds(cupy, components, include_zero):
    options = {"k": 8 + include_zero, "components": components, "include_zero": include_zero, "tol": 1e-8}
    pairs, on_cpu = solve(PIECES, laplacian="rw", **options), se.eigenpairs(PIECES, laplacian="rw", **options)
    np.testing.assert_allclose(pairs.values, on_cpu.values, atol=1e-12)
    for label in np.unique(pairs.component[pairs.row_mask]):
        rows = pairs.component == label
        assert linalg.subspace_angles(pairs.vectors[rows], on_cpu.vectors[rows]).max() < 1e-4


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_signs_are_the_cpus_also_where_the_first_entry_decides(cupy, dtype):
    # A path's vectors have no cubes to go by, and here their first large entries are in different segments.
    graph = gallery.union(
        gallery.product(gallery.path(301), gallery.clique(5)), gallery.path(9), GRAPHS["hubs"]
    )
    options = {"k": 4, "components": "each", "tol": 1e-9, "dtype": dtype}
    vectors = se.eigenpairs(graph, device="cuda", **options).vectors
    assert vectors.dtype == dtype
    np.testing.assert_allclose(vectors, se.eigenpairs(graph, device="cpu", **options).vectors, atol=1e-6)


def test_the_same_seed_gives_the_same_arrays(cupy):
    first, second = (se.eigenpairs(GRAPHS["weighted"], k=8, device="cuda") for _ in range(2))
    assert np.array_equal(first.vectors, second.vectors)
    assert np.array_equal(first.values, second.values)
