"""Keep Ctrl-C working during library calls that cannot be cut into pieces."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

T = TypeVar("T")

_BRIEF = 2**20  # items that any of our steps gets through in a fraction of a second


def interruptibly(step: Callable[[], T], n_items: int) -> T:
    """Run a step that releases the GIL. A long one gets a thread, which an interrupt abandons."""
    if n_items < _BRIEF:
        return step()
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(step())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    while not outcome.done():
        wait([outcome], timeout=0.2)  # the signal may land on another thread, and not end the wait
    return outcome.result()
