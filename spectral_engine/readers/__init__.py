"""Graphs from files."""

from .read import read_graph

__all__ = ["read_graph"]
