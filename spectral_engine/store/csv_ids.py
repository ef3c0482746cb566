"""Ids in CSV cells. A spreadsheet turns 007 into 7, MARCH1 into a date and =A1 into a formula, even
within quotes. Such ids, and only they, get a leading apostrophe, which keeps a cell text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    "|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)
_FRAGILE_TEXT = rf"(?i)^([^\pL_]|$|(true|false)\s*$|({_MONTH})[-\s/.,]*\d)"
_FRAGILE_INTEGER = r"^-?\d{16}"  # a spreadsheet keeps 15 digits
_INTEGER_CELL = r"^(0|-?[1-9]\d{0,14}|'-?[1-9]\d{15,19})$"


def to_cells(ids: np.ndarray) -> pa.Array:
    """The cells for an integer array or an object array of str."""
    is_text = ids.dtype == object
    text = pa.array(ids, pa.large_string()) if is_text else pa.array(ids).cast(pa.large_string())
    fragile = pc.match_substring_regex(text, _FRAGILE_TEXT if is_text else _FRAGILE_INTEGER)
    if not is_text and not fragile.true_count:
        return pa.array(ids)
    return pc.if_else(fragile, pc.utf8_replace_slice(text, 0, 0, "'"), text)


def from_cells(cells: pa.ChunkedArray) -> np.ndarray:
    """The inverse of `to_cells`, from cells read as text."""
    text = pc.if_else(pc.starts_with(cells, "'"), pc.utf8_slice_codeunits(cells, 1), cells)
    if pc.all(pc.match_substring_regex(cells, _INTEGER_CELL)).as_py():
        for integer_type in (pa.int64(), pa.uint64()):
            try:
                return np.array(text.cast(integer_type))
            except pa.ArrowInvalid:
                continue
    return np.array(text)
