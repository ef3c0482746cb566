import networkx as nx
import pytest

import spectral_engine as se


@pytest.fixture(params=[".zarr", ".npz", ".parquet", ".csv"])
def out(request, tmp_path):
    return tmp_path / f"out{request.param}"


@pytest.fixture(scope="session")
def old():
    return se.embed(nx.disjoint_union(nx.path_graph(40), nx.path_graph(2)), k=4, t=3)


@pytest.fixture(scope="session")
def new():
    return se.embed(nx.path_graph(300), k=20)
