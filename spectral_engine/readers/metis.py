"""METIS and Chaco files: a line `nodes edges [format [constraints]]`, then each node's neighbours."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..graph.edges import Edges, declared_nodes
from .lines import Block, read_blocks, split_preamble
from .numbers import check_count, parse_counts, parse_node_numbers, parse_weights, plain_integers
from .options import ReadOptions
from .streams import Content
from .table import text_array

_HEADER = "a METIS header, 'nodes edges [format [constraints]]' (for a plain list, use --format edgelist)"


def read_metis(content: Content, options: ReadOptions) -> Edges:
    options.allow_only("weights")
    line, words, blocks = split_preamble(read_blocks(content, expansion=10), "%")
    defaults = ["", "", "0", "1"][len(words) :]
    n_nodes, n_edges, flags, n_constraints = parse_counts(words + defaults, 4, line, _HEADER)
    if flags not in (0, 1, 10, 11, 100, 101, 110, 111) or n_constraints > 2**20:
        raise InputError(f"line {line}: expected {_HEADER}; the format is up to three digits, each 0 or 1")
    n_node_values = flags // 100 + flags // 10 % 10 * max(n_constraints, 1)
    stride = 1 + flags % 10
    weighted = options.keeps_weights() and stride == 2
    ids = declared_nodes(n_nodes, first_id=1)

    node_lines, degrees, neighbours, weights = [np.empty(0, int)], [np.empty(0, int)], [], []
    for block in blocks:
        lines, counts, fields = _split_lines(block)
        incomplete = (counts > 0) & ((counts < n_node_values) | ((counts - n_node_values) % stride > 0))
        if incomplete.any():
            raise InputError(
                f"line {lines[incomplete.argmax()]}: a weight that the header's format ({flags:03}) "
                "promises is missing; correct the line or the header"
            )
        positions = np.arange(len(fields)) - np.repeat(counts.cumsum() - counts, counts) - n_node_values
        starts = np.flatnonzero((positions >= 0) & (positions % stride == 0))
        node_lines.append(lines)
        degrees.append(np.maximum(counts - n_node_values, 0) // stride)
        neighbours.append(plain_integers(fields.take(_as_arrow(starts))))
        if weighted:
            weights.append(fields.take(_as_arrow(starts + 1)))

    line_of, degree = np.concatenate(node_lines), np.concatenate(degrees)
    sources = np.repeat(np.arange(len(degree), dtype=np.int32), degree)

    def place(entry: int) -> str:
        return f"line {line_of[sources[entry]]}"

    if degree[n_nodes:].any():
        raise InputError(
            f"{place(int(degree[:n_nodes].sum()))}: the header declares only {n_nodes:,} nodes; "
            "empty lines count, so remove the surplus, or read a plain list with --format edgelist"
        )
    targets = parse_node_numbers(neighbours, n_nodes, place)
    check_count(len(targets), 2 * n_edges, "neighbours (two an edge)")
    one_sided = np.bincount(sources, minlength=n_nodes) != np.bincount(targets, minlength=n_nodes)
    if one_sided.any():
        raise InputError(
            f"node {one_sided.argmax() + 1} and its neighbours do not list each other; "
            "look for a missing or extra line, as each empty line is a node"
        )
    return Edges(
        ids, sources, targets, parse_weights(weights, place) if weighted else None, "edge weights", place
    )


def _as_arrow(positions: np.ndarray) -> pa.Array:
    """Without the import of pandas that `pa.array` makes."""
    return pa.Array.from_buffers(pa.int64(), len(positions), [None, pa.py_buffer(positions)])


def _split_lines(block: Block) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """The number of each line that is no comment, how many fields it has, and all the fields."""
    lines = [(number, line.strip()) for number, line in block.lines() if not line.lstrip().startswith("%")]
    split = pc.ascii_split_whitespace(text_array([line for _, line in lines if line]))
    counts = np.zeros(len(lines), int)
    counts[[bool(line) for _, line in lines]] = np.diff(np.from_dlpack(split.offsets))
    return np.array([number for number, _ in lines], int), counts, split.flatten()
