"""What a solve of many graphs returns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..memory import require_memory
from ..options import LaplacianKind
from ..spectrum.result import Eigenpairs, Work

_OF_GRAPHS = ("values", "residuals", "mask", "n_zero", "previous_value", "next_value")
_OF_NODES = ("vectors", "node_ids", "component")


@dataclass(frozen=True, eq=False, repr=False)
class BatchEigenpairs:
    """A band of k eigenpairs for each of g graphs with n nodes in all. Pairs that a graph lacks are zeros.

    Graph i has the rows `ptr[i]` to `ptr[i + 1]`, and `batch[i]` is its Eigenpairs.
    """

    values: np.ndarray  # (g, k) float64, ascending before the padding
    vectors: np.ndarray  # (n, k)
    residuals: np.ndarray  # (g, k)
    mask: np.ndarray  # (g, k) False where a pair is padding
    ptr: np.ndarray  # (g + 1,)
    node_ids: np.ndarray  # (n,) each graph's own
    component: np.ndarray  # (n,) int32 labels within each graph, largest component first
    n_zero: np.ndarray  # (g,)
    previous_value: np.ndarray  # (g,) the eigenvalues beside the band; NaN if there is none
    next_value: np.ndarray  # (g,)
    band: tuple[int, int]
    laplacian: LaplacianKind
    include_zero: bool
    tol: float
    seed: int
    device: str

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Eigenpairs]:
        return (self[number] for number in range(len(self)))

    def __getitem__(self, number: int) -> Eigenpairs:
        if isinstance(number, slice):
            raise InputError("a batch is indexed by one graph's number; slice its arrays, using ptr")
        number = range(len(self))[number]
        rows = slice(self.ptr[number], self.ptr[number + 1])
        arrays = {name: getattr(self, name)[number] for name in _OF_GRAPHS}
        arrays |= {name: getattr(self, name)[rows] for name in _OF_NODES}
        return self._pairs(arrays | {"components": "all"}, arrays["component"])

    @property
    def graph(self) -> np.ndarray:
        """The number of each row's graph, as in a PyG batch's `batch`."""
        return np.arange(len(self), dtype=np.int32).repeat(np.diff(self.ptr))

    @property
    def fragment(self) -> np.ndarray:
        """A label for each row's component that no other graph uses."""
        return self.ptr[self.graph] + self.component

    def as_components(self) -> Eigenpairs:
        """As one graph under `components="each"`, in which `component` numbers the graphs."""
        arrays = {name: getattr(self, name) for name in _OF_GRAPHS + _OF_NODES}
        return self._pairs(arrays | {"component": self.graph, "components": "each"}, self.fragment)

    def _pairs(self, fields: dict[str, Any], labels: np.ndarray) -> Eigenpairs:
        fields |= {name: getattr(self, name) for name in ("band", "laplacian", "include_zero", "tol", "seed")}
        fields["n_zero"] = int(fields["n_zero"].sum())
        row_mask = np.bincount(labels, fields["vectors"].any(axis=1))[labels] > 0
        return Eigenpairs(**fields, row_mask=row_mask, n_dropped=0, work=Work("batch", self.device, 0, 0.0))

    def __repr__(self) -> str:
        first, last = self.band
        sizes = f"{len(self):,} graphs, {len(self.vectors):,} nodes"
        return f"BatchEigenpairs({self.laplacian}, band {first}:{last}, {sizes})"


def joined(empty: BatchEigenpairs, parts: Iterable[BatchEigenpairs]) -> BatchEigenpairs:
    """The parts one after another. The arrays grow in place, so the whole is never held twice."""
    arrays = {name: getattr(empty, name).copy() for name in ("ptr", *_OF_GRAPHS, *_OF_NODES)}
    ids: list[np.ndarray] = []  # from the first that is not int64
    devices = {empty.device}
    for part in parts:
        task = f"going on after {len(arrays['values']):,} graphs"
        require_memory(64 * part.vectors.nbytes, task, "use eigenpairs_stream, and save each part")
        additions = {name: getattr(part, name) for name in arrays} | {"ptr": part.ptr[1:] + arrays["ptr"][-1]}
        if ids or part.node_ids.dtype != np.int64:
            ids.append(additions.pop("node_ids"))
        for name, rows in additions.items():
            array, length = arrays[name], len(arrays[name])
            array.resize((length + len(rows), *rows.shape[1:]), refcheck=False)
            array[length:] = rows
        devices.add(part.device)
    if ids:
        arrays["node_ids"] = np.concatenate([arrays["node_ids"], *ids], dtype=object)
    return replace(empty, **arrays, device="cuda" if "cuda" in devices else "cpu")
