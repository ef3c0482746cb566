"""Run kernels that release the GIL on all cores.

A plain thread pool, unlike Numba's `parallel=True`, survives `fork` and concurrent callers.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from typing import TypeVar

import numba
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

_THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_WORK_PER_THREAD = 200_000  # row operations; below this, waking a thread costs more than it saves
_limit: ContextVar[int] = ContextVar("thread_limit", default=2**31)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_THREADS, thread_name_prefix="spectral-engine")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def threads_for(work: float) -> int:
    """How many threads `work` row operations keep busy, up to NUMBA_NUM_THREADS."""
    return max(1, min(_THREADS, _limit.get(), int(work // _WORK_PER_THREAD)))


@contextmanager
def limited_threads(count: int) -> Iterator[None]:
    """Let the kernels that this thread starts use at most `count` threads."""
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def on_threads(task: Callable[[int], Result], count: int) -> list[Result]:
    """[task(0), ..., task(count − 1)], at the same time."""
    others = [_pool().submit(task, thread) for thread in range(1, count)]
    try:
        return [task(0), *(other.result() for other in others)]
    except BaseException:
        wait(others)  # they still use the caller's buffers
        raise


def over_rows(
    task: Callable[[int, int], Result], rows: int, work_per_row: float, step: int = 1
) -> list[Result]:
    """task(start, stop) over equal ranges that cover `rows` and start at multiples of `step`."""
    count = threads_for(rows * work_per_row)
    ranges = list(pairwise([*(rows * thread // count // step * step for thread in range(count)), rows]))
    return on_threads(lambda thread: task(*ranges[thread]), count)


def single_threaded_blas() -> AbstractContextManager[object]:
    """BLAS threads spin while they wait, and would take cores from the kernels."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
