"""Kernels on row-major panels of 16 columns. Each call owns a range of rows and releases the GIL.

A block is passed as the addresses of its panels, all of the shape and type of the panel `like`.
"""

import numpy as np
from numba import carray, njit

from .lanes import WIDTH, add_outer, add_tile, load, pointer, prefetch, store, zero, zero_tile

CHUNK = 128  # rows worked on in the first-level cache, and summed in the panel's own precision
_LOOKAHEAD = 24  # edges


@njit(cache=True, nogil=True)
def fused_step(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    scale: np.ndarray,
    diagonal: np.ndarray,
    coefficients: np.ndarray,
    y: np.ndarray,
    previous: np.ndarray,
    x: np.ndarray,
    out: np.ndarray,
    bounds: np.ndarray,
    first: int,
    stride: int,
) -> None:
    """out = (aL + b) y + c previous + s x, on every `stride`-th range of `bounds`.

    Empty `weights` are ones. Indices are unsigned, which spares Numba's test for negative ones.
    """
    a, b, c, s = coefficients[0], coefficients[1], coefficients[2], coefficients[3]
    one, ahead, last = np.uint64(1), np.uint64(_LOOKAHEAD), np.uint64(len(indices) - 1)
    for part in range(first, len(bounds) - 1, stride):
        for u in range(bounds[part], bounds[part + 1]):
            own = load(y, u)
            even = odd = zero(y)
            edge, stop = indptr[u], indptr[u + one]
            if len(weights):
                while edge < stop:
                    prefetch(y, indices[min(edge + ahead, last)])
                    even, odd = odd, even + weights[edge] * (own - load(y, indices[edge]))
                    edge += one
            else:
                while edge < stop:
                    prefetch(y, indices[min(edge + ahead, last)])
                    even, odd = odd, even + (own - load(y, indices[edge]))
                    edge += one
            result = b * own
            if c:
                result = result + c * load(previous, u)
            if s:
                result = result + s * load(x, u)
            store(out, u, result + a * (scale[u] * (even + odd) + diagonal[u] * own))


@njit(cache=True, nogil=True)
def gram(
    lefts: np.ndarray,
    rights: np.ndarray,
    like: np.ndarray,
    mass: np.ndarray,
    start: int,
    stop: int,
    out: np.ndarray,
) -> None:
    """out[q] += leftsᵀ (mass · rights[q]), with `out` in float64."""
    weighted = np.empty((CHUNK, WIDTH), like.dtype)
    for low in range(start, stop, CHUNK):
        rows = min(CHUNK, stop - low)
        for q in range(len(rights)):
            right = carray(pointer(rights[q], like), like.shape)
            for row in range(rows):
                store(weighted, row, mass[np.uint64(low + row)] * load(right, low + row))
            sums = out[q]
            for p in range(len(lefts)):
                left = carray(pointer(lefts[p], like), like.shape)
                for column in range(0, WIDTH, len(zero_tile(like))):
                    tile = zero_tile(like)
                    for row in range(rows):
                        prefetch(left, low + row + CHUNK)
                        tile = add_outer(left, low + row, column, 1, load(weighted, row), tile)
                    add_tile(sums, p * WIDTH + column, tile)


@njit(cache=True, nogil=True)
def combine(
    inputs: np.ndarray,
    outputs: np.ndarray,
    like: np.ndarray,
    coefficients: np.ndarray,
    start: int,
    stop: int,
    sums: np.ndarray,
) -> None:
    """outputs[q] = inputs @ coefficients[q]. Outputs may be inputs; rows come in multiples of 16.

    `sums` is zeroed scratch with `CHUNK` rows per output.
    """
    for low in range(start, stop, CHUNK):
        rows = min(CHUNK, stop - low)
        for p in range(len(inputs)):
            panel = carray(pointer(inputs[p], like), like.shape)
            for q in range(len(outputs)):
                factors = coefficients[q]
                for row in range(0, rows, len(zero_tile(like))):
                    tile = zero_tile(like)
                    for column in range(WIDTH):
                        if column < len(tile):
                            prefetch(panel, low + row + column + CHUNK)
                        tile = add_outer(
                            panel, low + row, column, WIDTH, load(factors, p * WIDTH + column), tile
                        )
                    add_tile(sums, q * CHUNK + row, tile)
        for q in range(len(outputs)):
            panel = carray(pointer(outputs[q], like), like.shape)
            for row in range(rows):
                store(panel, low + row, load(sums, q * CHUNK + row))
                store(sums, q * CHUNK + row, zero(like))


@njit(cache=True, nogil=True)
def dots(x: np.ndarray, y: np.ndarray, mass: np.ndarray, start: int, stop: int, out: np.ndarray) -> None:
    """out[0] += Σ_u mass_u x_u y_u for each column, with `out` in float64."""
    for low in range(start, stop, CHUNK):
        total = zero(x)
        for row in range(low, min(low + CHUNK, stop)):
            total = total + mass[np.uint64(row)] * load(x, row) * load(y, row)
        store(out, 0, load(out, 0) + total)


@njit(cache=True, nogil=True)
def blend(factors: np.ndarray, x: np.ndarray, y: np.ndarray, start: int, stop: int) -> None:
    """y = factors[0] x + factors[1] y."""
    a, b = load(factors, 0), load(factors, 1)
    for row in range(start, stop):
        store(y, row, a * load(x, row) + b * load(y, row))


@njit(cache=True, nogil=True)
def fill_random(seed: np.uint64, mass: np.ndarray, out: np.ndarray, start: int, stop: int) -> None:
    """Uniform entries of variance 1 / mass, hashed from their position by SplitMix64's finaliser."""
    for row in range(start, stop):
        spread = np.sqrt(3.0 / mass[row]) / 2.0**31
        for column in range(WIDTH):
            z = seed + np.uint64(row * WIDTH + column) * np.uint64(0x9E3779B97F4A7C15)
            z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            out[row, column] = spread * np.int32(z >> np.uint64(32))
