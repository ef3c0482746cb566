import pytest

from spectral_engine import read_graph


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read text or bytes as a file of the given name."""
    folder = tmp_path_factory.mktemp("graphs")

    def read(content, name="graph.txt", **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(folder / name, **options)

    return read


@pytest.fixture(scope="session")
def edges_in(read):
    """The weight of each edge in a file, keyed by its two ids in row order."""

    def edges_in(*file, **options):
        graph = read(*file, **options)
        ids, entries = graph.node_ids.tolist(), graph.adjacency().todok()
        return {(ids[u], ids[v]): weight for (u, v), weight in entries.items() if u < v}

    return edges_in
