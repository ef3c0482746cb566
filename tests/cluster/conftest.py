import dask
import pytest

from spectral_engine.cluster import local_cluster


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Three worker processes, so that chunks are uneven."""
    scratch = dask.config.set({"spectral-engine.scratch": str(tmp_path_factory.mktemp("scratch"))})
    with scratch, local_cluster(3, threads=1) as client:
        yield client
