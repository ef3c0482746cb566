import doctest
from collections import defaultdict

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from spectral_engine import Graph, InputError, TooLargeError, as_graph, read_graph
from spectral_engine.graph import convert

PATH = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
nodes = st.integers(0, 7)
weighted_edges = st.lists(st.tuples(nodes, nodes, st.integers(0, 200)), min_size=1, max_size=40)


def dense(graph):
    assert (graph.indptr.dtype, graph.indices.dtype) == (np.int64, np.int32)
    assert graph.adjacency().has_canonical_format
    assert graph.weights is None or ((graph.weights > 0).all() and (graph.weights != 1).any())
    return graph.adjacency().toarray().tolist()


def by_the_rules(edges, ids):
    total = defaultdict(float)
    for u, v, weight in edges:
        total[u, v] += weight
    return [[max(total[u, v], total[v, u]) * (u != v) for v in ids] for u in ids]


@given(
    weighted_edges,
    st.sampled_from([int, str, lambda u: u * 2**60 - 5, lambda u: u * 2**61, lambda u: u * 10**30]),
)
def test_lists_add_repeats_and_take_the_heavier_direction(edges, rename):
    edges = [(rename(u), rename(v), weight) for u, v, weight in edges]
    ids = sorted({node for edge in edges for node in edge[:2]})
    graph = as_graph(edges)
    assert graph.node_ids.tolist() == ids
    assert dense(graph) == by_the_rules(edges, ids)
    assert dense(as_graph(edges, weights="none")) == by_the_rules({(u, v, 1) for u, v, _ in edges}, ids)


@given(weighted_edges, st.sampled_from([np.uint8, np.int64, np.float32]))
def test_coo_with_duplicates_and_stored_zeros_is_left_unchanged(edges, dtype):
    rows, columns, weights = np.array(edges).T
    matrix = sparse.coo_array((weights.astype(dtype), (rows, columns)), (8, 8))
    assert dense(as_graph(matrix)) == by_the_rules(edges, range(8))
    assert (matrix.row.tolist(), matrix.data.tolist()) == (rows.tolist(), weights.tolist())


@given(weighted_edges, st.sampled_from(["csr", "csc", "lil", "dok", "bsr"]), st.booleans())
def test_every_sparse_format(edges, format, symmetric):
    rows, columns, weights = np.array(edges).T
    expected = by_the_rules(edges, range(8))
    matrix = sparse.coo_array(np.array(expected) if symmetric else (weights, (rows, columns)), (8, 8))
    assert dense(as_graph(matrix.asformat(format))) == expected
    assert dense(Graph.from_adjacency(matrix.toarray())) == expected
    assert dense(as_graph(matrix.astype(bool).asformat(format))) == np.sign(expected).tolist()


@pytest.mark.parametrize("entries", [[[0, 2], [np.nextafter(2, 3), 0]], np.roll(np.eye(5), 1, axis=1)])
def test_nearly_symmetric_matrices_are_not_taken_as_they_are(entries):
    assert dense(as_graph(sparse.csr_array(entries))) == np.maximum(entries, np.transpose(entries)).tolist()


def test_graph_shares_no_memory_with_its_matrix():
    matrix = sparse.csr_array(2.0 * np.array(PATH))
    graph = as_graph(matrix)
    matrix.data[:], matrix.indices[:] = 7, 0
    assert dense(graph) == (2 * np.array(PATH)).tolist()


def test_a_million_edges_match_scipy():
    ends = np.random.default_rng(0).integers(0, 5000, (1_100_000, 2))
    listed = sparse.coo_array((np.ones(len(ends)), ends.T)).tocsr()
    upper = sparse.triu(listed + listed.T, 1).sign()
    assert (as_graph(ends).adjacency() != upper + upper.T).nnz == 0


def test_networkx_multigraph_with_tuple_nodes():
    graph = nx.MultiGraph([((1, 0), (0, 0)), ((0, 0), (1, 0))])
    graph.add_node((5, 5))
    assert as_graph(graph).node_ids.tolist() == [(1, 0), (0, 0), (5, 5)]
    assert as_graph(graph).weights is None
    graph.add_edge((0, 0), (1, 0), weight=0.5)
    assert dense(as_graph(graph)) == [[0, 2.5, 0], [2.5, 0, 0], [0, 0, 0]]


def test_networkx_weights():
    karate = nx.karate_club_graph()
    assert dense(as_graph(karate)) == nx.to_numpy_array(karate).tolist()
    assert dense(as_graph(karate.edges(data=True))) == nx.to_numpy_array(karate).tolist()


def test_pyg_data_keeps_trailing_nodes_and_ignores_edge_attr():
    torch, pyg = pytest.importorskip("torch"), pytest.importorskip("torch_geometric.data")
    data = pyg.Data(edge_index=torch.tensor([[0], [1]]), edge_attr=torch.tensor([9.0]), num_nodes=3)
    assert dense(as_graph(data)) == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    data.edge_weight = torch.tensor([0.5], requires_grad=True)
    assert as_graph(data).weights.tolist() == [0.5, 0.5]
    data.num_nodes = 1
    with pytest.raises(InputError, match="num_nodes"):
        as_graph(data)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame,
        pa.table,
        lambda columns: pd.DataFrame(columns, dtype=object),
        lambda columns: pd.DataFrame(columns).astype({"From": "category", "To": "category"}),
        lambda columns: pytest.importorskip("polars").DataFrame(columns),
    ],
)
def test_frames_use_their_headers(frame):
    graph = as_graph(frame({"year": [1, 2], "To": ["007", "7"], "From": ["7", "NA"], "Weight": [2.0, 3.0]}))
    assert (graph.node_ids.dtype, graph.node_ids.tolist()) == (object, ["007", "7", "NA"])
    assert dense(graph) == [[0, 2, 0], [2, 0, 3], [0, 3, 0]]


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([], "no nodes"),
        (5, "not a graph"),
        (np.ones((5, 5)), "from_adjacency"),
        (np.array([[0.5, 1]]), "row 1.*whole number"),
        (np.array([[1, 2.0**53]]), "row 1.*exact"),
        ([(1, 2), (3,)], "row 2"),
        ([(1, 2, 1), (2, 3, -1)], "row 2.*negative.*--weights none"),
        ([(1, 2, "heavy")], "row 1.*heavy"),
        ([(1, 2, 1e308)] * 2, "scale"),
        (pd.DataFrame({"a": ["x", None], "b": ["y", "z"]}), "row 2.*missing"),
        (pd.DataFrame({"a": [1, 2], "b": ["2", "x"]}), "one type"),
        (pd.DataFrame({"year": [1], "author1": [2], "author2": [3]}), "--columns 'author1,author2'"),
        (sparse.csr_array((2, 3)), "square"),
        (sparse.csr_array([[0, np.nan], [np.nan, 0]]), r"edge \(0, 1\).*finite"),
        (sparse.csr_array([[0, 1j], [1j, 0]]), "real"),
        (sparse.csr_array(([1.0], [9], [0, 1, 1]), (2, 2)), "malformed"),
    ],
)
def test_mistakes_are_explained(graph, message):
    with pytest.raises(InputError, match=message):
        as_graph(graph)


def test_an_enormous_shape_is_refused():
    with pytest.raises(TooLargeError, match="GB"):
        as_graph(sparse.coo_array((10**12, 10**12)))


def test_fingerprint_follows_structure_and_weights_only():
    path = Graph.from_adjacency(PATH).fingerprint()
    assert as_graph([("c", "b"), ("a", "b")]).fingerprint() == path
    assert as_graph([(0, 1), (0, 2)]).fingerprint() != path
    assert as_graph([(0, 1, 1), (1, 2, 2)]).fingerprint() != path


def test_demo_is_connected_heavy_tailed_and_repeatable():
    graph = read_graph("demo:web")
    degrees = np.diff(graph.indptr)
    assert (graph.n_nodes, connected_components(graph.adjacency())[0]) == (50_000, 1)
    assert degrees.max() > 50 * np.median(degrees)
    assert graph.fingerprint() == as_graph("demo:web").fingerprint()


def test_docstring_example():
    assert doctest.testmod(convert) == (0, 1)
