"""Solves on a Dask cluster. Importing this package imports Dask."""

from ..errors import InputError

try:
    import dask.array  # noqa: F401
    import distributed  # noqa: F401
except ImportError as error:
    raise InputError(
        f'a cluster needs Dask ({error}); run `pip install ".[dask]"` in your clone of spectral-engine'
    ) from None

from .clients import connect, local_cluster
from .spread import spread

__all__ = ["connect", "local_cluster", "spread"]
