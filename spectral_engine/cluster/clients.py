"""A client for a cluster of our own on this machine, or for the user's."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dask
import distributed.system
import psutil
from distributed import Client, LocalCluster, Status

from ..errors import ClusterError, InputError
from . import settings
from .scratch import Scratch

_LOOPBACK = "127.0.0.1"
_CONFIG = {
    "distributed.scheduler.work-stealing": False,  # tasks are placed beside their data
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
}
# Ctrl-C reaches the whole process group, and it is for the client to act on.
_PRELOAD = """
import signal
signal.signal(signal.SIGINT, signal.SIG_IGN)
import spectral_engine.cluster.components
"""


@contextmanager
def local_cluster(
    workers: int, threads: int | None = None, memory_limit: str | int | None = None
) -> Iterator[Client]:
    """Worker processes that share this machine's cores and memory evenly, unless told otherwise.

    Everything, the dashboard too, listens on the loopback address alone. `memory_limit` is each worker's.
    """
    if not isinstance(workers, int) or workers < 1:
        raise InputError(f"--workers {workers} must be a whole number, at least 1")
    try:
        limit = dask.utils.parse_bytes(memory_limit or distributed.system.MEMORY_LIMIT // workers)
    except ValueError:
        raise InputError(f"--memory-limit {memory_limit} is not a size; write one such as 4GB") from None
    spill = Scratch(Path(dask.config.get("temporary-directory") or settings.scratch_parent()))
    # Dask sets the workers' thread counts in this process's environment, too.
    environment = {
        name: os.environ.get(name) for name in dask.config.get("distributed.nanny.pre-spawn-environ")
    }
    muted = logging.root.manager.disable
    try:
        with dask.config.set(_CONFIG | {"temporary-directory": spill.folder}):
            cluster = LocalCluster(
                n_workers=0,
                threads_per_worker=threads or max(dask.system.CPU_COUNT // workers, 1),
                memory_limit=limit,
                host=_LOOPBACK,
                dashboard_address=f"{_LOOPBACK}:0",
                worker_dashboard_address=f"{_LOOPBACK}:0",
                silence_logs=logging.CRITICAL,
                preload=[_PRELOAD],
            )
            with cluster, Client(cluster) as client:
                try:
                    cluster.scale(workers)
                    cluster.sync(cluster._correct_state)
                    if len(client.nthreads()) < workers:
                        raise ClusterError(
                            "the workers did not start; raise their memory limit, and in a script, start the "
                            'cluster under `if __name__ == "__main__":`'
                        )
                    yield client
                finally:
                    logging.disable()  # or Dask reports each message to a killed worker, with a traceback
                    _kill_workers(cluster)
    finally:
        logging.disable(muted)
        spill.remove()
        for name, value in environment.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})


def _kill_workers(cluster: LocalCluster) -> None:
    """They hold nothing worth keeping, and an orderly stop would wait for their running tasks."""
    for nanny in cluster.workers.values():
        nanny.status = Status.closing_gracefully  # or it would start another
        with suppress(psutil.Error):
            if nanny.pid:
                psutil.Process(nanny.pid).kill()


def connect(address: str) -> Client:
    """A client of the scheduler that `dask scheduler` started at `address`."""
    try:
        return Client(address, timeout=settings.patience())
    except ValueError as error:
        raise InputError(
            f"--scheduler {address} is not an address ({error}); write tcp://HOST:PORT"
        ) from None
    except OSError:
        raise ClusterError(
            f"no scheduler answers at {address}; check the address, or start one with `dask scheduler`"
        ) from None


@contextmanager
def scratch_within(parent: str | None) -> Iterator[None]:
    """Put all scratch files in one new folder, and remove it at the end, whatever still refers to them."""
    with dask.config.set({"spectral-engine.scratch": parent} if parent else {}):
        scratch = Scratch(settings.scratch_parent())
    try:
        with dask.config.set({"spectral-engine.scratch": scratch.folder}):
            yield
    finally:
        scratch.remove()
