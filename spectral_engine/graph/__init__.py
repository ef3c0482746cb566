"""Graphs in memory."""

from .graph import Graph

__all__ = ["Graph"]
