"""The result's vectors: pieces that the workers leave in scratch files, joined lazily in node order."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from ..encoding.rows import CHUNK_ENTRIES, row_blocks
from ..signs import choose_signs
from ..spaces import Panel, Space
from ..spectrum.export import rescale_rows, scatter_rows, sign_by_first_entry, sum_powers
from .arrays import each_block, from_blocks
from .tasks import Cluster


class Piece(NamedTuple):
    """Column c of node `nodes[i]` is `values[i, picks[labels[i], c]]`, unless that pick is −1."""

    nodes: np.ndarray  # ascending, so that a block of the result reads one stretch of each piece
    values: np.ndarray
    labels: np.ndarray
    picks: np.ndarray


class _Columns(NamedTuple):
    panel: Panel
    taken: np.ndarray
    columns: np.ndarray


class LazyVectors:
    """As `HostVectors`, with a Dask array for its outcome."""

    def __init__(self, cluster: Cluster, shape: tuple[int, int]) -> None:
        self._cluster, self._shape = cluster, shape
        self._pieces: dict[Any, Piece] = {}
        self._panels: dict[Space, tuple[np.ndarray, np.ndarray, list[_Columns]]] = {}

    def __setitem__(self, where: tuple[np.ndarray, np.ndarray], entries: np.ndarray) -> None:
        """For one entry a node, as null vectors have."""
        (nodes, columns), order = where, np.argsort(where[0])
        picks = np.eye(self._shape[1], dtype=np.int32) - 1
        self._pieces[object()] = Piece(nodes[order], entries[order, None], columns[order], picks)

    def scatter(
        self,
        space: Space,
        panel: Panel,
        taken: np.ndarray,
        factors: np.ndarray,
        nodes: np.ndarray,
        columns: np.ndarray,
    ) -> None:
        self._panels.setdefault(space, (nodes, factors, []))[2].append(_Columns(panel, taken, columns))

    def pick(self, piece: Piece, labels: np.ndarray, pairs: np.ndarray, columns: np.ndarray) -> None:
        """Take those columns of a piece that has no picks yet, for the rows with those labels."""
        if id(piece.values) not in self._pieces:
            picks = np.full((piece.labels.max() + 1, self._shape[1]), -1, np.int32)
            self._pieces[id(piece.values)] = piece._replace(picks=picks)
        self._pieces[id(piece.values)].picks[labels, columns] = pairs

    def oriented(self, group: np.ndarray, factors: np.ndarray, dtype: np.dtype) -> Any:
        width, pieces = self._shape[1], list(self._pieces.values())
        for space, (nodes, scales, sources) in self._panels.items():
            export = partial(_export, nodes, scales, [each[1:] for each in sources], width)
            pieces += space.over_chunks(export, [each.panel for each in sources])
        blocks = [slice(*rows.indices(len(group))) for rows in row_blocks(self._shape, CHUNK_ENTRIES)]
        join = partial(_join, pieces, width)
        joined = from_blocks(self._cluster, join, blocks, width, np.float64)

        totals = np.zeros((3, group.max() + 1, width))
        for present, sums in each_block(partial(_sum_powers, group), joined):
            totals[:, present] += sums

        def by_first_entry(small: np.ndarray, signs: np.ndarray) -> None:
            for present, found in each_block(partial(_first_signs, group, small), joined):
                signs[present] = np.where(signs[present], signs[present], found)

        signs = choose_signs(*totals, by_first_entry)  # type: ignore[call-arg]

        def eigenvectors(rows: slice) -> np.ndarray:
            block = join(rows)
            rescale_rows(block, group[rows], signs, factors[rows], 0, len(block))
            return block.astype(dtype, copy=False)

        return from_blocks(self._cluster, eigenvectors, blocks, width, dtype)


def _export(
    nodes: np.ndarray,
    factors: np.ndarray,
    choices: list[tuple[np.ndarray, np.ndarray]],
    width: int,
    rows: slice,
    tiles: Iterator[np.ndarray],
) -> Piece:
    order = np.argsort(nodes[rows])
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    columns = np.concatenate([columns for _, columns in choices])
    picks = np.full(width, -1)
    picks[columns] = np.arange(len(columns))
    values = np.empty((len(order), len(columns)))
    for tile, (taken, columns) in zip(tiles, choices, strict=True):
        scatter_rows(tile, taken, factors[rows], values, rank, picks[columns], 0, len(rank))
    return Piece(nodes[rows][order], values, np.zeros(len(order), np.int32), picks[None].astype(np.int32))


def _join(pieces: list[Piece], width: int, rows: slice) -> np.ndarray:
    block = np.zeros((rows.stop - rows.start, width))
    for nodes, values, labels, picks in pieces:
        here = slice(*np.searchsorted(nodes, np.array([rows.start, rows.stop], nodes.dtype)))
        _place(nodes[here] - np.int64(rows.start), values[here], labels[here].astype(np.int32), picks, block)
    return block


def _sum_powers(group: np.ndarray, rows: slice, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    present, local = np.unique(group[rows], return_inverse=True)
    totals = np.zeros((3, len(present), block.shape[1]))
    sum_powers(block, local.astype(np.int32), totals, 0, len(block))
    return present, totals


def _first_signs(
    group: np.ndarray, small: np.ndarray, rows: slice, block: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    present, local = np.unique(group[rows], return_inverse=True)
    signs = np.zeros((len(present), block.shape[1]))
    sign_by_first_entry(block, local.astype(np.int32), small[present], signs)
    return present, signs


@njit(cache=True, nogil=True)
def _place(
    rows: np.ndarray, values: np.ndarray, labels: np.ndarray, picks: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(rows)):
        row, own = np.uint64(rows[i]), np.uint32(labels[i])
        for column in range(out.shape[1]):
            if picks[own, column] >= 0:
                out[row, column] = values[i, np.uint32(picks[own, column])]
