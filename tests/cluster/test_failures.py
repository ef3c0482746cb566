"""Real processes, killed."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import dask
import numpy as np
import psutil
import pytest
from distributed import Client

import spectral_engine as se
from spectral_engine.cluster import connect, local_cluster
from tests.cluster.waiting import eventually
from tests.contract import check_contract
from tests.gallery import cycle, product, random_graph

GRAPH = random_graph(1200, 6, seed=0)
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@pytest.fixture(autouse=True)
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    with dask.config.set({"spectral-engine.scratch": str(tmp_path / "scratch")}):
        yield tmp_path / "scratch"


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([sys.executable, "-m", *map(str, arguments)], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


def once_at(stage, action):
    """A progress callback that acts the first time that a stage is reported."""
    pending = [action]
    return lambda moment: moment.stage.startswith(stage) and pending and pending.pop()()


def embedding_command(folder, *options):
    """A solve that is far too long to end by itself."""
    side = cycle(150)
    np.savetxt(folder / "torus.txt", np.transpose(product(side, side).nonzero()), "%d")
    solver = "--k", 300, "--filter", "polynomial", "--scratch", folder / "scratch"
    return "spectral_engine", "embed", folder / "torus.txt", "-o", folder / "out.zarr", *solver, *options


def wait_for(process, text):
    assert any(text in line for line in process.stderr), f"the command ended before {text!r}"


def all_gone(processes):
    def lives(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return eventually(lambda: not any(map(lives, processes)))


def test_a_killed_worker_costs_no_result(tmp_path):
    with local_cluster(2, threads=1) as client:
        expected = se.eigenpairs(GRAPH, 8, client=client).vectors.compute()
        victims = list(client.run(os.getpid).values())
        kill = once_at("polishing", lambda: os.kill(victims[0], signal.SIGKILL))
        pairs = se.eigenpairs(GRAPH, 8, client=client, progress=kill)
        assert not psutil.pid_exists(victims[0])
        client.wait_for_workers(2)
        os.kill(victims[1], signal.SIGKILL)  # the result does not live in a worker either
        pairs = replace(pairs, vectors=pairs.vectors.compute())
    check_contract(GRAPH, pairs)
    np.testing.assert_array_equal(pairs.vectors, expected)


def test_the_users_own_cluster_as_it_loses_workers_and_then_its_scheduler(tmp_path):
    address, quiet = free_address(), {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    worker = (
        "dask",
        "worker",
        address,
        *LOOPBACK,
        "--no-nanny",
        "--nthreads",
        2,
        "--local-directory",
        tmp_path,
    )
    with (
        running("dask", "scheduler", *LOOPBACK, "--port", address.rpartition(":")[2], **quiet) as scheduler,
        running(*worker, **quiet) as first,
        running(*worker, **quiet) as second,
        Client(address, timeout=60) as client,
    ):
        client.wait_for_workers(2)
        np.savetxt(tmp_path / "edges.txt", np.transpose(GRAPH.nonzero()), "%d")
        command = "spectral_engine", "embed", "edges.txt", "-o", "out.zarr", "--k", 8, "--scheduler", address
        with running(*command, cwd=tmp_path) as process:
            assert process.wait() == 0
        check_contract(GRAPH, se.load(tmp_path / "out.zarr").eigenpairs)

        pairs = se.eigenpairs(GRAPH, 8, client=client, progress=once_at("lanczos", first.kill))
        check_contract(GRAPH, replace(pairs, vectors=pairs.vectors.compute()))
        with dask.config.set({"spectral-engine.patience": "1s"}):
            with pytest.raises(se.ClusterError, match="all workers are lost"):
                se.eigenpairs(GRAPH, 8, client=client, progress=once_at("lanczos", second.kill))
            with pytest.raises(se.ClusterError, match="has no workers"):
                se.eigenpairs(GRAPH, 8, client=client)
        with running(*worker, **quiet), pytest.raises(se.ClusterError, match="scheduler is lost"):
            se.eigenpairs(GRAPH, 8, client=client, progress=once_at("lanczos", scheduler.kill))


def test_an_address_where_nothing_listens_is_an_error():
    with (
        dask.config.set({"spectral-engine.patience": 0.5}),
        pytest.raises(se.ClusterError, match="no scheduler"),
    ):
        connect(free_address())


def test_ctrl_c_leaves_no_worker_and_no_file(tmp_path, scratch):
    with running(
        *embedding_command(tmp_path, "--workers", 2), stderr=subprocess.PIPE, process_group=0
    ) as process:
        wait_for(process, "choosing a method")
        children = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        rest = process.stderr.read()
        assert process.wait() == 130
    assert rest.endswith("interrupted\n")
    assert "Traceback" not in rest
    assert len(children) >= 2
    assert all_gone(children)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["scratch", "torus.txt"]


def test_a_killed_client_takes_its_workers_along_and_the_next_run_clears_its_files(tmp_path, scratch):
    with running(*embedding_command(tmp_path, "--workers", 1), stderr=subprocess.PIPE) as process:
        wait_for(process, "choosing a method")
        children = psutil.Process(process.pid).children(recursive=True)
    assert all_gone(children)
    assert any(scratch.iterdir())
    with local_cluster(1):
        pass
    assert not any(scratch.iterdir())


def test_a_checkpoint_passes_between_a_cluster_and_one_process(client, tmp_path):
    def stop():
        raise KeyboardInterrupt

    checkpoints = se.Checkpoints(tmp_path / "kept", every=0)
    for first, second in (client, None), (None, client):
        with pytest.raises(KeyboardInterrupt):
            se.eigenpairs(GRAPH, 8, client=first, checkpoint=checkpoints, progress=once_at("polishing", stop))
        moments = []
        pairs = se.eigenpairs(GRAPH, 8, client=second, checkpoint=checkpoints, progress=moments.append)
        assert se.Progress("resuming from a checkpoint") in moments
        check_contract(GRAPH, replace(pairs, vectors=np.asarray(pairs.vectors)))
        assert not any(checkpoints.folder.iterdir())


def test_dask_is_imported_only_on_use_and_its_absence_names_the_remedy(tmp_path):
    script = """
import sys
import spectral_engine as se
from spectral_engine.cli import main
se.embed([(0, 1), (1, 2)], 2).save("local.zarr")
assert not {"dask", "distributed"} & set(sys.modules)
sys.modules["distributed"] = None
main()
"""
    command = [sys.executable, "-c", script, "embed", "demo:web", "-o", "out.zarr", "--workers", "2"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2
    assert 'pip install ".[dask]"' in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--workers", 0), "at least 1"),
        (("--workers", 2, "--scheduler", "tcp://127.0.0.1:1"), "give one of them"),
        (("--workers", 2, "--memory-limit", "plenty"), "not a size"),
    ],
)
def test_mistaken_options(tmp_path, options, message):
    with running(
        "spectral_engine", "embed", "demo:web", "-o", tmp_path / "out.zarr", *options, stderr=subprocess.PIPE
    ) as process:
        assert message in process.stderr.read()
        assert process.wait() == 2
