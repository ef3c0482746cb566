"""Graphs in memory."""

from .convert import as_graph
from .graph import Graph, Source

__all__ = ["Graph", "Source", "as_graph"]
