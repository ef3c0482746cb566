"""Many graphs in one call: each must get what it would get alone."""

import multiprocessing
import tracemalloc
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Batch, Data

import spectral_engine as se
from spectral_engine import eigenpairs_batch, eigenpairs_stream
from spectral_engine.batch import chunks
from tests import gallery
from tests.contract import check_contract, check_vectors, count_zeros, laplacian_of
from tests.pyg import to_data

KINDS = ["sym", "rw", "combinatorial", "unsigned"]
ARRAYS = ["values", "vectors", "residuals", "mask", "component", "row_mask", "previous_value", "next_value"]
SALT = gallery.union(gallery.path(1), gallery.cycle(6), gallery.path(2), gallery.cycle(6), gallery.clique(3))
MIXED = [
    gallery.path(1),
    gallery.path(2),
    gallery.path(3),
    gallery.cycle(20),
    gallery.star(8),
    SALT,
    gallery.union(gallery.path(1), gallery.path(1)),
    1e40 * gallery.reweighted(SALT, 3, 0),
    1e-90 * gallery.reweighted(gallery.random_graph(40, 3, 1), 6, 1),
    gallery.hypercube(5),
    gallery.random_graph(130, 4, 2),
    gallery.random_graph(700, 4, 3),
    gallery.union(gallery.path(4), *[gallery.path(1)] * 400),
    gallery.union(*[gallery.path(1)] * 301),
    gallery.clique(17),
]


def assert_same(found, expected):
    for name in ARRAYS:
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name), err_msg=name)


def check_padded(adjacency, pairs):
    """Against a dense solve that shares no code with the engine."""
    matrix, zeros = laplacian_of(adjacency, pairs.laplacian)[0], count_zeros(adjacency, pairs.laplacian)
    spectrum = np.linalg.eigvalsh(matrix.toarray())[0 if pairs.include_zero else zeros :]
    first, last = pairs.band
    expected = np.r_[np.nan, spectrum, np.full(last + 1, np.nan)][first - 1 : last + 2]
    found = np.r_[pairs.previous_value, np.where(pairs.mask, pairs.values, np.nan), pairs.next_value]
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-12 * matrix.diagonal().max())
    assert pairs.n_zero == zeros
    assert not pairs.values[~pairs.mask].any()
    assert not pairs.vectors[:, ~pairs.mask].any()
    if pairs.mask.any():
        check_vectors(
            adjacency, pairs.laplacian, pairs.values[pairs.mask], pairs.vectors[:, pairs.mask], 1e-4
        )


@pytest.mark.parametrize("laplacian", KINDS)
@pytest.mark.parametrize("include_zero", [False, True])
@pytest.mark.parametrize("band", [(1, 8), (4, 5), (2, 20)])
def test_mixed_graphs_match_dense_solves_and_eigenpairs(laplacian, include_zero, band):
    options = {"band": band, "laplacian": laplacian, "include_zero": include_zero}
    for graph, pairs in zip(MIXED, eigenpairs_batch(MIXED, **options), strict=True):
        check_padded(graph, pairs)
        if pairs.mask.all():
            alone = se.eigenpairs(graph, **options)
            for name in ARRAYS:
                if name != "residuals":
                    np.testing.assert_allclose(
                        getattr(pairs, name), getattr(alone, name), rtol=1e-12, err_msg=name
                    )


def test_a_short_path_beside_a_long_cycle_is_padded():
    batch = eigenpairs_batch([gallery.path(3), gallery.cycle(20)], k=8)
    assert batch.vectors.shape == (23, 8)
    assert batch.ptr.tolist() == [0, 3, 23]
    assert batch.mask.sum(axis=1).tolist() == [2, 8]
    np.testing.assert_allclose(batch.values[0], [1, 2, 0, 0, 0, 0, 0, 0])
    np.testing.assert_allclose(batch.values[1], 1 - np.cos(np.pi * np.repeat([1, 2, 3, 4], 2) / 10))
    assert batch[-1].cut == (False, False)


@st.composite
def small_graphs(draw):
    n = draw(st.integers(1, 40))
    edges = sorted(draw(st.sets(st.tuples(st.integers(0, n - 1), st.integers(0, n - 1)), max_size=2 * n)))
    graph = gallery.from_edges(np.array(edges, int), n=n)
    return (
        gallery.reweighted(graph, 4, n) * 10.0 ** draw(st.integers(-9, 9)) if draw(st.booleans()) else graph
    )


@given(
    st.lists(small_graphs(), min_size=1, max_size=5),
    st.integers(1, 20),
    st.sampled_from(KINDS),
    st.booleans(),
)
def test_a_graphs_result_does_not_depend_on_its_batch(graphs, k, laplacian, include_zero):
    options = {"k": k, "laplacian": laplacian, "include_zero": include_zero}
    for graph, pairs in zip(graphs, eigenpairs_batch(graphs, **options), strict=True):
        check_padded(graph, pairs)
        assert_same(pairs, eigenpairs_batch([graph], **options)[0])


def test_many_chunks_on_threads_equal_one(monkeypatch):
    whole = eigenpairs_batch(MIXED, k=6)
    monkeypatch.setattr(chunks, "_CHUNK_COST", 20_000)
    for number, pairs in enumerate(eigenpairs_batch(iter(MIXED * 8), k=6)):
        assert_same(pairs, whole[number % len(MIXED)])


@pytest.mark.parametrize("weighted", [False, True])
def test_pyg_lists_batches_and_packed_edges_agree(weighted):
    graphs = MIXED if weighted else [(graph > 0).astype(float) for graph in MIXED]
    expected, data = eigenpairs_batch(graphs, k=5), [to_data(graph, weighted) for graph in graphs]
    batch = Batch.from_data_list(data)
    order = torch.randperm(batch.num_edges, generator=torch.Generator().manual_seed(0))
    shuffled = {
        "edge_index": batch.edge_index[:, order],
        "edge_weight": batch.edge_weight[order] if weighted else None,
    }
    for found in (
        eigenpairs_batch(data, k=5),
        eigenpairs_batch(batch, k=5),
        eigenpairs_batch(k=5, ptr=batch.ptr, **shuffled),
        eigenpairs_batch(batch.edge_index.numpy(), 5, ptr=batch.ptr.tolist(), edge_weight=batch.edge_weight),
    ):
        assert_same(found.as_components(), expected.as_components())
        assert np.array_equal(found.node_ids, expected.node_ids)


def test_a_repeated_edge_stays_unweighted_beside_a_weighted_graph():
    triangle = Data(edge_index=torch.tensor([[0, 0, 1, 2, 2], [1, 1, 2, 0, 2]]), num_nodes=3)
    batch = eigenpairs_batch([triangle, to_data(3 * gallery.path(3), True)], k=2, laplacian="combinatorial")
    np.testing.assert_allclose(batch.values, [[3, 3], [3, 9]])


def test_ids_empty_graphs_and_empty_data_sets():
    nothing = Data(edge_index=torch.empty(2, 0, dtype=torch.long), num_nodes=0)
    graphs = [nothing, [(7, 9)], nx.path_graph(400), nx.Graph([("b", "a")]), Data(num_nodes=2), nothing]
    batch = eigenpairs_batch(graphs, k=1, dtype="float32")
    assert [pairs.node_ids.tolist()[:2] for pairs in batch] == [[], [7, 9], [0, 1], ["b", "a"], [0, 1], []]
    assert batch.mask[:, 0].tolist() == [False, True, True, True, False, False]
    assert batch.vectors.dtype == np.float32
    assert eigenpairs_batch([], k=3).vectors.shape == eigenpairs_batch([nothing], k=3).vectors.shape == (0, 3)


@pytest.mark.parametrize("bell", [5, 16, 50, 150])
def test_eigenvalues_near_zero_meet_the_floor(bell):
    graph = gallery.barbell(gallery.clique(bell), 1e-13)
    check_contract(graph, replace(eigenpairs_batch([graph], k=1)[0], next_value=bell / (bell - 1)))


def test_a_missed_tolerance_raises_with_the_graphs_result():
    with pytest.raises(se.ConvergenceError, match="graph 1 misses") as caught:
        eigenpairs_batch([gallery.path(1), gallery.path(100)], k=3, tol=1e-18)
    assert caught.value.partial.vectors.shape == (100, 3)


EDGES = np.array([[0, 2], [1, 3]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"graphs": gallery.path(4)}, "is one graph"),
        ({"graphs": nx.path_graph(4)}, "is one graph"),
        ({"graphs": to_data(gallery.path(4))}, "is one graph"),
        ({"graphs": 5}, "iterable of graphs"),
        ({}, "either graphs"),
        ({"edge_index": EDGES}, "with its ptr"),
        ({"graphs": [[(0, 1)], 5]}, "graph 1: a int is not a graph"),
        ({"graphs": [[(0, 1)], [(0, 1, -2)]]}, "graph 1: .*negative"),
        ({"graphs": [[(0, 1)], [(0, 1, 1e-80), (1, 2, 1e80)]]}, "graph 1: the weights run"),
        (
            {"graphs": [Data(edge_index=torch.tensor(EDGES), num_nodes=n) for n in (4, 3, 4)]},
            "graph 1: edge_index",
        ),
        (
            {"graphs": [Data(edge_index=torch.tensor(EDGES) - n, num_nodes=4) for n in (0, 1)]},
            "graph 1: edge_index",
        ),
        ({"edge_index": EDGES, "ptr": [0, 3, 4]}, r"edge \(2, 3\) joins two graphs"),
        ({"edge_index": [[0], [400]], "ptr": [0, 2, 500]}, "joins two graphs"),
        ({"edge_index": EDGES, "ptr": [0, 2, 3]}, "edge_index runs from 0 to 3"),
        ({"edge_index": EDGES, "ptr": [0, 4, 2]}, "ptr must"),
        ({"edge_index": EDGES, "ptr": [0, 2, 4], "edge_weight": [1, np.nan]}, r"graph 1, edge \(0, 1\)"),
        ({"graphs": [], "edge_weight": [1]}, "edge_weight belongs"),
        ({"graphs": [], "k": 0}, "k=0"),
        ({"graphs": [], "laplacian": "signed"}, "laplacian='signed'"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(se.InputError, match=message):
        eigenpairs_batch(**arguments)


def test_a_streams_memory_does_not_grow(monkeypatch):
    monkeypatch.setattr(chunks, "_CHUNK_COST", 20_000)
    monkeypatch.setattr("spectral_engine.batch.entry.threads_for", lambda _: 1)
    graph, peaks = se.as_graph(gallery.cycle(20)), []
    for count in (1000, 8000):
        tracemalloc.start()
        assert sum(map(len, eigenpairs_stream((graph for _ in range(count)), k=8))) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def _values(_=None):
    return eigenpairs_batch([gallery.cycle(200)] * 40, k=2).values


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_can_solve_after_its_parent():
    expected = _values()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(_values).get(30), expected)
