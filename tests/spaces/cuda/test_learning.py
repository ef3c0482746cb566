"""Batches and encodings on the device, against the host."""

import numpy as np
import pytest

import spectral_engine as se
from tests import gallery
from tests.contract import check_contract

GRAPH = gallery.union(gallery.random_graph(40, 6, 0), gallery.path(1), gallery.path(12), gallery.clique(3))


@pytest.mark.parametrize("laplacian", ["rw", "unsigned"])
def test_a_batch_meets_the_contract_and_agrees_with_the_hosts(cupy, laplacian):
    graphs = [gallery.path(9), GRAPH, gallery.cycle(6), gallery.path(9), gallery.random_graph(600, 6, 0)]
    found = se.eigenpairs_batch([*graphs, gallery.path(1)], 3, laplacian=laplacian, device="cuda")
    expected = se.eigenpairs_batch([*graphs, gallery.path(1)], 3, laplacian=laplacian, device="cpu")
    assert found.device == "cuda"
    for graph, pairs in zip(graphs, found, strict=False):
        check_contract(graph, pairs)
    assert np.array_equal(found.mask, expected.mask)
    np.testing.assert_allclose(found[0].vectors, expected[0].vectors, atol=1e-10)


def test_equally_large_graphs_go_to_the_device_together(standin):
    se.eigenpairs_batch([gallery.path(5), gallery.cycle(7)] * 50, 3, device="cuda")
    assert standin.device.events["eigh"] == 2


@pytest.mark.parametrize("components", ["all", "each"])
@pytest.mark.parametrize("encoding", ["squares", "psi", "heat"])
def test_encodings_made_on_the_device_equal_the_hosts(cupy, components, encoding):
    options = {"encoding": encoding, "standardize": "center", "t": "auto"}
    kept = se.embed(GRAPH, k=4, components=components, device="cuda", keep_on_device=True, **options)
    assert isinstance(kept.coordinates, cupy.ndarray)
    expected = se.embed(kept.eigenpairs, **options).coordinates
    np.testing.assert_allclose(kept.coordinates.get(), expected, rtol=1e-6, atol=1e-12)


def test_perturbations_and_distances_on_the_device_equal_the_hosts(cupy):
    kept = se.eigenpairs(GRAPH, k=4, components="each", device="cuda", keep_on_device=True)
    turned, expected = (se.perturb(pairs, flip=0.5, rotation=1, seed=0) for pairs in (kept, kept.to_host()))
    np.testing.assert_allclose(turned.vectors.get(), expected.vectors, atol=1e-14)
    ends = [(0, 7), (3, 45), (40, 41)]
    np.testing.assert_allclose(
        se.diffusion_distances(kept, ends), se.diffusion_distances(kept.to_host(), ends)
    )
    exact = [se.diffusion_distances(GRAPH, ends, 2, device=device) for device in ("cuda", "cpu")]
    np.testing.assert_allclose(*exact, rtol=1e-10)
