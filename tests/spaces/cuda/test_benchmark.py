"""The GPU benchmark's plumbing. On the stand-in its figures mean nothing."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bench import gpu, gpu_peers, graphs
from bench.measure import Run, Task


def test_the_command_prints_a_checked_row_for_each_solver(standin):
    command = [sys.executable, "-m", "bench.gpu", "--no-tests", "--graph=regular:1500", "--k=34"]
    root = Path(gpu.__file__).parents[1]
    output = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True, check=True).stdout
    passed = re.findall(r"^\| ([^|]+) \| (\d+:\d+) \| [\d.]+ \| \S+e-\d+ \|$", output, re.MULTILINE)
    solvers = "ours, GPU", "CuPy eigsh", "CuPy lobpcg", "ours, CPU"
    assert [row for row in passed if row[0] != "torch.lobpcg"] == [
        ("ours, GPU", "3:34"),
        *((name, "1:34") for name in solvers),
    ]
    assert len(re.findall(r"\| float(32|64) .*%", output)) == 2
    assert "| torch.lobpcg |" in output
    assert "Speed-up" in output


def test_the_command_refuses_to_run_without_a_gpu(install_cupy, monkeypatch):
    install_cupy(None)
    monkeypatch.setattr(sys, "argv", ["gpu"])
    with pytest.raises(SystemExit, match="no usable GPU"):
        gpu.main()


@pytest.mark.filterwarnings("ignore:Sparse")
def test_the_torch_peer_is_given_a_tolerance_that_passes():
    pytest.importorskip("torch")
    adjacency = graphs.load("regular:300")
    matrix = Task(adjacency, 4, 1e-4, 0).laplacian()
    values = np.linalg.eigvalsh(matrix.toarray())[1:5]
    vectors = gpu_peers.torch_lobpcg(Task(adjacency, 4, 1e-4, values[-1]), device="cpu")
    assert np.linalg.norm(matrix @ vectors - vectors * values, axis=0).max() <= 1e-4 * values[-1]


def test_a_speed_up_counts_only_accurate_or_capped_peers():
    values = np.array([0.1, 0.2])
    own, wrong, slow = Run(1, 0, values, 1e-5, 0), Run(2, 0, values, 1e-2, 0), Run(8, 0, values, 1e-5, 0)
    capped, crashed = Run(30, 0, failure="capped"), Run(0.1, 0, failure="failed")
    assert gpu.speed_up(own, [wrong, slow, capped]).endswith(": 8.0×.")
    assert gpu.speed_up(own, [wrong, capped, crashed]).endswith("more than 30.0×.")
    assert gpu.speed_up(own, [wrong, crashed]) == "No GPU peer met the tolerance."
