"""The engine at its default settings beside the CPU peers, as a Markdown table."""

import argparse
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import spectral_engine as se

from . import graphs, peers
from .measure import Run, Task, machine, measure

TOL = 1e-4

# A graph, the values of k, and the peer that goes first because it is likely to win.
SUITES = {
    "real": [
        ("cnr-2000", (32, 121), "CHOLMOD"),
        ("web-NotreDame", (32, 121), "CHOLMOD"),
        ("web-standin", (121,), "CHOLMOD"),
        ("road-FLA", (32, 121), "CHOLMOD"),
        ("com-dblp", (32,), "eigsh"),
        ("com-dblp", (121,), "CHOLMOD"),
        ("mdual", (32, 121), "CHOLMOD"),
        ("email-Enron", (32,), "eigsh"),
        ("email-Enron", (121,), "CHOLMOD"),
        ("regular:200000", (32,), "PRIMME"),
    ],
    "generated": [
        (f"{family}:{n}", (2, 32), "CHOLMOD" if family in ("grid2", "tree", "knn2") else "eigsh")
        for n in (2000, 50_000)
        for family in graphs.FAMILIES
    ],
}


def ours(task: Task) -> np.ndarray:
    if task.adjacency.shape[0] == 1000:  # the warm-up: load the kernels of both filters
        se.eigenpairs(graphs.load("blocks:2000"), 8, filter="inverse", device="cpu")
    return se.eigenpairs(task.adjacency, task.k, tol=task.tol, device="cpu").vectors


def compare(task: Task, favourite: str, cap: float, patience: float) -> tuple[Run, dict[str, Run]]:
    """Until a peer succeeds each gets `cap` seconds; later ones stop once they cannot win."""
    own = measure(ours, task, cap)
    if own.values is None:
        raise SystemExit(f"the engine did not finish: {own.failure}")
    task, runs = Task(task.adjacency, task.k, task.tol, own.values[-1]), {}
    for name in sorted(peers.PEERS, key=lambda name: name != favourite):
        times = [run.seconds for run in runs.values() if accurate(run, [own])]
        runs[name] = measure(peers.PEERS[name], task, min(*times, patience * own.seconds) if times else cap)
    return own, runs


def accurate(run: Run, others: list[Run]) -> bool:
    """Whether the residuals pass, and no other run proves that an eigenvalue was skipped."""
    if run.values is None or run.error > TOL or run.overlap > 1e-4:
        return False
    bounds = [other.values for other in others if other.values is not None and other.overlap <= 1e-4]
    return all((run.values - bound).max() <= TOL * bound[-1] for bound in bounds)


def cell(run: Run, others: list[Run]) -> str:
    if run.failure:
        return f">{run.seconds:.3g}" if run.failure == "capped" else run.failure
    return f"{run.seconds:.3g}" + ("" if accurate(run, others) else " (missed)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of the real graphs' edge lists")
    parser.add_argument("--suite", choices=SUITES, help="default: real with --data, else generated")
    parser.add_argument("--graph", nargs="+", help="instead: names in the folder, or FAMILY:NODES")
    parser.add_argument("--k", nargs="+", type=int, default=[32], help="with --graph")
    parser.add_argument("--cap", type=float, default=400, help="seconds for any one run")
    parser.add_argument(
        "--patience", type=float, default=8, help="later peers stop at this multiple of our time"
    )
    options = parser.parse_args()
    suite = SUITES[options.suite or ("real" if options.data else "generated")]
    cases = [(name, options.k, "CHOLMOD") for name in options.graph] if options.graph else suite
    peers.install()

    print(f"{machine()}. Seconds; every residual recomputed against {TOL:g} × λ_k.\n")
    columns = [
        "Graph",
        "k",
        "ours",
        *peers.PEERS,
        "Speed-up",
        "At least",
        "Our GB",
        "Peer's GB",
        "Memory ratio",
    ]
    print("|", " | ".join(columns), "|\n|---|" + "--:|" * (len(columns) - 1))
    ratios, floors = [], []
    for name, counts, favourite in cases:
        adjacency = graphs.load(name, options.data)
        for k in counts:
            own, runs = compare(Task(adjacency, k, TOL, 0), favourite, options.cap, options.patience)
            if not accurate(own, list(runs.values())):
                raise SystemExit(f"the engine missed the tolerance on {name} at k={k}")
            finished = [run for run in runs.values() if accurate(run, [own])]
            capped = [run for run in runs.values() if run.failure == "capped"]
            best = min(finished or capped, key=lambda run: run.seconds)
            ratios.append(best.seconds / own.seconds)
            floors.append(min(run.seconds for run in finished + capped) / own.seconds)
            row = [name, k, cell(own, []), *(cell(runs[peer], [own]) for peer in peers.PEERS)]
            row += [f"{'' if finished else '>'}{ratios[-1]:.1f}×", f"{floors[-1]:.1f}×"]
            row += [
                f"{x:.2f}"
                for x in (own.peak_bytes / 1e9, best.peak_bytes / 1e9, own.peak_bytes / best.peak_bytes)
            ]
            print("|", " | ".join(map(str, row)), "|", flush=True)
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}×, at least {geometric_mean(floors):.1f}×.", end=" ")
    print(f"Lowest {min(ratios):.1f}×.")


if __name__ == "__main__":
    main()
