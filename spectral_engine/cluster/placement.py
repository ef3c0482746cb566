"""A call's work on a cluster: which device the workers use, and which space a component gets."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..errors import InputError
from ..laplacian import Laplacian
from ..options import Device
from ..solvers.settings import Settings
from ..spaces import Space
from ..spaces.devices import Placement, gpu_failure
from .columns import ColumnSpace
from .halos import RowSpace
from .plan import Plan
from .tasks import Cluster


@dataclass(frozen=True)
class ClusterPlacement(Placement):
    """A GPU is used only if every worker has one, as tiles move between them."""

    cluster: Cluster = field(kw_only=True)
    settings: Settings = field(kw_only=True)

    @classmethod
    def on(cls, client: Any, device: Device, settings: Settings, keep_on_device: bool) -> "ClusterPlacement":
        if keep_on_device:
            raise InputError("keep_on_device needs a local solve; leave it out, or leave out the client")
        if settings.preconditioner == "amg":
            raise InputError("preconditioner='amg' runs in one process only; choose another, or leave it out")
        cluster = Cluster(client)
        if device == "cuda":
            cluster.on_every_worker(Placement.of, device, settings, False)
        else:
            device = Placement.of(device, settings, False).device
        return cls(device, cluster=cluster, settings=settings)

    def plan(self, laplacian: Laplacian, panels: int) -> Plan:
        return Plan.of(laplacian, panels, self.width, self.cluster.slots, self.cluster.roster.memory_limit)

    def space(self, laplacian: Laplacian, panels: int) -> Space:
        plan = self.plan(laplacian, panels)
        if plan.split_operator and "inverse" in (self.settings.filter, self.settings.preconditioner):
            raise InputError(
                "an inverse filter or preconditioner needs the whole graph on each worker, and this one is "
                "split by rows; leave the choice out, or give the workers more memory"
            )
        on_workers = Placement("cuda" if self.device == "cuda" else "cpu")
        return (RowSpace if plan.split_operator else ColumnSpace)(self.cluster, laplacian, on_workers, plan)

    def gpu_to_try(self, laplacian: Laplacian) -> Placement | None:
        return super().gpu_to_try(laplacian) and replace(self, device="cuda")

    @cached_property
    def _gpu_works(self) -> bool:
        return not any(self.cluster.on_every_worker(gpu_failure))
