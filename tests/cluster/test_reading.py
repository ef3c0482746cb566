"""The workers' graph is the ordinary reader's, or else both refuse alike."""

import gzip
import zipfile

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import get_task_stream
from numpy.testing import assert_array_equal

import spectral_engine as se

RNG = np.random.default_rng(0)
U, V = RNG.integers(1, 90, (2, 400)) * 7
W = RNG.integers(0, 9, 400) / 4  # with zeros, and with sums that no order rounds


def rows(template, u=U, v=V, w=W):
    return "".join(template.format(*row) + "\n" for row in zip(u, v, w, strict=True))


IN_PARTS = {
    "snap": "# A graph\n# FromNodeId\tToNodeId\n" + rows("{}\t{}") + "# the end",
    "weighted": rows("{} {} {}"),
    "weights of one": rows("{} {} 1", *np.unique([U, V], axis=1), W[: len(np.unique([U, V], axis=1).T)]),
    "header and title": "Exported edges\n\nweight,target,source\n" + rows("{2},{0},{1}"),
    "windows": "\ufeff" + rows("{},{}").replace("\n", "\r\n"),
    "no last line end": rows("{} {}").rstrip(),
    "one late name": rows("{} {}") + "007 7\n",
    "negative": rows("-{} {}"),
    "beyond 64 bits": rows("{} {}") + f"{2**70} 7\n",
    "unsigned": rows("{} {}") + f"{2**63} 7\n",
    "quoted names": "source,target\n" + rows('"é, {}","é, {}"'),
    "marks within": "from,to\n" + rows("\ufeff{},\ufeff{}"),
}
WHOLE = {
    "floats": rows("{}.0 {}.0"),
    "floats at first": rows("{}.0 {}.0") + "x y\n",
    "decimal commas": rows("{};{};{}").replace(".", ","),
    "quotes over lines": "source,target,note\n" + rows('{},{},"' + "1,2,x\n" * 9 + '"'),
    "tags": rows("#a{},#a{}"),
    "attributes": rows("{} {} {{'weight': {}}}"),
    "matrix market": "%%MatrixMarket matrix coordinate real general\n700 700 400\n" + rows("{} {} {}"),
}
REFUSED = {
    "negative weight": rows("{} {} {}") + "1 2 -3\n",
    "short line": rows("{} {}") + "5\n" + rows("{} {}"),
    "mixed decimal marks": rows("{};{};{}") + rows("{};{};{}").replace(".", ","),
    "timestamps": rows("{} {} {}", w=U + 1_500_000_000),
    "count line": f"{len(np.union1d(U, V))} 400\n" + rows("{} {}"),
    "header among the nodes": "left right\n" + rows("{} {}") + "left 7\n",
    "shared sides": "% bip unweighted\n" + rows("{} {}"),
    "no edges": "# nothing\n" * 200,
}


@pytest.fixture(autouse=True)
def small_parts():
    with dask.config.set({"spectral-engine.part-size": 1001}):
        yield


def assert_same(found, expected):
    for name in ("indptr", "indices", "weights", "node_ids"):
        assert_array_equal(getattr(found, name), getattr(expected, name), strict=True)


def written(folder, text, name="edges.txt"):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize("case", IN_PARTS | WHOLE)
def test_text_gives_the_same_graph(client, tmp_path, case):
    file = written(tmp_path, (IN_PARTS | WHOLE)[case])
    with get_task_stream(client) as stream:
        found, expected = se.read_graph(file, client=client), se.read_graph(file)
    assert_same(found, expected)
    assert found.source == expected.source
    names = [dask.utils.key_split(task["key"]) for task in stream.data]
    assert ("read_whole" in names) == (case in WHOLE)
    assert case in WHOLE or names.count("parse") > 2


@pytest.mark.parametrize("case", REFUSED)
def test_bad_text_gives_the_same_message(client, tmp_path, case):
    file, messages = written(tmp_path, REFUSED[case]), []
    for reader in client, None:
        with pytest.raises(se.InputError) as caught:
            se.read_graph(file, client=reader)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


@pytest.mark.parametrize("options", [{"weights": "none"}, {"columns": "2,1"}, {"bipartite": True}])
def test_options_reach_the_workers(client, tmp_path, options):
    file = written(tmp_path, IN_PARTS["weighted"])
    assert_same(se.read_graph(file, client=client, **options), se.read_graph(file, **options))


def test_archives_and_urls(client, tmp_path):
    file = written(tmp_path, IN_PARTS["snap"])
    with zipfile.ZipFile(tmp_path / "edges.zip", "w") as archive:
        archive.write(file, "inner.txt")
    for name in tmp_path / "edges.zip", file.as_uri(), f"zip://inner.txt::{tmp_path}/edges.zip":
        assert_same(se.read_graph(name, client=client), se.read_graph(file))


@pytest.mark.parametrize("template", ["{},{},{}", "{}.0,{}.0,{}"])
def test_parts_are_read_as_if_joined(client, tmp_path, template):
    header, folder = "source,target,weight\n", tmp_path / "parts"
    texts = [
        header + rows(template, U[part], V[part], W[part]) for part in np.split(np.arange(400), [150, 160])
    ]
    folder.mkdir()
    written(folder, texts[0].rstrip(), "part-0.csv")
    written(folder, texts[1], "part-1.csv")
    (folder / "part-2.csv.gz").write_bytes(gzip.compress(texts[2].encode()))
    written(folder, "", "part-3.csv")
    written(folder, "done", "_SUCCESS")
    for name in folder, folder / "part-*":
        assert_same(se.read_graph(name, client=client), se.read_graph(written(tmp_path, "".join(texts))))
    written(folder, header + "1,2,-1\n", "part-4.csv")
    with pytest.raises(se.InputError, match="line 2: the weight -1 is negative"):
        se.read_graph(folder, client=client)


@pytest.mark.parametrize("kind", [int, str])
def test_parquet_and_dask_frames(client, tmp_path, kind):
    frame = pd.DataFrame({"weight": W, "src": U.astype(kind), "dst": V.astype(kind)})
    frame.to_parquet(tmp_path / "one.parquet", row_group_size=64)
    expected, lazy = se.read_graph(tmp_path / "one.parquet"), dd.from_pandas(frame, npartitions=3)
    lazy.to_parquet(tmp_path / "parts", write_index=False)
    for source in tmp_path / "one.parquet", tmp_path / "parts", lazy:
        assert_same(se.as_graph(source, client=client), expected)
    with pytest.raises(se.InputError, match=r"partition \d: row \d+: the weight"):
        se.as_graph(lazy.assign(weight=-lazy.weight), client=client)


def test_a_name_that_matches_nothing_is_refused(client, tmp_path):
    with pytest.raises(se.InputError, match="no such file"):
        se.read_graph(tmp_path / "part-*", client=client)


def test_a_real_graph_end_to_end(client, shared_data):
    file = shared_data / "graphs" / "ca-GrQc.txt.xz"
    found, expected = se.embed(file, 8, client=client), se.embed(file, 8)
    assert found.provenance["graph"] == expected.provenance["graph"]
    np.testing.assert_allclose(found.eigenvalues, expected.eigenvalues, rtol=1e-6)
