"""Read chosen columns of a text table, keeping each row's line number.

Arrow parses every block that is a plain grid. It knows nothing of comments, ragged rows or line
numbers, so a block with any such thing is split line by line, by the same rules.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..errors import InputError
from .dialect import BLANKS, Dialect
from .lines import Block
from .numbers import plain_integers

_MAX_THREADS = 4  # about what one thread can keep supplied with text


@dataclass(frozen=True)
class Shape:
    """Rows have `width` fields, unless `ragged`. Two ids, then any others, are taken from `positions`."""

    dialect: Dialect
    width: int
    positions: Sequence[int]
    ragged: bool = False
    remedy: str = "correct the line, or check --format"
    header: list[str] | None = None  # skipped where it comes again, as in joined files


@dataclass(frozen=True)
class Piece:
    """The rows of one block. An id column is int64 where that loses nothing, and the rest are text."""

    columns: list[pa.Array]
    lines: range | np.ndarray


@dataclass(frozen=True)
class Table:
    pieces: list[Piece]

    def __len__(self) -> int:
        return sum(len(piece.lines) for piece in self.pieces)

    def column(self, position: int) -> list[pa.Array]:
        return [piece.columns[position] for piece in self.pieces]

    def places(self) -> Callable[[int], str]:
        """Names a row's line, without keeping the columns alive."""
        line_numbers = [piece.lines for piece in self.pieces]

        def place(row: int) -> str:
            for lines in line_numbers:
                if row < len(lines):
                    break
                row -= len(lines)
            return f"line {lines[row]}"

        return place


def read_table(blocks: Iterable[Block], shape: Shape) -> Table:
    def parse(block: Block) -> Piece:
        piece = _parse_grid(block, shape) or _parse_lines(block, shape)
        return Piece([*map(plain_integers, piece.columns[:2]), *piece.columns[2:]], piece.lines)

    return Table([piece for piece in _in_threads(parse, iter(blocks)) if len(piece.lines)])


def _in_threads(parse: Callable[[Block], Piece], blocks: Iterator[Block]) -> Iterator[Piece]:
    """Parse in order, while this thread reads and decompresses a few blocks ahead."""
    yield from map(parse, islice(blocks, 1))  # a small file starts no thread
    n_threads = min(os.cpu_count() or 1, _MAX_THREADS)
    pool = ThreadPoolExecutor(n_threads)
    pending: deque[Future[Piece]] = deque()
    try:
        for block in blocks:
            pending.append(pool.submit(parse, block))
            if len(pending) > 2 * n_threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _parse_grid(block: Block, shape: Shape) -> Piece | None:
    """None unless every line is empty or one complete row, which Arrow splits as `Dialect` would."""
    text, delimiter = block.text, shape.dialect.delimiter
    for mark in shape.dialect.comments:
        if mark in text and (text[0] == mark or any(before + mark in text for before in "\n\t ")):
            return None
    if '"' in text:
        if text.count('"') % 2 or not _quotes_are_plain(text, delimiter):
            return None
    elif delimiter == BLANKS:
        text = text.replace("\t", " ")
    columns = _arrow_columns(text, shape)
    if columns is None and delimiter == BLANKS and '"' not in text:
        text = _squeeze(text)
        columns = _arrow_columns(text, shape)
    if columns is None:
        return None
    if shape.header and pc.any(pc.equal(columns[0], text_array(shape.header)[shape.positions[0]])).as_py():
        return None

    lines: range | np.ndarray = range(block.first_line, block.first_line + block.n_lines)
    if len(columns[0]) != block.n_lines:
        line_ends = np.flatnonzero(np.frombuffer(text.encode(), np.uint8) == ord("\n"))
        lines = block.first_line + np.flatnonzero(np.diff(line_ends, prepend=-1) > 1)
    return Piece(columns, lines) if len(lines) == len(columns[0]) else None


def _quotes_are_plain(text: str, delimiter: str) -> bool:
    """Whether quotes only open and close whole fields."""
    codes = np.frombuffer(text.encode(), np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    outside = codes[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])]  # before the first comes a line feed
    plain = np.isin(outside, [ord(delimiter), ord("\n"), ord('"')]).all()
    return bool(plain) and not (delimiter == BLANKS and "\t" in text)


def _arrow_columns(text: str, shape: Shape) -> list[pa.Array] | None:
    delimiter = shape.dialect.delimiter
    names = [str(position) for position in range(shape.width)]
    # Between blanks, an empty field anywhere shifts those after it.
    needed = names if delimiter == BLANKS else [names[position] for position in shape.positions]
    data = text.encode()
    if text.startswith("\ufeff"):  # Arrow would drop it
        return None
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string()), include_columns=needed
            ),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows == 0:
        return None
    columns = {name: table[name].chunk(0) for name in needed}
    if ('"' in text or delimiter != BLANKS) and any(
        blank in text for blank in " \t" if blank != delimiter or '"' in text
    ):
        columns = {name: pc.ascii_trim(column, " \t") for name, column in columns.items()}
    if any(pc.min(pc.binary_length(column)).as_py() == 0 for column in columns.values()):
        return None
    return [columns[names[position]] for position in shape.positions]


def _squeeze(text: str) -> str:
    """Leave single spaces between fields, and none around them."""
    codes = np.frombuffer(text.encode(), np.uint8)
    spaces = codes == ord(" ")
    codes = codes[~(spaces & np.roll(spaces | (codes == ord("\n")), 1))]
    return codes[(codes != ord(" ")) | (np.roll(codes, -1) != ord("\n"))].tobytes().decode()


def _parse_lines(block: Block, shape: Shape) -> Piece:
    lines, rows = [], []
    fewest = max(shape.positions) + 1
    if shape.dialect.delimiter == BLANKS and not shape.ragged:
        fewest = shape.width
    for line, fields in shape.dialect.rows(block) if not block.text.isspace() else ():
        if fields == shape.header:
            continue
        if len(fields) < fewest or (not shape.ragged and any(fields[shape.width :])):
            shown = shape.dialect.delimiter.join(fields)
            raise InputError(
                f"line {line}: expected {shape.width} fields, and {shown!r:.80} has {len(fields)}; "
                f"{shape.remedy}"
            )
        row = [fields[position] for position in shape.positions]
        if not (row[0] and row[1]):
            raise InputError(f"line {line}: a node id is empty; fill it in or remove the line")
        if "\n" in row[0] or "\n" in row[1]:
            raise InputError(f"line {line}: a quoted node id runs on into the next line; close its quotes")
        lines.append(line)
        rows.append(row)
    return (
        Piece([text_array(column) for column in zip(*rows, strict=True)], np.array(lines))
        if rows
        else Piece([], range(0))
    )


def text_array(texts: Sequence[str]) -> pa.Array:
    """As `pa.array`, which first imports pandas if it is installed: a third of a second."""
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))
