"""Stopping at once on Ctrl-C or SIGTERM, even in the middle of a long call into compiled code."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Result = TypeVar("Result")

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _Stopped(BaseException):
    """Raised in the main thread, with the signal's number."""


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """On a signal, unwind the main thread, which cleans up, and exit without waiting for the others."""
    for number in _SIGNALS:
        signal.signal(number, _stop)
    try:
        yield
    except _Stopped as stopped:
        print("interrupted", file=sys.stderr, flush=True)
        os._exit(128 + stopped.args[0])


def interruptibly(work: Callable[[], Result]) -> Result:
    """Run `work` on a thread that a signal abandons. Python handles signals only between calls."""
    from ..graph import interrupt

    return interrupt.interruptibly(work, n_items=sys.maxsize)


def _stop(number: int, _: object) -> None:
    for other in _SIGNALS:
        signal.signal(other, signal.SIG_IGN)  # a second Ctrl-C must not cut the clean-up short
    raise _Stopped(number)
