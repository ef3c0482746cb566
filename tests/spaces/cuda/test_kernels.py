"""Each operation of the space, against the CPU's kernels or plain NumPy."""

import numpy as np
import pytest

import spectral_engine as se
from spectral_engine.solvers.filters import PolynomialFilter
from spectral_engine.spaces.cpu import CpuSpace
from spectral_engine.spaces.cuda.source import SEGMENT, WIDTH
from tests import gallery
from tests.spaces.cuda.graphs import laplacian_of, with_hubs

PRECISIONS = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def random_panels(space, count, dtype, seed=0):
    """The same entries on the host and on the device."""
    hosts = np.random.default_rng(seed).standard_normal((count, space.laplacian.size, WIDTH)).astype(dtype)
    return hosts.astype(float), [space.from_host(host, dtype) for host in hosts]


def assert_close(actual, expected, dtype, roundings=20):
    atol = roundings * np.finfo(dtype).eps * np.abs(expected).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=atol, equal_nan=False)


def on_cpu(laplacian, recurrence, columns, dtype):
    space = CpuSpace(laplacian)
    panels = [space.from_host(part, dtype) for part in np.hsplit(columns, WIDTH // space.width)]
    return np.hstack([space.to_host(space.recur(panel, recurrence)) for panel in panels])


@PRECISIONS
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", ["sym", "unsigned"])
def test_steps_match_the_cpu_kernel(cupy, cuda_space, dtype, weighted, kind):
    graph = with_hubs(2500, [SEGMENT - 1, SEGMENT, SEGMENT + 1, 2 * SEGMENT, 2 * SEGMENT + 1, 2400])
    laplacian = laplacian_of(gallery.reweighted(graph, 3, 0) if weighted else graph, kind)
    space = cuda_space(laplacian)
    (host,), (x,) = random_panels(space, 1, dtype)
    # From the third step on, the output overwrites `previous`.
    recurrence = np.array([[1, 0, 0, 0], [-0.7, 0.4, 0.3, 0], [0.5, -1, 0, 0.2], [-0.9, 0.8, -0.6, 1.5]])
    assert_close(space.recur(x, recurrence).get(), on_cpu(laplacian, recurrence, host, dtype), dtype)
    assert np.array_equal(x.get(), host)


def test_a_hub_of_degree_100_000_is_summed_accurately(cupy, cuda_space):
    laplacian = laplacian_of(gallery.star(100_000))
    space, hub = cuda_space(laplacian), np.diff(laplacian.indptr).argmax()
    host = np.random.default_rng(0).random((laplacian.size, WIDTH)).astype(np.float32)
    host[hub] = 0
    image = space.apply(space.from_host(host, np.float32)).get()
    assert_close(image[hub], -host.sum(axis=0, dtype=float) / 100_000, np.float32, roundings=4)


def test_the_difference_form_sends_constants_to_exact_zeros(cupy, cuda_space):
    space = cuda_space(laplacian_of(gallery.reweighted(with_hubs(300, [200]), 4, 0)))
    assert not space.apply(space.from_host(np.full((1, WIDTH), 0.3), np.float32)).get().any()


@PRECISIONS
@pytest.mark.parametrize("size", [5, 128, 129, 3001])
def test_products_match_numpy(cupy, cuda_space, dtype, size):
    space = cuda_space(laplacian_of(gallery.random_graph(size, 4, 0)))
    hosts, panels = random_panels(space, 5, dtype)
    weighted = space.laplacian.mass[:, None] * hosts
    assert_close(space.gram(panels[:4], panels[3:]), np.hstack(hosts[:4]).T @ np.hstack(weighted[3:]), dtype)
    assert_close(space.dots(panels[0], panels[1]), (weighted[0] * hosts[1]).sum(axis=0), dtype)
    factors = np.linspace(-1, 2, WIDTH)
    assert_close(
        space.blend(factors, panels[0], -2, panels[1]).get(), factors * hosts[0] - 2 * hosts[1], dtype
    )


@PRECISIONS
@pytest.mark.parametrize("size", [5, 128, 1001])
@pytest.mark.parametrize(("outputs", "reused"), [(1, []), (1, [2]), (3, [0, 1, 2]), (2, [2, 0, 1]), (4, [1])])
def test_combinations_may_overwrite_their_inputs(cupy, cuda_space, dtype, size, outputs, reused):
    space = cuda_space(laplacian_of(gallery.path(size)))
    hosts, panels = random_panels(space, 3, dtype)
    coefficients = np.random.default_rng(1).standard_normal((outputs * WIDTH, 3 * WIDTH)).T
    out = space.combine(panels, coefficients, [panels[i] for i in reused])
    assert_close(np.hstack([panel.get() for panel in out]), np.hstack(hosts) @ coefficients, dtype)
    assert all(panel is panels[i] for panel, i in zip(out, reused, strict=False))


def test_float32_sums_stay_accurate_over_a_million_rows(cupy, cuda_space):
    space = cuda_space(laplacian_of(gallery.cycle(1_000_000)))
    space._scratch = 0  # the worst case: one thread block sums all rows
    row = np.linspace(0.1, 1, WIDTH, dtype=np.float32)  # equal terms, whose rounding errors add up
    panel, exact = space.from_host(row[None], np.float32), 2e6 * np.outer(row.astype(float), row)
    np.testing.assert_allclose(space.gram([panel], [panel]), exact, rtol=4e-6)
    np.testing.assert_allclose(space.dots(panel, panel), np.diag(exact), rtol=2e-7)


@PRECISIONS
def test_random_panels_are_white_in_the_mass(cupy, cuda_space, dtype):
    space, rng = cuda_space(laplacian_of(with_hubs(4000, [500]))), np.random.default_rng(0)
    block = [space.random(rng, dtype), space.random(rng, dtype)]
    np.testing.assert_allclose(space.gram(block, block) / 4000, np.eye(2 * WIDTH), atol=0.08)


def test_sums_repeat_bit_for_bit(cupy, cuda_space):
    space = cuda_space(laplacian_of(with_hubs(3000, [100, 2900])))
    _, (x, y) = random_panels(space, 2, np.float32)
    runs = [(space.apply(x).get(), space.gram([x, y], [y]), space.dots(x, y)) for _ in range(8)]
    assert all(np.array_equal(a, b) for run in runs for a, b in zip(run, runs[0], strict=True))


def test_a_filter_neither_waits_nor_transfers(standin, cuda_space):
    space = cuda_space(laplacian_of(with_hubs(300, [200])))
    filter = PolynomialFilter(space, np.float32, cut=0.1, degree=20)
    single, double = (random_panels(space, 1, dtype)[1][0] for dtype in (np.float32, np.float64))
    standin.device.reset()
    filter.apply(single), filter.precondition(double)
    assert standin.device.events == {"launches": 2 * 2 * 20}


def test_a_whole_block_takes_one_wait_and_no_copy(standin, cuda_space):
    space = cuda_space(laplacian_of(gallery.path(5000)))
    panels, device = random_panels(space, 12, np.float32)[1], standin.device
    device.reset()
    space.gram(panels, panels[:2])
    space.combine(panels, np.ones((12 * WIDTH, 8 * WIDTH)), panels)
    assert (device.events["launches"], device.events["waits"]) == (3, 1)
    assert device.peak - device.used < 3 * panels[0].memory.nbytes


def test_blocks_stay_on_the_device_throughout_a_solve(standin):
    graph = gallery.communities(10, 800, 0)
    se.eigenpairs(graph, k=4, device="cuda", keep_on_device=True)
    assert standin.device.events["bytes down"] < 8000 * WIDTH * 4  # all together, less than one panel
    assert standin.device.events["bytes up"] < 2 * 8000 * WIDTH * 8
