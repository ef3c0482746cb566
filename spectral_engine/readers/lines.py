"""Text in blocks of whole lines, which know their line numbers."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..errors import InputError
from .streams import DAMAGE, Content, damaged

BLOCK_CHARACTERS = 2**20
_LONGEST_LINE = 2**27
_LONGEST_QUOTE_LINES = 1000
_BYTES_PER_EDGE = 48


@dataclass(frozen=True)
class Block:
    """Lines that each end in a line feed."""

    text: str
    first_line: int
    n_lines: int

    def lines(self) -> Iterator[tuple[int, str]]:
        start = 0
        for number in range(self.first_line, self.first_line + self.n_lines):
            end = self.text.index("\n", start)
            yield number, self.text[start:end]
            start = end + 1

    def from_line(self, number: int) -> "Block":
        skipped = min(number - self.first_line, self.n_lines)
        return Block(self.text.split("\n", skipped)[-1], number, self.n_lines - skipped)


def read_blocks(content: Content, expansion: float = 2) -> Iterator[Block]:
    """The text, for a reader that takes `expansion` times its size in memory, and an edge a line."""
    stream = content.text()
    line = 1
    try:
        while text := stream.read(BLOCK_CHARACTERS):
            text = _complete(text, stream, line)
            n_lines = _count_lines(text, line)
            content.charge(expansion * len(text) + _BYTES_PER_EDGE * n_lines)
            yield Block(text, line, n_lines)
            line += n_lines
    except DAMAGE as error:
        raise damaged(error, f"line {line} or later: ") from None


def split_preamble(blocks: Iterator[Block], comments: str) -> tuple[int, list[str], Iterator[Block]]:
    """The number and the words of the first line that is neither blank nor a comment, and what follows."""
    for block in blocks:
        for number, line in block.lines():
            words = line.split()
            if words and words[0][0] not in comments:
                return number, words, chain([block.from_line(number + 1)], blocks)
    raise InputError("the file holds no graph; check that it was written to its end")


def _complete(text: str, stream: io.TextIOWrapper, line: int) -> str:
    """Read on to the end of the line, and of a quoted field that spans lines."""
    pieces = [text]
    n_quotes = text.count('"') if '"' in text else 0
    for _ in range(_LONGEST_QUOTE_LINES):
        pieces.append(stream.readline(_LONGEST_LINE))
        if len(pieces[-1]) == _LONGEST_LINE:
            raise InputError(
                f"line {line} or later: a line has over {_LONGEST_LINE:,} characters; check the file"
            )
        n_quotes += pieces[-1].count('"')
        if n_quotes % 2 == 0 or len(pieces[-1]) > BLOCK_CHARACTERS:
            break
    text = "".join(pieces)
    return text if text.endswith("\n") else text + "\n"


def _count_lines(text: str, line: int) -> int:
    try:
        bad_position = text.find("\0")
        encoded = text.encode()
    except UnicodeEncodeError as error:
        bad_position = error.start
    if bad_position >= 0:
        line += text.count("\n", 0, bad_position)
        raise InputError(f"line {line}: this is not UTF-8 text; save the file as UTF-8, or check --format")
    return int(np.count_nonzero(np.frombuffer(encoded, np.uint8) == ord("\n")))
