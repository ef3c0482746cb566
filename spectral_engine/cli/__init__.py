"""The `spectral-engine` command. NumPy and the rest load inside the commands, so that `--help` is quick."""

from .app import main

__all__ = ["main"]
