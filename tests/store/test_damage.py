"""A damaged output is refused, never read as other numbers."""

import shutil

import numpy as np
import pytest

import spectral_engine as se
from spectral_engine.store import header, zarr_store


@pytest.fixture
def store(old, tmp_path, monkeypatch):
    monkeypatch.setattr(zarr_store, "CHUNK_ENTRIES", 4 * 21)  # two chunks to an array
    old.save(tmp_path / "out.zarr")
    return tmp_path / "out.zarr"


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [flip_a_bit, lambda path: path.unlink()], ids=["altered", "missing"])
def test_every_file_of_a_store_is_checked(store, damage):
    files = [path for path in store.rglob("*") if path.is_file()]
    assert store / "vectors/c/1/0" in files
    for path in files:
        content = path.read_bytes()
        damage(path)
        with pytest.raises(se.InputError, match="damaged"):
            se.load(store)
        path.write_bytes(content)


def test_swapped_chunks_are_refused(store):
    first, second = store / "coordinates/c/0/0", store / "coordinates/c/1/0"
    contents = first.read_bytes(), second.read_bytes()
    first.write_bytes(contents[1])
    second.write_bytes(contents[0])
    with pytest.raises(se.InputError, match=r"coordinates/c/./0 was altered"):
        se.load(store)


def test_an_array_from_another_run_is_refused(store, old):
    other = store.with_name("other.zarr")
    se.embed(old, t=1).save(other)
    shutil.copytree(other / "coordinates", store / "coordinates", dirs_exist_ok=True)
    with pytest.raises(se.InputError, match="altered"):
        se.load(store)


def test_edited_provenance_is_refused(store):
    root = store / "zarr.json"
    root.write_text(root.read_text().replace('"rw"', '"sym"'))
    with pytest.raises(se.InputError, match=r"zarr\.json was altered"):
        se.load(store)


@pytest.mark.parametrize("suffix", [".npz", ".parquet"])
def test_an_altered_file_is_refused(new, tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    new.save(path)
    number = new.coordinates[100, 7].tobytes()
    path.write_bytes(path.read_bytes().replace(number, bytes(4)))
    with pytest.raises(se.InputError, match="damaged"):
        se.load(path)


@pytest.mark.parametrize("suffix", [".npz", ".parquet", ".csv"])
def test_a_truncated_file_is_refused(new, tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    new.save(path)
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(se.InputError, match="damaged"):
        se.load(path)


@pytest.mark.parametrize("suffix", [".zarr", ".npz", ".parquet"])
def test_a_newer_version_is_refused(old, tmp_path, monkeypatch, suffix):
    with monkeypatch.context() as future:
        future.setattr(header, "FORMAT_VERSION", header.FORMAT_VERSION + 1)
        old.save(tmp_path / f"out{suffix}")
    with pytest.raises(se.InputError, match="upgrade spectral-engine"):
        se.load(tmp_path / f"out{suffix}")


def test_pickles_are_not_loaded(old, tmp_path):
    path = tmp_path / "out.npz"
    old.save(path)
    np.savez(path, **dict(np.load(path)) | {"node_ids": old.node_ids.astype(object)})
    with pytest.raises(se.InputError, match="pickle"):
        se.load(path)
