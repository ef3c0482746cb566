"""Which device does the work, and that the result says so."""

import subprocess
import sys

import numpy as np
import pytest

import spectral_engine as se
from spectral_engine.solvers.driver import Driver
from spectral_engine.spaces import devices
from tests import gallery
from tests.contract import check_contract, check_vectors

GRAPH = gallery.communities(5, 150, 0)


@pytest.fixture
def small_graphs_pay(monkeypatch):
    monkeypatch.setattr(devices, "_LEAST_GPU_COST", 8000)


def fail(*_, **__):
    raise RuntimeError("cudaErrorInsufficientDriver")


def run_python(*arguments):
    return subprocess.run([sys.executable, *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


def test_cuda_without_cupy_names_the_extra_before_reading_the_graph(install_cupy):
    install_cupy(None)
    for graph in (gallery.path(3), "no such file"):
        with pytest.raises(se.InputError, match=r"pip install .\.\[cuda\]"):
            se.eigenpairs(graph, k=1, device="cuda")


@pytest.mark.parametrize("missing", ["driver", "compiler"])
def test_a_broken_gpu_is_an_error_only_when_asked_for(standin, small_graphs_pay, monkeypatch, missing):
    broken = (standin.cuda.runtime, "memGetInfo") if missing == "driver" else (standin, "RawModule")
    monkeypatch.setattr(*broken, fail)
    with pytest.raises(se.InputError, match=r"InsufficientDriver.*pip install .\.\[cuda\]"):
        se.eigenpairs(gallery.path(3), k=1, device="cuda")
    assert se.eigenpairs(GRAPH, k=4).work.device == "cpu"


@pytest.mark.parametrize(
    "choice",
    [{"filter": "inverse"}, {"preconditioner": "inverse"}, {"preconditioner": "amg"}, {"method": "dense"}],
)
def test_host_only_methods_are_refused_on_cuda_and_keep_auto_on_the_cpu(standin, small_graphs_pay, choice):
    with pytest.raises(se.InputError, match="runs only on the CPU"):
        se.eigenpairs(GRAPH, k=4, device="cuda", **choice)
    assert se.eigenpairs(GRAPH, k=4, **choice).work.device == "cpu"
    assert not standin.device.events


def test_auto_does_not_look_for_a_gpu_on_a_small_graph(monkeypatch):
    monkeypatch.setattr(devices, "gpu_failure", fail)
    assert se.eigenpairs(GRAPH, k=4).work.device == "cpu"


def test_auto_takes_the_gpu_for_the_large_components_only(cupy, small_graphs_pay):
    graph = gallery.union(GRAPH, gallery.cycle(400), gallery.path(5))
    pairs = se.eigenpairs(graph, k=8)
    check_contract(graph, pairs)
    assert (pairs.work.device, pairs.work.host_components) == ("cuda", 2)


def test_auto_leaves_a_gpu_that_lacks_memory(standin, small_graphs_pay):
    standin.device.reset(capacity=100_000)
    pairs = se.eigenpairs(GRAPH, k=4)
    check_contract(GRAPH, pairs)
    assert pairs.work.device == "cpu"


def test_auto_leaves_a_gpu_that_fills_up_during_the_solve(standin, small_graphs_pay):
    def take_the_rest(progress):
        if progress.stage.startswith("lanczos"):
            standin.device.limit = 1

    pairs = se.eigenpairs(GRAPH, k=4, progress=take_the_rest)
    check_contract(GRAPH, pairs)
    assert standin.device.events["exhaustions"]
    assert pairs.work.device == "cpu"


def test_auto_leaves_a_gpu_that_misses_the_tolerance(standin, small_graphs_pay, monkeypatch):
    def run_and_miss_on_the_gpu(driver, run=Driver.run):
        pairs = run(driver)
        pairs.residuals[0] += driver.space.device == "cuda"
        return pairs

    monkeypatch.setattr(Driver, "run", run_and_miss_on_the_gpu)
    pairs = se.eigenpairs(GRAPH, k=4)
    check_contract(GRAPH, pairs)
    assert standin.device.events["launches"]
    assert pairs.work.device == "cpu"


def test_auto_leaves_a_long_path_to_the_cpu_after_a_short_probe(standin):
    graph = gallery.path(260_000)
    pairs = se.eigenpairs(graph, k=2)
    check_vectors(graph, "sym", pairs.values, pairs.vectors, pairs.tol)
    assert (pairs.work.device, pairs.work.method) == ("cpu", "lanczos, inverse filter")
    assert 0 < standin.device.events["launches"] < 200


def test_a_graph_too_small_for_wide_panels_is_solved_densely_and_says_so(cupy):
    graph = gallery.cycle(280)  # the CPU's narrower panels would fit
    pairs = se.eigenpairs(graph, k=4, device="cuda", method="lanczos")
    check_contract(graph, pairs)
    assert (pairs.work.method, pairs.work.device, pairs.work.host_components) == ("dense", "cpu", 1)


def test_the_summary_names_the_device_and_what_the_cpu_did(cupy, tmp_path):
    edges = tmp_path / "graph.txt"
    np.savetxt(edges, np.transpose(gallery.union(GRAPH, gallery.path(4)).nonzero()), fmt="%d")
    summary = run_python(
        "-m", "spectral_engine", "embed", edges, "-o", tmp_path / "out.npz", "--k=4", "--device=cuda"
    )
    assert "polynomial filter on cuda" in summary
    assert "1 small component solved on the CPU" in summary


def test_the_gpu_path_loads_no_dask_zarr_pyamg_or_torch(cupy):
    script = """
import sys
import spectral_engine as se
for method in ("lanczos", "lobpcg"):
    ring = [(u, (u + hop) % 400) for u in range(400) for hop in (1, 17, 60)]
    print(se.embed(ring, k=2, method=method, device="cuda", keep_on_device=True).eigenpairs.work.device)
print(*{"dask", "distributed", "zarr", "pyamg", "torch"} & sys.modules.keys())
"""
    assert run_python("-c", script).split() == ["cuda", "cuda"]
