"""The output formats, chosen by suffix, and loading from any of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Protocol, cast
from zipfile import BadZipFile

from ..encoding.embedding import Embedding
from ..errors import InputError, SpectralEngineError

_MODULES = {".zarr": "zarr_store", ".npz": "npz_file", ".parquet": "parquet_file", ".csv": "csv_file"}
_UNREADABLE = (OSError, EOFError, ValueError, LookupError, TypeError, RuntimeError, BadZipFile)


class Format(Protocol):
    """What each format's module provides. It is imported, with its library, on first use."""

    def recognises(self, path: Path) -> bool:
        """Whether `path` is one of our outputs, as opposed to a graph with the same suffix."""

    def read(self, path: Path) -> Embedding: ...

    def write(self, embedding: Embedding, path: Path) -> None: ...


def format_of(path: Path) -> Format:
    if (module := _MODULES.get(path.suffix.lower())) is None:
        raise InputError(f"{path} has no known output suffix; end the name with one of {', '.join(_MODULES)}")
    return cast(Format, import_module(f".{module}", __package__))


def is_output(path: str | PathLike[str]) -> bool:
    """Whether `path` holds a saved embedding rather than a graph."""
    path = Path(path).expanduser()
    try:
        return path.suffix.lower() in _MODULES and format_of(path).recognises(path)
    except _UNREADABLE:
        return False


def load(path: str | PathLike[str]) -> Embedding:
    """Open a saved embedding. Only a .zarr store has `eigenpairs`; a .csv has no eigenvalues either.

    A damaged output, or one of a newer format version, raises InputError. No stored code is ever run.
    """
    path = Path(path).expanduser()
    with reading(path) as output_format:
        return output_format.read(path)


@contextmanager
def reading(path: Path) -> Iterator[Format]:
    """The format of an existing output. Failures to read it become InputError."""
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path")
    output_format = format_of(path)
    try:
        if not output_format.recognises(path):
            raise InputError(f"{path} is not an output of spectral-engine; if it is a graph, embed it first")
        yield output_format
    except SpectralEngineError:
        raise
    except PermissionError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); check its permissions") from error
    except _UNREADABLE as error:
        raise InputError(f"{path} is damaged ({error}); restore it from a copy, or embed again") from error
