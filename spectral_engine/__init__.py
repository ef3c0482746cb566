"""Fast, verified Laplacian eigenvectors and diffusion encodings of graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .batch import BatchEigenpairs, eigenpairs_batch, eigenpairs_stream
    from .checkpoints import Checkpoints
    from .encoding import Embedding, diffusion_distances, embed, extend, perturb, random_bases
    from .errors import ClusterError, ConvergenceError, InputError, SpectralEngineError, TooLargeError
    from .graph import Graph, as_graph
    from .readers import read_graph
    from .spectrum import Eigenpairs, Progress, eigenpairs
    from .store import StoredRows, load, open_rows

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
    "StoredRows",
    "TooLargeError",
    "as_graph",
    "diffusion_distances",
    "eigenpairs",
    "eigenpairs_batch",
    "eigenpairs_stream",
    "embed",
    "extend",
    "load",
    "open_rows",
    "perturb",
    "random_bases",
    "read_graph",
]

# Names load on first use, so that `--help` does not wait for Numba or Zarr.
_HOMES = {
    "batch": ("BatchEigenpairs", "eigenpairs_batch", "eigenpairs_stream"),
    "checkpoints": ("Checkpoints",),
    "encoding": ("Embedding", "diffusion_distances", "embed", "extend", "perturb", "random_bases"),
    "errors": ("ClusterError", "ConvergenceError", "InputError", "SpectralEngineError", "TooLargeError"),
    "graph": ("Graph", "as_graph"),
    "readers": ("read_graph",),
    "spectrum": ("Eigenpairs", "Progress", "eigenpairs"),
    "store": ("StoredRows", "load", "open_rows"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{home}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
