"""Embeddings on disk: .zarr, .npz, .parquet and .csv, written atomically."""

from .destination import Destination, OutputError
from .formats import is_output, load

__all__ = ["Destination", "OutputError", "is_output", "load"]
