"""Numbers from columns of text."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..graph.edges import IGNORE_WEIGHTS, Place

_NUMBER = re.compile(r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,999}")  # only spellings that `str` gives back: 007 is a name
_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2},[0-9]{3}$"


def is_number(text: str) -> bool:
    return _NUMBER.match(text) is not None


def is_integer(text: str) -> bool:
    return _INTEGER.fullmatch(text) is not None


def plain_integers(texts: pa.Array) -> pa.Array:
    """As int64 if all are digits without leading zeros, so that nothing is lost. Otherwise unchanged."""
    if len(texts) == 0 or not pc.all(pc.ascii_is_decimal(texts)).as_py():
        return texts
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    zeros = np.flatnonzero(np.frombuffer(data, np.uint8).take(starts[:-1]) == ord("0"))
    if (starts[zeros + 1] - starts[zeros] == 1).all():
        with suppress(pa.ArrowInvalid):  # beyond 64 bits
            return texts.cast(pa.int64())
    return texts


def parse_counts(words: list[str], count: int, line: int, expected: str) -> list[int]:
    """The sizes in a header."""
    if len(words) != count or not all(
        word.isascii() and word.isdecimal() and len(word) < 30 for word in words
    ):
        raise InputError(f"line {line}: expected {expected}; correct the line, or check --format")
    return list(map(int, words))


def check_count(found: int, declared: int, what: str) -> None:
    if found != declared:
        cause = (
            "the file may be cut short, so download it again" if found < declared else "remove the surplus"
        )
        raise InputError(
            f"the header declares {declared:,} {what}, and the file holds {found:,}; "
            f"{cause}, or correct the header"
        )


def parse_node_numbers(chunks: list[pa.Array], n_nodes: int, place: Place) -> np.ndarray:
    """Rows, from 0, of nodes that a format numbers from 1 to `n_nodes`."""
    rows = np.empty(sum(map(len, chunks)), np.int32)
    start = 0
    for chunk in chunks:
        numbers = chunk
        if chunk.type != pa.int64():
            numbers = pc.if_else(pc.match_substring_regex(chunk, "^[0-9]{1,18}$"), chunk, "0").cast(
                pa.int64()
            )
        values = np.from_dlpack(numbers)
        outside = (values < 1) | (values > n_nodes)
        if outside.any():
            position = int(outside.argmax())
            raise InputError(
                f"{place(start + position)}: {chunk[position].as_py()!r:.60} is not a node number "
                f"from 1 to {n_nodes:,}; correct it or the header, or check --format"
            )
        rows[start : start + len(chunk)] = values - 1
        start += len(chunk)
    return rows


def parse_weights(chunks: list[pa.Array], place: Place, semicolons: bool = False) -> np.ndarray:
    """Decimal commas count if no weight has a point, and they cannot be marks between thousands."""
    with suppress(pa.ArrowInvalid):
        return _floats(chunks)
    texts = pa.chunked_array(chunks)
    commas = pc.match_substring(texts, ",")
    thousands = not semicolons and pc.all(pc.match_substring_regex(texts.filter(commas), _THOUSANDS)).as_py()
    unclear = thousands or pc.any(pc.match_substring(texts, ".")).as_py()
    numbers = texts if unclear else pc.replace_substring(texts, ",", ".")
    with suppress(pa.ArrowInvalid):
        return _floats(numbers.chunks)

    position = pc.index(pc.match_substring_regex(numbers, _NUMBER.pattern), False).as_py()
    text = texts[position].as_py()
    fault = f"{text!r:.60} is not a number" if text else "is missing"
    if unclear and "," in text:
        fault = f"{text!r:.60} is unclear, as numbers need one decimal mark and none between thousands"
    raise InputError(f"{place(position)}: the weight {fault}; {IGNORE_WEIGHTS}")


def _floats(chunks: list[pa.Array]) -> np.ndarray:
    return np.concatenate([np.empty(0), *(np.from_dlpack(chunk.cast(pa.float64())) for chunk in chunks)])
