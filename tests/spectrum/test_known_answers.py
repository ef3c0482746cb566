"""Small inputs that break other libraries, with their closed-form answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import spectral_engine as se
from tests import gallery
from tests.contract import check_contract
from tests.gallery import clique, cycle, from_edges, path, product, star, union

ROOT_7 = np.sqrt(7)
TWELVE_PATHS = union(*map(path, range(10, 22)))


@pytest.mark.parametrize(
    ("graph", "laplacian", "expected"),
    [
        (path(1), "sym", [0]),
        (path(2), "sym", [0, 2]),
        (star(8), "sym", [0, *[1] * 7, 2]),
        (cycle(6), "sym", [0, 0.5, 0.5, 1.5, 1.5, 2]),
        (TWELVE_PATHS, "sym", [*[0] * 12, 0.012312]),
        (cycle(20), "sym", [0, 0.048943, 0.048943, 0.190983, 0.190983]),
        (union(*[path(4)] * 6), "sym", [*[0] * 6, 0.5, 0.5]),
        (product(path(12), path(12)), "combinatorial", [0, 0.068148, 0.068148, 0.136297, 0.267949, 0.267949]),
        (from_edges([(0, 1), (1, 2), (2, 3), (4, 2), (5, 1)]), "sym", [0, 1 / 3, 1, 1, 5 / 3, 2]),
        (from_edges([(0, 1), (1, 2)], [1, 3]), "combinatorial", [0, 4 - ROOT_7, 4 + ROOT_7]),
        (clique(3), "unsigned", [1, 1, 4]),
        (union(path(2), clique(3), path(1)), "unsigned", [0, 0, 1, 1, 2, 4]),
    ],
)
def test_spectrum(graph, laplacian, expected):
    pairs = se.eigenpairs(graph, len(expected), laplacian=laplacian, include_zero=True)
    assert_allclose(pairs.values, expected, atol=1e-6)
    assert pairs.n_zero == expected.count(0)
    check_contract(graph, pairs)


def test_one_node_has_no_nonzero_pair():
    with pytest.raises(se.InputError, match="eigenpair 1 does not exist"):
        se.eigenpairs(path(1), 1)
    assert not se.eigenpairs(path(1), 1, components="each").mask.any()


def test_a_component_smaller_than_k_is_padded():
    pairs = se.eigenpairs(union(path(3), cycle(20)), 8, components="each")
    assert pairs.vectors.shape == (23, 8)
    assert_array_equal(pairs.component, [1] * 3 + [0] * 20)
    assert_allclose(pairs.values[1], [1, 2, 0, 0, 0, 0, 0, 0])
    assert pairs.mask.sum(axis=1).tolist() == [8, 2]


@pytest.mark.parametrize("method", ["auto", "lanczos", "lobpcg"])
@pytest.mark.parametrize("graph", [path(150), cycle(150)])
def test_the_same_seed_gives_the_same_arrays(graph, method):
    first, second = (se.eigenpairs(graph, 8, method=method) for _ in range(2))
    assert first.work.method.startswith("dense" if method == "auto" else method)
    assert_array_equal(first.vectors, second.vectors)
    assert_array_equal(first.values, second.values)


@pytest.mark.parametrize("preconditioner", ["amg", "inverse", "polynomial"])
def test_a_dense_weighted_graph_under_each_preconditioner(preconditioner):
    graph = gallery.reweighted(gallery.random_graph(1000, 100, seed=0), 1, seed=0)
    pairs = se.eigenpairs(graph, 6, preconditioner=preconditioner)
    assert pairs.work.method == f"lobpcg, {preconditioner} preconditioner"
    check_contract(graph, pairs)


@pytest.mark.parametrize(("n", "method"), [(100, "auto"), (400, "lanczos"), (400, "lobpcg")])
def test_an_impossible_tolerance_stops_with_true_residuals(n, method):
    with pytest.raises(se.ConvergenceError, match="miss tol=1e-18") as caught:
        se.eigenpairs(path(n), 4, tol=1e-18, method=method)
    partial = caught.value.partial
    assert_allclose(partial.values, 1 - np.cos(np.pi * np.arange(1, 5) / (n - 1)), atol=1e-14)
    assert np.all((partial.residuals > 1e-18) & (partial.residuals < 1e-13))


def test_repeated_edges_merge_unless_weighted():
    triangle = [(0, 1), (1, 2), (2, 0), (0, 1)]
    assert_allclose(se.eigenpairs(triangle, 2).values, [1.5, 1.5])
    weighted = gallery.sparse.coo_array((np.ones(4), tuple(np.transpose(triangle))))
    assert_allclose(se.eigenpairs(weighted, 2).values, [4 / 3, 5 / 3])


def test_a_loop_is_dropped():
    assert_allclose(se.eigenpairs([(0, 1), (1, 1)], 1).values, [2])


@pytest.mark.parametrize("laplacian", ["sym", "rw", "combinatorial", "unsigned"])
def test_an_isolated_last_node_has_a_finite_row(laplacian):
    pairs = se.eigenpairs(union(path(2), path(1)), 1, laplacian=laplacian)
    assert_allclose(np.abs(pairs.vectors[:, 0]), [0.5**0.5, 0.5**0.5, 0])
    assert pairs.row_mask.tolist() == [True, True, False]


def test_the_trivial_random_walk_vector_is_constant():
    assert_allclose(se.eigenpairs(star(8), 1, laplacian="rw", include_zero=True).vectors, 0.25)


def test_a_long_path():
    pairs = se.eigenpairs(path(2000), 2)
    assert_allclose(pairs.values, [1.234935e-6, 4.939737e-6], rtol=1e-6)
    assert np.count_nonzero(np.diff(pairs.vectors[:, 0] > 0)) == 1


def test_a_weak_bridge_does_not_split_a_component():
    pairs = se.eigenpairs(gallery.barbell(clique(5), 1e-8), 2)
    assert pairs.n_zero == 1
    assert_allclose(pairs.values, [1e-9, 1.25], rtol=1e-5)
