"""Workers whose CuPy is the NumPy stand-in."""

from dataclasses import replace

import dask
import pytest

import spectral_engine as se
from spectral_engine.cluster import local_cluster
from tests.contract import check_contract
from tests.gallery import random_graph
from tests.spaces.cuda.conftest import install_cupy, standin, standin_cache  # noqa: F401


@pytest.mark.usefixtures("standin")
def test_workers_with_a_gpu_use_its_kernels_in_both_layouts(monkeypatch):
    graph = random_graph(701, 8, seed=0)
    monkeypatch.syspath_prepend("tests/standin")
    monkeypatch.setattr("spectral_engine.spaces.devices._LEAST_GPU_COST", 0)
    with local_cluster(2, threads=1) as client:
        for split, device in ("columns", "auto"), ("rows", "cuda"):
            with dask.config.set({"spectral-engine.split": split}):
                pairs = se.eigenpairs(graph, 6, device=device, client=client)
            assert pairs.work.device == "cuda"
            check_contract(graph, replace(pairs, vectors=pairs.vectors.compute()))
