"""The stand-in catches the mistakes that a GPU would turn into silent nonsense."""

import numpy as np
import pytest

CODE = """
typedef long long Index;
#define KERNEL extern "C" __global__ void
KERNEL fill(Index count, double value, double* out) {
    if (threadIdx.x < count) out[threadIdx.x] = value;
}
KERNEL diverge(Index count) {
    if (threadIdx.x < count) __syncthreads();
}
"""


@pytest.fixture
def module(standin):
    return standin.RawModule(code=CODE, options=())


def test_arguments_are_checked(standin, module):
    fill, count, value = module.get_function("fill"), np.int64(4), np.float64(2)
    out = standin.empty((4,), float)
    assert np.isnan(out.get()).all()
    fill((1,), (8,), (count, value, out))
    assert out.get().tolist() == [2] * 4
    for wrong in [
        (count, value),
        (np.int32(4), value, out),
        (count, np.float32(2), out),
        (count, value, np.empty(4)),
        (count, value, standin.empty((4,), np.float32)),
        (count, value, standin.ndarray(np.empty(8)[::2])),
    ]:
        with pytest.raises(TypeError, match="fill"):
            fill((1,), (8,), wrong)


def test_host_and_device_arrays_do_not_mix(standin):
    array = standin.zeros((3,), float)
    for mix in (np.asarray, lambda x: np.ones(3) + x, lambda x: x.__setitem__(..., np.ones(3))):
        with pytest.raises(TypeError):
            mix(array)


def test_stray_writes_and_divergent_barriers_are_noticed(standin, module):
    module.get_function("fill")((1,), (8,), (np.int64(5), np.float64(2), standin.empty((4,), float)))
    assert standin.device.events.pop("stray writes") == 1
    with pytest.raises(RuntimeError, match="barrier"):
        module.get_function("diverge")((1,), (8,), (np.int64(5),))
