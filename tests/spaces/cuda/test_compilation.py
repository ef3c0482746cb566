"""NVRTC, the compiler that CuPy uses, builds every kernel. It needs no GPU."""

import ctypes
import re
from importlib import metadata

import numpy as np
import pytest

from spectral_engine.spaces.cuda.source import compiler_options, kernel_source
from tests.standin.cupy.kernels import signatures


@pytest.fixture(scope="module")
def nvrtc():
    try:
        files = metadata.files("nvidia-cuda-nvrtc-cu12")
    except metadata.PackageNotFoundError:
        pytest.skip("needs nvidia-cuda-nvrtc-cu12, which the test extra installs on Linux")
    libraries = [file for file in files if re.fullmatch(r"libnvrtc(-builtins)?\.so[.\d]*", file.name)]
    return [ctypes.CDLL(str(file.locate())) for file in sorted(libraries, key=lambda file: file.name)][-1]


def compile_to_machine_code(nvrtc, code, options):
    """The status, the log and the PTX."""
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), code.encode(), b"kernels.cu", 0, None, None) == 0
    flags = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
    outcome = [nvrtc.nvrtcCompileProgram(program, len(options), flags)]
    for part in ("ProgramLog", "PTX"):
        getattr(nvrtc, f"nvrtcGet{part}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value + 1)
        getattr(nvrtc, f"nvrtcGet{part}")(program, text)
        outcome.append(text.value.decode())
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return outcome


@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_every_kernel_compiles_to_vector_loads_without_spills_or_atomics(nvrtc, dtype, architecture):
    as_cupy = "--std=c++17", "-ftz=true", f"-arch={architecture}"
    options = *compiler_options(np.dtype(dtype)), *as_cupy, "--ptxas-options=-v"
    status, log, ptx = compile_to_machine_code(nvrtc, kernel_source(), options)
    assert status == 0, log
    assert "warning" not in log

    kernels = dict(re.findall(r"\.entry (\w+)\((.*?)^}", ptx, re.DOTALL | re.MULTILINE))
    assert kernels.keys() == signatures(kernel_source()).keys()
    assert len(kernels) == kernel_source().count("\nKERNEL")
    assert re.findall(r"(\d+) bytes stack frame", log) == ["0"] * len(kernels)
    assert not re.search(r"\b(atom|red|mma|wmma)\.", ptx)
    wide = "v4.f32" if dtype == "float32" else "v2.f64"
    assert kernels["step_rows"].count(f"ld.global.nc.{wide}") >= 8  # four gathers, weighted and not
