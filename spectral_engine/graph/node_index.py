"""Find the rows of nodes by the user's ids."""

from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError
from .node_ids import id_array


class NodeIndex:
    def __init__(self, node_ids: np.ndarray) -> None:
        self._ids = node_ids

    def find(self, ids: Any) -> np.ndarray:
        """The row of each id in a sequence, or −1."""
        ids = _as_ids(ids)
        if not (ids.dtype == self._ids.dtype and ids.dtype.kind in "iu"):
            return np.array([self._row_of.get(node, -1) for node in ids.tolist()], np.int64)
        places = np.searchsorted(self._ids, ids, sorter=self._order).clip(max=len(self._ids) - 1)
        rows = places if self._order is None else self._order[places]
        return np.where(self._ids[rows] == ids, rows, -1)

    def rows(self, ids: Any) -> np.ndarray:
        """As `find`, but an unknown id raises InputError."""
        rows = self.find(ids := _as_ids(ids))
        if (unknown := ids[rows < 0]).size:
            others = f", nor {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
            first, examples = unknown[:1].tolist()[0], self._ids[:3].tolist()
            raise InputError(f"there is no node {first!r}{others}; the ids are like {examples}")
        return rows

    @cached_property
    def _order(self) -> np.ndarray | None:
        return None if (self._ids[1:] > self._ids[:-1]).all() else np.argsort(self._ids)

    @cached_property
    def _row_of(self) -> dict[Any, int]:
        return {node: row for row, node in enumerate(self._ids.tolist())}


def _as_ids(ids: Any) -> np.ndarray:
    if hasattr(ids, "__array__"):
        ids = np.asarray(ids.cpu() if hasattr(ids, "cpu") else ids)
        if ids.ndim == 1:
            return ids.astype(np.int64, copy=False) if ids.dtype.kind == "i" else ids
    elif hasattr(ids, "__len__") and not isinstance(ids, str | bytes):
        return id_array(ids)
    raise InputError(f"{ids!r:.80} is not a list of node ids; give a flat sequence, even for one node")
