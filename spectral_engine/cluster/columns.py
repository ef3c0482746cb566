"""Filters on whole panels: each is regrouped on one worker, which runs it with no further messages."""

from collections.abc import Callable
from itertools import cycle
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np
from numpy.typing import DTypeLike

from ..factor import Factor
from ..spaces import Block, Panel, Recurrence
from ..spaces.interface import Inverse
from ..spectrum.result import on_host
from .chunked import ChunkedPanel, ChunkedSpace, Tile, copy_into
from .parcels import Parcel
from .station import THE_SPACE, InverseRecipe, Station
from .tasks import Deferred

Result = TypeVar("Result")


class ColumnSpace(ChunkedSpace):
    """A function that is sent to a worker finds this space, and its inverses, replaced by local ones."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.can_invert = self.device == "cpu"
        self._turns = cycle(range(self.cluster.slots))

    def recur(self, x: Panel, recurrence: Recurrence) -> Panel:
        return self.transform(lambda panel: self.recur(panel, recurrence), x, x.dtype)

    def inverse(self, factor: Factor) -> Inverse:
        return _Inverse(self, factor)

    def compute(self, function: Callable[[], Result]) -> Result:
        parcel = self.pack(function, self._stand_in)
        [reply] = self.cluster.gather([self.at(0, _plan, [], parcel, self.cluster.scratch.folder)])
        return self.cluster.open(reply, lambda kind: self if kind == THE_SPACE else self.inverse(kind.factor))

    def transform(self, function: Callable[[Panel], Panel], panel: Panel, dtype: DTypeLike) -> Panel:
        slot, whole = self._on_whole(_filter, function, panel)
        if len(self.plan.chunks) == 1:
            return ChunkedPanel([Tile(whole)], np.dtype(dtype))
        tiles = []
        for rows, home in zip(self.plan.chunks, self.plan.slots, strict=True):
            stop = None if rows.stop == self.laplacian.size else rows.stop  # the last takes the padding
            piece = Tile(whole) if home == slot else self._send(Tile(whole), slot, slice(rows.start, stop))
            within = slice(rows.start, stop) if home == slot else slice(None)
            tiles.append(Tile(self.at(home, _receive, [piece], rows, within)))
        return ChunkedPanel(tiles, np.dtype(dtype))

    def measure(self, function: Callable[[Panel], Result], block: Block) -> list[Result]:
        return self.cluster.gather([self._on_whole(_measure, function, panel)[1] for panel in block])

    def _on_whole(self, task: Callable[..., Any], function: Any, panel: Panel) -> tuple[int, Deferred]:
        slot = next(self._turns)
        tiles = [
            tile if home == slot and not self.plan.frugal else self._send(tile, home, slice(None))
            for tile, home in zip(panel.tiles, self.plan.slots, strict=True)
        ]
        return slot, self.at(slot, task, tiles, self.pack(function, self._stand_in))

    def _send(self, tile: Tile, home: int, rows: slice) -> Tile:
        """Rows under a passing key. Fetching the source itself would leave a lasting replica of all of it."""
        return Tile(self.cluster.defer(_send, [tile.source], tile.position, rows, slot=home, urgent=True))

    def _stand_in(self, value: Any) -> Any:
        return THE_SPACE if value is self else value.recipe if isinstance(value, _Inverse) else None


class _Inverse:
    cost = np.nan  # known only on the workers, where the planner runs

    def __init__(self, space: ColumnSpace, factor: Factor) -> None:
        self._space, self.recipe = space, InverseRecipe(uuid4().hex, factor)

    def solve(self, x: Panel, tolerance: float, max_cost: float) -> Panel:
        return self._space.transform(lambda panel: self.solve(panel, tolerance, max_cost), x, x.dtype)


def _plan(station: Station, _: Block, function: Parcel, folder: str) -> Parcel:
    return station.reply(station.open(function)(), folder)


def _measure(station: Station, tiles: Block, function: Parcel) -> Any:
    return station.open(function)(tiles[0] if len(tiles) == 1 else copy_into(station.whole(), tiles))


def _filter(station: Station, tiles: Block, function: Parcel) -> Block:
    return [_measure(station, tiles, function)]


def _send(inputs: list[Block], position: int, rows: slice) -> Block:
    return [on_host(inputs[0][position][rows])]


def _receive(station: Station, tiles: Block, rows: range, within: slice) -> Block:
    return [copy_into(station.chunk(rows), [tiles[0][within]])]
