"""Lazy Dask arrays in row blocks, whose tasks read scratch files."""

import weakref
from collections.abc import Callable, Iterator
from functools import partial, wraps
from typing import Any, TypeVar
from uuid import uuid4

import dask
import dask.array as da
import numpy as np
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef
from numpy.typing import DTypeLike

from . import settings
from .parcels import Parcel, pack
from .scratch import Scratch, write_into
from .tasks import Cluster

Result = TypeVar("Result")

_clusters: dict[str, Cluster] = {}  # by the name of an array that is alive


def from_blocks(
    cluster: Cluster, make: Callable[[slice], np.ndarray], blocks: list[slice], width: int, dtype: DTypeLike
) -> da.Array:
    """The array whose rows are make(rows), for each of `blocks`."""
    name, parcel = _parcel(cluster, make)
    layer: dict[Any, Task] = {
        (name, i, 0): Task((name, i, 0), _call, parcel, rows) for i, rows in enumerate(blocks)
    }
    heights = tuple(rows.stop - rows.start for rows in blocks)
    return da.Array(HighLevelGraph.from_collections(name, layer), name, (heights, (width,)), dtype)


def map_blocks(
    function: Callable[[slice, np.ndarray], np.ndarray], array: da.Array, width: int, dtype: DTypeLike
) -> da.Array:
    """The array whose rows are function(rows, array[rows])."""

    @wraps(function)
    def typed(rows: slice, block: np.ndarray) -> np.ndarray:
        return function(rows, block).astype(dtype, copy=False)

    name, graph = _over_blocks(typed, array := array.rechunk({1: -1}))
    return da.Array(graph, name, (array.chunks[0], (width,)), dtype)


def each_block(function: Callable[[slice, np.ndarray], Result], array: da.Array) -> Iterator[Result]:
    """function(rows, array[rows]) for each block in turn. Only a few results wait on the client at a time."""
    name, graph = _over_blocks(function, array := array.rechunk({1: -1}))
    keys, cluster = [(name, i, 0) for i in range(array.numblocks[0])], _cluster_of(array)
    wave = 8 * (cluster.roster.threads if cluster else 1)
    for start in range(0, len(keys), wave):
        wanted = keys[start : start + wave]
        needed = graph.cull(set(wanted))
        if cluster:
            yield from cluster.wait(cluster.client.get(needed, wanted, sync=False))
        else:
            yield from dask.base.get_scheduler(collections=[array])(needed, wanted)


def mapped(array: Any) -> np.ndarray:
    """The array in a scratch file that the workers fill, for a writer that streams it from one process."""
    cluster = _cluster_of(array)
    scratch = cluster.scratch if cluster else Scratch(settings.scratch_parent())
    out = scratch.blank(array.size, array.dtype).reshape(array.shape)
    for _ in each_block(lambda rows, block: write_into(out[rows], block), array):
        pass
    return out


def _over_blocks(function: Callable[..., Any], array: da.Array) -> tuple[str, HighLevelGraph]:
    name, parcel = _parcel(_cluster_of(array), function)
    stops = np.cumsum(array.chunks[0]).tolist()
    layer: dict[Any, Task] = {
        (name, i, 0): Task(
            (name, i, 0), _call, parcel, slice(stop - height, stop), TaskRef((array.name, i, 0))
        )
        for i, (stop, height) in enumerate(zip(stops, array.chunks[0], strict=True))
    }
    return name, HighLevelGraph.from_collections(name, layer, [array])  # type: ignore[list-item]


def _cluster_of(array: da.Array) -> Cluster | None:
    """The cluster that made the array, while it runs."""
    clusters = (_clusters.get(name) for name in array.dask.layers)
    return next((each for each in clusters if each and each.client.status == "running"), None)


def _parcel(cluster: Cluster | None, function: Callable[..., Any]) -> tuple[str, Parcel]:
    """A name for a layer of tasks, and their function, whose files last as long as the layer."""
    plain = function.func if isinstance(function, partial) else function
    name = f"{getattr(plain, '__name__', 'rows').strip('_<>')}-{uuid4().hex}"
    if not cluster:
        return name, pack(function, None)
    parcel, _clusters[name] = cluster.pack(function), cluster
    weakref.finalize(parcel, _retire, name, parcel.mappings).atexit = False
    return name, parcel


def _retire(name: str, mappings: list[Any]) -> None:
    _hold_while_busy(_clusters.pop(name).client, mappings)


def _hold_while_busy(client: Any, mappings: list[Any]) -> None:
    """A future from `persist` or `compute` outlives the array, and may still need its files."""
    if client.status == "running" and client.futures:
        client.loop.add_callback(client.loop.call_later, 0.25, _hold_while_busy, client, mappings)


def _call(function: Parcel, *args: Any) -> Any:
    return function.open()(*args)
