"""Ctrl-C is heard in the middle of a long call into LAPACK."""

import signal
import subprocess
import sys
import time

import pytest

import spectral_engine as se
from tests.gallery import path


def test_a_dense_solve_is_abandoned(tmp_path):
    se.eigenpairs(path(400), 2, method="dense")  # compiles what runs before the call
    (tmp_path / "path.txt").write_text("".join(f"{u} {u + 1}\n" for u in range(10_000)))
    command = [
        sys.executable,
        "-m",
        "spectral_engine",
        "embed",
        "path.txt",
        "-o",
        "x.npz",
        "--method",
        "dense",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            if "error" in next(line for line in process.stderr if "dense" in line):
                pytest.skip("too little memory for the dense solve")
            time.sleep(3)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=10) == 130
        finally:
            process.kill()
    assert [file.name for file in tmp_path.iterdir()] == ["path.txt"]
