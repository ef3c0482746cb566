"""How many panels each solver gets, within the graph's size and the free memory."""

import numpy as np

from ..memory import require_memory
from ..spaces import Space
from .lanczos import Lanczos

ACTIVE_PANELS = 4  # that LOBPCG works on at a time, which bounds its memory
_POLISH_PANELS = 4  # its room beside the vectors


def panels_for(count: int, width: int) -> int:
    return -(-count // width)


def least_size(count: int, width: int) -> int:
    """The smallest graph with room for the solvers' bases."""
    return (3 * panels_for(count + 1, width) + 6) * width


def least_panels(count: int, width: int) -> int:
    """The room that a solve usually needs, in panels of float64: the polish, beside the probe."""
    return panels_for(count + 1, width) + _POLISH_PANELS + 1


def fit_lanczos(space: Space, count: int, block: int, dtype: np.dtype) -> Lanczos:
    """Sizes that usually need no restart, or smaller ones where the graph or the memory is small."""
    wanted, entries = panels_for(count + 1, space.width), space.laplacian.size * space.width
    panel_bytes, least, scratch = entries * dtype.itemsize, wanted + 2 * block, 2 * block + 4
    capacity = min(wanted + max(wanted + 6, 5 * block), space.laplacian.size // space.width - block - 1)
    if (capacity + scratch) * panel_bytes > 2**26 or space.device == "cuda":  # which is often full
        free = space.free_bytes()
        _require(max((least + scratch) * panel_bytes, (wanted + _POLISH_PANELS) * entries * 8), count, free)
        capacity = min(capacity, int(0.9 * free) // panel_bytes - scratch)
    capacity = max(capacity, wanted + block)
    return Lanczos(block, wanted + (capacity - wanted - block) // 3, capacity)


def lobpcg_panels(space: Space, count: int, held: int) -> int:
    """The width of a block with guard vectors past `count`, of which `held` panels exist already."""
    panels = max(panels_for(count + 4 + count // 10, space.width), held)
    further = panels - held + 2 * min(panels, ACTIVE_PANELS) + 4
    _require(further * space.laplacian.size * space.width * 8, count, space.free_bytes())
    return panels


def _require(needed: int, count: int, free: int) -> None:
    require_memory(needed, f"finding {count:,} eigenpairs", "ask for a lower band", free)
