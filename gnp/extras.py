"""Name the install command when the learning stack is missing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing_learn_extra() -> Iterator[None]:
    """Wrap imports of torch, PyTorch Geometric or RDKit."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'gnp needs {error.name}; install it with `pip install ".[learn]"` in a clone of spectral-engine',
            name=error.name,
        ) from None
