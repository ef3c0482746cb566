"""Python objects on their way between the client and a worker, with their large arrays left in files.

An array that is already mapped travels as a path and an offset, and any other large one is written first.
So a graph or a factor made by one worker is an ordinary object everywhere, and is read only where it is used.
"""

import io
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import cloudpickle
import numpy as np

from ..errors import ClusterError
from .scratch import Mapping, map_file, mapping_of, new_file

_LARGE = 2**16  # bytes
_ALIGNMENT = 64


def _no_stand_in(_: Any) -> None:
    return None


@dataclass(frozen=True, eq=False)
class Parcel:
    payload: bytes
    file: str | None = None  # holds the arrays that were written for this parcel
    mappings: list[Mapping] = field(default_factory=list)  # keeps its files alive, and stays behind

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self.payload, self.file)

    def __dask_tokenize__(self) -> bytes:
        return self.payload

    def open(self, restore: Callable[[Any], Any] | None = None) -> Any:
        """The object. `restore` turns the packer's stand-ins into their counterparts here."""

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, reference: tuple[Any, ...]) -> Any:
                if len(reference) == 1:
                    assert restore
                    return restore(reference[0])
                path, offset, dtype, shape, strides = reference
                return np.ndarray(shape, dtype, map_file(path), offset, strides)

        return Unpacker(io.BytesIO(self.payload)).load()


def pack(value: Any, folder: str | None, stand_in: Callable[[Any], Any] = _no_stand_in) -> Parcel:
    """With no `folder`, new arrays travel within the parcel. An object with a `stand_in` stays behind."""
    packer = _Packer(folder, stand_in)
    packer.dump(value)
    if packer.path and packer.arrays:
        try:
            with open(packer.path, "wb") as file:
                for array, offset in packer.arrays.values():
                    file.seek(offset)
                    file.write(np.ascontiguousarray(array).data)
        except OSError as error:
            raise ClusterError(
                f"writing to {folder} failed ({error.strerror}); free some space, or choose another --scratch"
            ) from None
    return Parcel(packer.stream.getvalue(), packer.path if packer.arrays else None, packer.mappings)


class _Packer(cloudpickle.Pickler):
    def __init__(self, folder: str | None, stand_in: Callable[[Any], Any]) -> None:
        self.stream = io.BytesIO()
        super().__init__(self.stream)
        self.path = folder and new_file(folder)
        self.arrays: dict[int, tuple[np.ndarray, int]] = {}
        self.mappings: list[Mapping] = []
        self._stand_in, self._end = stand_in, 0

    def persistent_id(self, value: Any) -> tuple[Any, ...] | None:
        if type(value) is not np.ndarray:
            stand_in = self._stand_in(value)
            return None if stand_in is None else (stand_in,)
        if value.size and (mapping := mapping_of(value)) is not None:
            self.mappings.append(mapping)
            return mapping.path, value.ctypes.data - mapping.address, value.dtype, value.shape, value.strides
        if not self.path or value.nbytes < _LARGE or value.dtype.kind not in "biuf":
            return None
        if id(value) not in self.arrays:
            self.arrays[id(value)] = value, self._end
            self._end += -(-value.nbytes // _ALIGNMENT) * _ALIGNMENT
        return self.path, self.arrays[id(value)][1], value.dtype, value.shape, None
