"""Work out, from its first lines, where an edge list's rows begin and what its columns are called."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from statistics import mode

from ..errors import InputError
from ..graph.columns import named_ends, named_weight, plainly_named_ends
from .dialect import BLANKS, Dialect, Row, guess_delimiter, has_numeric_ends, parse_delimiter
from .lines import Block
from .numbers import is_number
from .options import ReadOptions

_ERROR_CELL = re.compile(r"#(N/A|[A-Z/0]+[!?])[\s,;|]")  # #N/A, #REF!, #DIV/0!, #NAME? and so on
_SAMPLE_LINES = 200
_MOST_TITLE_ROWS = 30
_MISSING_VALUES = {"na", "n/a", "nan", "null", "none", "inf", "-inf", "-", "?"}
_WORD = re.compile(r"[^\W\d][\w .()/-]+")


@dataclass(frozen=True)
class Layout:
    """`guessed` holds the first row's two names when only the whole file can confirm what they are."""

    dialect: Dialect
    first_line: int
    width: int
    header: list[str] | None = None
    guessed: Row | None = None


def sample_lines(block: Block, comments: str) -> list[str]:
    """The first lines that hold data. Should all begin with a comment mark, those that could be tags."""
    filled = (line for _, line in block.lines() if line.strip(' \t,;"'))
    lines = list(islice((line for line in filled if line.lstrip()[:1] not in set(comments)), _SAMPLE_LINES))
    tagged = (line for _, line in block.lines() if line[1:2].isalnum())
    return lines or list(islice(tagged, _SAMPLE_LINES))


def find_layout(block: Block, comments: str, options: ReadOptions) -> Layout | None:
    """None if the block has no rows."""
    lines = sample_lines(block, comments)
    if not lines:
        return None
    delimiter = guess_delimiter(lines) if options.delimiter is None else parse_delimiter(options.delimiter)
    body = [Dialect(delimiter, comments).split(line) for line in lines[len(lines) // 3 :]]
    width = _usual_width(body)
    numeric = 2 * sum(map(has_numeric_ends, body)) > len(body)
    dialect = Dialect(delimiter, comments, width if options.comments is None else None, numeric)
    # Above numeric ids, "#nodes 100" is a comment, but a spreadsheet's error value stands for a row's id.
    broken = any(_ERROR_CELL.match(line) for _, line in islice(block.lines(), _SAMPLE_LINES))
    preamble = replace(dialect, tagged_width=None) if numeric and not broken else dialect
    rows: list[Row] = []
    with suppress(InputError):  # reading reports a malformed row, in its turn
        rows.extend(islice(preamble.rows(block), _SAMPLE_LINES))
    if not rows:
        return Layout(dialect, block.first_line, width)

    declared = _find_declared_header(rows, options) if options.header is not False else None
    start = _skip_titles(rows, dialect, width) if declared is None else declared
    line, first = rows[start]
    rest = [fields for _, fields in rows[start + 1 :]]
    is_header, guessed = options.header, None
    if is_header is None:
        is_header, sure = (True, True) if declared is not None else _judge_first_row(first, rest)
        guessed = None if sure else rows[start]
    if not is_header:
        width = min(width, max(2, *map(_filled_width, [first, *rest])))  # lines may end in delimiters
        return Layout(dialect, line, width, None, guessed)
    if delimiter == BLANKS and len(first) != width:
        first = _regroup(first, width, _line_text(block, line))
    if len(first) == width - 1 and rest and all(row[0] == str(at) for at, row in enumerate(rest, 1)):
        first = ["", *first]  # R gives its row numbers no name
    after = line + 1 + sum(name.count("\n") for name in first)
    return Layout(dialect, after, len(first), first, guessed)


def _usual_width(rows: list[list[str]]) -> int:
    return mode([len(row) for row in reversed(rows) if len(row) > 1] or [2])


def _filled_width(fields: list[str]) -> int:
    return max((position + 1 for position, field in enumerate(fields) if field), default=0)


def _line_text(block: Block, number: int) -> str:
    return next(block.from_line(number).lines())[1]


def _regroup(names: list[str], width: int, line: str) -> list[str]:
    """The names of an aligned table may hold single spaces, as in "Node 1   Node 2"."""
    regrouped = re.split(r"\s{2,}|\t", line.strip())
    return regrouped if len(regrouped) == width else names


def _recurs(fields: list[str], rows: list[list[str]]) -> bool:
    """Whether one of the first two fields is a node of another row."""
    return any(field and field in row[:2] for row in rows if row != fields for field in fields[:2])


def _find_declared_header(rows: list[Row], options: ReadOptions) -> int | None:
    """The row whose names leave no doubt, unless an edge comes before it."""
    asked = {key.strip().casefold() for key in [*(options.columns or "").split(","), options.weights or ""]}
    asked = {key for key in asked if key not in ("", "none") and not key.isdecimal()}
    all_fields = [fields for _, fields in rows]
    for position, fields in enumerate(all_fields[:_MOST_TITLE_ROWS]):
        later = all_fields[position + 1 :]
        if has_numeric_ends(fields):
            break
        if _filled_width(fields) > 1 and (not later or len(fields) <= max(map(len, later[-3:])) + 2):
            names_weight = len(fields) > 2 and named_weight(fields) is not None
            named = plainly_named_ends(fields) or names_weight or asked & {name.casefold() for name in fields}
            if named and not any(map(is_number, fields[:2])):
                if position + 1 < len(all_fields) and plainly_named_ends(later[0]) and later[0] != fields:
                    continue  # a title in words such as "from A to B"
                return position
        if _recurs(fields, [row for row in later if len(row) == len(fields) == len(later[-1])]) and all(
            fields[:2]
        ):
            break
    return None


def _skip_titles(rows: list[Row], dialect: Dialect, width: int) -> int:
    """The first row that could be a header or an edge. A title has another shape, and names no node."""
    body = [fields for _, fields in rows[len(rows) // 2 :]]
    spaced_ids = any(" " in field for fields in body for field in fields[:2])
    for position, ((line, fields), (next_line, following)) in enumerate(
        pairwise(rows[: _MOST_TITLE_ROWS + 1])
    ):
        n_filled = sum(map(bool, fields))
        if (len(fields) == width and n_filled > 1) or is_number(fields[0]):
            return position
        later = [row for _, row in rows[position + 1 :] if len(row) == width]
        n_words = len(" ".join(fields).split())
        wordy = not spaced_ids and n_words > (width + 1 if dialect.delimiter == BLANKS else n_filled)
        above_header = len(following) == width and _judge_first_row(following, later[1:])[0]
        if _recurs(fields, later) or not (dialect.numeric or wordy or above_header or next_line > line + 1):
            return position
    return min(len(rows) - 1, _MOST_TITLE_ROWS)


def _holds_numbers(rows: list[list[str]], position: int) -> bool:
    cells = [row[position] for row in rows if position < len(row) and row[position]]
    return bool(cells) and all(is_number(cell.replace(",", ".")) for cell in cells)


def _judge_first_row(first: list[str], rest: list[list[str]]) -> tuple[bool, bool]:
    """Whether a row without well-known names is a header, and whether that is sure."""
    numeric_columns = [position for position in range(len(first)) if _holds_numbers(rest, position)]
    counting = [str(position) for position in range(len(first))]
    if len(first) > 2 and first == ["", *counting[:-1]]:  # pandas, with its index
        return True, True
    if first == counting and rest and not any(is_number(field) for row in rest for field in row[:2]):
        return True, True
    names = first[1:3] if not first[0] else first[:2]
    if (
        any(map(is_number, first[:3]))
        or _recurs(first, rest)
        or {name.lower() for name in first[:3]} & _MISSING_VALUES
    ):
        return False, True
    if any(
        first[position] and not is_number(first[position].replace(",", ".")) for position in numeric_columns
    ):
        return True, False
    patterns = {_pattern(field) for row in rest for field in row[:2]}
    if not rest or any(_pattern(name) in patterns for name in names):
        return False, True
    if named_ends(first):
        return True, False
    return False, bool(numeric_columns) or not all(map(_WORD.fullmatch, names))


def _pattern(name: str) -> str:
    """What ids of one family share: n1 and n25, or a and b, or node_a and node_c."""
    return re.sub(r"(?<![^\W_])[^\W\d_](?![^\W_])", "a", re.sub(r"\d+", "0", name))
