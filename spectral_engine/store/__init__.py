"""Embeddings on disk: .zarr, .npz, .parquet and .csv, written atomically."""

from .destination import Destination, OutputError
from .formats import is_output, load
from .stored_rows import StoredRows, open_rows

__all__ = ["Destination", "OutputError", "StoredRows", "is_output", "load", "open_rows"]
