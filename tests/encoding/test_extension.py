"""A new node with a known node's edges must get that node's row."""

import numpy as np
import pytest

import spectral_engine as se
from tests import gallery

GRAPH = gallery.reweighted(
    gallery.union(gallery.random_graph(30, 6, 0), gallery.path(12), gallery.path(2)), 0.3, 0
)
COPIES = [(100 + u, v, weight) for (u, v), weight in GRAPH.todok().items()]


@pytest.mark.parametrize("laplacian", ["rw", "sym", "combinatorial", "unsigned"])
@pytest.mark.parametrize("components", ["all", "each"])
@pytest.mark.parametrize("encoding", ["diffusion", "psi", "heat"])
def test_a_copy_of_a_node_gets_its_row(laplacian, components, encoding):
    options = {"laplacian": laplacian, "components": components, "encoding": encoding}
    embedding = se.embed(GRAPH, k=3, t=0.5, standardize="center", dtype="float64", **options)
    new = se.extend(embedding, COPIES, graph=GRAPH)
    assert new.node_ids.tolist() == list(range(100, 144))
    assert np.array_equal(new.row_mask, embedding.row_mask)
    assert np.array_equal(new.component, embedding.component)
    np.testing.assert_allclose(new.coordinates, embedding.coordinates, atol=1e-10)


def test_a_store_extends_by_name_and_the_result_saves(tmp_path):
    se.embed([("a", "b"), ("b", "c")], k=2, dtype="float64").save(tmp_path / "x.zarr")
    se.extend(tmp_path / "x.zarr", [("new", "a")]).save(tmp_path / "new.zarr")
    new, known = se.load(tmp_path / "new.zarr"), se.load(tmp_path / "x.zarr")
    assert new.node_ids.tolist() == ["new"]
    # The eigenvalues are 1, where the equation says nothing, and 2, where neighbours alternate.
    np.testing.assert_allclose(new.coordinates, [[0, -known.coordinates[0, 1]]])


@pytest.mark.parametrize(
    ("options", "edges", "graph", "message"),
    [
        ({}, [(100, 0), (100, 101)], None, r"\(100, 101\) joins two nodes that the embedding lacks"),
        ({}, [(100, 0), (1, 2)], None, "two known nodes"),
        ({}, [(100, 0), (101, 101)], None, "every new node needs an edge"),
        ({"components": "each"}, [(100, 0), (100, 35)], None, "100 joins components"),
        ({"laplacian": "sym"}, [(100, 0)], None, "pass the embedded graph"),
        ({"laplacian": "sym"}, [(100, 0)], 2 * GRAPH, "not the graph that was embedded"),
    ],
)
def test_mistakes_are_named(options, edges, graph, message):
    with pytest.raises(se.InputError, match=message):
        se.extend(se.embed(GRAPH, k=2, **options), edges, graph=graph)
