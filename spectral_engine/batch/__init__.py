"""Eigenpairs of many small graphs in one call."""

from .entry import eigenpairs_batch, eigenpairs_stream
from .result import BatchEigenpairs

__all__ = ["BatchEigenpairs", "eigenpairs_batch", "eigenpairs_stream"]
