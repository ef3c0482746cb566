"""The stand-in's device: memory that is counted, poisoned and fenced, and a log of what crosses."""

import math
import weakref
from collections import Counter
from types import SimpleNamespace

import numpy as np

_FENCE = 512  # bytes on either side of an allocation; also the pool's unit
_POISON = 255  # NaN as a float, −1 as an integer


class OutOfMemoryError(MemoryError):
    pass


class Device:
    """It is also its own memory pool, which caches freed bytes instead of returning them."""

    def __init__(self):
        self.used = 0
        self.reset()

    def reset(self, capacity=2**34):
        self.capacity, self.limit, self.cached, self.peak = self.used + capacity, 0, 0, self.used
        self.events = Counter()

    def allocate(self, shape, dtype):
        size = math.prod(shape) * np.dtype(dtype).itemsize
        rounded = -(-size // _FENCE) * _FENCE
        if self.used + rounded > min(self.capacity, self.limit or math.inf):
            self.events["exhaustions"] += 1
            raise OutOfMemoryError(f"Out of memory allocating {size:,} bytes")
        self.used, self.cached = self.used + rounded, max(self.cached - rounded, 0)
        self.peak = max(self.peak, self.used)
        raw = np.full(size + 3 * _FENCE, _POISON, np.uint8)
        start = _FENCE + -raw.ctypes.data % _FENCE
        array = ndarray(np.ndarray(shape, dtype, raw, start))
        weakref.finalize(array, self._release, rounded, raw[:start], raw[start + size :])
        return array

    def _release(self, size, before, after):
        self.used, self.cached = self.used - size, self.cached + size
        if min(before.min(), after.min()) != _POISON:
            self.events["stray writes"] += 1

    def memory_info(self):
        return self.capacity - self.used - self.cached, self.capacity

    def free_bytes(self):
        return self.cached

    def used_bytes(self):
        return self.used

    def get_limit(self):
        return self.limit

    def synchronize(self):
        self.events["waits"] += 1


device = Device()


class ndarray:
    """Only what the engine may do with a CuPy array. It never turns into a NumPy array by itself."""

    __array_ufunc__ = None

    def __init__(self, memory):
        self.memory = memory
        self.shape, self.dtype, self.size = memory.shape, memory.dtype, memory.size
        self.data = SimpleNamespace(ptr=memory.ctypes.data if memory.size else 0)

    def __len__(self):
        return self.shape[0]

    def __array__(self, *_, **__):
        raise TypeError("a device array does not convert to NumPy implicitly")

    def __bool__(self):
        raise TypeError("the truth of a device array would wait for the device")

    def __setitem__(self, where, values):
        if not (where is ... or isinstance(where, slice)) or not isinstance(values, ndarray):
            raise TypeError("only a device array may be assigned, to a run of whole rows")
        self.memory[where] = values.memory

    def __getitem__(self, where):
        return computed(lambda memory: memory[where], self)

    def __abs__(self):
        return computed(np.abs, self)

    def __gt__(self, other):
        return computed(np.greater, self, other)

    def __mul__(self, other):
        return computed(np.multiply, self, other)

    def __matmul__(self, other):
        return computed(np.matmul, self, other)

    def __dlpack__(self, **options):
        return self.memory.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.memory.__dlpack_device__()

    def astype(self, dtype, *, copy=True):
        if dtype == self.dtype and not copy:
            return self
        out = device.allocate(self.shape, dtype)
        with np.errstate(over="ignore"):
            out[...] = self
        return out

    def get(self):
        device.synchronize()
        device.events["bytes down"] += self.memory.nbytes
        return self.memory.copy()


def computed(function, *operands):
    """A new device array with NumPy's answer. As in CuPy, a host array is no operand."""
    if not all(isinstance(operand, ndarray) for operand in operands):
        raise TypeError("the operands must be device arrays")
    answer = function(*(operand.memory for operand in operands))
    out = device.allocate(answer.shape, answer.dtype)
    out.memory[...] = answer
    return out
