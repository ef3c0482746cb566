"""Each solver's invariant, and the driver's recovery from bad choices."""

from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spectral_engine as se
from spectral_engine.solvers.filters import PolynomialFilter
from spectral_engine.solvers.lanczos import Lanczos
from spectral_engine.solvers.orthogonal import orthonormalize
from spectral_engine.solvers.planner import Planner
from spectral_engine.solvers.probe import Probe
from spectral_engine.spaces.cpu import CpuSpace
from tests.contract import check_contract, check_vectors
from tests.gallery import path, product, random_graph
from tests.operators import operator_of

GRID = product(path(30), path(37))


@pytest.fixture
def space():
    return CpuSpace(operator_of(GRID)[0])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def spectrum():
    return np.sort(np.linalg.eigvals(operator_of(GRID)[1].toarray()).real)


def host(space, block):
    return np.hstack([space.to_host(panel) for panel in block]).astype(float)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("fresh_columns", [0, 3, 16])
def test_orthonormalisation_survives_loss_of_rank(space, rng, dtype, fresh_columns):
    basis = orthonormalize(space, [space.random(rng, dtype)], [], rng)[0]
    mixing = np.vstack([rng.standard_normal((16, 16)), np.diag(np.arange(16) < fresh_columns)])
    mixing[:, -1] = 0
    block = space.combine([*basis, space.random(rng, dtype)], mixing)
    before, eps = host(space, block), np.finfo(dtype).eps
    block, overlap, factor = orthonormalize(space, block, basis, rng)
    assert_allclose(space.gram(basis + block, basis + block), np.eye(32), atol=200 * eps)
    assert_allclose(host(space, basis + block) @ np.vstack([overlap, factor]), before, atol=200 * eps)


def test_the_lanczos_relation_holds_across_restarts(space, rng):
    filter = PolynomialFilter(space, np.float64, cut=0.1, degree=3)
    for state in islice(Lanczos(block=1, keep=2, capacity=5).iterate(space, filter.apply, 8, "f8", rng), 6):
        vectors, images = (
            host(space, block) @ state.rotation for block in (state.basis, map(filter.apply, state.basis))
        )
        assert_allclose(
            images, vectors * state.values + host(space, state.frontier) @ state.leakage, atol=1e-13
        )
        assert len(state.basis) <= 5
    assert state.cycle >= 1


def test_a_filter_inverts_its_own_response(space):
    filter, eigenvalues = PolynomialFilter(space, np.float32, cut=0.01, degree=30), np.linspace(1e-4, 0.01, 9)
    assert_allclose(filter.eigenvalues(filter._response(eigenvalues)), eigenvalues, rtol=1e-8)
    assert np.isinf(filter.eigenvalues(filter._response(np.linspace(0.1, 2, 500)))).all()


@pytest.mark.parametrize("count", [20, 150])
def test_the_probe_locates_an_eigenvalue(space, rng, spectrum, count):
    probe = Probe(space, np.float32, rng)
    assert probe.advance(count, max_steps=200)
    assert 0.7 < probe.eigenvalue(count) / spectrum[count] < 1.6


@pytest.mark.parametrize(
    ("graph", "filter"),
    [
        (path(20_000), "inverse"),
        (random_graph(20_000, 2, 0), "inverse"),
        (random_graph(20_000, 10, 0), "polynomial"),
    ],
)
def test_the_filter_follows_the_graph(graph, filter):
    assert se.eigenpairs(graph, 8).work.method == f"lanczos, {filter} filter"


@pytest.mark.parametrize(("cut", "degree"), [(1e-4, 300), (1.5, 2), (0.08, 34)])
def test_recovery_from_a_bad_polynomial(monkeypatch, cut, degree):
    monkeypatch.setattr(Planner, "first", lambda self: PolynomialFilter(self._space, np.float32, cut, degree))
    check_contract(GRID, se.eigenpairs(GRID, 40))


def test_a_smaller_basis_when_memory_is_short(monkeypatch):
    graph, held = product(path(300), path(301)), []
    panel_bytes, gram = 64 * graph.shape[0], CpuSpace.gram
    monkeypatch.setattr(CpuSpace, "free_bytes", lambda _: 15 * panel_bytes)
    monkeypatch.setattr(
        CpuSpace, "gram", lambda self, left, right: held.append(len(left)) or gram(self, left, right)
    )
    pairs = se.eigenpairs(graph, 40, filter="polynomial")
    check_vectors(graph, "sym", pairs.values, pairs.vectors, 1e-4)
    assert max(held) <= 9
