"""Refuse work that cannot fit, before it starts."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import psutil

from .errors import TooLargeError

_limit: ContextVar[int | None] = ContextVar("memory_limit", default=None)


@contextmanager
def limited_memory(resident: int | None) -> Iterator[None]:
    """Plan this thread's work as if the process could not grow past `resident` bytes, as on a Dask worker."""
    token = _limit.set(resident)
    try:
        yield
    finally:
        _limit.reset(token)


def available_memory() -> int:
    """Bytes that this process may still take, within its address-space and container limits."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    if limit := _limit.get():
        room.append(limit - used.rss)
    if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        room.append(cap - used.vms)
    with suppress(OSError, ValueError):  # no cgroup, or "max"
        room.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    return max(min(room), 0)


def require_memory(needed: float, task: str, remedy: str, available: int | None = None) -> None:
    """Raise TooLargeError unless `needed` bytes are free (on the host, or out of `available`)."""
    if available is None:
        if needed < 2**24:  # asking costs more than such a job
            return
        available = available_memory()
    if needed > available:
        raise TooLargeError(
            f"{task} needs about {needed / 1e9:,.2f} GB of memory, "
            f"and {available / 1e9:,.2f} GB is free; {remedy}"
        )
