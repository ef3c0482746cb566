"""Elimination, whole or with a core, solves the system that it claims to."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from spectral_engine.factor import Factor, analyse, numeric, ordering
from spectral_engine.spaces.cpu import CpuSpace
from tests.gallery import communities, path, product, random_graph, reweighted
from tests.operators import operator_of


@given(
    n=st.integers(2, 1500),
    degree=st.sampled_from([2, 3, 8]),
    shift=st.sampled_from([0, 1e-3]),
    in_slices=st.booleans(),
    root=st.sampled_from([1, 300]),
    lapack_fails=st.booleans(),
    seed=st.integers(0, 99),
)
def test_solutions_satisfy_the_system(n, degree, shift, in_slices, root, lapack_fails, seed):
    laplacian, matrix = operator_of(reweighted(random_graph(n, degree, seed), seed % 4, seed))
    with pytest.MonkeyPatch.context() as patch:
        if in_slices:
            patch.setattr(ordering, "_SLICE", 500)
            patch.setattr(numeric, "_SLICE", 500)
        patch.setattr(numeric, "_LEAST_ROOT", root)
        if lapack_fails:
            patch.setattr(numeric.lapack, "dpotrf", lambda matrix, **_: (matrix, 1))
        factor = Factor.of(laplacian, analyse(laplacian, 10**9), shift, np.float64)
    space = CpuSpace(laplacian)
    right = space.apply(space.random(np.random.default_rng(seed), np.float64))
    solution = space.to_host(space.inverse(factor).solve(right, 1e-12, 1e12))
    assert_allclose(matrix @ solution + shift * solution, space.to_host(right), atol=1e-8)


@pytest.mark.parametrize(("graph", "most_per_node"), [(path(5000), 1), (product(path(100), path(100)), 25)])
def test_planar_graphs_are_eliminated_whole_with_little_fill(graph, most_per_node):
    pattern = analyse(operator_of(graph)[0], 10**9)
    assert pattern.eliminated == graph.shape[0]
    assert len(pattern.place) <= most_per_node * graph.shape[0]


def test_loosely_linked_groups_in_the_core_cost_few_iterations():
    laplacian = operator_of(communities(60, 400, seed=0))[0]
    pattern, space = analyse(laplacian, 10**9), CpuSpace(laplacian)
    inverse = space.inverse(Factor.of(laplacian, pattern, 0, np.float32))
    inverse.solve(space.apply(space.random(np.random.default_rng(0), np.float32)), 1e-5, 1e12)
    assert pattern.eliminated < laplacian.size / 2
    assert inverse.cost < 400 * laplacian.product_cost
