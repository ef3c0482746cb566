"""The transforms on every kind of PyG container."""

import io
import pickle
from inspect import signature

import networkx as nx
import numpy as np
import pytest
import torch
from torch.testing import assert_close
from torch_geometric.data import Batch, Data, HeteroData, InMemoryDataset
from torch_geometric.loader import DataLoader
from torch_geometric.transforms import AddLaplacianEigenvectorPE, Compose

import spectral_engine as se
from gnp.transforms import AddSpectralEncoding, AttachEmbedding, PerturbEigenvectors
from tests import gallery
from tests.contract import check_vectors
from tests.pyg import to_data

ADJACENCIES = [
    gallery.path(3),
    gallery.cycle(20),
    gallery.path(1),
    gallery.union(gallery.cycle(6), gallery.path(1), gallery.path(4)),
    gallery.reweighted(gallery.random_graph(400, 5, 0), 1, 0),
]
GRAPHS = [to_data(graph, True, x=torch.arange(graph.shape[0])[:, None]) for graph in ADJACENCIES]


def dataset_of(graphs, **options):
    dataset = InMemoryDataset(**options)
    dataset.data, dataset.slices = InMemoryDataset.collate(graphs)
    return dataset


def assert_same_graphs(found, expected):
    for one, other in zip(found, expected, strict=True):
        assert_close(one.to_dict(), other.to_dict(), rtol=1e-6, atol=1e-7)


def test_it_gives_pygs_encoding_up_to_sign():
    data = to_data(gallery.reweighted(gallery.random_graph(40, 4, 0), 1, 0), weighted=True)
    arguments = {"k": 6, "attr_name": "pe", "is_undirected": True}
    ours, theirs = (
        kind(**arguments)(data).pe.float() for kind in (AddSpectralEncoding, AddLaplacianEigenvectorPE)
    )
    assert_close((ours.T @ theirs).abs(), torch.eye(6), rtol=0, atol=1e-5)
    assert "pe" not in data


def test_a_batch_collates_with_a_row_of_eigenvalues_for_each_graph():
    batch = next(iter(DataLoader(list(map(AddSpectralEncoding(k=8), GRAPHS[:3])), batch_size=3)))
    assert (batch.spectral_pe.shape, batch.spectral_pe.dtype) == ((24, 8), torch.float32)
    assert batch.spectral_pe_values[0].tolist() == pytest.approx([1, 2, 0, 0, 0, 0, 0, 0])
    assert batch.spectral_pe_mask.sum(dim=1).tolist() == [2, 8, 0]
    assert batch.spectral_pe_next_value.tolist() == pytest.approx([np.inf, 1, np.inf])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"attr_name": None},
        {"encoding": "heat", "dim": 3, "standardize": "center"},
        {"encoding": "psi", "t": "auto"},
    ],
)
def test_every_container_gets_what_each_graph_would(options):
    transform = AddSpectralEncoding(k=4, **options)
    expected, dataset, batch = list(map(transform, GRAPHS)), dataset_of(GRAPHS), Batch.from_data_list(GRAPHS)
    assert_same_graphs(dataset, GRAPHS)  # fills its cache
    assert_same_graphs(transform(GRAPHS), expected)
    assert_same_graphs(transform(iter(GRAPHS)), expected)
    assert_same_graphs(transform(batch).to_data_list(), expected)
    assert_same_graphs(transform(dataset), expected)
    assert_same_graphs(transform(dataset[[3, 1]]), [expected[3], expected[1]])
    assert_same_graphs(transform(dataset_of(GRAPHS[:1])), expected[:1])
    assert_same_graphs(dataset, GRAPHS)
    assert_same_graphs(batch.to_data_list(), GRAPHS)
    assert transform([]) == list(transform(dataset[:0])) == []
    assert transform(Data(num_nodes=0)).spectral_pe_values.shape == (1, 4)


def test_a_data_set_that_counts_nodes_by_x_keeps_its_own_transform():
    graphs = [Data(x=data.x, edge_index=data.edge_index) for data in GRAPHS]
    transform = AddSpectralEncoding(k=2)
    encoded = transform(dataset_of(graphs, transform=PerturbEigenvectors(flip=1)))
    for found, data in zip(encoded, graphs, strict=True):
        assert_close(found.spectral_pe, -transform(data).spectral_pe)


@pytest.mark.parametrize(
    "x",
    [
        None,
        torch.arange(3),
        torch.ones(3, 2, dtype=torch.bool),
        torch.ones(3, 1).half(),
        torch.full((3, 1), 2**24 + 1),
    ],
)
def test_appending_loses_neither_features_nor_encoding(x):
    data = to_data(gallery.path(3), x=x)
    found = AddSpectralEncoding(2, None)(data).x
    assert_close(found[:, -2:].float(), AddSpectralEncoding(2)(data).spectral_pe)
    assert found[:, :-2].flatten().tolist() == ([] if x is None else x.flatten().tolist())
    assert data.x is x


@pytest.mark.parametrize("kind", [AddSpectralEncoding, PerturbEigenvectors, AttachEmbedding])
def test_the_printed_form_has_every_option(kind):
    transform = kind(*[se.embed(gallery.path(3), k=1)] * (kind is AttachEmbedding))
    assert all(f"{name}=" in repr(transform) for name in signature(kind).parameters)
    assert repr(pickle.loads(pickle.dumps(transform))) == repr(transform)


def test_one_graph_of_many_is_saved_without_the_others():
    def size(data):
        torch.save(data, file := io.BytesIO())
        return file.tell()

    transform = AddSpectralEncoding(k=8)
    assert size(transform(GRAPHS[1:2] * 200)[0]) == size(transform(GRAPHS[1]))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_it_runs_in_a_loaders_worker():
    transform = AddSpectralEncoding(k=3)
    expected = transform(Batch.from_data_list(GRAPHS)).spectral_pe
    [batch] = DataLoader(dataset_of(GRAPHS, transform=transform), batch_size=9, num_workers=1, timeout=60)
    assert torch.equal(batch.spectral_pe, expected)


@pytest.mark.parametrize(
    ("options", "data", "message"),
    [
        ({"k": 0}, None, "k=0"),
        ({"encoding": "cubes"}, None, "encoding='cubes'"),
        ({"dtype": torch.int64}, None, "dtype='int64'"),
        ({"attr_name": "pe_index"}, None, "would add offsets"),
        ({}, HeteroData(), "heterogeneous"),
        ({}, [nx.path_graph(3)], "must hold Data"),
        ({}, None, "takes Data"),
        ({}, to_data(-gallery.path(3), True), "negative"),
    ],
)
def test_mistakes_are_named(options, data, message):
    with pytest.raises(se.InputError, match=message):
        AddSpectralEncoding(**options)(data)


def test_perturbed_vectors_are_other_eigenvectors_and_follow_torchs_seed():
    encode = AddSpectralEncoding(k=4, dtype=torch.float64)
    pipeline, batch = (
        Compose([encode, PerturbEigenvectors(rotation=1)]),
        Batch.from_data_list(GRAPHS[1:2] * 2),
    )
    torch.manual_seed(0)
    first, second = pipeline(batch).to_data_list()
    assert not torch.allclose(first.spectral_pe.abs(), second.spectral_pe.abs(), atol=0.01)
    check_vectors(
        ADJACENCIES[1], "sym", first.spectral_pe_values[0].numpy(), first.spectral_pe.numpy(), 1e-12
    )
    torch.manual_seed(0)
    assert torch.equal(pipeline(batch)[0].spectral_pe, first.spectral_pe)
    with pytest.raises(se.InputError, match="apply AddSpectralEncoding first"):
        PerturbEigenvectors()(batch)


def test_a_store_attaches_by_id_to_a_graph_and_to_its_mini_batches(tmp_path):
    embedding = se.embed([("a", "b"), ("b", "c"), ("c", "d")], k=2)
    embedding.save(path := tmp_path / "x.zarr")
    rows, ids = torch.from_numpy(embedding.coordinates), ["d", "a", "lonely", "c", "b"]
    attach = AttachEmbedding(path, node_ids=ids, missing="zero")
    expected = torch.stack([rows[3], rows[0], torch.zeros(2), rows[2], rows[1]])
    assert torch.equal(attach(Data(num_nodes=5)).spectral_pe, expected)
    assert torch.equal(attach(Data(n_id=torch.tensor([4, 0]), num_nodes=2)).spectral_pe, expected[[4, 0]])
    for transform, data, message in [
        (AttachEmbedding(path, node_ids=ids), Data(num_nodes=5), "no node 'lonely'"),
        (AttachEmbedding(path), Data(num_nodes=4), "no node 0"),
        (attach, Data(num_nodes=4), "one for each node"),
        (attach, Batch.from_data_list(GRAPHS[:2]), "renumbered"),
    ]:
        with pytest.raises(se.InputError, match=message):
            transform(data)
