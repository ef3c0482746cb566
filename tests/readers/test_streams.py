import bz2
import gzip
import io
import lzma
import signal
import subprocess
import sys
import tarfile
import threading
import zipfile

import pyarrow as pa
import pytest

from spectral_engine import InputError, read_graph
from spectral_engine.graph.interrupt import interruptibly

TEXT = "".join(f"{u} {u * u % 97}\n" for u in range(200)).encode()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


PACKED = {
    "a.gz": gzip.compress(TEXT),
    "a.bz2": bz2.compress(TEXT),
    "a.xz": lzma.compress(TEXT),
    "a.zst": pa.compress(TEXT, "zstd", asbytes=True),
    "a.zip": zipped({"readme.html": b"<html>", "a.edges": TEXT}),
    "a.tar.gz": tarred({"a/README.a": b"hello", "a/out.a": TEXT, "a/meta.a": b"name: a"}),
}


@pytest.mark.parametrize("name", PACKED)
def test_packed_files_are_read_whole_or_not_at_all(read, name):
    assert read(PACKED[name], name).fingerprint() == read(TEXT).fingerprint()
    for length in range(len(PACKED[name]) - 1, 10, -23):
        with pytest.raises(InputError, match="cut short"):
            read(PACKED[name][:length], name)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_of_two_graphs_is_refused(read, pack):
    with pytest.raises(InputError, match=r"one\.txt, two\.txt"):
        read(pack({"one.txt": TEXT, "two.txt": TEXT}))


@pytest.mark.parametrize("name", ["absent.txt", "."])
def test_a_path_that_is_no_file(tmp_path, name):
    with pytest.raises(InputError, match="cannot be opened"):
        read_graph(tmp_path / name)


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_decompression_past_a_memory_cap_is_refused(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b"1 2\n" * 2**20) * 1000)
    script = """if True:
        import resource, sys, psutil
        from spectral_engine import read_graph
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**31,) * 2)
        read_graph(sys.argv[1])"""
    run = subprocess.run([sys.executable, "-c", script, tmp_path / "bomb.gz"], capture_output=True, text=True)
    assert "TooLargeError" in run.stderr
    assert "reading it needs about" in run.stderr


def test_an_interrupt_does_not_wait_for_a_long_step():
    released, finished = threading.Event(), threading.Event()

    def step():
        signal.raise_signal(signal.SIGINT)
        released.wait(20)
        finished.set()

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            interruptibly(step, n_items=10**9)
        assert not finished.is_set()
    finally:
        released.set()
        signal.signal(signal.SIGINT, previous)
