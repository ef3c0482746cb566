"""Results that stay on the device."""

import numpy as np
import pytest

import spectral_engine as se
from tests import gallery

GRAPH = gallery.union(gallery.random_graph(1200, 6, 0), gallery.path(1), gallery.path(12), gallery.clique(3))


@pytest.mark.parametrize("graph", [GRAPH, gallery.path(9)], ids=["iterative", "dense"])
def test_torch_takes_kept_vectors_without_a_copy(cupy, graph):
    torch = pytest.importorskip("torch")
    kept = se.eigenpairs(graph, k=5, device="cuda", dtype="float32", keep_on_device=True)
    assert isinstance(kept.vectors, cupy.ndarray)
    if kept.vectors.__dlpack_device__()[0] != 1 and not torch.cuda.is_available():
        pytest.skip("this build of PyTorch has no CUDA")
    tensor = torch.from_dlpack(kept.vectors)
    assert tensor.data_ptr() == kept.vectors.data.ptr
    fetched = se.eigenpairs(graph, k=5, device="cuda", dtype="float32").vectors
    assert np.array_equal(tensor.cpu().numpy(), fetched)
    assert np.array_equal(kept.to_host().vectors, fetched)


def test_vectors_made_on_the_cpu_stay_there():
    assert isinstance(se.eigenpairs(GRAPH, k=2, device="cpu", keep_on_device=True).vectors, np.ndarray)


@pytest.mark.parametrize("components", ["all", "each"])
@pytest.mark.parametrize(("standardize", "t"), [("none", 2), ("center", 2), ("rms", 2), ("zscore", 0)])
def test_coordinates_made_on_the_device_equal_the_hosts(cupy, components, standardize, t):
    encoding = {"standardize": standardize, "t": t}
    kept = se.embed(GRAPH, k=6, components=components, device="cuda", keep_on_device=True, **encoding)
    assert isinstance(kept.coordinates, cupy.ndarray)
    expected = se.embed(kept.eigenpairs, **encoding).coordinates
    assert kept.coordinates.dtype == expected.dtype
    np.testing.assert_allclose(kept.coordinates.get(), expected, rtol=1e-6, atol=1e-12)


def test_a_kept_embedding_can_be_saved(cupy, tmp_path):
    kept = se.embed(GRAPH, k=3, device="cuda", keep_on_device=True)
    kept.save(tmp_path / "kept.zarr")
    loaded = se.load(tmp_path / "kept.zarr")
    assert np.array_equal(loaded.coordinates, kept.coordinates.get())
    assert np.array_equal(loaded.eigenpairs.vectors, kept.eigenpairs.vectors.get())
    assert loaded.eigenpairs.work == kept.eigenpairs.work
