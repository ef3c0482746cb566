"""How a solve is shared out: the row chunks, the block's width, and whether the operator is split too."""

from dataclasses import dataclass
from itertools import pairwise

from ..laplacian import Laplacian
from . import settings
from .tasks import USABLE

_STEP = 16  # chunks start at multiples of the rows that a local panel is padded to
_WORKER_BYTES = 300e6  # Python and the libraries
_WHOLE_PANELS = 7  # of float64: the peak of a polish step, and a factor
_WIDEST = 8  # panels; a wider block than both this and the band hardly saves a step


@dataclass(frozen=True)
class Plan:
    chunks: list[range]
    slots: list[int]  # each chunk's home
    lanes: int  # panels filtered side by side, by as many workers
    split_operator: bool
    frugal: bool  # the workers may have to spill

    @classmethod
    def of(cls, laplacian: Laplacian, panels: int, width: int, workers: int, memory_limit: float) -> "Plan":
        """For a solve that needs about `panels` panels of float64."""
        size, room = laplacian.size, max(USABLE * memory_limit - _WORKER_BYTES, 0.1 * memory_limit)
        panel_bytes = size * width * 8
        whole = len(laplacian.indices) * (4 if laplacian.weights is None else 16) + 44 * size
        whole += _WHOLE_PANELS * panel_bytes
        split = settings.split() == "rows" or (settings.split() == "auto" and whole > room)
        lanes = 1 if split else max(min(workers, max(_WIDEST, panels), (size // width - panels) // 6), 1)
        share = (2 * panels + 3 * lanes) * panel_bytes / workers  # the basis, and its copy within a restart
        frugal = share + (0 if split else whole) > room
        count = workers * (int(share / (room / 2)) + 1 if frugal else 1)
        starts = sorted({size * chunk // count // _STEP * _STEP for chunk in range(count)})
        chunks = [range(*bounds) for bounds in pairwise([*starts, size])]
        return cls(chunks, [i * workers // len(chunks) for i in range(len(chunks))], lanes, split, frugal)
