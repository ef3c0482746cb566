"""Many small jobs over the workers."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import dask
import numpy as np
from distributed import Client
from numpy.typing import ArrayLike

from ..threads import single_threaded_blas
from .tasks import Cluster, within_worker

Item = TypeVar("Item")
Result = TypeVar("Result")

_RUNS_PER_THREAD = 4  # evens out the load, while each task stays worth its millisecond


def spread(
    function: Callable[[Sequence[Item]], Sequence[Result]],
    items: Sequence[Item],
    client: Client,
    costs: ArrayLike | None = None,
) -> list[Result]:
    """function(items), computed on runs of the items of about equal cost, a run to each worker thread.

    `function` gives one result for each item. Items and results travel in Dask's own messages.
    """
    return Spreader(client)(function, items, costs)


class Spreader:
    """`spread` for one wave of items after another."""

    def __init__(self, client: Client) -> None:
        self._cluster = Cluster(client)
        self.threads = self._cluster.roster.threads

    def __call__(
        self,
        function: Callable[[Sequence[Item]], Sequence[Result]],
        items: Sequence[Item],
        costs: ArrayLike | None,
    ) -> list[Result]:
        cluster, runs = (
            self._cluster,
            even_runs(np.ones(len(items)) if costs is None else costs, self.threads),
        )
        tasks = [cluster.defer(_run, [], function, items[run], name="spread") for run in runs]
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):  # each is sent once
            results = cluster.gather(tasks)
        return [result for run in results for result in run]


def even_runs(costs: ArrayLike, threads: int, most: float = np.inf) -> list[slice]:
    """Consecutive slices of about equal cost, a few for each thread, and of about `most` at most."""
    ends = np.cumsum(np.append(0, costs))
    count = max(_RUNS_PER_THREAD * threads, int(ends[-1] / most) + 1)
    inner = np.searchsorted(ends, ends[-1] * np.arange(1, count) / count)
    return [slice(*bounds) for bounds in pairwise(np.unique([0, *inner, len(ends) - 1]).tolist())]


def _run(_: list[Any], function: Callable[[Any], Any], items: Any) -> Any:
    with within_worker(threads=1), single_threaded_blas():
        return function(items)
