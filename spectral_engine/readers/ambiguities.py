"""Edge lists that have two readings. Each check names the option that settles its question."""

import numpy as np

from ..errors import InputError
from ..graph.edges import Edges
from .dialect import Row

_SECONDS = (3e8, 4e9)  # Unix time from 1979 to 2096
_TIME_RANGES = [
    (1900, 2100),
    (1900_01_01, 2100_12_31),
    (1900_01_01_000000, 2100_12_31_235959),
    *((_SECONDS[0] * unit, _SECONDS[1] * unit) for unit in (1, 1e3, 1e6, 1e9)),
]
_FEWEST_COUNTED_EDGES = 20  # in fewer, a true edge matches the counts too often


def check_timestamps(edges: Edges) -> None:
    """An unnamed column is taken for weights, unless all its values could be times."""
    if edges.weights is None:
        return
    lowest, highest = edges.weights.min(), edges.weights.max()
    in_range = any(start <= lowest and highest <= end for start, end in _TIME_RANGES)
    if in_range and (lowest >= _SECONDS[0] or not (edges.weights % 1).any()):
        number = str(edges.weights_from).split()[-1]
        raise InputError(
            f"{edges.locate(0)}: {edges.weights_from} looks like timestamps ({edges.weights[0]:.0f}), not "
            f"weights; ignore it with --weights none, or use it with --weights {number}"
        )


def check_first_row(edges: Edges, first: Row, is_header: bool) -> None:
    """A header's names are no nodes, and an edge's ends seldom occur nowhere else."""
    line, fields = first
    if is_header:
        doubtful = edges.node_ids.dtype == object and not set(fields[:2]).isdisjoint(edges.node_ids)
    else:
        ends = [edges.sources[0], edges.targets[0]]
        alone = not (np.isin(edges.sources[1:], ends).any() or np.isin(edges.targets[1:], ends).any())
        doubtful = alone and len(edges.node_ids) - 2 <= 1.5 * (len(edges.sources) - 1)
    if doubtful:
        raise InputError(
            f"line {line}: {fields[0]!r:.60} and {fields[1]!r:.60} may name columns or nodes; "
            "skip them with --header, or read them as an edge with --no-header"
        )


def check_title(first: Row) -> None:
    """Words above a plain list may be a header, which declares no weights, or a title, which leaves them."""
    line, fields = first
    if len(fields) > 2:
        raise InputError(
            f"line {line}: {' '.join(fields)!r:.80} names no weight column, and may be only a title; "
            "use the third column with --weights 3, or ignore it with --weights none"
        )


def check_count_line(edges: Edges) -> None:
    """Some lists begin with their numbers of nodes and edges."""
    n_others = len(edges.sources) - 1
    n_nodes, n_edges = edges.node_ids[[edges.sources[0], edges.targets[0]]].tolist()
    if n_edges == n_others >= _FEWEST_COUNTED_EDGES and isinstance(n_nodes, int):
        others = edges.node_ids[np.union1d(edges.sources[1:], edges.targets[1:])]
        if len(others) == n_nodes or others[-1] in (n_nodes - 1, n_nodes):
            raise InputError(
                f"{edges.locate(0)}: {n_nodes} and {n_edges} may count the nodes and edges; "
                "skip them with --header, or read them as an edge with --no-header"
            )


def check_tags(edges: Edges, comments: str) -> None:
    """A line such as "#a,b" was read as an edge. That is sure only if such ids are targets too."""
    if edges.node_ids.dtype != object or not isinstance(edges.node_ids[0], str):
        return
    for mark in comments:
        start, end = np.searchsorted(edges.node_ids, [mark, chr(ord(mark) + 1)])
        if start < end and not ((start <= edges.targets) & (edges.targets < end)).any():
            position = int(((start <= edges.sources) & (edges.sources < end)).argmax())
            raise InputError(
                f"{edges.locate(position)}: {edges.node_ids[edges.sources[position]]!r:.60} may be a node "
                f"or a comment; keep such lines with --comments none, or skip them with --comments '{mark}'"
            )
