"""Orthonormalise a block against a basis, surviving cancellation and loss of rank."""

import numpy as np

from ..spaces import Block, Space

_MAX_PASSES = 12


def orthonormalize(
    space: Space, block: Block, basis: Block, rng: np.random.Generator, likely: list[int] | None = None
) -> tuple[Block, np.ndarray, np.ndarray]:
    """Return (Q, C, R) with block = basis C + Q R, and Q orthonormal and orthogonal to the basis.

    The block is given up. Each pass is one Gram matrix and one combination, and the last is one that met
    little cancellation. `likely` lists the basis panels that hold most of the overlap: a first pass on
    those alone usually leaves a single pass over the rest. Directions that vanish become random ones.
    """
    width, size = space.width, space.width * len(block)
    overlap, factor = np.zeros((width * len(basis), size)), np.eye(size)
    rounding = 16 * np.finfo(block[0].dtype).eps
    for attempt in range(_MAX_PASSES):
        chosen = likely if likely is not None and attempt == 0 else list(range(len(basis)))
        operands = [*(basis[i] for i in chosen), *block]
        products = space.gram(operands, block)
        along, own = products[:-size], products[-size:]
        norms = np.sqrt(np.diag(own))
        norms[norms == 0] = 1
        squares, axes = np.linalg.eigh((own - along.T @ along) / np.outer(norms, norms))
        lengths = np.sqrt(np.maximum(squares, rounding))
        transform = axes / norms[:, None] / lengths
        block = space.combine(operands, np.vstack([-along @ transform, transform]), block)
        overlap.reshape(-1, width, size)[chosen] += (along @ factor).reshape(-1, width, size)
        factor = (lengths[:, None] * axes.T * norms) @ factor
        if squares[0] > 0.2 and len(chosen) == len(basis):
            break
        if attempt >= 3 and (lost := squares < 1e-3).any():
            factor[lost] = 0
            block = [
                space.blend(
                    gone / np.sqrt(space.laplacian.size), space.random(rng, panel.dtype), 1.0 - gone, panel
                )
                for panel, gone in zip(block, lost.reshape(-1, width), strict=True)
            ]
    return block, overlap, factor
