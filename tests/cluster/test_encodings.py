"""Encodings on row chunks, against the same eigenpairs in memory."""

from dataclasses import replace

import numpy as np
import pytest

import spectral_engine as se
from tests import gallery

GRAPH = gallery.union(gallery.random_graph(700, 6, 0), gallery.path(1), gallery.path(40), gallery.cycle(6))


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    for module in ("cluster.vectors", "encoding.rowwise", "store.zarr_store"):
        monkeypatch.setattr(f"spectral_engine.{module}.CHUNK_ENTRIES", 1500)


@pytest.mark.parametrize("components", ["all", "each"])
def test_lazy_encodings_equal_eager_ones(client, tmp_path, components):
    lazy = se.eigenpairs(GRAPH, k=4, components=components, client=client)
    eager = replace(lazy, vectors=lazy.vectors.compute())
    for encoding in ("squares", "psi", "heat"):
        found, expected = (
            se.embed(x, encoding=encoding, t="auto", standardize="center") for x in (lazy, eager)
        )
        assert found.coordinates.numblocks[0] > 1
        found.save(path := tmp_path / f"{encoding}.zarr")
        np.testing.assert_allclose(se.open_rows(path)[:], expected.coordinates, rtol=1e-5, atol=1e-12)
    turned = [se.perturb(pairs, flip=0.5, rotation=1, seed=0).vectors for pairs in (lazy, eager)]
    np.testing.assert_allclose(*turned, atol=1e-14)
    ends = [(0, 699), (705, 720), (3, 745)]
    assert np.array_equal(se.diffusion_distances(lazy, ends), se.diffusion_distances(eager, ends))


def test_the_workers_take_heat_kernel_products(client):
    ends = [(0, 699), (705, 720), (3, 700)]
    found = se.diffusion_distances(GRAPH, ends, 3, client=client)
    np.testing.assert_allclose(found, se.diffusion_distances(GRAPH, ends, 3), rtol=1e-10)
