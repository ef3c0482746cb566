"""From a graph to a verified band of eigenpairs."""

from .eigenpairs import eigenpairs
from .result import Eigenpairs, Progress, Work

__all__ = ["Eigenpairs", "Progress", "Work", "eigenpairs"]
