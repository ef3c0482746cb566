"""How the lines of a text table split into fields."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from ..errors import InputError
from ..graph.columns import named_ends
from .lines import Block
from .numbers import is_number

BLANKS = " "  # the delimiter that stands for any run of spaces and tabs
_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": BLANKS, "comma": ",", "semicolon": ";"}
_CANDIDATES = ("\t", ";", ",", "|", BLANKS)  # the earlier wins a tie
_SPACED_WITH_DECIMAL_COMMA = re.compile(r"[^\s,;]+ +[^\s,;]+ +\d+,\d+\s*")

Row = tuple[int, list[str]]  # a line number and the fields


@dataclass(frozen=True)
class Dialect:
    """Ids may begin with a comment mark, as in "#python", on lines of exactly `tagged_width` fields.

    Among `numeric` ids that holds only for a name beside a number: "#1 2" and "#from to" are comments.
    """

    delimiter: str
    comments: str
    tagged_width: int | None = None
    numeric: bool = False

    def rows(self, block: Block) -> Iterator[Row]:
        """Every row that is neither empty nor a comment. Quoted fields may span lines."""
        lines = block.lines()
        for number, line in lines:
            if self.is_comment(line):
                continue
            try:
                fields = self._split(line, (more for _, more in lines), strict=True)
            except csv.Error as error:
                raise InputError(
                    f"line {number}: a quoted field is malformed ({error}); "
                    'close its quotes, and write a quote within it as ""'
                ) from None
            if any(fields):
                yield number, fields

    def split(self, line: str) -> list[str]:
        """The fields of one line, whatever its quotes."""
        return self._split(line[: csv.field_size_limit() - 1], iter(()), strict=False)

    def is_comment(self, line: str) -> bool:
        line = line.lstrip(" \t" if self.delimiter == BLANKS else " ")
        if not line or line[0] not in self.comments:
            return False
        if not (self.tagged_width and line[1:2].isalnum()):
            return True
        fields = self.split(line[1:])
        if len(fields) != self.tagged_width:
            return True
        return self.numeric and (is_number(fields[0]) or not is_number(fields[1]))

    def _split(self, line: str, following: Iterator[str], strict: bool) -> list[str]:
        if self.delimiter == BLANKS:
            line = line.replace("\t", " ").strip(" ")
        if '"' in line:
            lines = (text.rstrip(" ") + "\n" for text in chain([line], following))
            fields = next(csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=strict))
        else:
            fields = line.split(self.delimiter)
        if self.delimiter != BLANKS:
            return [field.strip(" \t") for field in fields]
        fields = [field.strip(" ") for field in fields if field or '"' in line]
        for mark in self.comments:
            if mark in fields[2:]:  # a comment after the edge
                del fields[fields.index(mark, 2) :]
        return fields


def parse_delimiter(option: str) -> str:
    delimiter = _NAMED_DELIMITERS.get(option.lower(), option)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(f"--delimiter {option!r} is unknown; give one character, tab or space")
    return delimiter


def guess_delimiter(lines: list[str]) -> str:
    """The delimiter that gives numeric ids, or else a known header, or else splits the most lines."""

    def evidence(delimiter: str) -> tuple[bool, bool, int]:
        rows = [Dialect(delimiter, "").split(line) for line in lines]
        body = rows[len(rows) // 3 :]  # titles come first
        if 2 * sum(len(row) > 1 for row in body) < len(body) and len(rows[-1]) < 2:
            return False, False, -1
        numeric = 2 * sum(map(has_numeric_ends, body)) > len(body)
        if delimiter == BLANKS and not numeric:  # text with spaces splits on them by accident
            return all(map(_SPACED_WITH_DECIMAL_COMMA.fullmatch, lines[len(lines) // 2 :])), False, 0
        return numeric, any(map(named_ends, rows[:10])), sum(len(row) > 1 for row in rows)

    present = [mark for mark in _CANDIDATES if mark == BLANKS or any(mark in line for line in lines)]
    return max(present, key=evidence) if len(present) > 1 else BLANKS


def has_numeric_ends(fields: list[str]) -> bool:
    return len(fields) > 1 and is_number(fields[0]) and is_number(fields[1])
