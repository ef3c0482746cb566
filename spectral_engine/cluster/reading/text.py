"""Text edge lists in parts. The head of the first file settles the grammar, as it does in one process."""

import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ...errors import InputError
from ...readers.ambiguities import check_timestamps
from ...readers.edge_list import Grammar
from ...readers.lines import Block, read_blocks
from ...readers.numbers import is_integer, is_number
from ...readers.streams import Content
from ...readers.table import Table, read_table
from ..parcels import Parcel
from .files import File
from .pieces import NeedsWholeList, Piece, stored_piece

_BLOCKS_PER_PIECE = 48  # of about a megabyte


class Part(NamedTuple):
    """The lines of a file that start within some bytes, or all its lines."""

    file: File
    bytes: range | None
    first_line: int  # those before it are the list's preamble


def split(file: File, size: int, first_line: int) -> list[Part]:
    with file.content() as (_, is_plain):
        if not is_plain or file.size <= size:
            return [Part(file, None, first_line)]
    starts = range(0, file.size, size)
    return [Part(file, range(start, start + size), 0 if start else first_line) for start in starts]


def parse(part: Part, grammar: Grammar, folder: str) -> tuple[list[Parcel], bool]:
    """The pieces, and whether all their weights could be timestamps."""
    pieces, timestamps = [], True
    blocks = _from_line(_blocks(part), part.first_line)
    while batch := list(islice(blocks, _BLOCKS_PER_PIECE)):
        if len(table := read_table(batch, grammar.shape)):
            _require_plain(table)
            pieces.append(stored_piece(edges := grammar.edges(table), folder))
            try:
                check_timestamps(edges)
                timestamps = False
            except InputError:
                pass
    return pieces, timestamps


def require_certain(grammar: Grammar, first: Piece, ids: np.ndarray, listed: int, timestamps: bool) -> None:
    """Raise wherever `Grammar.settle` might object to the whole list. It is then asked."""
    layout, names = grammar.layout, ids if ids.dtype == object else ()
    if layout.guessed and (not layout.header or not set(layout.guessed[1][:2]).isdisjoint(names)):
        raise NeedsWholeList("a first row that may be a header")
    if layout.dialect.tagged_width and any(str(name)[0] in layout.dialect.comments for name in names):
        raise NeedsWholeList("node ids that look like comments")
    if (
        not layout.header
        and grammar.options.header is None
        and first.listed_ids()[first.targets[0]] == listed - 1
    ):
        raise NeedsWholeList("a first row that may count the edges")
    if not layout.header and grammar.options.weights is None and timestamps:
        raise NeedsWholeList("weights that may be timestamps")


def _blocks(part: Part) -> Iterator[Block]:
    if part.bytes is None:
        with part.file.content() as (content, _):
            content.charge = lambda n_bytes: None  # type: ignore[method-assign]  # no block is kept for long
            yield from read_blocks(content)
        return
    with part.file.open() as file:
        if part.bytes.start:
            file.seek(part.bytes.start - 1)
            file.readline()
        text = file.read(max(part.bytes.stop - file.tell(), 0))
        text += file.readline() if text and not text.endswith(b"\n") else b""
    # A quoted field that runs past the end is an error here. The blank line keeps a later byte-order mark.
    stream: io.BufferedReader = io.BufferedReader(io.BytesIO(b"\n" + text if part.bytes.start else text))
    yield from read_blocks(Content(stream, part.file.path, lambda: 1))


def _from_line(blocks: Iterable[Block], line: int) -> Iterator[Block]:
    end = 1
    for block in blocks:
        if (end := block.first_line + block.n_lines) > line:
            yield block.from_line(max(line, block.first_line))
    if end < line:
        raise NeedsWholeList("a very long preamble")


def _require_plain(table: Table) -> None:
    """Whether 1.0 is the node 1, and whether 1,5 is a weight, depends on every other line."""
    firsts = (str(table.column(end)[0][0].as_py()) for end in (0, 1))
    if any(is_number(first) and not is_integer(first) and not first.isdecimal() for first in firsts):
        raise NeedsWholeList("node ids that are written as floats")
    weights = (chunk for piece in table.pieces for chunk in piece.columns[2:])
    if any(pc.any(pc.match_substring(chunk, ",")).as_py() for chunk in weights):
        raise NeedsWholeList("weights with decimal commas")
