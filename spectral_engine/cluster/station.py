"""A worker's side of a cluster space: the local spaces that its tasks run in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from ..factor import Factor
from ..laplacian import Laplacian
from ..options import Device
from ..spaces.cpu.substitution import Substitution
from ..spaces.devices import Placement
from ..spaces.interface import Inverse
from ..spaces.local import LocalSpace
from .parcels import Parcel, pack
from .tasks import sealed, within_worker

Kept = TypeVar("Kept")

THE_SPACE = "space"  # in a parcel, the cluster's space on the client and the local one on a worker


class InverseRecipe(NamedTuple):
    """In a parcel, the solves with a factor."""

    token: str
    factor: Factor


class Station:
    """Lives in a worker's memory as a task's result, so Dask frees it with the solve, and remakes a lost one.

    A `frugal` station keeps nothing between tasks: mapped pages and spare buffers count toward a worker's
    memory limit, and Dask cannot spill them.
    """

    def __init__(self, laplacian: Parcel, device: Device, frugal: bool) -> None:
        self.laplacian, self.device, self.frugal = laplacian, device, frugal
        self._kept: dict[Any, Any] = {}
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Station, (self.laplacian, self.device, self.frugal)

    @contextmanager
    def working(self) -> Iterator[None]:
        """One task at a time has all the worker's threads."""
        with self._lock, within_worker():
            try:
                yield
            finally:
                if self.frugal:
                    self._kept.clear()

    def whole(self) -> LocalSpace:
        return self.space(THE_SPACE, self.laplacian.open)

    def chunk(self, rows: range) -> LocalSpace:
        """For the operations that need no edges."""

        def edgeless() -> Laplacian:
            of, within = self.laplacian.open(), slice(rows.start, rows.stop)
            entries = of.scale[within], of.diagonal[within], of.mass[within]
            return Laplacian(np.zeros(len(rows) + 1, np.int64), np.empty(0, np.int32), None, *entries, False)

        return self.space(rows, edgeless)

    def space(self, key: Any, laplacian: Callable[[], Laplacian]) -> LocalSpace:
        return self._keep(key, lambda: cast(LocalSpace, Placement(self.device).space(laplacian(), 0)))

    def open(self, parcel: Parcel) -> Any:
        """The parcel's object, working in the whole local space."""
        return parcel.open(lambda kind: self.whole() if kind == THE_SPACE else self._inverse(kind))

    def reply(self, value: Any, folder: str) -> Parcel:
        def stand_in(part: Any) -> Any:
            if isinstance(part, Substitution):
                return InverseRecipe("", part.factor)
            return THE_SPACE if isinstance(part, LocalSpace) else None

        return sealed(pack(value, folder, stand_in))

    def _inverse(self, recipe: InverseRecipe) -> Inverse:
        if self._kept.get("token") != recipe.token:
            self._kept.pop("inverse", None)
        self._kept["token"] = recipe.token
        return self._keep("inverse", lambda: self.whole().inverse(recipe.factor))

    def _keep(self, key: Any, make: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]
