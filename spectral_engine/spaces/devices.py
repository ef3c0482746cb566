"""Pick the block space for a device."""

from collections.abc import Callable

from ..errors import InputError
from ..laplacian import Laplacian
from ..options import Device, check_choice
from .cpu import CpuSpace
from .interface import Space


def space_factory(device: Device, settings: object) -> Callable[[Laplacian], Space]:
    check_choice("device", device, Device)
    if device == "cuda":
        raise InputError("device='cuda' is not implemented")
    return CpuSpace
