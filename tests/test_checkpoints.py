"""A stopped solve carries on from its own checkpoint, and from no other."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest

import spectral_engine as se
from tests.contract import check_contract, check_vectors
from tests.gallery import communities, cycle, product, random_graph, reweighted, union

GRAPH = random_graph(1500, 6, seed=0)
RESUMING = "resuming from a checkpoint"


def interrupt(graph, folder, stage="polishing", occurrence=1, **options):
    """Solve, saving at every step, until a stage has been reported that often."""
    seen = []

    def stop(moment):
        seen.append(moment.stage.startswith(stage))
        if sum(seen) == occurrence:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        se.eigenpairs(graph, **{"k": 20} | options, checkpoint=se.Checkpoints(folder, every=0), progress=stop)


def finish(graph, folder, **options):
    """The verified pairs, and the stages on the way."""
    moments = []
    pairs = se.eigenpairs(graph, **{"k": 20} | options, checkpoint=folder, progress=moments.append)
    check_contract(graph, pairs)
    return pairs, [moment.stage for moment in moments]


@pytest.mark.parametrize(
    ("graph", "stop", "options"),
    [
        (GRAPH, ("polishing", 1), {}),
        (GRAPH, ("lanczos", 2), {"filter": "inverse", "tol": 1e-10}),
        (communities(12, 80, seed=0), ("lobpcg", 8), {"preconditioner": "polynomial", "tol": 1e-8}),
        (GRAPH, ("lobpcg", 12), {"preconditioner": "amg"}),
    ],
)
def test_a_stopped_solve_carries_on_and_leaves_nothing(tmp_path, graph, stop, options):
    interrupt(graph, tmp_path / "kept", *stop, **options)
    assert len(list(tmp_path.glob("kept/*/*/"))) == 1  # earlier generations are gone
    pairs, stages = finish(graph, tmp_path / "kept", **options)
    assert RESUMING in stages
    assert pairs.work.applications < se.eigenpairs(graph, 20, **options).work.applications
    assert not any((tmp_path / "kept").iterdir())


def test_finished_components_are_not_solved_again(tmp_path):
    graph = union(GRAPH, second := random_graph(900, 6, seed=1))
    interrupt(graph, tmp_path, "choosing", 2, components="each")
    pairs, _ = finish(graph, tmp_path, components="each")
    assert pairs.work.applications == se.eigenpairs(second, 20).work.applications


def one_edge_more():
    graph = GRAPH.tolil()
    assert not graph[3, 1400]
    graph[3, 1400] = graph[1400, 3] = 1
    return graph.tocsr()


@pytest.mark.parametrize(
    ("graph", "options"),
    [
        (one_edge_more(), {}),
        (reweighted(GRAPH, 1e-6, seed=0), {}),
        (GRAPH, {"laplacian": "combinatorial"}),
        (GRAPH, {"k": 21}),
        (GRAPH, {"tol": 1e-5}),
        (GRAPH, {"seed": 1}),
        (GRAPH, {"filter": "inverse"}),
    ],
)
def test_another_graph_or_request_neither_uses_nor_removes_it(tmp_path, graph, options):
    interrupt(GRAPH, tmp_path)
    assert RESUMING not in finish(graph, tmp_path, **options)[1]
    assert RESUMING in finish(GRAPH, tmp_path)[1]


def flip_a_bit(state):
    panel = next(state.parent.glob("*/0-0.npy"))
    content = bytearray(panel.read_bytes())
    content[-100] ^= 1
    panel.write_bytes(content)


def raise_the_version(state):
    arrays = dict(np.load(state))
    np.savez(
        state, **arrays | {"header": json.dumps(json.loads(arrays["header"].item()) | {"format_version": 2})}
    )


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_bit,
        raise_the_version,
        lambda state: next(state.parent.glob("*/1-0.npy")).unlink(),
        lambda state: state.write_bytes(state.read_bytes()[:500]),
        lambda state: np.savez(state, header=np.array([{"a pickled": "object"}])),
    ],
)
def test_a_damaged_checkpoint_is_reported_and_ignored(tmp_path, damage):
    interrupt(GRAPH, tmp_path)
    damage(next(tmp_path.glob("*/state.npz")))
    stages = finish(GRAPH, tmp_path)[1]
    assert RESUMING not in stages
    assert any(stage.startswith("ignoring a damaged checkpoint") for stage in stages)


def test_a_failed_save_keeps_the_last_checkpoint_and_the_solve_going(tmp_path, monkeypatch):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    interrupt(GRAPH, tmp_path, "lanczos", 2, tol=1e-10)
    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", full_disk)
        interrupt(GRAPH, tmp_path, "no checkpoint could be written", tol=1e-10)
    assert RESUMING in finish(GRAPH, tmp_path, tol=1e-10)[1]


def test_a_folder_that_the_solve_made_goes_with_its_checkpoints(tmp_path):
    finish(GRAPH, se.Checkpoints(tmp_path / "kept", every=0))
    assert not any(tmp_path.iterdir())


def test_a_short_solve_writes_nothing(tmp_path):
    listings = []
    se.eigenpairs(
        GRAPH, 8, checkpoint=tmp_path / "kept", progress=lambda _: listings.extend(tmp_path.iterdir())
    )
    assert not listings


def test_the_same_command_carries_on_after_sigkill(tmp_path):
    graph = product(cycle(151), cycle(200))
    np.savetxt(tmp_path / "torus.txt", np.transpose(graph.nonzero()), "%d")
    options = "--k 150 --filter polynomial --tol 1e-9 --checkpoint-every 0"
    command = [
        sys.executable,
        "-m",
        "spectral_engine",
        "embed",
        "torus.txt",
        "-o",
        "out.zarr",
        *options.split(),
    ]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while process.poll() is None and not any(tmp_path.glob(".out.zarr.checkpoint/*/state.npz")):
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -9
    assert (
        RESUMING in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.zarr", "torus.txt"]
    pairs = se.load(tmp_path / "out.zarr").eigenpairs
    check_vectors(graph, "rw", pairs.values, pairs.vectors, 1e-9)
    waves = [np.cos(2 * np.pi * np.arange(n) / n) for n in (151, 200)]
    np.testing.assert_allclose(pairs.values, np.sort(1 - np.add.outer(*waves).ravel() / 2)[1:151], rtol=1e-8)
