"""Shuffle the pieces into ranges of rows, clean each range, and join the ranges into one graph."""

from typing import NamedTuple

import numpy as np

from ...graph import Graph, Source
from ...graph.edges import Edges, clean
from ..scratch import write_into
from ..tasks import Cluster
from .pieces import Piece

_EDGES_PER_RANGE = 2**23


class _Dealt(NamedTuple):
    """A piece's edges by range of rows, in listed order. An edge goes to the ranges of both its ends."""

    starts: np.ndarray
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None
    loops: int
    zeros: int


class _Rows(NamedTuple):
    ends: np.ndarray  # of each row in `indices`
    indices: np.ndarray
    weights: np.ndarray | None


def assemble(
    cluster: Cluster,
    pieces: list[Piece],
    ids: np.ndarray,
    rows: list[np.ndarray],
    origin: tuple[str, str] | None,
) -> Graph:
    """`rows` has each piece's rows among `ids`. Both lists are emptied, which frees their files."""
    n, listed, weights_from = len(ids), sum(len(piece.sources) for piece in pieces), pieces[0].weights_from
    weights_from = None if pieces[0].weights is None else weights_from
    per_thread = cluster.roster.memory_limit * cluster.slots / cluster.roster.threads
    height = -(-n // max(cluster.roster.threads, int(2 * listed / min(_EDGES_PER_RANGE, per_thread / 400))))
    dealt = cluster.map(_deal, [(*each, height, -(-n // height)) for each in zip(pieces, rows, strict=True)])
    pieces.clear()
    rows.clear()
    loops, zeros = sum(each.loops for each in dealt), sum(each.zeros for each in dealt)
    ranges = cluster.map(_clean, [(dealt, i, height, n) for i in range(-(-n // height))])
    del dealt

    starts = np.cumsum([0, *(len(each.indices) for each in ranges)]).tolist()
    indptr, indices = cluster.scratch.blank(n + 1, np.int64), cluster.scratch.blank(starts[-1], np.int32)
    weighted = any(each.weights is not None for each in ranges)
    weights = cluster.scratch.blank(starts[-1], np.float64) if weighted else None
    joined = _Rows(indptr[1:], indices, weights)
    cluster.map(_join, [(each, joined, i * height, starts[i]) for i, each in enumerate(ranges)])
    repeats = listed - loops - zeros - starts[-1] // 2
    return Graph(
        indptr, indices, weights, ids, origin and Source(*origin, listed, loops, repeats, weights_from, zeros)
    )


def _deal(piece: Piece, rows: np.ndarray, height: int, count: int) -> _Dealt:
    sources, targets = rows[piece.sources], rows[piece.targets]
    homes = np.stack([sources // height, targets // height], axis=1).astype(np.min_scalar_type(count))
    homes[homes[:, 0] == homes[:, 1], 1] = count  # not twice to one range
    starts = np.cumsum([0, *np.bincount(homes.ravel(), minlength=count)[:count]])
    order = np.argsort(homes.ravel(), kind="stable")[: starts[-1]] // 2
    loops = sources == targets
    weights = None if piece.weights is None else piece.weights[order]
    zeros = 0 if piece.weights is None else int(np.count_nonzero((piece.weights == 0) & ~loops))
    return _Dealt(starts, sources[order], targets[order], weights, int(loops.sum()), zeros)


def _clean(dealt: list[_Dealt], index: int, height: int, n: int) -> _Rows:
    """These are all the edges at the range's rows, so cleaning them gives those rows of the whole graph."""

    def joined(name: str) -> np.ndarray:
        return np.concatenate(
            [getattr(each, name)[each.starts[index] : each.starts[index + 1]] for each in dealt]
        )

    weights = None if dealt[0].weights is None else joined("weights")
    graph = clean(Edges(np.broadcast_to(0, n), joined("sources"), joined("targets"), weights))
    indptr = graph.indptr[index * height : (index + 1) * height + 1]
    own = slice(indptr[0], indptr[-1])
    return _Rows(
        indptr[1:] - indptr[0], graph.indices[own], None if graph.weights is None else graph.weights[own]
    )


def _join(rows: _Rows, whole: _Rows, first_row: int, start: int) -> None:
    own = slice(start, start + len(rows.indices))
    write_into(whole.ends[first_row:], start + rows.ends)
    write_into(whole.indices[own], rows.indices)
    if whole.weights is not None:
        write_into(whole.weights[own], np.ones(len(rows.indices)) if rows.weights is None else rows.weights)
