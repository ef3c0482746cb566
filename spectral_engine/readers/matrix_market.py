"""Matrix Market files. Nodes are numbered from 1, as in the file.

`scipy.io.mmread` takes "1,5" for 1 and cannot give the line of a negative entry, so the entries go
through the same table reader as every other list.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from ..errors import InputError
from ..graph.edges import Edges
from .dialect import BLANKS, Dialect
from .lines import Block, read_blocks, split_preamble
from .numbers import check_count, parse_counts, parse_node_numbers, parse_weights
from .options import ReadOptions
from .sides import matrix_nodes
from .streams import Content
from .table import Piece, Shape, Table, read_table, text_array

# Network Repository writes the banner with one percent sign.
_BANNER = re.compile(
    r"\s*%%?\s*MatrixMarket\s+matrix\s+(coordinate|array)\s+(pattern|integer|real|double|complex)\s+"
    r"(general|symmetric|skew-symmetric|hermitian)\b",
    re.IGNORECASE,
)


def read_matrix_market(content: Content, options: ReadOptions) -> Edges:
    options.allow_only("weights", "bipartite")
    blocks = read_blocks(content)
    first = next(blocks, Block("", 1, 0))
    if not (banner := _BANNER.match(first.text)):
        raise InputError(
            "line 1: expected a banner such as '%%MatrixMarket matrix coordinate real general'; "
            "add one, or read a plain list with --format edgelist"
        )
    storage, field, symmetry = (word.lower() for word in banner.groups())
    weighted = options.keeps_weights() and field != "pattern"
    if weighted and (field == "complex" or symmetry == "skew-symmetric"):
        raise InputError(
            f"a {field} {symmetry} matrix has no usable weights; ignore them with --weights none"
        )

    line, words, body = split_preamble(chain([first], blocks), "%")
    if storage == "array":
        n_rows, n_columns = parse_counts(words, 2, line, "the numbers of rows and columns")
    else:
        n_rows, n_columns, n_entries = parse_counts(
            words, 3, line, "the numbers of rows, columns and entries"
        )
    if symmetry != "general" and (options.bipartite or n_rows != n_columns):
        raise InputError(
            f"a {symmetry} matrix is square and has one set of nodes; check --bipartite and line {line}"
        )
    ids, first_column = matrix_nodes((n_rows, n_columns), options.bipartite, first_id=1)

    if storage == "array":
        edges = _dense_edges(body, ids, n_rows, n_columns, symmetry, weighted)
    else:
        width = {"pattern": 2, "complex": 4}.get(field, 3)
        remedy = "correct the line or the banner, or read only the positions with --weights none"
        positions = [0, 1, 2] if weighted else [0, 1]
        table = read_table(body, Shape(Dialect(BLANKS, "%"), width, positions, bool(options.weights), remedy))
        check_count(len(table), n_entries, "entries")
        place = table.places()
        rows = parse_node_numbers(table.column(0), n_rows, place)
        columns = parse_node_numbers(table.column(1), n_columns, place)
        weights = parse_weights(table.column(2), place) if weighted else None
        edges = Edges(ids, rows, columns, weights, "matrix entries", place)
    return replace(edges, targets=edges.targets + first_column) if first_column else edges


def _dense_edges(
    blocks: Iterator[Block], ids: np.ndarray, n_rows: int, n_columns: int, symmetry: str, weighted: bool
) -> Edges:
    """One value a line, column by column; with a symmetry, only those of the lower triangle."""
    pieces = []
    for block in blocks:
        if rows := list(Dialect(BLANKS, "%").rows(block)):
            values = text_array([" ".join(fields) for _, fields in rows])
            pieces.append(Piece([values], np.array([line for line, _ in rows])))
    table = Table(pieces)
    skipped = (
        np.zeros(n_columns, int) if symmetry == "general" else np.arange(n_columns) + ("skew" in symmetry)
    )
    starts = np.append(0, np.cumsum(n_rows - skipped))
    check_count(len(table), int(starts[-1]), "entries")
    place = table.places()
    values = parse_weights(table.column(0), place)
    present = np.flatnonzero(values)
    columns = np.searchsorted(starts, present, side="right") - 1
    sources = present - starts[columns] + skipped[columns]
    weights = values[present] if weighted else None
    return Edges(ids, sources, columns, weights, "matrix entries", lambda edge: place(present[edge]))
