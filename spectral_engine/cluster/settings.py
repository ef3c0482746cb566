"""The settings under "spectral-engine" in Dask's configuration."""

import tempfile
from pathlib import Path
from typing import Literal

import dask

from ..options import check_choice

Split = Literal["auto", "columns", "rows"]


def scratch_parent() -> Path:
    """A folder that the client and every worker see under the same path."""
    return (
        Path(dask.config.get("spectral-engine.scratch", None) or tempfile.gettempdir()).expanduser().resolve()
    )


def patience() -> float:
    """Seconds to wait for a scheduler, or for a worker that can take tasks."""
    return dask.utils.parse_timedelta(dask.config.get("spectral-engine.patience", 30))


def split() -> Split:
    """Whether filters run on whole column panels, or on an operator that is split by rows."""
    choice = dask.config.get("spectral-engine.split", "auto")
    check_choice("spectral-engine.split", choice, Split)
    return choice


def part_size() -> int:
    """The most bytes of an edge list that one task parses."""
    return dask.utils.parse_bytes(dask.config.get("spectral-engine.part-size", "32MiB"))
