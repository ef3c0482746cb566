"""The time that each stage of a command takes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..progress import Progress, Reporter


class Stopwatch:
    def __init__(self, show: Reporter) -> None:
        self._show = show
        self._seconds: dict[str, float] = {}

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Announce a stage and time it."""
        self._show(Progress(name))
        start = time.perf_counter()
        yield
        self._seconds[name] = time.perf_counter() - start

    def __str__(self) -> str:
        return ", ".join(f"{name} {seconds:.2f} s" for name, seconds in self._seconds.items())
