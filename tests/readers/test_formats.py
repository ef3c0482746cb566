import io
import random

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from scipy import sparse
from scipy.io import mmwrite
from scipy.sparse.csgraph import connected_components

from spectral_engine import InputError, TooLargeError, read_graph

KARATE = nx.karate_club_graph()
MATRIX = nx.to_scipy_sparse_array(KARATE)
BANNER = "%%MatrixMarket matrix coordinate real general\n"
METIS = "% sizes, two node weights, edge weights\n4 2 111 2\n1 1 1 2 5\n1 1 1 1 5 3 7\n1 1 1 2 7\n1 1 1\n"
DIMACS = "c roads\np sp 4 3\na 1 2 5\nc back\na 2 1 5\na 2 3 7\n"


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


FILES = {
    "a.mtx": written(lambda file: mmwrite(file, MATRIX, symmetry="symmetric")),
    "b.mtx": written(lambda file: mmwrite(file, sparse.triu(MATRIX) * 1.0)),
    "c.mtx": written(lambda file: mmwrite(file, MATRIX.toarray(), symmetry="symmetric")),
    "d.mtx": written(lambda file: mmwrite(file, np.triu(MATRIX.toarray()))),
    "a.npz": written(lambda file: sparse.save_npz(file, MATRIX)),
    "a.gml": written(lambda file: nx.write_gml(KARATE, file)),
    "a.graphml": written(lambda file: nx.write_graphml(KARATE, file)),
    "a.edgelist": written(lambda file: nx.write_edgelist(KARATE, file)),
    "a.csv": written(lambda file: nx.to_pandas_edgelist(KARATE).to_csv(file)),
    "a.parquet": written(lambda file: parquet.write_table(pa.table(nx.to_pandas_edgelist(KARATE)), file)),
}


@pytest.mark.parametrize("name", FILES)
def test_files_of_other_libraries_are_read_with_or_without_their_suffix(read, name):
    for graph in (read(FILES[name], name), read(FILES[name], "nameless")):
        assert (graph.adjacency() != MATRIX).nnz == 0
        assert (graph.node_ids - name.endswith("mtx")).tolist() == list(range(34))
    assert read(FILES[name], name, weights="none").weights is None


def test_published_files_give_their_published_counts(shared_data):
    folder = shared_data / "formats"
    rows = [line.split("|") for line in (folder / "SOURCES.md").read_text().splitlines() if line[:3] == "| `"]
    assert len(rows) >= 12
    for row in rows:
        name = row[1].strip(" `")
        graph = read_graph(folder / name, weights="none" if name == "west0067.mtx" else None)
        n_components, labels = connected_components(graph.adjacency())
        counts = [graph.n_nodes, graph.source.edges_listed, graph.source.self_loops, graph.n_edges]
        assert [*counts, n_components, np.bincount(labels).max()] == [
            int(n.replace(",", "")) for n in row[5:11]
        ]
    with pytest.raises(InputError, match=r"line \d+.*negative.*--weights none"):
        read_graph(folder / "west0067.mtx")


def test_metis(read, edges_in):
    assert edges_in(METIS, "a.graph") == {(1, 2): 5, (2, 3): 7}
    assert edges_in("3 1\n3\n\n1\n", "a.graph") == {(1, 3): 1}
    assert read(METIS, "a.graph").n_nodes == 4


def test_dimacs_lengths_are_weights_only_on_request(edges_in):
    assert edges_in(DIMACS) == edges_in("p tw 3 2\n1 2\n2 3\n") == {(1, 2): 1, (2, 3): 1}
    assert edges_in(DIMACS, weights="length") == {(1, 2): 5, (2, 3): 7}


def test_rectangular_matrix_as_two_sides(edges_in):
    assert edges_in(BANNER + "1 2 1\n1 2 4\n", bipartite=True) == {("left:1", "right:2"): 4}


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml])
def test_markup_takes_the_heavier_direction_even_if_declared_undirected(edges_in, write):
    listed = nx.MultiDiGraph([("a", "b", {"weight": 2}), ("b", "a", 1, {"weight": 3})])
    text = written(lambda file: write(listed, file)).replace(b"directed 1", b"directed 0")
    assert edges_in(text.replace(b'"directed"', b'"undirected"')) == {("a", "b"): 3}


def test_gml_repeats_add_up(edges_in):
    edge = "edge [ source 0 target 1 value 2 ]"
    assert edges_in(f'graph [ node [ id 0 label "é" ] node [ id 1 label "b" ] {edge} {edge} ]') == {
        ("é", "b"): 4
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mtx", BANNER + "3 3 2\n1 2 1\n", "declares 2 entries.*holds 1"),
        ("a.mtx", BANNER + "3 3 1\n1 4 1\n", "line 3.*1 to 3"),
        ("a.mtx", BANNER + "1 2 1\n1 2 4\n", "--bipartite"),
        ("a.graph", "3 2\n2\n1 3\n", "cut short"),
        ("a.graph", "2 1 1\n2 5\n1\n", "line 3.*missing"),
        ("a.graph", "1 2\n2 3\n3 4\n", "--format edgelist"),
        ("a.gr", "p sp 2 2\na 1 2 1\n", "cut short"),
        ("a.gr", "p sp 2 2\na 1 2 1\nx 1 2 1\n", "line 3"),
        (
            "a.graphml",
            '<!DOCTYPE g [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><graphml>&b;</graphml>',
            "entities",
        ),
        ("a.graphml", '<graphml><graph/><graph><node id="a"/></graph></graphml>', "one flat graph"),
        ("a.gml", "graph [ node [ id 0 ]", "not valid GML"),
        ("a.npz", written(lambda file: np.savez(file, format=np.array([print]))), "save_npz"),
        ("a.parquet", FILES["a.parquet"][:-9], "damaged"),
        ("a.net", "*Vertices 2\n*Edges\n1 2\n", "not read"),
    ],
    ids=lambda value: value if len(value) < 25 else "",
)
def test_faults_are_refused(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.mtx", BANNER + "{0} {0} 1\n1 2 1\n"),
        ("a.graph", "{0} 1\n2\n1\n"),
        ("a.gr", "p sp {0} 1\na 1 2 1\n"),
    ],
)
def test_a_trillion_declared_nodes_are_refused(read, name, text):
    with pytest.raises(TooLargeError, match=r"32,000\.00 GB"):
        read(text.format(10**12), name)


FUZZED = {
    "a.txt": "# c\n1 2 0.5\n2 3 1\n3 1 2\n",
    "a.csv": 'Title\n\nfrom;to;weight\n"a b";c;0,5\nc;d;1\n',
    "b.csv": "ann,bob\nbob,cy\n",
    "a.edgelist": "1 2 {'weight': 2}\n2 3 {}\n",
    "a.mtx": BANNER + "3 3 2\n1 2 1\n2 3 4\n",
    "b.mtx": "%%MatrixMarket matrix array real symmetric\n2 2\n0\n1\n0\n",
    "a.graph": METIS,
    "a.gr": DIMACS,
}


@pytest.mark.parametrize("name", FUZZED)
def test_mutated_files_give_a_sound_graph_or_a_refusal(read, name):
    rng = random.Random(0)
    insertions = [*' \t\n\r,;"#%-.019aé\0\ufeff', "", "", "\n\n", "9" * 20, "nan"]
    n_read = 0
    for _ in range(300):
        text = FUZZED[name]
        for _ in range(rng.randint(1, 4)):
            start = rng.randrange(len(text) + 1)
            text = text[:start] + rng.choice(insertions) + text[start + rng.choice([0, 0, 1, 1, 5, 99]) :]
        try:
            graph = read(text, name)
        except (InputError, TooLargeError):
            continue
        n_read += 1
        adjacency, source = graph.adjacency(), graph.source
        assert (adjacency != adjacency.T).nnz == 0, text
        assert not adjacency.diagonal().any(), text
        assert len(set(graph.node_ids)) == graph.n_nodes, text
        assert source.repeats >= 0, text
    assert 0 < n_read < 300
