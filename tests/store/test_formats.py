"""What is saved comes back exactly, through `load` and through each format's usual reader."""

import csv
import json
import tempfile
from dataclasses import fields
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import zarr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from pyarrow import parquet
from scipy import sparse

import spectral_engine as se
from spectral_engine.store import is_output


def embedding_with(ids, dtype=object, width=1):
    n = len(ids)
    return se.Embedding(
        coordinates=np.random.default_rng(0).standard_normal((n, width), np.float32),
        node_ids=np.fromiter(ids, dtype, n),
        eigenvalues=np.ones(width),
        mask=np.ones(width, bool),
        component=np.zeros(n, np.int32),
        row_mask=np.ones(n, bool),
    )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("components", ["all", "each"])
def test_round_trip(out, dtype, components):
    graph = nx.disjoint_union_all([nx.path_graph(n) for n in (20, 3, 1)])
    saved = se.embed(graph, k=4, t=2, dtype=dtype, components=components)
    saved.save(out)
    loaded = se.load(out)
    for name in ("coordinates", "node_ids", "component", "row_mask"):
        assert_array_equal(getattr(loaded, name), getattr(saved, name), strict=True)
    if out.suffix == ".csv":
        assert np.isnan(loaded.eigenvalues).all()
    else:
        assert_array_equal(loaded.eigenvalues, saved.eigenvalues, strict=True)
        assert_array_equal(loaded.mask, saved.mask, strict=True)
        assert loaded.provenance == saved.provenance
    if out.suffix == ".zarr":
        for field in fields(se.Eigenpairs):
            assert_equal(getattr(loaded.eigenpairs, field.name), getattr(saved.eigenpairs, field.name))
    assert list(out.parent.iterdir()) == [out]


def test_rows_span_chunks(out):
    saved = embedding_with([f"n{row}" for row in range(9000)], width=40 if out.suffix == ".csv" else 500)
    saved.save(out)
    assert_array_equal(se.load(out).coordinates, saved.coordinates)
    assert_array_equal(se.load(out).node_ids, saved.node_ids)


@pytest.mark.parametrize(
    ("ids", "dtype"),
    [
        ([-5, 0, 2**53 + 1, 2**63 - 1, -(2**63)], np.int64),
        ([1, 2**64 - 1], np.uint64),
        (["1", "2"], object),
        (
            ["007", "7", "NA", "null", "", " a ", "Zoë", "a,b", 'say "x"', "a\nb", "a\r\nb", "'q", "=1+1"],
            object,
        ),
        (["a", "a\0", "\udc80"], object),
        ([(0, 1), (np.int64(1), ("a", 2.5)), ()], object),
        ([1, "1", 1.5, 2**70], object),
    ],
)
def test_ids_are_exact(out, ids, dtype):
    embedding_with(ids, dtype).save(out)
    loaded = se.load(out).node_ids
    assert loaded.dtype == dtype
    assert loaded.tolist() == ids


@given(st.lists(st.text(), min_size=1, unique=True), st.sampled_from([".zarr", ".npz", ".parquet", ".csv"]))
def test_any_names_are_exact(ids, suffix):
    with tempfile.TemporaryDirectory() as folder:
        embedding_with(ids).save(f"{folder}/out{suffix}")
        assert se.load(f"{folder}/out{suffix}").node_ids.tolist() == ids


def test_ids_that_would_need_pickle_are_refused(out):
    with pytest.raises(se.InputError, match="relabel"):
        embedding_with([frozenset([1])]).save(out)
    assert not list(out.parent.iterdir())


@pytest.mark.parametrize("ids", [[3, 10**14], ["ann", "Bob Müller"]])
def test_the_usual_readers_see_plain_data(out, ids):
    saved = embedding_with(ids, type(ids[0]) if ids[0] == 3 else object, width=2)
    saved.save(out)
    if out.suffix in (".npz", ".zarr"):
        arrays = dict(np.load(out)) if out.suffix == ".npz" else zarr.open_group(out, mode="r")
        node_ids, coordinates = arrays["node_ids"][:], arrays["coordinates"][:]
        assert_array_equal(arrays["eigenvalues"][:], saved.eigenvalues)
    else:
        frame = pd.read_csv(out) if out.suffix == ".csv" else pd.read_parquet(out)
        assert list(frame) == ["node_id", "component", "row_mask", "x1", "x2"]
        node_ids, coordinates = frame["node_id"], frame[["x1", "x2"]].to_numpy(np.float32)
    assert node_ids.tolist() == ids
    assert_array_equal(coordinates, saved.coordinates)


def test_parquet_metadata_holds_the_eigenvalues(old, tmp_path):
    old.save(tmp_path / "out.parquet")
    header = json.loads(parquet.read_schema(tmp_path / "out.parquet").metadata[b"spectral_engine"])
    assert header["eigenvalues"] == old.eigenvalues.tolist()


def test_csv_marks_only_the_ids_that_a_spreadsheet_would_change(tmp_path):
    def cells(ids, dtype):
        embedding_with(ids, dtype).save(tmp_path / "out.csv", overwrite=True)
        with open(tmp_path / "out.csv", newline="") as file:
            return [row["node_id"] for row in csv.DictReader(file)]

    fragile = [
        "=A1",
        "+1",
        "-x",
        "@SUM(1)",
        "\t=1",
        " =1",
        "007",
        "1e5",
        "1/2",
        "TRUE",
        "MARCH1",
        "Sep-2",
        "'a",
    ]
    safe = ["alice", "Émile", "_x", "Mark1", "March", "TP53", "a=b"]
    assert cells(fragile + safe, object) == ["'" + name for name in fragile] + safe
    assert cells([-3, 10**15 - 1, 10**15], np.int64) == ["-3", "999999999999999", "'1000000000000000"]


def test_the_documented_pandas_recipe_restores_names(tmp_path):
    ids = ["007", "NA", "=1", "'tis"]
    embedding_with(ids).save(tmp_path / "out.csv")
    converters = {"node_id": lambda cell: cell.removeprefix("'")}
    frame = pd.read_csv(tmp_path / "out.csv", keep_default_na=False, converters=converters)
    assert frame["node_id"].tolist() == ids


def test_graphs_with_our_suffixes_are_not_outputs(tmp_path):
    edges = pd.DataFrame({"node_id": [0, 1], "target": [1, 2]})
    edges.to_csv(tmp_path / "graph.csv", index=False)
    edges.to_parquet(tmp_path / "graph.parquet")
    sparse.save_npz(tmp_path / "graph.npz", sparse.eye_array(3, format="csr"))
    for path in tmp_path.iterdir():
        assert not is_output(path)
        with pytest.raises(se.InputError, match="not an output"):
            se.load(path)


def test_the_version_1_store_still_opens():
    """A path of 9 nodes named a to i, and the edge y-z; embedded with k=3, t=2."""
    store = Path(__file__).with_name("version1.zarr")
    loaded = se.load(store)
    angles = np.pi * np.arange(1, 4) / 8
    vectors = np.vstack([np.cos(np.outer(np.arange(9), angles)) / np.sqrt(8), np.zeros((2, 3))])
    assert loaded.node_ids.tolist() == list("abcdefghiyz")
    assert_array_equal(loaded.row_mask, np.arange(11) < 9)
    assert_allclose(loaded.eigenvalues, 1 - np.cos(angles))
    assert_allclose(abs(loaded.coordinates), np.exp(-2 * loaded.eigenvalues) * abs(vectors), atol=1e-7)
    assert_allclose(abs(se.embed(store, band=(2, 3), t=0).coordinates), abs(vectors[:, 1:]), atol=1e-7)
