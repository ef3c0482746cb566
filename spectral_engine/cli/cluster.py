"""What the options for a cluster and for checkpoints ask of a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..checkpoints import Checkpoints
from ..errors import InputError


@contextmanager
def checkpoints_beside(output: str, every: float) -> Iterator[Checkpoints]:
    """They last until the output is written. Then those of earlier runs with other settings go too."""
    path = Path(output).expanduser().resolve()
    with Checkpoints(path.with_name(f".{path.name}.checkpoint"), every) as checkpoints:
        yield checkpoints
        checkpoints.clear()


@contextmanager
def cluster_client(
    workers: int | None, memory_limit: str | None, scheduler: str | None, scratch: str | None
) -> Iterator[Any]:
    """A Dask client, or None for a local run. No scratch file outlasts it."""
    if workers is not None and scheduler is not None:
        raise InputError("--workers starts a cluster and --scheduler names one; give one of them")
    if memory_limit is not None and workers is None:
        raise InputError("--memory-limit is for the workers that --workers starts; add that, or leave it out")
    if workers is None and scheduler is None:
        if scratch is not None:
            raise InputError("--scratch is for a cluster; add --workers or --scheduler, or leave it out")
        yield None
        return
    from ..cluster import connect, local_cluster
    from ..cluster.clients import scratch_within

    with scratch_within(scratch):
        start = connect(str(scheduler)) if workers is None else local_cluster(workers, None, memory_limit)
        with start as client:
            yield client
