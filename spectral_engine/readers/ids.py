"""Node ids that were written as text become integers only if all of them are."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..graph.node_ids import Numbering, id_array, number_columns, number_integers
from .numbers import is_integer

# How pandas, NumPy and spreadsheets write a whole number from a column of floats.
_WHOLE_FLOAT = r"^(0|-?[1-9][0-9]{0,14})\.0+$|^-?[0-9](\.[0-9]+)?[eE]\+(0[0-9]|1[0-4])$"


def integers_if_all(ids: np.ndarray) -> np.ndarray:
    """Distinct ids, as integers if each is text that spells one."""
    if all(isinstance(node, str) and is_integer(node) for node in ids):
        return id_array(list(map(int, ids)))
    return ids


def number_written_ids(sources: list[pa.Array], targets: list[pa.Array]) -> Numbering:
    """For columns in chunks, each int64 or text."""
    columns = _without_fractions(sources), _without_fractions(targets)
    if all(chunk.type == pa.int64() for column in columns for chunk in column):
        return number_integers(*([np.from_dlpack(chunk) for chunk in column] for column in columns))
    texts = (pa.chunked_array([chunk.cast(pa.large_string()) for chunk in column]) for column in columns)
    ids, source_rows, target_rows = number_columns(*texts)
    integers = integers_if_all(ids)  # negative, or beyond int64
    if integers is ids:
        return ids, source_rows, target_rows
    order = np.argsort(integers)
    row_of = np.argsort(order).astype(np.int32)
    return integers[order], row_of[source_rows], row_of[target_rows]


def _without_fractions(column: list[pa.Array]) -> list[pa.Array]:
    """A column that reads 1.0, 2.0 throughout holds the integers 1, 2."""
    for chunk in [column[0][:1], *column]:  # the first id spares most columns the search
        if chunk.type != pa.string() or not pc.all(pc.match_substring_regex(chunk, _WHOLE_FLOAT)).as_py():
            return column
    with suppress(pa.ArrowInvalid):  # a true fraction
        return [chunk.cast(pa.float64()).cast(pa.int64()) for chunk in column]
    return column
