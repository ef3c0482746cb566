"""Files of raw array bytes, which the client and the workers map into memory."""

import mmap
import os
import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import DTypeLike

from ..errors import InputError

_PREFIX = "spectral-engine-scratch-"
_LOCK = "lock"


class Mapping(mmap.mmap):
    """A whole file. Writable, because Numba would compile every kernel again for read-only arrays."""

    path: str
    address: int
    owned: bool


_mappings: "weakref.WeakValueDictionary[str, Mapping]" = weakref.WeakValueDictionary()


def map_file(path: str) -> Mapping:
    if (mapping := _mappings.get(path)) is None:
        with open(path, "r+b") as file:
            mapping = _mappings[path] = Mapping(file.fileno(), 0)
        mapping.path, mapping.owned = path, False
        mapping.address = np.frombuffer(mapping, np.uint8).ctypes.data
    return mapping


def mapping_of(array: Any) -> Mapping | None:
    """The file that an array is a view of, if any."""
    while isinstance(array, np.ndarray | memoryview):
        array = array.base if isinstance(array, np.ndarray) else array.obj
    return array if isinstance(array, Mapping) else None


def new_file(folder: str) -> str:
    return os.path.join(folder, uuid4().hex)


def write_into(array: np.ndarray, values: np.ndarray) -> None:
    """array[:] = values, for a slice of a `Scratch.blank`. A full disk is then an error and not a signal."""
    if len(array):
        mapping = mapping_of(array)
        assert mapping is not None
        with open(mapping.path, "r+b") as file:
            file.seek(array.ctypes.data - mapping.address)
            file.write(np.ascontiguousarray(values, array.dtype).data)


class Scratch:
    """A private folder in `parent`. It goes with the last array in it, or at exit.

    Its lock dies with its process, so the next run knows a killed one's folder, and removes it.
    """

    def __init__(self, parent: Path) -> None:
        _sweep(parent)
        try:
            self.folder = tempfile.mkdtemp(prefix=_PREFIX, dir=parent)
        except OSError as error:
            raise InputError(
                f"cannot write scratch files in {parent} ({error.strerror}); choose another folder with "
                "--scratch, or with spectral-engine.scratch in Dask's configuration"
            ) from None
        lock = FileLock(os.path.join(self.folder, _LOCK), thread_local=False)
        lock.acquire()
        Path(self.folder, "locked").touch()
        self.remove = weakref.finalize(self, _remove_folder, self.folder, lock)

    def own(self, path: str) -> Mapping:
        """Map a file, and remove it once this process has no more use for it."""
        mapping = map_file(path)
        if not mapping.owned:
            mapping.owned = True
            weakref.finalize(mapping, self._remove_file, path)
        return mapping

    def blank(self, length: int, dtype: DTypeLike) -> np.ndarray:
        """An array for the workers to fill with `write_into`."""
        with open(new_file(self.folder), "wb") as file:
            file.truncate(max(length, 1) * np.dtype(dtype).itemsize)
        return np.ndarray(length, dtype, self.own(file.name))

    def _remove_file(self, path: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(path)


def _remove_folder(folder: str, lock: FileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()


def _sweep(parent: Path) -> None:
    for marker in parent.glob(f"{_PREFIX}*/locked"):
        with suppress(Timeout, OSError), FileLock(marker.with_name(_LOCK), blocking=False):
            shutil.rmtree(marker.parent)
