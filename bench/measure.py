"""One solver on one graph, in a process of its own, under caps on time and memory."""

import multiprocessing
import os
import platform
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import psutil
from scipy import sparse

from . import graphs


@dataclass(frozen=True)
class Task:
    """The first k non-zero pairs of a connected graph's symmetric normalised Laplacian."""

    adjacency: sparse.csr_array
    k: int
    tol: float
    last_value: float  # λ_k, told to the peers whose stopping rule is absolute

    @property
    def root_degrees(self) -> np.ndarray:
        return np.sqrt(self.adjacency.sum(axis=1))

    def laplacian(self) -> sparse.csr_array:
        scale = sparse.diags_array(1 / self.root_degrees)
        return (sparse.eye_array(scale.shape[0]) - scale @ self.adjacency @ scale).tocsr()


Solver = Callable[[Task], np.ndarray]  # returns the k eigenvectors as columns, in any order


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    values: np.ndarray | None = None  # recomputed, as are the errors; None if it did not finish
    error: float = np.inf  # the worst residual over λ_k
    overlap: float = np.inf  # the worst departure from orthonormality, the null vector included
    failure: str = ""


def measure(solver: Solver, task: Task, cap: float, warm_up_cap: float | None = None) -> Run:
    """Time `solver` from a matrix in memory, after warm-up runs that load its libraries and kernels."""
    context = multiprocessing.get_context("spawn")
    results, child_end = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(solver, task, child_end))
    child.start()
    child_end.close()
    process, most = psutil.Process(child.pid), 0.6 * psutil.virtual_memory().total
    started, peak = time.perf_counter(), 0
    try:
        if not results.poll(warm_up_cap):
            return Run(0, 0, failure="stuck in its warm-up")
        results.recv()
        started = time.perf_counter()
        while not results.poll(0.05):
            peak = max(peak, process.memory_info().rss)
            if (elapsed := time.perf_counter() - started) > cap or peak > most:
                return Run(elapsed, peak, failure="out of memory" if peak > most else "capped")
        results.recv()  # solved; the checks that follow are not timed
        return results.recv()
    except (EOFError, psutil.NoSuchProcess):
        return Run(time.perf_counter() - started, peak, failure="failed")
    finally:
        child.kill()
        child.join()


def peak_memory() -> int:
    """This process's largest resident size so far. Unlike `getrusage`, it does not inherit its parent's."""
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition("VmHWM:")[2].split()[0])


def machine() -> str:
    name = Path("/proc/cpuinfo").read_text().partition("model name")[2].partition("\n")[0].strip("\t: ")
    cores, memory = len(os.sched_getaffinity(0)), psutil.virtual_memory().total / 2**30
    return f"{name or platform.machine()}, {cores} cores, {memory:.0f} GiB"


def _child(solver: Solver, task: Task, results: Connection) -> None:
    warnings.simplefilter("ignore")  # a peer that fails to converge is caught by its residuals
    solver(Task(graphs.load("regular:1000"), 4, task.tol, 0.06))
    results.send("started")
    started = time.perf_counter()
    vectors = solver(task)
    seconds, peak = time.perf_counter() - started, peak_memory()
    results.send("solved")
    vectors = np.asarray(vectors, float)
    vectors /= np.linalg.norm(vectors, axis=0)
    images = task.laplacian() @ vectors
    values = np.einsum("ij,ij->j", vectors, images)
    images -= vectors * values
    null = task.root_degrees / np.linalg.norm(task.root_degrees)
    overlap = max(np.abs(vectors.T @ vectors - np.eye(task.k)).max(), np.abs(null @ vectors).max())
    results.send(
        Run(seconds, peak, np.sort(values), np.linalg.norm(images, axis=0).max() / values.max(), overlap)
    )
