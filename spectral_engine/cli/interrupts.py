"""Stopping at once on Ctrl-C or SIGTERM, even in the middle of a long call into compiled code."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from threading import Thread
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
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    while not wait([outcome], timeout=0.1).done:  # the signal may land on any thread, and not wake this one
        pass
    return outcome.result()


def _stop(number: int, _: object) -> None:
    for other in _SIGNALS:
        signal.signal(other, signal.SIG_IGN)  # a second Ctrl-C must not cut the clean-up short
    raise _Stopped(number)
