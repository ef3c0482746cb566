"""What only a real process shows: imports, signals and the terminal."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from spectral_engine.version import __version__

COMMAND = [sys.executable, "-m", "spectral_engine"]


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rsplit("|")[-1].strip().split(".")[0] for line in log.splitlines()}


def test_help_loads_no_numerical_library():
    modules = imported_by("-m", "spectral_engine", "embed", "--help")
    assert "typer" in modules
    assert not modules & {"numpy", "scipy", "numba", "zarr", "pyarrow"}


def test_embedding_without_saving_does_not_load_zarr():
    modules = imported_by("-c", "import spectral_engine as se; se.embed([(0, 1), (1, 2)], k=1)")
    assert "numpy" in modules
    assert "zarr" not in modules


def test_version():
    printed = subprocess.run([*COMMAND, "--version"], capture_output=True, text=True, check=True).stdout
    assert printed == f"spectral-engine {__version__}\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_call_that_would_not_return(tmp_path, number):
    script = """
import hashlib, sys, spectral_engine.encoding
from spectral_engine.cli import main

def endless(*_, **__):
    print("solving", flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

spectral_engine.encoding.embed = endless
main()
"""
    (tmp_path / "graph.txt").write_text("0 1\n")
    command = [
        sys.executable,
        "-c",
        script,
        "embed",
        tmp_path / "graph.txt",
        "-o",
        tmp_path / "out.npz",
        "-q",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "solving\n"
            process.send_signal(number)
            assert process.communicate(timeout=30) == ("", "interrupted\n")
        finally:
            process.kill()
    assert process.returncode == 128 + number
    assert [path.name for path in tmp_path.iterdir()] == ["graph.txt"]


def test_a_terminal_gets_a_bar_and_its_cursor_back(tmp_path):
    (tmp_path / "graph.txt").write_text("0 1\n1 2\n")
    screen, terminal = pty.openpty()
    command = [*COMMAND, "embed", tmp_path / "graph.txt", "-k", "1", "-o", tmp_path / "out.npz"]
    environment = os.environ | {"TERM": "xterm", "TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        with (
            open(screen, "rb", buffering=0) as display,
            suppress(OSError),
        ):  # raised when the other end closes
            while piece := display.read(4096):
                shown += piece
        assert b"\x1b" not in process.stdout.read()
    assert process.returncode == 0
    assert b"writing" in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")
