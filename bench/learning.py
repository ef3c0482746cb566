"""Encodings for learning beside PyTorch Geometric's transform, in one run, at recomputed accuracy.

python -m bench.learning DATA [--only molecules million large]

DATA holds molecules/zinc.csv.gz (a column `smiles`), and edge lists in graphs/.
"""

import argparse
import csv
import gc
import gzip
import multiprocessing
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import torch
from torch_geometric.data import Batch, Data, InMemoryDataset
from torch_geometric.transforms import AddLaplacianEigenvectorPE
from torch_geometric.utils import to_dense_adj

import spectral_engine as se
from gnp.molecules import read_molecules
from gnp.transforms import AddSpectralEncoding

from . import graphs
from .measure import Task, machine, measure, peak_memory

K, TOL = 8, 1e-4


def zinc(folder: Path) -> list[Data]:
    with gzip.open(folder / "molecules/zinc.csv.gz", "rt") as file:
        return read_molecules(row["smiles"] for row in csv.DictReader(file))


def one_by_one(transform: Callable[[Data], Data], molecules: list[Data]) -> list[Data | None]:
    """None where the transform raises."""
    encoded: list[Data | None] = []
    for data in molecules:
        try:
            encoded.append(transform(data))
        except RuntimeError:
            encoded.append(None)
    return encoded


def timed(run: Callable[[], Any]) -> float:
    gc.collect()
    started = time.perf_counter()
    _result = run()  # freed after the clock stops
    return time.perf_counter() - started


def errors(encoded: Iterable[Data | None]) -> tuple[int, float, float]:
    """Failures; the worst residual at a dense solve's eigenvalues, over λ_k; the worst of |VᵀV − I|."""
    failures, residual, overlap = 0, 0.0, 0.0
    for data in encoded:
        if data is None:
            failures += 1
            continue
        adjacency = to_dense_adj(data.edge_index, max_num_nodes=data.num_nodes)[0].double().numpy()
        degrees = adjacency.sum(axis=1)
        laplacian = np.eye(len(degrees)) - adjacency / np.sqrt(np.outer(degrees, degrees))
        values = np.linalg.eigvalsh(laplacian)[1 : K + 1]
        vectors = data.pe.double().numpy()[:, : len(values)]
        misses = np.linalg.norm(laplacian @ vectors - vectors * values, axis=0)
        residual = max(residual, misses.max() / values[-1])
        overlap = max(overlap, np.abs(vectors.T @ vectors - np.eye(len(values))).max())
    return failures, residual, overlap


def molecules(arguments: argparse.Namespace) -> None:
    listed = zinc(arguments.data)
    dataset, batch, ours = InMemoryDataset(), Batch.from_data_list(listed), AddSpectralEncoding(K, "pe")
    dataset.data, dataset.slices = InMemoryDataset.collate(listed)
    runs: dict[str, Callable[[], Any]] = {
        "PyG": partial(one_by_one, AddLaplacianEigenvectorPE(K, "pe"), listed),
        "PyG, is_undirected=True": partial(one_by_one, AddLaplacianEigenvectorPE(K, "pe", True), listed),
        "ours, one graph at a time": partial(one_by_one, ours, listed),
        "ours, a list of Data": partial(ours, listed),
        "ours, an InMemoryDataset": partial(ours, dataset),
        "ours, a Batch": partial(ours, batch),
    }
    accuracy, seconds = {}, {name: [] for name in runs}
    for name, run in runs.items():  # also the warm-up
        result = run()
        accuracy[name] = errors(result.to_data_list() if isinstance(result, Batch) else result)
    for _ in range(arguments.repeats):
        for name, run in runs.items():
            seconds[name].append(timed(run))

    medians = {name: np.median(times) for name, times in seconds.items()}
    print(f"\n{len(listed):,} molecules, k={K}, median of {arguments.repeats}\n")
    print(
        "| | seconds | × PyG | × PyG undirected | failures | residual | orthonormality |\n|---"
        + "|--:" * 6
        + "|"
    )
    for name, median in medians.items():
        ratios = " | ".join(f"{medians[peer] / median:.1f}" for peer in list(runs)[:2])
        print("| {} | {:.3f} | {} | {} | {:.0e} | {:.0e} |".format(name, median, ratios, *accuracy[name]))


def _many(folder: Path, way: str, count: int) -> tuple[float, int, int]:
    """Seconds, the growth of the peak memory, and the bytes of the result that is kept."""
    listed, transform = zinc(folder), AddSpectralEncoding(K)
    transform(listed[:2000])
    source, kept = islice(cycle(listed), count), 0
    Path("/proc/self/clear_refs").write_text("5")  # restarts the peak
    before, started = psutil.Process().memory_info().rss, time.perf_counter()
    if way == "eigenpairs_batch":
        pairs = se.eigenpairs_batch(source, K, dtype="float32")
        kept = sum(value.nbytes for value in vars(pairs).values() if isinstance(value, np.ndarray))
    else:
        for _ in transform.stream(source) if way == "transform.stream" else se.eigenpairs_stream(source, K):
            pass
    return time.perf_counter() - started, peak_memory() - before, kept


def million(arguments: argparse.Namespace) -> None:
    print("\nThe molecules over and over, each run in a new process\n")
    print("| | molecules | seconds | peak growth, MB | result, MB |\n|---|--:|--:|--:|--:|")
    for way in ("eigenpairs_stream", "transform.stream", "eigenpairs_batch"):
        for count in (100_000, 1_000_000):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                seconds, growth, kept = pool.submit(_many, arguments.data, way, count).result()
            print(
                f"| `{way}` | {count:,} | {seconds:.1f} | {growth / 1e6:,.0f} | {kept / 1e6:,.0f} |",
                flush=True,
            )


def transformed(way: str, task: Task) -> np.ndarray:
    entries = task.adjacency.tocoo()
    data = Data(edge_index=torch.from_numpy(np.array(entries.coords, np.int64)), num_nodes=entries.shape[0])
    if way == "ours":
        return AddSpectralEncoding(task.k, "pe", tol=task.tol)(data).pe.numpy()
    options = {"is_undirected": True, "tol": task.tol} if way == "PyG, tuned" else {}
    return AddLaplacianEigenvectorPE(task.k, "pe", **options)(data).pe.numpy()


def large(arguments: argparse.Namespace) -> None:
    print(f"\nk={arguments.k}, tol={TOL:g}; tuned: is_undirected and that tol; cap {arguments.cap:g} s\n")
    print("| graph | | seconds | × ours | residual | eigenvalues against ours |\n|---|---|--:|--:|--:|--:|")
    for name in arguments.graphs:
        task = Task(graphs.load(name, arguments.data / "graphs"), arguments.k, TOL, np.nan)
        ours = measure(partial(transformed, "ours"), task, arguments.cap)
        for way in ("ours", "PyG", "PyG, tuned"):
            run = ours if way == "ours" else measure(partial(transformed, way), task, arguments.cap)
            if run.values is None or ours.values is None:
                over, accuracy = "> " * (run.failure == "capped"), f"{run.failure} | "
            else:
                over, accuracy = (
                    "",
                    f"{run.error:.0e} | {abs(run.values - ours.values).max() / ours.values[-1]:.0e}",
                )
            times = f"{over}{run.seconds:.2f} | {over}{run.seconds / ours.seconds:.1f}"
            print(f"| {name} | {way} | {times} | {accuracy} |", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (molecules, million, large)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--repeats", type=int, default=5, help="of each run on the molecules")
    parser.add_argument("--graphs", nargs="+", default=["com-dblp", "web-NotreDame"], help="the large graphs")
    parser.add_argument("--k", type=int, default=K, help="for the large graphs")
    parser.add_argument("--cap", type=float, default=45, help="seconds for one run on a large graph")
    arguments = parser.parse_args()
    print(machine())
    for name in arguments.only:
        parts[name](arguments)


if __name__ == "__main__":
    main()
