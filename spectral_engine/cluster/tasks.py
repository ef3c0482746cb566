"""Ordinary Dask tasks, collected on the client and submitted together when a result is needed."""

import asyncio
import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, TypeVar
from uuid import uuid4

import dask
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import List, Task, TaskRef
from distributed import Client, Future, KilledWorker, get_worker
from distributed.comm import CommClosedError

from ..errors import ClusterError, InputError
from ..memory import limited_memory
from ..threads import limited_threads
from . import settings
from .parcels import Parcel, pack
from .roster import CHECK_SECONDS, Roster
from .scratch import Scratch

Result = TypeVar("Result")

USABLE = 0.8  # of a worker's memory limit; beyond it, Dask pauses the worker


@dataclass(eq=False)
class Deferred:
    """A task's result, which the cluster keeps for as long as this object lives."""

    key: tuple[str, int]
    future: Future | None = None


class Cluster:
    """One caller's use of a client. It is not for several threads at once."""

    def __init__(self, client: Client) -> None:
        if not isinstance(client, Client) or client.asynchronous:
            raise InputError(f"client={client!r:.80} must be a synchronous distributed.Client")
        self.client, self.roster = client, Roster(client)
        self.slots = len(self.roster.homes)
        self._token, self._numbers = uuid4().hex[:8], count()
        self._pending: dict[tuple[str, int], tuple[Task, int | None, bool]] = {}
        self._inputs: list[Future] = []  # of the pending tasks
        self._wanted: weakref.WeakSet[Deferred] = weakref.WeakSet()

    @cached_property
    def scratch(self) -> Scratch:
        scratch = Scratch(settings.scratch_parent())
        writable = self.on_every_worker(lambda folder: os.access(folder, os.W_OK), scratch.folder)
        if not all(writable):
            raise InputError(
                f"{writable.count(False)} of the workers cannot write to {scratch.folder}; name a folder "
                "that they share with the client, in --scratch or Dask's setting spectral-engine.scratch"
            )
        return scratch

    def defer(
        self,
        function: Callable[..., Any],
        inputs: Sequence[Deferred],
        *args: Any,
        slot: int | None = None,
        urgent: bool = False,
        name: str = "",
    ) -> Deferred:
        """function(the inputs' values, *args), preferably on the worker of `slot`. It must be repeatable."""
        result = Deferred((f"{name or function.__name__.strip('_')}-{self._token}", next(self._numbers)))
        task = Task(result.key, function, List(*(TaskRef(each.key) for each in inputs)), *args)
        self._pending[result.key] = task, slot, urgent
        self._inputs += [each.future for each in inputs if each.future]
        self._wanted.add(result)
        return result

    def gather(self, results: Sequence[Deferred]) -> list[Any]:
        self._submit()
        return self.wait([result.future for result in results])

    def wait(self, submitted: list[Any]) -> list[Any]:
        """As `Client.gather`, but a cluster that cannot finish is an error rather than a hang."""
        self.roster.check()
        gathering = self.client.gather(submitted, asynchronous=True)
        outcome = asyncio.run_coroutine_threadsafe(gathering, self.client.loop.asyncio_loop)  # type: ignore[union-attr]
        try:
            while not futures.wait([outcome], CHECK_SECONDS / 4).done and not outcome.cancelled():
                self.roster.check()
            return outcome.result()
        except KilledWorker as error:
            raise ClusterError(
                f"the task {error.task} lost its worker {error.allowed_failures + 1} times, most likely for "
                "lack of memory; give the workers more"
            ) from None
        except (futures.CancelledError, CommClosedError) as error:
            raise ClusterError(
                f"the scheduler is lost, or dropped the work ({error!r:.200}); run again"
            ) from None
        finally:
            if not outcome.done():  # stop the work, which also ends the gathering
                for future in submitted:
                    future.release()

    def pack(self, value: Any, *stand_in: Callable[[Any], Any]) -> Parcel:
        parcel = pack(value, self.scratch.folder, *stand_in)
        if parcel.file:
            parcel.mappings.append(self.scratch.own(parcel.file))
        return parcel

    def open(self, parcel: Parcel, *restore: Callable[[Any], Any]) -> Any:
        """A worker's reply, whose files are the client's from here on."""
        if parcel.file:
            parcel.mappings.append(self.scratch.own(parcel.file))
        return parcel.open(*restore)

    def call(self, function: Callable[..., Result], *args: Any) -> Result:
        """function(*args) on one worker, with all its threads. Large arrays come and go as mapped files."""
        return self._calls(function, [args], None)[0]

    def map(self, function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]]) -> list[Result]:
        """As `call`, for each tuple of arguments, with a thread each."""
        return self._calls(function, arguments, 1)

    def on_every_worker(self, function: Callable[..., Result], *args: Any) -> list[Result]:
        def ask(_: list[Any]) -> Result:
            return function(*args)

        return self.gather([self.defer(ask, [], slot=slot) for slot in range(self.slots)])

    def _calls(
        self, function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], threads: int | None
    ) -> list[Result]:
        name, folder = function.__name__.strip("_<>"), self.scratch.folder
        parcels = [self.pack((function, args)) for args in arguments]
        replies = self.gather([self.defer(_call, [], each, folder, threads, name=name) for each in parcels])
        return [self.open(reply) for reply in replies]

    def _submit(self) -> None:
        """A dropped result is computed only if a wanted one needs it, and is freed right after."""
        wanted, pending, homes = list(self._wanted), self._pending, self.roster.homes
        if wanted:
            places = {key: [] if slot is None else [homes[slot]] for key, (_, slot, _) in pending.items()}
            ranks = {key: int(urgent) for key, (_, _, urgent) in pending.items()}
            layer: dict[Any, Task] = {key: task for key, (task, _, _) in pending.items()}
            graph = HighLevelGraph({self._token: layer}, {self._token: set()})  # a plain dict would be hashed
            with dask.annotate(
                workers=_Lookup(places, []), priority=_Lookup(ranks, 0), allow_other_workers=True
            ):
                submitted = self.client.get(graph, [each.key for each in wanted], sync=False)
            for each, future in zip(wanted, submitted, strict=True):
                each.future = future
        self._pending, self._inputs = {}, []
        self._wanted.clear()


@dataclass(frozen=True)
class _Lookup:
    table: dict[Any, Any]
    default: Any

    def __call__(self, key: Any) -> Any:
        return self.table.get(key, self.default)


@contextmanager
def within_worker(threads: int | None = None) -> Iterator[None]:
    """Keep the kernels to this worker's threads, or to `threads`, and the work to its memory limit."""
    worker = get_worker()
    limit = worker.memory_manager.memory_limit
    with limited_threads(threads or worker.state.nthreads), limited_memory(limit and int(USABLE * limit)):
        yield


def _call(_: list[Any], parcel: Parcel, folder: str, threads: int | None) -> Parcel:
    function, args = parcel.open()
    with within_worker(threads):
        return sealed(pack(function(*args), folder))


def sealed(reply: Parcel) -> Parcel:
    """A reply that keeps no file mapped on the worker."""
    return Parcel(reply.payload, reply.file)
