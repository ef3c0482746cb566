"""Reading and cleaning an edge list, beside NetworkX."""

import argparse
import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np

import spectral_engine as se

from . import graphs
from .measure import machine


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the real graphs' edge lists")
    edges = graphs.standin_edges(parser.parse_args().data)
    with tempfile.TemporaryDirectory() as folder:
        warm_up, path = Path(folder, "warm-up.txt"), Path(folder, "web-standin.txt")
        np.savetxt(warm_up, edges[::20], "%d", "\t")
        np.savetxt(path, edges, "%d", "\t")
        se.read_graph(warm_up)

        started = time.perf_counter()
        graph = se.read_graph(path)
        ours, started = time.perf_counter() - started, time.perf_counter()
        peer = nx.read_edgelist(path, nodetype=int)
        theirs = time.perf_counter() - started
    if (graph.n_nodes, graph.n_edges) != (len(peer), peer.size() - nx.number_of_selfloops(peer)):
        raise SystemExit("the two readers disagree")
    print(f"{machine()}. {len(edges):,} lines.")
    print(f"Ours {ours:.2f} s, NetworkX {theirs:.1f} s: {theirs / ours:.0f}×.")


if __name__ == "__main__":
    main()
