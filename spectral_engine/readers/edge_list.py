"""Edge lists as text: SNAP, KONECT, Network Repository, CSV and TSV."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, takewhile

from ..errors import InputError
from ..graph.columns import EdgeColumns, choose_columns, ignores_weights, named_weight, plainly_named_ends
from ..graph.edges import Edges
from .ambiguities import check_count_line, check_first_row, check_tags, check_timestamps, check_title
from .attribute_list import has_attributes, read_attribute_list
from .dialect import BLANKS, Dialect
from .ids import number_written_ids
from .layout import Layout, find_layout, sample_lines
from .lines import Block, read_blocks
from .numbers import is_number, parse_weights
from .options import ReadOptions
from .sides import settle_sides
from .streams import Content
from .table import Shape, Table, read_table

_KONECT_BANNER = re.compile(r"%\s*(sym|asym|bip)\s+(\w+)")
_NO_EDGES = "the file lists no edges; check that it was written to its end, and check --format"


@dataclass(frozen=True)
class Grammar:
    """How to read an edge list's rows, as its first lines and the options settle it."""

    layout: Layout
    chosen: EdgeColumns
    options: ReadOptions
    declared_bipartite: bool

    @property
    def shape(self) -> Shape:
        layout, dialect = self.layout, self.layout.dialect
        # Extra fields may come and go only where they can be neither a weight nor part of an id.
        spaced = dialect.delimiter == BLANKS
        settled = ignores_weights(self.options.weights) or (spaced and self.chosen.weight is not None)
        remedy = "complete the line, put ids that hold the delimiter in quotes, or start a remark with #"
        if dialect.numeric and not layout.header:
            remedy = "give every line the same fields, or read only the ids with --weights none"
        ragged = dialect.numeric and settled
        return Shape(dialect, layout.width, self.chosen.positions, ragged, remedy, layout.header)

    def edges(self, table: Table) -> Edges:
        layout, column, place = self.layout, self.chosen.weight, table.places()
        weights = weights_from = None
        if column is not None:
            weights = parse_weights(table.column(2), place, semicolons=layout.dialect.delimiter == ";")
            weights_from = f"column {repr(layout.header[column]) if layout.header else column + 1}"
        return Edges(*number_written_ids(table.column(0), table.column(1)), weights, weights_from, place)

    def settle(self, edges: Edges) -> Edges:
        """The checks that need the whole list. A cluster's `require_certain` must foresee each of them."""
        layout, options = self.layout, self.options
        if layout.guessed:
            check_first_row(edges, layout.guessed, is_header=bool(layout.header))
        if layout.dialect.tagged_width:
            check_tags(edges, layout.dialect.comments)
        if not layout.header and options.header is None:
            check_count_line(edges)
        if not layout.header and options.weights is None:
            check_timestamps(edges)
        return settle_sides(edges, options.bipartite, declared=self.declared_bipartite)


def read_edge_list(content: Content, options: ReadOptions) -> Edges:
    return read_edge_blocks(read_blocks(content), options)


def read_edge_blocks(blocks: Iterator[Block], options: ReadOptions) -> Edges:
    grammar, blocks = find_grammar(blocks, options)
    if grammar is None:
        options.allow_only("weights", "comments")
        return read_attribute_list(blocks, _comment_marks(options), options.weights)
    table = read_table(blocks, grammar.shape)
    if not len(table):
        raise InputError(_NO_EDGES)
    edges = grammar.edges(table)
    del table
    return grammar.settle(edges)


def find_grammar(blocks: Iterator[Block], options: ReadOptions) -> tuple[Grammar | None, Iterator[Block]]:
    """The grammar, which is None for a list with attributes, and the blocks from the first row on."""
    comments = _comment_marks(options)
    for block in blocks:
        if has_attributes(sample_lines(block, comments)):
            return None, chain([block], blocks)
        if layout := find_layout(block, comments, options):
            break
    else:
        raise InputError(_NO_EDGES)

    banner = _KONECT_BANNER.match(block.text)
    declared_unweighted = banner and banner[2] == "unweighted" and options.weights is None
    options = replace(options, weights="none") if declared_unweighted else options
    grammar = Grammar(
        layout, _choose_columns(block, layout, options), options, bool(banner and banner[1] == "bip")
    )
    return grammar, chain([block.from_line(layout.first_line)], blocks)


def _comment_marks(options: ReadOptions) -> str:
    return (
        "#%" if options.comments is None else "" if options.comments.lower() == "none" else options.comments
    )


def _choose_columns(block: Block, layout: Layout, options: ReadOptions) -> EdgeColumns:
    if layout.header:
        if layout.guessed and layout.dialect.delimiter == BLANKS and options.weights is None:
            check_title(layout.guessed)
        return choose_columns(layout.header, layout.width, options.columns, options.weights)
    # A header within a comment, as in SNAP files, names columns. The list is still a plain one.
    above = [
        line for _, line in takewhile(lambda line: line[0] < layout.first_line, block.lines()) if line.strip()
    ]
    for dialect in (layout.dialect, Dialect(BLANKS, "")) if above and options.header is None else ():
        names = dialect.split(above[-1].lstrip(layout.dialect.comments + " \t"))
        if len(names) == layout.width and (plainly_named_ends(names) or named_weight(names) is not None):
            chosen = choose_columns(names, layout.width, options.columns, options.weights)
            if chosen.positions == [0, 1] and layout.width > 2 and options.weights is None:
                first = next(layout.dialect.rows(block.from_line(layout.first_line)))[1]
                return replace(chosen, weight=2 if is_number("".join(first[2:3]).replace(",", ".")) else None)
            return chosen
    return choose_columns(None, layout.width, options.columns, options.weights)
