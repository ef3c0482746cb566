"""Block spaces: the places where tall blocks live, behind one interface."""

from .interface import Block, Panel, Recurrence, Space

__all__ = ["Block", "Panel", "Recurrence", "Space"]
