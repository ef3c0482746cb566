"""The workers: which one is home to each slot, and whether they can still make progress."""

import time
from typing import Any

from distributed import Client

from ..errors import ClusterError
from . import settings

CHECK_SECONDS = 1.0


class Roster:
    """A slot for each worker that was there at the start. A lost worker's slot passes to another."""

    def __init__(self, client: Client) -> None:
        self._client, self._patience = client, settings.patience()
        self._checked = self._last_healthy = time.monotonic()
        while not (workers := self._workers()):
            self._endure("the cluster has no workers; start some with `dask worker`")
            time.sleep(0.1)
        self.homes = sorted(workers)
        self.threads = sum(worker["nthreads"] for worker in workers.values())
        self.memory_limit: float = min(worker["memory_limit"] or float("inf") for worker in workers.values())

    def check(self) -> None:
        """Follow the workers' comings and goings, and raise once none has been able to work for too long."""
        if (now := time.monotonic()) - self._checked < CHECK_SECONDS:
            return
        if now - self._checked > 5 * CHECK_SECONDS:  # nobody was looking
            self._last_healthy = now
        workers, self._checked = self._workers(), time.monotonic()
        if not workers:
            return self._endure("all workers are lost; see their logs, start new ones, and run again")
        newcomers = sorted(set(workers) - set(self.homes))
        for slot, home in enumerate(self.homes):
            if newcomers and (home not in workers or home in self.homes[:slot]):
                self.homes[slot] = newcomers.pop()
            elif home not in workers:
                self.homes[slot] = min(workers, key=self.homes.count)
        busy = any(worker["metrics"].get("task_counts", {}).get("executing") for worker in workers.values())
        if not busy and any(worker["status"] == "paused" for worker in workers.values()):
            return self._endure("a worker stays paused at its memory limit; give the workers more memory")
        self._last_healthy = now

    def _endure(self, complaint: str) -> None:
        if time.monotonic() - self._last_healthy > self._patience:
            raise ClusterError(f"after waiting {self._patience:g} s, {complaint}")

    def _workers(self) -> dict[str, Any]:
        info = self._client.scheduler_info(n_workers=-1) if self._client.status == "running" else None
        if not info:
            raise ClusterError("the scheduler is lost, or the client is closed; connect again")
        return info["workers"]
