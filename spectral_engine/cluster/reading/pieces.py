"""Stretches of an edge list, each numbered by itself, and the one numbering that joins them."""

import json
from dataclasses import dataclass

import numpy as np

from ...errors import TooLargeError
from ...graph.edges import MAX_NODES, Edges, valid_weights
from ...graph.node_ids import id_array
from ..parcels import Parcel, pack
from ..tasks import sealed


class NeedsWholeList(Exception):
    """Only the whole list settles how to read it. The message names what is in doubt."""


@dataclass(frozen=True, eq=False)
class Piece:
    """As `Edges`, in arrays that can be mapped."""

    ids: np.ndarray  # int64, or else the bytes of a JSON list
    is_text: bool
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None
    weights_from: str | None

    def listed_ids(self) -> list:
        return self.ids.tolist() if self.ids.dtype == np.int64 else json.loads(self.ids.tobytes())


def stored_piece(edges: Edges, folder: str) -> Parcel:
    """Written at once, so that a task may make any number of them."""
    ids = edges.node_ids
    kinds: set[type] = {int}
    if ids.dtype != np.int64:
        if (kinds := set(map(type, ids.tolist()))) not in ({int}, {str}):
            raise NeedsWholeList("node ids that are neither all integers nor all text")
        ids = np.frombuffer(json.dumps(ids.tolist()).encode(), np.uint8)
    weights = None if edges.weights is None else valid_weights(edges, edges.weights)
    return sealed(
        pack(Piece(ids, kinds == {str}, edges.sources, edges.targets, weights, edges.weights_from), folder)
    )


def number(pieces: list[Piece], folder: str) -> tuple[np.ndarray, list[Parcel]]:
    """The ids in order, and each piece's rows among them. Beside text, an integer stands for its digits."""
    if all(piece.ids.dtype == np.int64 for piece in pieces):
        ids = _union([piece.ids for piece in pieces])
        rows = (np.searchsorted(ids, piece.ids) for piece in pieces)
    else:
        kind = str if any(piece.is_text for piece in pieces) else int
        distinct = sorted({kind(node) for piece in pieces for node in piece.listed_ids()})
        ids, row_of = id_array(distinct), {node: row for row, node in enumerate(distinct)}
        rows = (np.array([row_of[kind(node)] for node in piece.listed_ids()]) for piece in pieces)
    if len(ids) > MAX_NODES:
        raise TooLargeError(f"{len(ids):,} nodes exceed the limit of {MAX_NODES:,}; use a smaller graph")
    return ids, [sealed(pack(each.astype(np.int32), folder)) for each in rows]


def _union(arrays: list[np.ndarray]) -> np.ndarray:
    """In memory that is a small multiple of the result."""
    union, waiting = np.empty(0, np.int64), []
    for position, array in enumerate(arrays, 1):
        waiting.append(array)
        if sum(map(len, waiting)) > len(union) or position == len(arrays):
            union, waiting = np.concatenate([union, *waiting]), []
            union.sort()
            union = union[np.append(True, union[1:] != union[:-1])]
    return union
