"""The lowest eigenpairs of small symmetric matrices, without the fixed costs of a LAPACK call.

Reflections make a matrix tridiagonal, and shifted QR sweeps make it diagonal (Golub and Van Loan, "Matrix
Computations", section 8.3). Both are only logged, then played backwards on the few unit vectors that are
wanted. So the vectors are orthonormal whatever the multiplicities. Thresholds assume a norm near 1.

Work arrays have rows of `blocks` × 16 entries, padded with zeros, and are read 16 entries at a time.
"""

import numpy as np
from numba import njit

from ..spaces.cpu.buffers import aligned
from ..spaces.cpu.lanes import WIDTH, load, store, zero

_NEGLIGIBLE = 2.0**-53
_UNDERFLOW = 1e-280  # a sum of squares below this has lost its digits
_SWEEPS = 30  # allowed for each eigenvalue; about two are needed


def lowest_by_reflections(matrices: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For a stack of matrices: up to `count` + 1 eigenvalues, and `count` eigenvectors as columns."""
    stack, size, _ = matrices.shape
    values, vectors = np.empty((stack, min(count + 1, size))), np.empty((stack, size, count))
    work = aligned((2 * size + 1, -(-size // WIDTH) * WIDTH), float)
    _solve_stack(matrices, work, values, vectors)
    return values, vectors


# One function, with its stages inlined. A separate stage is optimised again when it is linked in, may
# fuse other multiply-adds, and so rounds differently when compiled and when loaded from the cache.
@njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _solve_stack(matrices: np.ndarray, work: np.ndarray, values: np.ndarray, vectors: np.ndarray) -> None:
    _, size, count = vectors.shape
    blocks = -(-count // WIDTH)
    diagonal, coupling, chosen = np.empty(size), np.empty(size), np.empty(size, np.int64)
    sweeps, turns = np.empty((_SWEEPS * size, 2), np.int64), np.empty((_SWEEPS * size * size // 2, 2))
    basis = work[size + 1 :].reshape(-1)
    for item in range(len(matrices)):
        for i in range(size + 1):
            for block in range(work.shape[1] // WIDTH):
                store(work[i], block, zero(work))
        for i in range(size):
            for j in range(size):
                work[i, j] = matrices[item, i, j]
        _tridiagonalise(work, diagonal, coupling)
        n_sweeps, n_turns = _diagonalise(diagonal, coupling, sweeps, turns)

        for j in range(values.shape[1]):
            least = 0
            for i in range(size):
                least = i if diagonal[i] < diagonal[least] else least
            chosen[j], values[item, j], diagonal[least] = least, diagonal[least], np.inf
        for block in range(size * blocks):
            store(basis, block, zero(work))
        for j in range(count):
            basis[chosen[j] * blocks * WIDTH + j] = 1
        for block in range(blocks):
            _play_back(work[:size], sweeps[:n_sweeps], turns[:n_turns], basis[block * WIDTH :], blocks)
        for i in range(size):
            for j in range(count):
                vectors[item, i, j] = basis[np.uint64(i * blocks * WIDTH + j)]


@njit(inline="always")
def _tridiagonalise(work: np.ndarray, diagonal: np.ndarray, coupling: np.ndarray) -> None:
    """From the last row up. Row m keeps the v of its reflection I − vvᵀ, and zeros from column m."""
    size, blocks = len(diagonal), work.shape[1] // WIDTH
    for m in range(size - 1, -1, -1):
        diagonal[m], squares = work[m, m], 0.0
        for i in range(m, min(size, -(-m // WIDTH) * WIDTH)):
            work[m, i] = 0
        if m == 0:
            break
        for i in range(m - 1):
            squares += work[m, i] ** 2
        last, used = work[m, m - 1], -(-m // WIDTH)
        if squares < _UNDERFLOW:
            coupling[m - 1], work[m, m - 1] = last, 0
            continue
        norm = np.copysign(np.sqrt(squares + last * last), last)
        coupling[m - 1], work[m, m - 1] = -norm, last + norm
        scale, overlap = 1 / np.sqrt(norm * (last + norm)), 0.0
        for block in range(used):
            store(work, m * blocks + block, scale * load(work, m * blocks + block))

        # A ← A − vwᵀ − wvᵀ, where w = Av − (vᵀAv / 2) v is kept in the row below the matrix.
        for block in range(used):
            image = zero(work)
            for i in range(m):
                image = image + work[m, i] * load(work, i * blocks + block)
            store(work, size * blocks + block, image)
        for i in range(m):
            overlap += work[m, i] * work[size, i]
        for block in range(used):
            w = load(work, size * blocks + block) - (overlap / 2) * load(work, m * blocks + block)
            store(work, size * blocks + block, w)
        for block in range(used):
            v, w = load(work, m * blocks + block), load(work, size * blocks + block)
            for i in range(m):
                row = load(work, i * blocks + block)
                store(work, i * blocks + block, row - work[m, i] * w - work[size, i] * v)


@njit(inline="always")
def _diagonalise(
    diagonal: np.ndarray, coupling: np.ndarray, sweeps: np.ndarray, turns: np.ndarray
) -> tuple[int, int]:
    """Log each sweep's rows, and each turn's cosine and sine; return how many. A full log ends the work."""
    n_sweeps = n_turns = 0
    high = len(diagonal) - 1
    while high > 0 and n_sweeps < len(sweeps) and n_turns + high <= len(turns):
        low = high
        while low > 0 and abs(coupling[low - 1]) > _NEGLIGIBLE:
            low -= 1
        if low == high:
            high -= 1
            continue
        half, last = (diagonal[high - 1] - diagonal[high]) / 2, coupling[high - 1] ** 2
        shift = diagonal[high] - last / (half + np.copysign(np.sqrt(half * half + last), half))
        top, link = diagonal[low], coupling[low]
        x, bulge = top - shift, link
        for i in range(low, high):
            squares = x * x + bulge * bulge
            radius = np.sqrt(squares)
            cosine, sine = x / radius, bulge / radius
            if squares < _UNDERFLOW:
                radius, cosine, sine = x, 1.0, 0.0
            if i > low:
                coupling[i - 1] = radius
            change = (diagonal[i + 1] - top) * sine + 2 * link * cosine
            diagonal[i], top = top + sine * change, diagonal[i + 1] - sine * change
            x, bulge, link = cosine * change - link, sine * coupling[i + 1], cosine * coupling[i + 1]
            turns[n_turns, 0], turns[n_turns, 1] = cosine, sine
            n_turns += 1
        diagonal[high], coupling[high - 1] = top, x
        sweeps[n_sweeps, 0], sweeps[n_sweeps, 1] = low, high
        n_sweeps += 1
    return n_sweeps, n_turns


@njit(inline="always")
def _play_back(
    reflections: np.ndarray, sweeps: np.ndarray, turns: np.ndarray, basis: np.ndarray, blocks: int
) -> None:
    """Turn 16 unit vectors, whose rows lie `blocks` blocks apart, into eigenvectors of the matrix."""
    turn = len(turns)
    for sweep in range(len(sweeps) - 1, -1, -1):
        low, high = sweeps[sweep, 0], sweeps[sweep, 1]
        lower = load(basis, high * blocks)
        for i in range(high - 1, low - 1, -1):
            turn -= 1
            cosine, sine, upper = turns[turn, 0], turns[turn, 1], load(basis, i * blocks)
            store(basis, (i + 1) * blocks, sine * upper + cosine * lower)
            lower = cosine * upper - sine * lower
        store(basis, low * blocks, lower)
    for m in range(2, len(reflections)):
        overlaps = zero(basis)
        for i in range(m):
            overlaps = overlaps + reflections[m, i] * load(basis, i * blocks)
        for i in range(m):
            store(basis, i * blocks, load(basis, i * blocks) - reflections[m, i] * overlaps)
