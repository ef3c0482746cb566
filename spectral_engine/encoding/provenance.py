"""The JSON record of how an embedding was made, in the parts "graph", "solve" and "encoding"."""

import os
from dataclasses import asdict, replace
from typing import Any

from ..graph import Graph
from ..spectrum.result import Eigenpairs, Work
from .reuse import worst_relative_residual


def graph_record(graph: Graph, client: Any = None) -> dict[str, Any]:
    source = graph.source
    return {
        "n_nodes": graph.n_nodes,
        "n_edges": graph.n_edges,
        "weighted": graph.weights is not None,
        "fingerprint": _fingerprint(graph, client),
        "source": source and asdict(source),
        "path": source and file_named(source.name),
    }


def _fingerprint(graph: Graph, client: Any) -> str:
    """A graph that the workers have read is hashed by one of them."""
    if client is None or graph.source is None:
        return graph.fingerprint()
    from ..cluster.tasks import Cluster

    return Cluster(client).call(Graph.fingerprint, replace(graph, node_ids=graph.node_ids[:0]))


def file_named(name: str) -> str | None:
    """The absolute path of a graph's file; None for a name such as "demo:web"."""
    path = os.path.abspath(os.path.expanduser(name))
    return path if os.path.isfile(path) else None


def solve_record(pairs: Eigenpairs) -> dict[str, Any]:
    """What `pairs` holds besides arrays, and the evidence drawn from those."""
    return {
        "band": [int(edge) for edge in pairs.band],
        "laplacian": pairs.laplacian,
        "components": pairs.components,
        "include_zero": bool(pairs.include_zero),
        "tol": float(pairs.tol),
        "seed": int(pairs.seed),
        "n_zero": int(pairs.n_zero),
        "n_dropped": int(pairs.n_dropped),
        "work": asdict(pairs.work) | {"applications": int(pairs.work.applications)},
        "worst_residual": worst_relative_residual(pairs),
        "cut": list(pairs.cut),
    }


def solve_fields(provenance: dict[str, Any]) -> dict[str, Any]:
    """The inverse of `solve_record`: the fields of Eigenpairs that are not arrays."""
    record = provenance["solve"]
    plain = ("laplacian", "components", "include_zero", "tol", "seed", "n_zero", "n_dropped")
    return {name: record[name] for name in plain} | {
        "band": tuple(record["band"]),
        "work": Work(**record["work"]),
    }
