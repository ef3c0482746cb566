"""A solve fits the device's memory, or is refused with the size that it needs."""

import re

import numpy as np
import pytest

import spectral_engine as se
from spectral_engine.spaces.cuda.source import WIDTH
from tests import gallery
from tests.contract import check_vectors
from tests.spaces.cuda.graphs import laplacian_of, with_hubs

GRAPH = gallery.communities(10, 120, 0)
PANEL = GRAPH.shape[0] * WIDTH * 8


def test_cached_blocks_count_as_free_and_the_pools_limit_holds(standin, cuda_space):
    space, device = cuda_space(laplacian_of(GRAPH)), standin.device
    before = space.free_bytes()
    panel = space.empty(np.float64)
    assert space.free_bytes() == before - PANEL
    del panel
    assert device.cached >= PANEL
    assert space.free_bytes() == before
    device.limit = device.used + 5 * PANEL
    assert space.free_bytes() == 4 * PANEL  # one is set aside for partial results


@pytest.mark.parametrize("weighted", [False, True])
def test_the_graphs_size_is_known_before_the_upload(standin, weighted):
    from spectral_engine.spaces.cuda.step import DeviceLaplacian

    graph = with_hubs(20_000, [100, 15_000])
    laplacian = laplacian_of(gallery.reweighted(graph, 1, 0) if weighted else graph)
    before = standin.device.used
    DeviceLaplacian(laplacian)
    assert standin.device.peak - before == pytest.approx(DeviceLaplacian.bytes_for(laplacian), rel=0.01)


def test_a_refusal_comes_before_any_upload_and_names_the_size(standin):
    graph = gallery.cycle(200_000)
    standin.device.reset(capacity=10**8)
    with pytest.raises(se.TooLargeError, match=r"on the GPU needs about .* 0\.10 GB is free") as refusal:
        se.eigenpairs(graph, k=32, device="cuda")
    assert float(re.search(r"about (\S+) GB", str(refusal.value))[1]) > 7 * 200_000 * WIDTH * 8 / 1e9
    assert not standin.device.events


@pytest.mark.parametrize("method", ["lanczos", "lobpcg"])
def test_less_memory_means_a_smaller_basis_or_a_refusal_but_never_exhaustion(standin, method):
    device, peaks, refusals = standin.device, [], 0
    for panels in {"lanczos": (100, 9, 8.5, 8), "lobpcg": (14, 13, 12, 9)}[method]:
        device.reset(capacity=int(panels * PANEL))
        try:
            pairs = se.eigenpairs(GRAPH, k=40, device="cuda", method=method)
        except se.TooLargeError:
            refusals += 1
        else:
            check_vectors(GRAPH, "sym", pairs.values, pairs.vectors, pairs.tol)
            peaks.append(device.peak - device.used)
        assert not device.events["exhaustions"]
    assert refusals
    assert len(peaks) > 1
    assert method == "lobpcg" or peaks[-1] < peaks[0]


def test_a_result_too_large_for_the_device_is_assembled_on_the_host_unless_it_must_stay(standin):
    graph = gallery.union(GRAPH, *[gallery.path(1)] * 20, gallery.from_edges([(0, 1)], n=200_000))
    standin.device.reset(capacity=30 * PANEL)
    pairs = se.eigenpairs(graph, k=4, device="cuda")
    assert pairs.work.device == "cuda"
    check_vectors(graph, "sym", pairs.values, pairs.vectors, pairs.tol)
    with pytest.raises(se.TooLargeError, match="leave out keep_on_device"):
        se.eigenpairs(graph, k=4, device="cuda", keep_on_device=True)


def test_a_solve_gives_its_memory_back(standin):
    before = standin.device.used
    se.eigenpairs(GRAPH, k=4, device="cuda")
    assert standin.device.used == before
