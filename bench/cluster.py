"""The engine on local Dask clusters: speed, balance, a basis beyond one worker's memory, and scale.

python -m bench.cluster speed|share|memory|scale --data FOLDER
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any

import dask
import numpy as np
import psutil
import pyarrow as pa
from distributed import Client, get_task_stream
from pyarrow import csv

import spectral_engine as se
from spectral_engine.cluster import local_cluster

from . import graphs
from .measure import machine

SERIAL_TASKS = ("number", "pose", "plan", "fingerprint")  # one worker runs each, while the others wait


def speed(options: argparse.Namespace) -> None:
    """From a graph in memory to verified pairs, on a cluster that is already running."""
    row("graph", "k", "run", "median s", "range", "panels filtered", "serial s", "filter s", "other tasks s")
    loaded = {name: se.as_graph(graphs.load(name, options.data)) for name in options.graphs}
    for workers in 0, 1, 2:
        with local_cluster(workers, threads=1) if workers else nullcontext() as client:
            warm_up(client)
            for name, graph in loaded.items():
                for k in options.k:
                    runs = sorted(timed(graph, k, options.filter, client) for _ in range(options.repeats))
                    seconds = [run[0] for run in runs]
                    spread = f"{statistics.median(seconds):.2f}", f"{seconds[0]:.2f} to {seconds[-1]:.2f}"
                    row(
                        name,
                        k,
                        f"{workers} workers" if workers else "local",
                        *spread,
                        *runs[len(runs) // 2][1:],
                    )


def share(options: argparse.Namespace) -> None:
    row("graph", "k", "filter tasks of each worker", "MB of the basis on each worker")
    with local_cluster(8, threads=1) as client:
        for name in options.graphs:
            with get_task_stream(client) as stream:
                _, basis = solve_watching_basis(graphs.load(name, options.data), options.k[0], client)
            tasks = Counter(task["worker"] for task in stream.data if name_of(task) == "filter")
            row(
                name,
                options.k[0],
                [tasks[worker] for worker in basis],
                [round(n / 1e6) for n in basis.values()],
            )


def memory(options: argparse.Namespace) -> None:
    row(
        "graph", "k", "limit MB", "basis MB", "largest worker MB", "workers lost", "seconds", "residual / λ_k"
    )
    for name in options.graphs:
        with local_cluster(4, threads=1, memory_limit=options.limit) as client:
            graph, workers = graphs.load(name, options.data), set(client.nthreads())
            with watching_memory() as peaks:
                pairs, basis = solve_watching_basis(graph, options.k[0], client)
            sizes = dask.utils.parse_bytes(options.limit), sum(basis.values()), peaks["worker"]
            outcome = f"{pairs.work.seconds:.0f}", f"{pairs.residuals.max() / pairs.values[-1]:.1e}"
            row(
                name,
                options.k[0],
                *(round(n / 1e6) for n in sizes),
                len(workers - set(client.nthreads())),
                *outcome,
            )


def scale(options: argparse.Namespace) -> None:
    """From a text file to a Zarr store, for copies of the stand-in joined by random links."""
    for copies in options.copies:
        with tempfile.TemporaryDirectory() as folder, dask.config.set({"spectral-engine.scratch": folder}):
            write_copies(graphs.standin_edges(options.data), copies, file := Path(folder, "edges.txt"))
            with local_cluster(options.workers) as client:
                warm_up(client)
                with watching_memory(folder) as peaks, get_task_stream(client) as stream:
                    times = [time.perf_counter()]
                    graph = se.read_graph(file, client=client)
                    times.append(time.perf_counter())
                    embedding = se.embed(graph, options.k[0], client=client)
                    times.append(time.perf_counter())
                    embedding.save(Path(folder, "out.zarr"))
                    times.append(time.perf_counter())
        solve, edges = embedding.provenance["solve"], graph.n_edges
        print(f"{copies}x, {options.workers} workers: {graph}")
        print(f"  {solve['work']}, residual {solve['worst_residual']:.1e}")
        print("  read {:.1f} s, embed {:.1f} s, write {:.1f} s;".format(*np.diff(times)), end=" ")
        print(f"{times[-1] - times[0]:.1f} s, {1e6 * (times[-1] - times[0]) / edges:.2f} µs an edge")
        print(
            "  peaks:",
            *(f"{name} {n / 1e9:.2f} GB ({n / edges:.0f} B an edge);" for name, n in peaks.items()),
        )
        print("  task seconds:", {name: round(s, 1) for name, s in task_seconds(stream.data).most_common()})


def warm_up(client: Client | None) -> None:
    """Load the kernels, in every worker."""
    for filter in "polynomial", "inverse":
        se.eigenpairs(graphs.load("attachment:20000"), 40, filter=filter, client=client)  # type: ignore[arg-type]


def timed(graph: se.Graph, k: int, filter: Any, client: Client | None) -> tuple[Any, ...]:
    with get_task_stream(client) if client else nullcontext() as stream:
        work = se.eigenpairs(graph, k, filter=filter, client=client).work
    if not client:
        return work.seconds, work.applications // 16, "", "", ""
    spent = task_seconds(stream.data)
    serial = sum(spent[name] for name in SERIAL_TASKS)
    other = spent.total() - serial - spent["filter"] - spent["transfer"]
    return (
        work.seconds,
        work.applications // 16,
        *(f"{each:.2f}" for each in (serial, spent["filter"], other)),
    )


def name_of(task: dict[str, Any]) -> str:
    return dask.utils.key_split(task["key"])


def task_seconds(tasks: list[dict[str, Any]]) -> Counter[str]:
    seconds: Counter[str] = Counter()
    for task in tasks:
        for span in task["startstops"]:
            seconds[name_of(task) if span["action"] == "compute" else span["action"]] += (
                span["stop"] - span["start"]
            )
    return seconds


def solve_watching_basis(graph: Any, k: int, client: Client) -> tuple[se.Eigenpairs, dict[str, int]]:
    """The pairs, and each worker's bytes of the Lanczos basis when that is largest, spilled ones included."""
    looks = []

    def held(dask_worker: Any) -> int:
        tasks = dask_worker.state.tasks
        return sum(tasks[key].nbytes for key in dask_worker.data if dask.utils.key_split(key) == "combine")

    def look(moment: se.Progress) -> None:
        if moment.stage.startswith("polishing"):
            looks.append(None)
        elif moment.stage.startswith("lanczos") and None not in looks:
            looks.append(client.run(held))

    pairs = se.eigenpairs(graph, k, client=client, progress=look)
    return pairs, max(filter(None, looks), key=lambda each: sum(each.values()))


@contextmanager
def watching_memory(folder: str = ".") -> Iterator[dict[str, int]]:
    """Peaks, sampled ten times a second. "private" leaves out mapped files, which the processes share."""
    peaks, done = dict.fromkeys(("private", "worker", "client private", "disk"), 0), Event()
    used_before = shutil.disk_usage(folder).used

    def sample() -> None:
        while not done.wait(0.1):
            with suppress(psutil.Error):
                client, *workers = (
                    each.memory_info() for each in (psutil.Process(), *psutil.Process().children())
                )
                private = [each.rss - each.shared for each in (client, *workers)]
                now = (
                    sum(private),
                    max(each.rss for each in workers),
                    private[0],
                    shutil.disk_usage(folder).used - used_before,
                )
                peaks.update({name: max(peaks[name], n) for name, n in zip(peaks, now, strict=True)})

    (thread := Thread(target=sample)).start()
    try:
        yield peaks
    finally:
        done.set()
        thread.join()


def write_copies(edges: np.ndarray, copies: int, file: Path) -> None:
    """5,000 random links for each copy past the first, and ids shuffled over all of them."""
    n, rng = int(edges.max()) + 1, np.random.default_rng(0)
    ids, shape = rng.permutation(copies * n), (5000 * (copies - 1), 2)
    links = rng.choice(edges.ravel(), shape) + n * rng.integers(copies, size=shape)
    with file.open("wb") as out:
        for copy in range(copies + 1):
            part = ids[edges + n * copy if copy < copies else links]
            csv.write_csv(
                pa.table(list(part.T), ["u", "v"]),
                out,
                csv.WriteOptions(include_header=False, delimiter="\t"),
            )


def row(*cells: Any) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    demonstrations = {function.__name__: function for function in (speed, share, memory, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demonstration", choices=demonstrations)
    parser.add_argument("--data", type=Path, help="the folder of edge lists")
    parser.add_argument("--graphs", nargs="+", default=["cnr-2000", "web-standin"])
    parser.add_argument("--k", nargs="+", type=int, default=[32])
    parser.add_argument("--filter", default="auto", help="for speed")
    parser.add_argument("--repeats", type=int, default=3, help="for speed")
    parser.add_argument("--limit", default="1GB", help="for memory: each worker's")
    parser.add_argument("--copies", nargs="+", type=int, default=[1, 10], help="for scale")
    parser.add_argument("--workers", type=int, default=2, help="for scale")
    options = parser.parse_args()
    print(machine())
    demonstrations[options.demonstration](options)


if __name__ == "__main__":
    main()
