"""RawModule and RawKernel that run the CUDA source through shim.h, and check what CuPy does not."""

import ctypes
import hashlib
import os
import random
import re
import subprocess
from pathlib import Path

import numpy as np

from .device import device, ndarray

_TYPES = {"Index": np.int64, "int": np.int32, "unsigned long long": np.uint64, "double": np.float64}
_COMPILER = "g++", "-xc++", "-std=c++20", "-O2", "-fno-strict-aliasing", "-fno-gnu-unique", "-shared", "-fPIC"
_schedule = random.Random(0)


def signatures(code):
    """Each kernel's parameters, as declared."""
    found = re.findall(r"^KERNEL\s+(?:__launch_bounds__\(\w+\)\s+)?(\w+)\(([^)]*)\)", code, re.MULTILINE)
    return {name: parameters.split(",") for name, parameters in found}


class RawModule:
    """The compiled library is kept in the folder that STANDIN_CACHE names."""

    def __init__(self, *, code, options):
        if not isinstance(options, tuple):
            raise TypeError("options must be a tuple")
        self._signatures = signatures(code)
        self._real = np.float32 if "-DREAL=float" in options else np.float64
        exports = "".join(f"EXPORT({name})\n" for name in self._signatures)
        code = code.replace('extern "C" ', "")  # GCC cannot give a coroutine C linkage
        text = Path(__file__).with_name("shim.h").read_text() + code + exports
        name = hashlib.sha256(repr((text, options)).encode()).hexdigest()
        library = Path(os.environ["STANDIN_CACHE"], f"{name}.so")
        if not library.exists():
            subprocess.run([*_COMPILER, *options, "-", "-o", library], input=text, text=True, check=True)
        self._library = ctypes.CDLL(str(library))

    def get_function(self, name):
        function = getattr(self._library, f"launch_{name}")
        function.restype = ctypes.c_bool
        return RawKernel(name, function, [self._parameter(text) for text in self._signatures[name]])

    def _parameter(self, declaration):
        """Its name, whether it is a pointer, and the type of its value or entries."""
        *words, name = re.sub(r"\bconst\b|__restrict__|\*", " ", declaration).split()
        kind = (_TYPES | {"Real": self._real, "Quad": self._real})[" ".join(words)]
        return name, "*" in declaration, np.uint64 if declaration.count("*") == 2 else kind


class RawKernel:
    """Threads and blocks run forwards or backwards by chance, which exposes a dependence on their order."""

    def __init__(self, name, function, parameters):
        self._name, self._function, self._parameters = name, function, parameters

    def __call__(self, grid, block, args, only_blocks=None):
        (blocks,), (threads,) = grid, block
        if not (0 < blocks < 2**31 and 0 < threads <= 1024):
            raise ValueError(f"{self._name}: invalid launch of {blocks} blocks of {threads} threads")
        if len(args) != len(self._parameters):
            raise TypeError(f"{self._name} takes {len(self._parameters)} arguments, not {len(args)}")
        slots = b"".join(
            self._slot(value, *parameter) for value, parameter in zip(args, self._parameters, strict=True)
        )
        buffer = ctypes.create_string_buffer(slots)
        addresses = (ctypes.c_void_p * len(args))(
            *range(ctypes.addressof(buffer), ctypes.addressof(buffer) + len(slots), 8)
        )
        launch = (ctypes.c_longlong * 5)(
            blocks, threads, *(only_blocks or (0, blocks)), _schedule.getrandbits(1)
        )
        device.events["launches"] += 1
        if not self._function(launch, addresses):
            raise RuntimeError(f"{self._name}: only some threads of a block reached a barrier")

    def _slot(self, value, name, is_pointer, kind):
        if is_pointer and value is None:
            return bytes(8)
        if (
            is_pointer
            and isinstance(value, ndarray)
            and value.dtype == kind
            and value.memory.flags.c_contiguous
        ):
            return np.uint64(value.data.ptr).tobytes()
        if not is_pointer and type(value) is kind:
            return value.tobytes().ljust(8, b"\0")
        wanted = f"a contiguous device array of {kind.__name__}" if is_pointer else kind.__name__
        raise TypeError(f"{self._name}: {name} must be {wanted}, not {value!r}")
