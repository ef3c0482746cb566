"""What a solve reports on its way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """One moment of a solve, as passed to the `progress` callback."""

    stage: str
    converged: int = 0
    wanted: int = 0
    error: float | None = None  # the worst residual over its tolerance; at most 1 when done


Reporter = Callable[[Progress], object]


@contextmanager
def announcing_compilation(report: Reporter) -> Iterator[None]:
    """Report whenever Numba compiles a kernel rather than loading it from its cache."""
    from numba.core import event

    class Announcer(event.Listener):
        def on_start(self, _: object) -> None:
            report(Progress("compiling kernels (first run only)"))

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
