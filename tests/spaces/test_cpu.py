"""The CPU kernels against NumPy."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from spectral_engine import threads
from spectral_engine.spaces.cpu import CpuSpace
from tests.gallery import random_graph, reweighted
from tests.operators import operator_of


@given(
    n=st.integers(2, 600),
    dtype=st.sampled_from([np.float32, np.float64]),
    weighted=st.booleans(),
    threaded=st.booleans(),
    seed=st.integers(0, 99),
)
def test_every_operation_matches_numpy(n, dtype, weighted, threaded, seed):
    graph, rng = random_graph(n, 5, seed), np.random.default_rng(seed)
    laplacian, matrix = operator_of(reweighted(graph, 2, seed) if weighted else graph)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threads, "_WORK_PER_THREAD", 1 if threaded else 10**9)
        space, mass = CpuSpace(laplacian), laplacian.mass[:, None]
        block = [space.random(rng, dtype) for _ in range(3)]

        def host(*panels):
            return np.hstack([space.to_host(panel) for panel in panels]).astype(float)

        def check(found, expected):
            assert_allclose(found, expected, rtol=0, atol=100 * np.finfo(dtype).eps * np.abs(expected).max())

        x, y, z = map(host, block)
        check(space.gram(block, block[1:]), host(*block).T @ (mass * host(*block[1:])))
        check(space.dots(block[0], block[0]), (mass * x * x).sum(axis=0))

        recurrence = rng.standard_normal((3, 4))
        current = previous = x
        for a, b, c, s in recurrence:
            current, previous = a * matrix @ current + b * current + c * previous + s * x, current
        check(host(space.recur(block[0], recurrence)), current)

        coefficients = rng.standard_normal((48, 32))
        block = space.combine(block, coefficients, reuse=block)
        check(host(*block), np.hstack([x, y, z]) @ coefficients)

        factors, expected = rng.standard_normal(16), host(*block)
        check(
            host(space.blend(factors, block[0], 2, block[1])),
            factors * expected[:, :16] + 2 * expected[:, 16:],
        )


def test_random_panels_favour_no_direction():
    laplacian, _ = operator_of(random_graph(20_000, 6, seed=0))
    space, rng = CpuSpace(laplacian), np.random.default_rng(0)
    block = [space.random(rng, np.float32) for _ in range(2)]
    assert_allclose(space.gram(block, block) / 20_000, np.eye(32), atol=0.04)


def test_a_view_keeps_its_panel_from_being_recycled():
    space, rng = CpuSpace(operator_of(random_graph(50, 4, seed=0))[0]), np.random.default_rng(0)
    view = space.to_host(space.random(rng, np.float32))
    before = view.copy()
    space.random(rng, np.float32)
    assert_array_equal(view, before)


def test_the_kernels_work_without_wide_registers(tmp_path):
    baseline = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    test = f"{__file__}::test_every_operation_matches_numpy"
    subprocess.run([sys.executable, "-m", "pytest", "-q", test], env=os.environ | baseline, check=True)
