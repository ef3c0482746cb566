"""Fast, verified Laplacian eigenvectors and diffusion encodings of graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .batch import BatchEigenpairs, eigenpairs_batch, eigenpairs_stream
    from .checkpoints import Checkpoints
    from .encoding import Embedding, embed
    from .errors import ClusterError, ConvergenceError, InputError, SpectralEngineError, TooLargeError
    from .graph import Graph, as_graph
    from .readers import read_graph
    from .spectrum import Eigenpairs, Progress, eigenpairs
    from .store import load

__all__ = [
    "BatchEigenpairs",
    "Checkpoints",
    "ClusterError",
    "ConvergenceError",
    "Eigenpairs",
    "Embedding",
    "Graph",
    "InputError",
    "Progress",
    "SpectralEngineError",
    "TooLargeError",
    "as_graph",
    "eigenpairs",
    "eigenpairs_batch",
    "eigenpairs_stream",
    "embed",
    "load",
    "read_graph",
]

# Names load on first use, so that `--help` does not wait for Numba or Zarr.
_HOMES = {
    "batch": ("BatchEigenpairs", "eigenpairs_batch", "eigenpairs_stream"),
    "checkpoints": ("Checkpoints",),
    "encoding": ("Embedding", "embed"),
    "errors": ("ClusterError", "ConvergenceError", "InputError", "SpectralEngineError", "TooLargeError"),
    "graph": ("Graph", "as_graph"),
    "readers": ("read_graph",),
    "spectrum": ("Eigenpairs", "Progress", "eigenpairs"),
    "store": ("load",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{home}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
