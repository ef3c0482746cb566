"""The basis in row chunks. Only a call that returns small results waits for the workers."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from distributed import get_worker
from numpy.typing import DTypeLike

from ..laplacian import Laplacian
from ..spaces import Block, Panel, Space
from ..spaces.devices import Placement
from ..spaces.local import LocalSpace
from .parcels import Parcel, pack
from .plan import Plan
from .station import Station
from .tasks import Cluster, Deferred, sealed

Result = TypeVar("Result")


class Tile(NamedTuple):
    """One chunk's rows of a panel: a local panel in the list that a task returned."""

    source: Deferred
    position: int = 0


@dataclass(eq=False)
class ChunkedPanel:
    tiles: list[Tile]  # emptied once the panel is given up. Tasks never change their inputs
    dtype: np.dtype


class ChunkedSpace(Space):
    """Everything but the products, which the two layouts take in different ways."""

    def __init__(self, cluster: Cluster, laplacian: Laplacian, placement: Placement, plan: Plan) -> None:
        self.cluster, self.laplacian, self.plan = cluster, laplacian, plan
        self.width, self.device, self.lanes = placement.width, placement.device, plan.lanes
        self._files: set[Any] = set()  # Dask may run any earlier task again, after losing a worker
        recipe = self.pack(laplacian), self.device, plan.frugal and self.device == "cpu"
        self._stations = [cluster.defer(_station, [], *recipe, slot=slot) for slot in range(cluster.slots)]

    def pack(self, value: Any, *stand_in: Callable[[Any], Any]) -> Parcel:
        parcel = self.cluster.pack(value, *stand_in)
        self._files.update(parcel.mappings)
        return parcel

    def at(
        self, slot: int, function: Callable[..., Any], tiles: Iterable[Tile], *args: Any, name: str = ""
    ) -> Deferred:
        """function(station, the tiles' arrays, *args) on a worker."""
        sources, positions = [self._stations[slot]], []
        for tile in tiles:
            sources.append(tile.source)
            positions.append(tile.position)
        name = name or function.__name__.strip("_")
        return self.cluster.defer(_at_station, sources, positions, function, *args, slot=slot, name=name)

    def free_bytes(self) -> int:
        asked = [self.at(slot, _room, [], self.cluster.slots) for slot in range(self.cluster.slots)]
        return len(asked) * min(self.cluster.gather(asked))

    def random(self, rng: np.random.Generator, dtype: DTypeLike) -> Panel:
        return self._panels(self._on_chunks(_random, [], int(rng.integers(2**63)), dtype), dtype)[0]

    def from_host(self, columns: np.ndarray, dtype: DTypeLike) -> Panel:
        return self.from_chunks(lambda rows: columns if len(columns) == 1 else columns[rows], dtype)

    def from_chunks(self, read: Callable[[slice], np.ndarray], dtype: DTypeLike) -> Panel:
        return self._panels(self._on_chunks(_from_host, [], self.pack(read), dtype), dtype)[0]

    def to_host(self, panel: Panel) -> np.ndarray:
        return np.vstack(self.over_chunks(lambda _, arrays: next(arrays), [panel]))

    def over_chunks(
        self, function: Callable[[slice, Iterator[np.ndarray]], Result], block: Block
    ) -> list[Result]:
        parcel = self.cluster.pack(function)
        replies = self.cluster.gather(self._on_chunks(_export, block, parcel, self.cluster.scratch.folder))
        return [self.cluster.open(reply) for reply in replies]

    def cast(self, panel: Panel, dtype: DTypeLike) -> Panel:
        return (
            panel if panel.dtype == dtype else self._panels(self._on_chunks(_cast, [panel], dtype), dtype)[0]
        )

    def gram(self, left: Block, right: Block) -> np.ndarray:
        return np.sum(self.cluster.gather(self._on_chunks(_gram, [*left, *right], len(left))), axis=0)

    def dots(self, left: Panel, right: Panel) -> np.ndarray:
        return np.sum(self.cluster.gather(self._on_chunks(_dots, [left, right])), axis=0)

    def combine(self, block: Block, coefficients: np.ndarray, reuse: Sequence[Panel] = ()) -> Block:
        dtype, count = block[0].dtype, coefficients.shape[1] // self.width
        factors = coefficients.astype(dtype)
        large = factors.nbytes * len(self.plan.chunks) > 2**21  # too much to send through the scheduler
        results = self._on_chunks(_combine, block, self.pack(factors) if large else factors)
        for panel in reuse:
            panel.tiles = []
        return self._panels(results, dtype, count)

    def blend(self, a: np.ndarray | float, x: Panel, b: np.ndarray | float, y: Panel) -> Panel:
        results, y.tiles = self._on_chunks(_blend, [x, y], a, b), []
        return self._panels(results, y.dtype)[0]

    def _on_chunks(self, function: Callable[..., Any], block: Block, *args: Any) -> list[Deferred]:
        """function(a chunk's local space, its rows, its tiles of the block, *args), at each one's home."""
        name = function.__name__.strip("_")
        return [
            self.at(slot, _in_chunk, (panel.tiles[i] for panel in block), rows, function, *args, name=name)
            for i, (rows, slot) in enumerate(zip(self.plan.chunks, self.plan.slots, strict=True))
        ]

    @staticmethod
    def _panels(results: list[Deferred], dtype: DTypeLike, count: int = 1) -> Block:
        return [ChunkedPanel([Tile(each, i) for each in results], np.dtype(dtype)) for i in range(count)]


def copy_into(space: LocalSpace, parts: Sequence[Panel]) -> Panel:
    """A panel of the space's own memory that starts with these rows."""
    return fill(space.empty(parts[0].dtype), 0, parts)


def fill(panel: Panel, start: int, parts: Sequence[Panel]) -> Panel:
    """Write rows from `start` on. Those from another worker are NumPy arrays, whatever the device."""
    for part in parts:
        if isinstance(part, np.ndarray) and not isinstance(panel, np.ndarray):
            from ..spaces.cuda.runtime import upload

            part = upload(part, part.dtype)
        panel[start : start + len(part)] = part
        start += len(part)
    return panel


def _station(_: list[Any], *recipe: Any) -> Station:
    return Station(*recipe)


def _at_station(inputs: list[Any], positions: list[int], function: Callable[..., Any], *args: Any) -> Any:
    station, *sources = inputs
    with station.working():
        return function(station, [each[i] for each, i in zip(sources, positions, strict=True)], *args)


def _in_chunk(station: Station, tiles: Block, rows: range, function: Callable[..., Any], *args: Any) -> Any:
    return function(station.chunk(rows), slice(rows.start, rows.stop), tiles, *args)


def _room(station: Station, _: Block, workers: int) -> int:
    """Memory, and a share of the disk that the worker spills to."""
    worker = get_worker()
    spills = station.device == "cpu" and hasattr(worker.data, "slow")
    disk = shutil.disk_usage(worker.local_directory).free // (2 * workers) if spills else 0
    return station.chunk(range(1)).free_bytes() + disk


def _random(space: LocalSpace, rows: slice, _: Block, seed: int, dtype: DTypeLike) -> Block:
    return [space.random(np.random.default_rng([seed, rows.start]), dtype)]


def _from_host(space: LocalSpace, rows: slice, _: Block, read: Parcel, dtype: DTypeLike) -> Block:
    return [space.from_host(read.open()(rows), dtype)]


def _export(space: LocalSpace, rows: slice, tiles: Block, function: Parcel, folder: str) -> Parcel:
    return sealed(pack(function.open()(rows, map(space.to_host, tiles)), folder))


def _cast(space: LocalSpace, _: slice, tiles: Block, dtype: DTypeLike) -> Block:
    return [space.cast(tiles[0], dtype)]


def _gram(space: LocalSpace, _: slice, tiles: Block, lefts: int) -> np.ndarray:
    return space.gram(tiles[:lefts], tiles[lefts:])


def _dots(space: LocalSpace, _: slice, tiles: Block) -> np.ndarray:
    return space.dots(*tiles)


def _combine(space: LocalSpace, _: slice, tiles: Block, coefficients: np.ndarray | Parcel) -> Block:
    return space.combine(tiles, coefficients.open() if isinstance(coefficients, Parcel) else coefficients)


def _blend(space: LocalSpace, _: slice, tiles: Block, a: np.ndarray | float, b: np.ndarray | float) -> Block:
    return [space.blend(a, tiles[0], b, copy_into(space, tiles[1:]))]
