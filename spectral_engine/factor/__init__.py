"""Solves with L + shift: exact elimination where it is cheap, conjugate gradients on the core left over."""

from .numeric import Factor
from .pattern import Pattern, analyse

__all__ = ["Factor", "Pattern", "analyse"]
