"""`cupy` runs a test twice: on the stand-in, and on a real GPU where there is one."""

import gc
import os
import shutil
import sys
from pathlib import Path

import pytest

from spectral_engine.spaces.devices import gpu_failure
from tests.standin import cupy as standin_module

_BOUND_TO_CUPY = [
    *(f"spectral_engine.spaces.cuda.{name}" for name in ("runtime", "space", "stacks", "step", "vectors")),
    "spectral_engine.encoding.device_moments",
]


@pytest.fixture(scope="session")
def standin_cache(tmp_path_factory):
    if not shutil.which("g++"):
        pytest.skip("running the kernels on the host needs g++")
    return tmp_path_factory.mktemp("kernels")


@pytest.fixture
def install_cupy(monkeypatch):
    """Make a module the engine's CuPy for one test. None makes its import fail."""

    def install(module):
        monkeypatch.setitem(sys.modules, "cupy", module)
        for name in _BOUND_TO_CUPY:
            monkeypatch.setitem(sys.modules, name, None)  # so that the test's own import is undone too
            del sys.modules[name]

    return install


@pytest.fixture
def standin(install_cupy, standin_cache, monkeypatch):
    """The stand-in, also for child processes."""
    install_cupy(standin_module)
    monkeypatch.setenv("STANDIN_CACHE", str(standin_cache))
    monkeypatch.setenv("PYTHONPATH", str(Path(standin_module.__file__).parents[1]), prepend=os.pathsep)
    if standin_module.device.used:
        gc.collect()
    standin_module.device.reset()
    yield standin_module
    assert not standin_module.device.events["stray writes"]


@pytest.fixture
def real_cupy():
    if failure := gpu_failure():
        pytest.skip(f"no usable GPU: {failure}")
    return sys.modules["cupy"]


@pytest.fixture(params=["standin", pytest.param("real_cupy", marks=pytest.mark.gpu)])
def cupy(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def cuda_space():
    """Makes a space on whichever CuPy the test has."""

    def make(laplacian):
        from spectral_engine.spaces.cuda.space import CudaSpace

        return CudaSpace(laplacian)

    return make
