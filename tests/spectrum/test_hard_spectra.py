"""The contract on awkward graphs, through the iterative solvers, against a dense solve."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import spectral_engine as se
from tests import gallery
from tests.contract import check_contract, check_vectors
from tests.gallery import barbell, clique, cycle, path, product, random_graph, reweighted, star, union

LAPLACIANS = ["sym", "rw", "combinatorial", "unsigned"]
PATHS = {
    "lanczos": {"method": "lanczos"},
    "polynomial": {"filter": "polynomial"},
    "inverse": {"filter": "inverse"},
    "lobpcg": {"method": "lobpcg"},
}
HARD = {
    "path": path(600),
    "star": star(400),
    "arms": star(100, length=4),
    "clique": clique(300),
    "hypercube": gallery.hypercube(9),
    "torus": product(*[cycle(8)] * 3),
    "barbell": barbell(clique(150), 1e-8),
    "sparse barbell": barbell(random_graph(250, 6, seed=0), 1e-8),
    "bipartite": gallery.bipartite(500, 6, seed=0),
    "communities": gallery.communities(12, 40, seed=0),
}
WIDE_WEIGHTS = {
    "random": reweighted(random_graph(400, 5, seed=0), 12, seed=0),
    "grid": reweighted(product(path(20), path(21)), 12, seed=1),
    "path": reweighted(path(400), 12, seed=2),
}


@pytest.mark.parametrize("route", PATHS)
@pytest.mark.parametrize("laplacian", ["rw", "combinatorial", "unsigned"])
@pytest.mark.parametrize("name", HARD)
def test_hard_graphs(name, laplacian, route):
    pairs = se.eigenpairs(HARD[name], 35, laplacian=laplacian, **PATHS[route])
    assert pairs.work.applications
    check_contract(HARD[name], pairs)


@pytest.mark.parametrize("method", ["lanczos", "lobpcg"])
@pytest.mark.parametrize("laplacian", LAPLACIANS)
@pytest.mark.parametrize("name", WIDE_WEIGHTS)
def test_weights_over_twelve_orders_of_magnitude(name, laplacian, method):
    check_contract(
        WIDE_WEIGHTS[name], se.eigenpairs(WIDE_WEIGHTS[name], 10, laplacian=laplacian, method=method)
    )


@pytest.mark.parametrize("seed", range(12))
def test_lobpcg_reaches_the_floor(seed):
    graph = reweighted(cycle(307), 12, seed)
    check_contract(graph, se.eigenpairs(graph, 32, laplacian="unsigned", method="lobpcg", seed=seed))


@pytest.mark.parametrize("route", PATHS)
def test_every_copy_of_an_eigenvalue_wider_than_the_block(route):
    """The 12-cube has 2j/12 with multiplicity (12 choose j): 12, 66, 220 and so on."""
    pairs = se.eigenpairs(gallery.hypercube(12), band=(10, 90), **PATHS[route])
    assert_allclose(pairs.values, np.repeat([1, 2, 3], [3, 66, 12]) / 6, rtol=1e-5)
    assert pairs.cut == (True, True)


@pytest.mark.parametrize("filter", ["polynomial", "inverse"])
@pytest.mark.parametrize("arms", [15, 17, 18, 40, 70])
def test_equal_arms_hidden_in_a_larger_graph(arms, filter):
    body = random_graph(500, 3, seed=arms)
    graph = union(star(arms, length=5), body)
    graph += gallery.from_edges([(0, 5 * arms + 1)], n=graph.shape[0])
    check_contract(graph, se.eigenpairs(graph, arms + 20, filter=filter))


@pytest.mark.parametrize("tol", [0.1, 1e-6, 1e-11])
@pytest.mark.parametrize("route", PATHS)
def test_other_tolerances(route, tol):
    check_contract(HARD["communities"], se.eigenpairs(HARD["communities"], 20, tol=tol, **PATHS[route]))


@pytest.mark.parametrize("k", [100, 111, 112, 479])
def test_k_close_to_n(k):
    check_contract(HARD["communities"], se.eigenpairs(HARD["communities"], k, method="lanczos"))


@pytest.mark.parametrize("components", ["all", "each"])
def test_100_000_tiny_components(components):
    pieces = [gallery.sparse.kron(gallery.sparse.eye_array(25_000), path(n), "csr") for n in (1, 2, 3, 4)]
    graph = union(*pieces, path(1000))
    pairs = se.eigenpairs(graph, 3, components=components)
    long_path = 1 - np.cos(np.pi * np.arange(1, 4) / 999)
    assert pairs.n_zero == 100_001
    if components == "all":
        assert_allclose(pairs.values, long_path, rtol=1e-6)
        assert pairs.row_mask.sum() == 1000
        check_vectors(graph, "sym", pairs.values, pairs.vectors, 1e-4)
    else:
        expected = [long_path, [0.5, 1.5, 2], [1, 2, 0], [2, 0, 0], [0, 0, 0]]
        assert_allclose(pairs.values, np.repeat(expected, [1] + [25_000] * 4, axis=0), rtol=1e-6)


@st.composite
def components_of(draw, sizes):
    n, seed = draw(sizes), draw(st.integers(0, 2**16))
    shapes = [
        lambda: path(n),
        lambda: cycle(n + 2),
        lambda: star(n // 3 + 1, length=3),
        lambda: clique(n),
        lambda: barbell(random_graph(n // 2 + 2, 4, seed), 1e-8),
        lambda: gallery.bipartite(n + 4, 4, seed),
        lambda: random_graph(n + 1, 2 + seed % 7, seed),
    ]
    graph, decades = draw(st.sampled_from(shapes))(), draw(st.sampled_from([0, 0, 2, 12]))
    return reweighted(graph, decades, seed) if decades else graph


@settings(max_examples=150)
@given(
    large=st.lists(components_of(st.integers(250, 330)), min_size=1, max_size=2),
    small=st.lists(components_of(st.integers(1, 12)), max_size=5),
    laplacian=st.sampled_from(LAPLACIANS),
    components=st.sampled_from(["all", "largest", "each"]),
    method=st.sampled_from(["lanczos", "lobpcg", "dense"]),
    band=st.lists(st.integers(1, 40), min_size=2, max_size=2).map(sorted),
    include_zero=st.booleans(),
    seed=st.integers(0, 100),
)
def test_any_mixture(large, small, seed, **options):
    graph = union(*small, *large)
    shuffled = np.random.default_rng(seed).permutation(graph.shape[0])
    graph = graph[shuffled][:, shuffled]
    check_contract(graph, se.eigenpairs(graph, seed=seed, **options))
