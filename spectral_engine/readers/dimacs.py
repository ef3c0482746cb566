"""DIMACS challenge files: a line `p kind nodes edges`, then `a u v length`, `e u v`, or PACE's bare `u v`."""

from itertools import chain

import numpy as np
import pyarrow.compute as pc

from ..errors import InputError
from ..graph.columns import ignores_weights
from ..graph.edges import Edges, declared_nodes
from .dialect import BLANKS, Dialect
from .lines import read_blocks, split_preamble
from .numbers import check_count, parse_counts, parse_node_numbers, parse_weights
from .options import ReadOptions
from .streams import Content
from .table import Shape, read_table

_DIALECT = Dialect(BLANKS, "cn")  # "n" lines describe nodes


def read_dimacs(content: Content, options: ReadOptions) -> Edges:
    """Lengths become weights only with weights="length"."""
    options.allow_only("weights")
    weighted = options.weights == "length"
    if options.weights is not None and not weighted and not ignores_weights(options.weights):
        raise InputError(f"--weights {options.weights}: a DIMACS file offers length or none")
    line, words, blocks = split_preamble(read_blocks(content), "c")
    n_nodes, n_edges = parse_counts(words[2:] if words[0] == "p" else [], 2, line, "'p kind nodes edges'")
    ids = declared_nodes(n_nodes, first_id=1)

    for block in blocks:
        if first := next(_DIALECT.rows(block), None):
            break
    else:
        check_count(0, n_edges, "edges")
        return Edges(ids, np.empty(0, np.int32), np.empty(0, np.int32))
    tag = first[1][0] if first[1][0] in ("a", "e") else None
    positions = [position + bool(tag) for position in range(3 if weighted else 2)] + ([0] if tag else [])
    width = max(len(first[1]), max(positions) + 1)
    table = read_table(chain([block], blocks), Shape(_DIALECT, width, positions))
    place = table.places()

    start = 0
    for tags in table.column(-1) if tag else ():
        if pc.unique(tags).to_pylist() != [tag]:
            stray = start + [found == tag for found in tags.to_pylist()].index(False)
            raise InputError(f"{place(stray)}: expected an edge that begins with {tag!r}; correct the line")
        start += len(tags)
    if not (tag == "e" and len(table) == 2 * n_edges):  # some list both directions and count one
        check_count(len(table), n_edges, "edges")
    sources, targets = (parse_node_numbers(table.column(end), n_nodes, place) for end in (0, 1))
    weights = parse_weights(table.column(2), place) if weighted else None
    return Edges(ids, sources, targets, weights, "lengths", place)
