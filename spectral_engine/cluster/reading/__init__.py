"""Edge lists read, numbered and cleaned by the workers, into a graph of memory-mapped arrays."""

from .read import read_files, read_frame

__all__ = ["read_files", "read_frame"]
