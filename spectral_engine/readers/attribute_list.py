"""What `networkx.write_edgelist` writes by default: `u v {'weight': 2}`."""

import re
from ast import literal_eval
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from ..errors import InputError
from ..graph.columns import ignores_weights
from ..graph.edges import IGNORE_WEIGHTS, Edges
from ..graph.tables import attribute_weights
from .ids import number_written_ids
from .lines import Block
from .numbers import plain_integers
from .table import Piece, Table, text_array

_EDGE = re.compile(r"\s*(\S+)\s+(\S+)\s+(\{.*\})\s*")
_NUMPY_SCALAR = re.compile(r"\bnp\.\w+(?=\()")  # np.float64(0.5)


def has_attributes(lines: list[str]) -> bool:
    return bool(lines) and _EDGE.fullmatch(lines[0]) is not None


def read_attribute_list(blocks: Iterable[Block], comments: str, weights: str | None) -> Edges:
    pieces, attributes = [], []
    for block in blocks:
        lines, ends = [], []
        for number, line in block.lines():
            if edge := _EDGE.fullmatch(line):
                lines.append(number)
                ends.append(edge.group(1, 2))
                attributes.append({} if ignores_weights(weights) else _parse_attributes(edge[3]))
                if attributes[-1] is None:
                    raise InputError(f"line {number}: the attributes are not plain values; {IGNORE_WEIGHTS}")
            elif line.strip() and line.lstrip()[0] not in comments:
                raise InputError(
                    f"line {number}: expected two ids and {{attributes}}; ids cannot hold spaces"
                )
        if ends:
            columns = [plain_integers(text_array(column)) for column in zip(*ends, strict=True)]
            pieces.append(Piece(columns, np.array(lines)))
    table = Table(pieces)
    numbering = number_written_ids(table.column(0), table.column(1))
    return Edges(*numbering, *attribute_weights(attributes, weights), table.places())


@lru_cache(maxsize=1024)
def _parse_attributes(text: str) -> Any:
    """A dictionary of literals, or None. Nothing in the text is run."""
    try:
        attributes = literal_eval(_NUMPY_SCALAR.sub("", text))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None
    return attributes if isinstance(attributes, dict) else None
