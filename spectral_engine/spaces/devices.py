"""Decide which device does the work. CuPy is imported only when a GPU is asked for, or could pay."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ..errors import InputError, TooLargeError
from ..laplacian import Laplacian
from ..options import Device, check_choice
from .cpu import CpuSpace
from .cuda.source import WIDTH as GPU_WIDTH
from .interface import Space

if TYPE_CHECKING:
    from ..solvers.settings import Settings
    from .cuda.vectors import DeviceVectors

_LEAST_GPU_COST = 2_000_000  # of one product; below it, the CPU takes about as long as starting CUDA
_HOST_ONLY = {"method": ("dense",), "filter": ("inverse",), "preconditioner": ("inverse", "amg")}


@dataclass(frozen=True)
class Placement:
    """Where a call's work goes. With "auto", each component that is large enough is first tried on a GPU."""

    device: Device
    keep_on_device: bool = False

    @classmethod
    def of(cls, device: Device, settings: "Settings", keep_on_device: bool) -> "Placement":
        check_choice("device", device, Device)
        for name, values in _HOST_ONLY.items():
            if (value := getattr(settings, name)) in values:
                if device == "cuda":
                    raise InputError(
                        f"{name}={value!r} runs only on the CPU; leave it out, or use device='cpu'"
                    )
                device = "cpu"
        if device == "cuda" and (failure := gpu_failure()):
            raise InputError(
                f"device='cuda' needs CuPy and an NVIDIA GPU with its driver ({failure}); "
                "run `pip install '.[cuda]'` in a clone of the project, or use device='cpu'"
            )
        return cls(device, keep_on_device)

    @property
    def width(self) -> int:
        """Of the panels of `space`."""
        return GPU_WIDTH if self.device == "cuda" else CpuSpace.width

    def space(self, laplacian: Laplacian, panels: int) -> Space:
        """A space that has room for `panels` panels of float64 if it is on a GPU."""
        if self.device != "cuda":
            return CpuSpace(laplacian)
        from .cuda.space import CudaSpace

        return CudaSpace(laplacian, panels)

    def gpu_to_try(self, laplacian: Laplacian) -> "Placement | None":
        if self.device == "auto" and laplacian.product_cost >= _LEAST_GPU_COST and self._gpu_works:
            return Placement("cuda")
        return None

    def device_vectors(self, shape: tuple[int, int], groups: int, solved_on: str) -> "DeviceVectors | None":
        """Room for the result on the GPU, unless it is better assembled on the host."""
        required = self.device == "cuda" and self.keep_on_device
        if required or solved_on == "cuda":
            from .cuda.vectors import DeviceVectors

            try:
                return DeviceVectors(shape, groups)
            except TooLargeError:
                if required:
                    raise
        return None

    @cached_property
    def _gpu_works(self) -> bool:
        return gpu_failure() is None


def gpu_failure() -> str | None:
    """Why no GPU can be used, in one line; None if one can."""
    try:
        from .cuda.runtime import check_device

        check_device()
    except Exception as error:  # a missing library, driver or compiler each has its own class
        lines = [line.strip() for line in str(error).splitlines() if line.strip(" =")]
        return lines[-1] if lines else type(error).__name__
    return None
