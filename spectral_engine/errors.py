"""The errors that users meet. Each message gives the cause and a remedy."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .spectrum import Eigenpairs


class SpectralEngineError(Exception):
    """Base of every error raised on purpose."""


class InputError(SpectralEngineError, ValueError):
    """A graph, file or option that cannot be used as given."""


class TooLargeError(SpectralEngineError, MemoryError):
    """A request that does not fit in memory."""


class ClusterError(SpectralEngineError, RuntimeError):
    """A cluster that cannot finish the work: its scheduler or its workers are lost."""


class ConvergenceError(SpectralEngineError, RuntimeError):
    """The accuracy contract was missed. `partial` holds the best pairs found, with true residuals."""

    def __init__(self, message: str, partial: "Eigenpairs | None" = None) -> None:
        super().__init__(message)
        self.partial = partial
