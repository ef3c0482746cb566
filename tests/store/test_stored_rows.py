"""Some rows of a saved embedding, against the whole."""

import pickle

import networkx as nx
import numpy as np
import pytest

import spectral_engine as se
from spectral_engine.store import zarr_store

IDS = np.random.default_rng(0).permutation(50) * 3


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(zarr_store, "CHUNK_ENTRIES", 4 * 16)  # four chunks, the last one short
    embedding = se.embed(nx.path_graph(IDS.tolist()), k=4, t=1)
    embedding.save(tmp_path / "x.zarr")
    return embedding, tmp_path / "x.zarr"


@pytest.mark.parametrize("rows", [[49, 0, 17, 17, -1], slice(10, 40, 3), 5, [], np.array([[1, 2], [40, 3]])])
def test_rows_by_number_and_by_id(saved, rows):
    embedding, path = saved
    embedding.save(path.with_suffix(".parquet"))
    for source in (path, path.with_suffix(".parquet"), embedding):
        stored = pickle.loads(pickle.dumps(se.open_rows(source)))
        assert np.array_equal(stored[rows], embedding.coordinates[rows])
        assert np.array_equal(
            stored.of_nodes(np.ravel(IDS[rows])), embedding.coordinates[rows].reshape(-1, 4)
        )
    assert np.array_equal(se.open_rows(path, "vectors")[rows], embedding.eigenpairs.vectors[rows])


def test_unknown_nodes_and_rows(saved):
    stored = se.open_rows(saved[1])
    assert stored.of_nodes([1, IDS[0], 999], missing="zero").any(axis=1).tolist() == [False, True, False]
    with pytest.raises(se.InputError, match="no node 1, nor 1 more"):
        stored.of_nodes([1, 0, 999])
    with pytest.raises(IndexError, match="0 to 49"):
        stored[[50]]


def test_only_the_chunks_read_matter_and_those_are_checked(saved):
    embedding, path = saved
    stored = se.open_rows(path)
    (path / "coordinates/c/1/0").write_bytes(bytes(256))
    (path / "coordinates/c/2/0").unlink()
    assert np.array_equal(stored[[0, 49]], embedding.coordinates[[0, 49]])
    for row in (20, 40):
        with pytest.raises(se.InputError, match="damaged"):
            stored[[row]]
    se.embed(embedding, t=2).save(path.with_name("other.zarr"))
    path.with_name("other.zarr").joinpath("coordinates/c/0/0").replace(path / "coordinates/c/0/0")
    with pytest.raises(se.InputError, match="altered"):
        stored[[0]]


def test_a_store_of_version_1_opens():
    path = __file__.replace("test_stored_rows.py", "version1.zarr")
    assert np.array_equal(se.open_rows(path)[:], se.load(path).coordinates)
