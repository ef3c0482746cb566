"""The block space of NumPy arrays and Numba kernels."""

from .space import CpuSpace

__all__ = ["CpuSpace"]
