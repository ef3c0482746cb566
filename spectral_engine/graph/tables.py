"""Edges from arrays, lists and data frames, which hold one edge a row."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from .columns import choose_columns, ignores_weights
from .edges import Edges, row_number
from .node_ids import Numbering, number_columns, number_integers, number_objects


def array_edges(array: np.ndarray, columns: str | None, weights: str | None) -> Edges:
    """From an array of shape (m, 2), or (m, 3) with the weights last."""
    if array.dtype.names:
        return _named_edges(
            {name: array[name] for name in array.dtype.names}, array.dtype.names, columns, weights
        )
    if array.ndim != 2 or (array.shape[1] not in (2, 3) and columns is None):
        raise InputError(
            f"an array is a list of edges, of shape (m, 2) or (m, 3), and this one has shape {array.shape}; "
            "transpose an edge index, and pass a dense adjacency matrix to Graph.from_adjacency"
        )
    return _positional_edges(list(array.T), columns, weights)


def list_edges(listed: Iterable[Any], columns: str | None, weights: str | None) -> Edges:
    """From (u, v), (u, v, weight) or (u, v, attributes) items."""
    rows = list(listed)
    for position, row in enumerate(rows):
        if (
            not isinstance(row, tuple | list | np.ndarray)
            or len(row) not in (2, 3)
            or len(row) != len(rows[0])
        ):
            raise InputError(
                f"{row_number(position)}: {row!r:.60} does not fit; give every edge as (u, v) or every edge "
                "as (u, v, weight), and pass a dense adjacency matrix to Graph.from_adjacency"
            )
    table = [np.fromiter(column, object, len(rows)) for column in zip(*rows, strict=True)] or [
        np.empty(0)
    ] * 2
    if len(table) == 3 and all(isinstance(value, Mapping) for value in table[2]):
        values, origin = attribute_weights(table[2], weights)
        return Edges(*_number(table[0], table[1]), values, origin, row_number)
    return _positional_edges(table, columns, weights)


def frame_edges(frame: Any, columns: str | None, weights: str | None) -> Edges:
    """From a pandas or Polars data frame, or an Arrow table."""
    labels = list(frame.column_names if hasattr(type(frame), "column_names") else frame.columns)
    if len(set(labels)) < len(labels):
        raise InputError(f"the table's columns {labels} repeat a name; rename them")
    if labels in (list(range(len(labels))), [f"column_{position}" for position in range(len(labels))]):
        return _positional_edges([frame[label] for label in labels], columns, weights)
    return _named_edges(frame, labels, columns, weights)


def attribute_weights(
    attributes: Sequence[Mapping[Any, Any]] | np.ndarray, weights: str | None, default: Any = 1
) -> tuple[np.ndarray | None, str | None]:
    """The weights among each edge's attributes, and where they came from."""
    if ignores_weights(weights):
        return None, None
    name = weights or "weight"
    if any(name in edge for edge in attributes):
        values = np.fromiter((edge.get(name, default) for edge in attributes), object, len(attributes))
        return values, f"attribute {name!r}"
    if weights is not None:
        known = ", ".join(sorted({repr(key) for edge in attributes for key in edge} | {"none"}))
        raise InputError(f"--weights: no edge has an attribute {weights!r}; choose from {known}")
    return None, None


def _positional_edges(table: Sequence[Any], columns: str | None, weights: str | None) -> Edges:
    chosen = choose_columns(None, len(table), columns, weights)
    return column_edges(
        [table[position] for position in chosen.positions], f"column {chosen.positions[-1] + 1}"
    )


def _named_edges(table: Any, labels: Sequence[Any], columns: str | None, weights: str | None) -> Edges:
    chosen = choose_columns([str(label) for label in labels], len(labels), columns, weights)
    picked = [labels[position] for position in chosen.positions]
    return column_edges([table[label] for label in picked], f"column {picked[-1]!r}")


def column_edges(picked: list[Any], weights_from: str) -> Edges:
    """From columns of sources, targets and perhaps weights."""
    sources, targets, *weights = picked
    values = np.asarray(weights[0]) if weights else None
    return Edges(*_number(sources, targets), values, weights_from, row_number)


def _number(sources: Any, targets: Any) -> Numbering:
    if len(sources) == 0:
        return np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.int32)
    if all(texts := [_arrow_text(sources), _arrow_text(targets)]):
        return number_columns(*texts)
    sources, targets = _exact_ids(sources), _exact_ids(targets)
    if sources.dtype == targets.dtype == np.int64:
        return number_integers([sources], [targets])
    ends = sources.tolist(), targets.tolist()
    if {isinstance(column[0], str) for column in ends} == {True, False}:
        _refuse_lookalikes(*ends)
    return number_objects(*ends)


def _arrow_text(column: Any) -> Any:
    """A frame's column as Arrow text, if it holds nothing but text."""
    if not hasattr(column, "__arrow_c_stream__") or getattr(column, "dtype", None) == np.dtype(object):
        return None
    import pyarrow as pa

    values = pa.chunked_array(column)
    kind = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
    if kind not in (pa.string(), pa.large_string(), pa.string_view()) or values.null_count:
        return None
    if kind != values.type:
        values = values.cast(pa.dictionary(pa.int64(), pa.large_string()))
    return values.cast(pa.large_string())


def _exact_ids(column: Any) -> np.ndarray:
    """A column as int64 if its ids are whole numbers that fit, refusing those missing or rounded."""
    ids = np.asarray(column)
    if ids.dtype.kind == "f":
        _refuse_ids(ids, np.isnan(ids), "is missing; drop that row or fill it in")
        exact = (ids == np.round(ids)) & (np.abs(ids) < 2 ** (np.finfo(ids.dtype).nmant + 1))
        _refuse_ids(ids, ~exact, "is not an exact whole number; store ids as integers or text")
    elif ids.dtype.kind == "b":
        raise InputError("node ids cannot be booleans; pass a dense adjacency matrix to Graph.from_adjacency")
    elif ids.dtype.kind not in "iu":
        ids = ids.astype(object, copy=False)
        _refuse_ids(ids, np.fromiter(map(_is_missing, ids), bool), "is missing; drop that row or fill it in")
        return ids
    return ids if ids.dtype == np.uint64 and ids.max() >= 2**63 else ids.astype(np.int64, copy=False)


def _is_missing(node: Any) -> bool:
    return (
        node is None
        or type(node).__name__ == "NAType"
        or (isinstance(node, float | np.floating) and node != node)
    )


def _refuse_ids(ids: np.ndarray, faulty: np.ndarray, fault: str) -> None:
    if faulty.any():
        position = int(faulty.argmax())
        raise InputError(f"{row_number(position)}: the node id ({ids[position]}) {fault}")


def _refuse_lookalikes(sources: list[Any], targets: list[Any]) -> None:
    """A column of numbers beside one of text is what a CSV loader makes of ids such as 1, 2, "x"."""
    texts, numbers = (sources, targets) if isinstance(sources[0], str) else (targets, sources)
    if all(type(node) is str for node in texts) and all(type(node) is int for node in numbers):
        shared = set(texts) & set(map(str, numbers))
        if shared:
            raise InputError(
                f"the id {min(shared)} is a number in one column and text in the other; give both one type"
            )
