"""What a solver may ask of tall blocks. Blocks stay opaque; small results are float64 NumPy arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from ..laplacian import Laplacian

if TYPE_CHECKING:
    from ..factor import Factor

Panel: TypeAlias = Any  # `width` columns with a row per node, in float32 or float64
Block: TypeAlias = list[Panel]  # panels of one precision, side by side
Recurrence: TypeAlias = np.ndarray  # rows (a, b, c, s) of y ← (aL + b) y + c y_previous + s x
Result = TypeVar("Result")


class Inverse(Protocol):
    cost: float  # of the latest solve, in gathered rows

    def solve(self, x: Panel, tolerance: float, max_cost: float) -> Panel:
        """(L + shift)⁻¹ x, to a relative `tolerance` in the energy norm unless `max_cost` runs out first."""


class Space(ABC):
    """Panels of vectors on one connected graph, with its Laplacian L and the inner product of its mass."""

    laplacian: Laplacian
    width: int
    device: str
    can_invert = False
    lanes = 1  # panels that are filtered side by side

    @abstractmethod
    def free_bytes(self) -> int:
        """Room for further panels."""

    @abstractmethod
    def random(self, rng: np.random.Generator, dtype: DTypeLike) -> Panel:
        """Independent entries with mean 0 and variance 1 / mass: no direction is favoured."""

    @abstractmethod
    def from_host(self, columns: np.ndarray, dtype: DTypeLike) -> Panel:
        """A panel of these columns, then zeros. A single row stands for all rows."""

    @abstractmethod
    def to_host(self, panel: Panel) -> np.ndarray:
        """The panel as an array of shape (nodes, width), not to be written to."""

    @abstractmethod
    def cast(self, panel: Panel, dtype: DTypeLike) -> Panel:
        """The panel in `dtype`; itself if it already is."""

    @abstractmethod
    def gram(self, left: Block, right: Block) -> np.ndarray:
        """The inner products of every column of `left` with every column of `right`."""

    @abstractmethod
    def dots(self, left: Panel, right: Panel) -> np.ndarray:
        """The inner products of matching columns."""

    @abstractmethod
    def combine(self, block: Block, coefficients: np.ndarray, reuse: Sequence[Panel] = ()) -> Block:
        """block @ coefficients. The panels in `reuse`, which may be the block's own, are given up."""

    @abstractmethod
    def blend(self, a: np.ndarray | float, x: Panel, b: np.ndarray | float, y: Panel) -> Panel:
        """a x + b y, with a factor per column or one for all. `y` is given up."""

    @abstractmethod
    def recur(self, x: Panel, recurrence: Recurrence) -> Panel:
        """The last y of the recurrence that starts from y = y_previous = x: a polynomial in L, times x."""

    def inverse(self, factor: "Factor") -> "Inverse":
        """Solves with this factor, in spaces that have `can_invert`."""
        raise NotImplementedError

    def compute(self, function: Callable[[], Result]) -> Result:
        """function(), for serial work on the whole graph. A cluster runs it on one worker, as it does the
        functions of `transform` and `measure`, so these may refer to no panel but their argument."""
        return function()

    def transform(self, function: Callable[[Panel], Panel], panel: Panel, dtype: DTypeLike) -> Panel:
        """function(panel), which is a panel of `dtype`."""
        return function(panel)

    def measure(self, function: Callable[[Panel], Result], block: Block) -> list[Result]:
        """function(panel), which is small, for each panel."""
        return [function(panel) for panel in block]

    def over_chunks(
        self, function: Callable[[slice, Iterator[np.ndarray]], Result], block: Block
    ) -> list[Result]:
        """function(rows, those rows of each panel as an array), for ranges of rows that cover the graph."""
        return [function(slice(0, self.laplacian.size), map(self.to_host, block))]

    def from_chunks(self, read: Callable[[slice], np.ndarray], dtype: DTypeLike) -> Panel:
        """The panel whose rows are read(rows)."""
        return self.from_host(read(slice(0, self.laplacian.size)), dtype)

    def apply(self, x: Panel) -> Panel:
        """Lx."""
        return self.recur(x, np.array([[1.0, 0.0, 0.0, 0.0]]))

    def null_block(self, dtype: DTypeLike) -> Block:
        """L's unit null vector beside columns of zeros; empty if there is none."""
        if not self.laplacian.singular:
            return []
        return [self.from_host(np.array([[self.laplacian.mass.sum() ** -0.5]]), dtype)]
