"""From a graph to a verified band of eigenpairs."""

from ..progress import Progress
from .eigenpairs import eigenpairs
from .result import Eigenpairs, Work

__all__ = ["Eigenpairs", "Progress", "Work", "eigenpairs"]
