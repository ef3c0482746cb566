"""Progress on standard error: a bar on a terminal, and occasional plain lines elsewhere."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from ..progress import Progress, Reporter

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def showing_progress(quiet: bool) -> Iterator[Reporter]:
    console = Console(stderr=True)
    if quiet:
        yield lambda _: None
    elif console.is_interactive:
        with bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=20),
            bars.TextColumn("{task.fields[convergence]}", markup=False),
            bars.TimeElapsedColumn(),
            console=console,
            transient=True,
            refresh_per_second=5,
        ) as display:
            yield _Bar(display)
    else:
        yield _Log()


class _Bar:
    """Fills as the worst residual falls, on a logarithmic scale, from its highest to the tolerance."""

    def __init__(self, display: bars.Progress) -> None:
        self._display = display
        self._task = display.add_task("", total=None, convergence="")
        self._highest_error = 1.0

    def __call__(self, moment: Progress) -> None:
        if moment.error is not None and 1 < moment.error < math.inf:
            self._highest_error = max(self._highest_error, moment.error)
            done = 1 - math.log(moment.error) / math.log(self._highest_error)
        else:
            done = moment.converged / max(moment.wanted, 1)
        # Without a total the bar pulses. It never quite fills, since Rich would then stop the clock.
        self._display.tasks[0].total = 1.001 if moment.wanted else None
        self._display.update(
            self._task, description=moment.stage, completed=done, convergence=_convergence(moment)
        )


class _Log:
    """One line for each new stage, and one every few seconds within a long one."""

    def __init__(self) -> None:
        self._stages: set[str] = set()
        self._start = self._last_line = time.monotonic()

    def __call__(self, moment: Progress) -> None:
        now = time.monotonic()
        if moment.stage not in self._stages or now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._stages.add(moment.stage)
            self._last_line = now
            line = f"{now - self._start:6.1f} s  {moment.stage}  {_convergence(moment)}"
            print(line.rstrip(), file=sys.stderr)


def _convergence(moment: Progress) -> str:
    counts = f"{moment.converged}/{moment.wanted}" if moment.wanted else ""
    return counts if moment.error is None else f"{counts}, residual {moment.error:.2g} × tol"
