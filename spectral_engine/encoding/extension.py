"""Rows for new nodes from their edges, by the eigenvalue equation (the Nyström extension)."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import InputError
from ..graph import as_graph
from ..graph.node_index import NodeIndex
from ..spectrum.result import Eigenpairs
from .embed import eigenpairs_of, load_if_output
from .embedding import Embedding
from .encode import Encoder
from .settings import EncodingSettings

_SINGULAR = 1e-3  # relative distance from the pole within which the equation does not determine an entry


def extend(embedding: Any, edges: Any, *, graph: Any = None) -> Embedding:
    """The embedding of the new nodes in `edges`, with no new solve. The known nodes do not move.

    `embedding` is an Embedding with its eigenpairs, or a .zarr store. `edges` is whatever `as_graph` takes;
    each joins a new id to a known one. The "sym" Laplacian also needs the `graph` that was embedded.
    """
    embedding = load_if_output(embedding)
    if not isinstance(embedding, Embedding):
        raise InputError("extend takes the result of embed, or the path of a .zarr store")
    pairs = eigenpairs_of(embedding).to_host()
    new_ids, links = _links(edges, pairs)
    used = np.unique(links.indices)
    links, known = links[:, used], np.asarray(pairs.vectors[used])
    if pairs.laplacian == "sym":
        known = known / _root_degrees(graph, embedding, used)[:, None]

    labels = pairs.component[used][links.indices]
    component, highest = (end.reduceat(labels, links.indptr[:-1]) for end in (np.minimum, np.maximum))
    if pairs.components == "each" and (component != highest).any():
        node = new_ids[component != highest].tolist()[0]
        raise InputError(f"the new node {node!r} joins components that have separate spectra; embed again")
    values = pairs.values[component] if pairs.components == "each" else pairs.values
    encoder = Encoder(pairs, EncodingSettings(**embedding.provenance["encoding"]))
    coordinates = encoder.coordinates_of(extended_vectors(links, known, values, pairs.laplacian), component)
    row_mask = links @ encoder.row_mask[used] > 0
    coordinates[~row_mask] = 0
    rows = {"coordinates": coordinates, "node_ids": new_ids, "component": component, "row_mask": row_mask}
    return replace(embedding, **rows, eigenpairs=None)


def extended_vectors(links: Any, known: np.ndarray, values: np.ndarray, laplacian: str) -> np.ndarray:
    """Solve row x of Lφ = λφ for φ(x), where `links[x]` weighs the rows of `known`.

    For "sym", `known` is the vectors over √degree. Where the equation leaves φ(x) free, it is 0.
    """
    degrees = np.asarray(links.sum(axis=1)).reshape(-1, 1)
    if laplacian in ("rw", "sym"):
        unit = degrees if laplacian == "rw" else np.sqrt(degrees)
        divisor = unit * (1 - values)
    else:
        unit, divisor = degrees, (degrees - values) * (-1 if laplacian == "unsigned" else 1)
    return (links @ known) / np.where(abs(divisor) > _SINGULAR * unit, divisor, np.inf)


def _links(edges: Any, pairs: Eigenpairs) -> tuple[np.ndarray, sparse.csr_array]:
    """The new ids, and the weights from each to the known rows."""
    added = as_graph(edges)
    rows = NodeIndex(pairs.node_ids).find(added.node_ids)
    entries, is_new = added.adjacency().tocoo(), rows < 0
    if (alike := is_new[entries.row] == is_new[entries.col]).any():
        ends = added.node_ids[[entries.row[alike][0], entries.col[alike][0]]].tolist()
        kind = "nodes that the embedding lacks" if is_new[entries.row[alike][0]] else "known nodes"
        raise InputError(
            f"the edge {tuple(ends)} joins two {kind}; give only edges from a new node to a known one"
        )
    if not is_new.any() or not np.diff(added.indptr)[is_new].all():
        raise InputError("every new node needs an edge to a known one, and there must be at least one")
    links = added.adjacency()[is_new]
    shape = links.shape[0], len(pairs.node_ids)
    return added.node_ids[is_new], sparse.csr_array((links.data, rows[links.indices], links.indptr), shape)


def _root_degrees(graph: Any, embedding: Embedding, rows: np.ndarray) -> np.ndarray:
    if graph is None:
        raise InputError("laplacian='sym' needs the known nodes' degrees; pass the embedded graph as graph=")
    graph = as_graph(graph)
    if embedding.provenance.get("graph", {}).get("fingerprint") not in (None, graph.fingerprint()):
        raise InputError("graph= is not the graph that was embedded; pass it without the new nodes")
    degrees = graph.adjacency()[NodeIndex(graph.node_ids).rows(embedding.node_ids[rows])].sum(axis=1)
    return np.sqrt(np.where(degrees > 0, degrees, 1))
