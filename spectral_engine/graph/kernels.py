"""Compiled loops that turn listed edges into a symmetric CSR pattern.

An edge travels as one int64 key, `low << 32 | high << 1 | reversed`, so that a plain sort brings
its repeats together and puts the pairs in row order. An empty `weights` means an unweighted graph.
"""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def pack(sources: np.ndarray, targets: np.ndarray, keys: np.ndarray) -> int:
    """Write each edge's key, and return the number of self-loops."""
    loops = 0
    for i in range(len(keys)):
        u, v = np.int64(sources[i]), np.int64(targets[i])
        keys[i] = u << 32 | v << 1 if u < v else v << 32 | u << 1 | 1
        loops += u == v
    return loops


@njit(cache=True, nogil=True)
def merge(keys: np.ndarray, weights: np.ndarray, degrees: np.ndarray) -> int:
    """Move one entry per distinct pair to the front of the sorted keys, and return their number.

    Weights add up within a direction, and the heavier direction wins. Self-loops go.
    """
    kept, previous, total = 0, -1, 0.0
    for i in range(len(keys)):
        key = keys[i]
        low, high = key >> 32, key >> 1 & 0x7FFFFFFF
        if low == high:
            continue
        is_new = key >> 1 != previous >> 1
        if is_new:
            keys[kept] = key
            degrees[low] += 1
            degrees[high] += 1
            kept += 1
        if len(weights):
            total = total + weights[i] if key == previous else weights[i]
            if is_new or total > weights[kept - 1]:
                weights[kept - 1] = total
        previous = key
    return kept


@njit(cache=True, nogil=True)
def mirror(
    keys: np.ndarray, weights: np.ndarray, cursors: np.ndarray, indices: np.ndarray, values: np.ndarray
) -> None:
    """Write each merged pair into both its rows, which start at `cursors` and come out ascending."""
    for i in range(len(keys)):
        low, high = keys[i] >> 32, keys[i] >> 1 & 0x7FFFFFFF
        indices[cursors[low]] = high
        indices[cursors[high]] = low
        if len(weights):
            values[cursors[low]] = values[cursors[high]] = weights[i]
        cursors[low] += 1
        cursors[high] += 1


@njit(cache=True, nogil=True)
def is_clean(indptr: np.ndarray, indices: np.ndarray, weight_bits: np.ndarray) -> bool:
    """Whether a CSR matrix is symmetric, with ascending rows and an empty diagonal.

    Looking up each entry's mirror would miss the cache. Instead the 64-bit hashes of the entries
    above the diagonal must cancel those below it, which takes one sequential pass.
    """
    n = len(indptr) - 1
    balance = np.uint64(0)
    for u in range(n):
        if not 0 <= indptr[u] <= indptr[u + 1] <= len(indices):
            return False
        previous = -1
        for i in range(indptr[u], indptr[u + 1]):
            v = indices[np.uint64(i)]
            if v <= previous or v == u or v >= n:
                return False
            previous = v
            mixed = np.uint64(u << 32 | v if u < v else v << 32 | u) * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
            if len(weight_bits):
                mixed ^= weight_bits[np.uint64(i)]
            mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            mixed ^= mixed >> np.uint64(31)
            balance = balance + mixed if u < v else balance - mixed
    return bool(balance == 0)
