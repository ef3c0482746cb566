"""Run the GPU tests, then time the engine on the GPU beside its peers, in under eight minutes."""

import argparse
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import spectral_engine as se
from spectral_engine.spaces.devices import gpu_failure

from . import gpu_peers, graphs
from .measure import Run, Solver, Task, machine, measure
from .solvers import TOL, accurate, cell, ours

BUDGET = 420  # seconds; only a slow warm-up can overrun it
TESTS_CAP, WARM_UP_CAP = 120, 60
OVERHEAD = 25  # allowed for a run's imports, warm-up and checks, which are not timed
BAND_WIDTH = 32


def on_gpu(task: Task, skipped: int = 0) -> np.ndarray:
    """From a matrix in host memory to vectors in host memory."""
    pairs = se.eigenpairs(task.adjacency, band=(skipped + 1, skipped + task.k), tol=task.tol, device="cuda")
    return pairs.vectors


def tests_pass() -> bool:
    command = [sys.executable, "-m", "pytest", "-q", "-m", "gpu", "tests/spaces/cuda"]
    try:
        return subprocess.run(command, cwd=Path(__file__).parents[1], timeout=TESTS_CAP).returncode == 0
    except subprocess.TimeoutExpired:
        print(f"The GPU tests took more than {TESTS_CAP} s.")
        return False


def compare(task: Task, cap: float, deadline: float) -> bool:
    """Print a row for each solver. True if the engine's runs on the GPU met the tolerance."""
    runs: dict[str, Run] = {}

    def run(name: str, solver: Solver, task: Task, cap: float, first: int = 1) -> Run:
        cap = min(cap, deadline - time.monotonic() - OVERHEAD)
        result = measure(solver, task, cap, WARM_UP_CAP) if cap > 0 else Run(0, 0, failure="no time left")
        if first == 1:
            runs[name] = result
        seconds = cell(result, list(runs.values()) if first == 1 else [])
        error = "" if result.failure else f"{result.error:.1e}"
        print(f"| {name} | {first}:{first + task.k - 1} | {seconds} | {error} |", flush=True)
        return result

    print("| Solver | Pairs | Seconds | Residual / λ |\n|---|--:|--:|--:|")
    width = min(BAND_WIDTH, task.k)
    skipped = task.k - width
    band = run("ours, GPU", partial(on_gpu, skipped=skipped), replace(task, k=width), cap, skipped + 1)
    own = run("ours, GPU", on_gpu, task, cap)
    if own.values is None:
        return False
    task = replace(task, last_value=own.values[-1])
    peers = [run(name, solver, task, cap) for name, solver in gpu_peers.PEERS.items()]
    run("ours, CPU", ours, task, 2 * cap)
    print(f"\n{speed_up(own, peers)}\n")
    return accurate(band, []) and accurate(own, list(runs.values()))


def speed_up(own: Run, peers: list[Run]) -> str:
    rivals = [run for run in peers if accurate(run, [own]) or run.failure == "capped"]
    if not rivals:
        return "No GPU peer met the tolerance."
    best = min(rivals, key=lambda run: run.seconds)
    bound = "more than " if best.failure else ""
    return f"Speed-up over the best GPU peer: {bound}{best.seconds / own.seconds:.1f}×."


def main() -> None:
    deadline = time.monotonic() + BUDGET
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of the real graphs' edge lists")
    parser.add_argument("--graph", help="a name in the folder, or FAMILY:NODES")
    parser.add_argument("--k", type=int, default=121)
    parser.add_argument(
        "--cap", type=float, default=30, help="seconds for a run on the GPU; twice on the CPU"
    )
    parser.add_argument("--no-tests", action="store_true")
    options = parser.parse_args()
    if failure := gpu_failure():
        raise SystemExit(f"no usable GPU ({failure}); install the cuda extra on a machine that has one")
    from . import gpu_kernel

    passed = options.no_tests or tests_pass()
    name = options.graph or ("web-standin" if options.data else "knn2:875000")
    adjacency = graphs.load(name, options.data)
    print(f"\n{gpu_kernel.device_name()}; {machine()}.")
    print(f"{name}: {adjacency.shape[0]:,} nodes, {adjacency.nnz // 2:,} edges; tolerance {TOL:g}.\n")
    gpu_kernel.report(adjacency)
    if not (compare(Task(adjacency, options.k, TOL, 0), options.cap, deadline) and passed):
        raise SystemExit("the GPU tests failed, or the engine missed the tolerance")


if __name__ == "__main__":
    main()
