"""The operator split by rows, for a graph that outgrows one worker: every product exchanges halo rows."""

from typing import Any, NamedTuple

import numpy as np

from ..laplacian import Laplacian
from ..spaces import Block, Panel, Recurrence
from ..spectrum.result import on_host
from .chunked import ChunkedSpace, Tile, copy_into, fill
from .parcels import Parcel
from .station import Station


class Slab(NamedTuple):
    """A chunk's rows of the operator. After them come, with no edges, the rows that those read."""

    laplacian: Laplacian
    halo: list[np.ndarray]  # for each chunk, the rows that are read, counted from its start


class RowSpace(ChunkedSpace):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        chunks, slots = self.plan.chunks, self.plan.slots
        slabs = self.cluster.map(_slab, [(self.laplacian, rows, chunks) for rows in chunks])
        self._operators = [self.pack(slab.laplacian) for slab in slabs]
        # A message for each chunk and each worker that reads it, with the rows for each reading chunk there.
        messages: dict[tuple[int, int], list[np.ndarray]] = {}
        self._arrivals: list[list[tuple[tuple[int, int], int]]] = [[] for _ in chunks]
        for reader, slab in enumerate(slabs):
            for owner, rows in enumerate(slab.halo):
                if len(rows):
                    message = messages.setdefault((owner, slots[reader]), [])
                    self._arrivals[reader].append(((owner, slots[reader]), len(message)))
                    message.append(rows)
        self._messages = {route: self.pack(rows) for route, rows in messages.items()}

    def recur(self, x: Panel, recurrence: Recurrence) -> Panel:
        places = list(enumerate(zip(self.plan.chunks, self.plan.slots, strict=True)))
        start = y = previous = [
            Tile(self.at(slot, _widen, [x.tiles[i]], rows, self._operators[i])) for i, (rows, slot) in places
        ]
        for coefficients in recurrence:
            sent = {
                (owner, slot): self.cluster.defer(_halo, [y[owner].source], rows, slot=self.plan.slots[owner])
                for (owner, slot), rows in self._messages.items()
            }
            stepped = []
            for i, (rows, slot) in places:
                tiles = (
                    y[i],
                    previous[i],
                    start[i],
                    *(Tile(sent[route], at) for route, at in self._arrivals[i]),
                )
                stepped.append(Tile(self.at(slot, _step, tiles, rows, self._operators[i], coefficients)))
            y, previous = stepped, y
        return self._panels([self.at(slot, _narrow, [y[i]], rows) for i, (rows, slot) in places], x.dtype)[0]


def _slab(laplacian: Laplacian, rows: range, chunks: list[range]) -> Slab:
    indptr = laplacian.indptr[rows.start : rows.stop + 1]
    edges = slice(indptr[0], indptr[-1])
    indices = laplacian.indices[edges] - np.int32(rows.start)
    outside = (indices < 0) | (indices >= len(rows))
    halo, position = np.unique(indices[outside], return_inverse=True)
    indices[outside] = len(rows) + position
    halo = halo + rows.start
    scale, diagonal, mass = (
        np.pad(array[rows.start : rows.stop], (0, len(halo)))
        for array in (laplacian.scale, laplacian.diagonal, laplacian.mass)
    )
    indptr = np.pad(indptr - indptr[0], (0, len(halo)), "edge")
    weights = None if laplacian.weights is None else laplacian.weights[edges]
    by_chunk = [halo[slice(*np.searchsorted(halo, [of.start, of.stop]))] - of.start for of in chunks]
    return Slab(Laplacian(indptr, indices, weights, scale, diagonal, mass, singular=False), by_chunk)


def _widen(station: Station, tiles: Block, rows: range, operator: Parcel) -> Block:
    panel = station.space(("slab", rows), operator.open).from_host(np.zeros((1, 1)), tiles[0].dtype)
    return [fill(panel, 0, [tiles[0][: len(rows)]])]


def _halo(inputs: list[Block], message: Parcel) -> Block:
    return [on_host(inputs[0][0][rows]) for rows in message.open()]


def _step(station: Station, tiles: Block, rows: range, operator: Parcel, coefficients: np.ndarray) -> Block:
    """y's halo rows are scratch, which every run of this task fills alike."""
    y, previous, x, *halo = tiles
    fill(y, len(rows), halo)
    space = station.space(("slab", rows), operator.open)
    out = space.empty(y.dtype)
    space.step(coefficients, y, previous, x, out)
    return [out]


def _narrow(station: Station, tiles: Block, rows: range) -> Block:
    return [copy_into(station.chunk(rows), [tiles[0][: len(rows)]])]
