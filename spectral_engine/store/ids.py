"""Node ids as integers or text, which every format can hold exactly and without pickle."""

import json
import re
from typing import Any, Literal

import numpy as np

from ..errors import InputError

IdKind = Literal["integer", "text", "json"]

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # NumPy drops trailing NULs; UTF-8 has no surrogates


def encode_ids(node_ids: np.ndarray) -> tuple[np.ndarray, IdKind]:
    """An integer array, or an object array of str: the names themselves, or else each id as JSON."""
    if node_ids.dtype.kind in "iu":
        return node_ids, "integer"
    ids = node_ids.tolist()
    if all(isinstance(node, str) for node in ids) and not _UNSTORABLE.search("".join(ids)):
        return np.array(ids, dtype=object), "text"
    return np.array([json.dumps(node, default=_python_scalar) for node in ids], dtype=object), "json"


def decode_ids(stored: np.ndarray, kind: IdKind) -> np.ndarray:
    if kind == "integer":
        return stored
    if kind == "text":
        return stored.astype(object, copy=False)
    return np.fromiter((_hashable(json.loads(text)) for text in stored), dtype=object, count=len(stored))


def _python_scalar(node: object) -> Any:
    if isinstance(node, np.integer | np.floating | np.bool_):
        return node.item()
    raise InputError(
        f"the node id {node!r} cannot be saved; ids must be numbers, strings or tuples of them, "
        "so relabel the nodes"
    )


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
