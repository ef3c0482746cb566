"""An output path: checked and locked before the work starts, and filled in one atomic step."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from ..encoding.embedding import Embedding
from ..errors import InputError, SpectralEngineError
from ..filesystem import exchange, flush
from ..spectrum.result import is_lazy
from .formats import format_of
from .manifest import check_replaceable


class OutputError(SpectralEngineError, OSError):
    """A write that the system refused, as on a full disk. The path still holds what it held."""


class Destination:
    """Reserves `path` for one writer while the context lasts. `graph_file` is never replaced.

    The result is built in a hidden workspace beside `path` and then renamed, so `path` always holds
    a whole result. The lock dies with its process, and the next writer clears a killed one's workspace.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, overwrite: bool = False, graph_file: str | None = None
    ) -> None:
        self._name = Path(path).expanduser()
        self._format = format_of(self._name)
        self._is_store = self._name.suffix.lower() == ".zarr"
        self._path = Path(os.path.realpath(self._name))  # write through a symbolic link
        self._workspace = self._path.with_name(f".{self._path.name}.partial")
        self._overwrite = overwrite
        self._graph_file = graph_file

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            try:
                self._check()
                stack.enter_context(self._locked())
                stack.enter_context(self._fresh_workspace())
                if self._path.is_dir():
                    self._check_exchange()
            except OSError as error:
                raise InputError(
                    f"cannot write {self._name} ({error.strerror}); choose another path"
                ) from error
            self._release = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._release.close()

    def write(self, embedding: Embedding) -> None:
        draft = self._workspace / "draft"
        try:
            if is_lazy(embedding.coordinates) and not self._is_store:
                from ..cluster.arrays import mapped

                embedding = replace(embedding, coordinates=mapped(embedding.coordinates))
            self._format.write(embedding, draft)
            for part in (*draft.rglob("*"), draft):
                flush(part)
            self._check()  # other programs do not heed the lock
            if self._path.exists():
                shutil.copymode(self._path, draft)
            (exchange if self._path.is_dir() else os.replace)(draft, self._path)
        except OSError as error:
            raise OutputError(
                f"writing {self._name} failed ({error.strerror or error}) and the path is unchanged; "
                "free some space or choose another path"
            ) from error
        flush(self._path.parent)

    def _check(self) -> None:
        name, path = self._name, self._path
        if not path.parent.is_dir():
            raise InputError(f"the folder {path.parent} does not exist; create it or choose another path")
        if not path.exists():
            return
        if self._graph_file and os.path.exists(self._graph_file) and path.samefile(self._graph_file):
            raise InputError(f"{name} is the input graph, which is never replaced; choose another path")
        if self._is_store:
            check_replaceable(name)
        elif not path.is_file():
            raise InputError(f"{name} is not a plain file, so it is never replaced; choose another path")
        if not self._overwrite:
            raise InputError(f"{name} exists; choose another path, or pass --overwrite (overwrite=True)")

    def _check_exchange(self) -> None:
        probes = self._workspace / "first", self._workspace / "second"
        for probe in probes:
            probe.mkdir()
        try:
            exchange(*probes)
        except OSError as error:
            raise InputError(
                f"the file system of {self._name} cannot replace a folder atomically ({error.strerror}); "
                "remove the old store or choose another path"
            ) from error

    @contextmanager
    def _locked(self) -> Iterator[None]:
        lock_file = self._workspace.with_suffix(".lock")
        try:
            held = FileLock(lock_file).acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"another run is writing {self._name}; wait for it or choose another path"
            ) from None
        with held:
            try:
                yield
            finally:
                lock_file.unlink(missing_ok=True)

    @contextmanager
    def _fresh_workspace(self) -> Iterator[None]:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._workspace)
        try:
            self._workspace.mkdir()
            yield
        finally:
            shutil.rmtree(self._workspace, ignore_errors=True)
