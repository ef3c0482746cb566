"""Solves on a Dask cluster. Importing this package imports Dask."""

from ..errors import InputError

try:
    import dask.array
    import distributed  # noqa: F401
except ImportError as error:
    raise InputError(
        f'a cluster needs Dask ({error}); install it with `pip install ".[dask]"` in a clone of spectral-engine'
    ) from None

from .connect import connect, local_cluster
from .spread import spread

__all__ = ["connect", "local_cluster", "spread"]
