"""An output path holds the old result or the new one, and nothing else is ever harmed."""

import errno
import os
import signal
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import spectral_engine as se
from spectral_engine.store import Destination, destination


def assert_holds(path, embedding):
    assert_array_equal(se.load(path).coordinates, embedding.coordinates)


def run_python(script, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_replacing_needs_overwrite(out, old, new):
    old.save(out)
    with pytest.raises(se.InputError, match="--overwrite"):
        new.save(out)
    assert_holds(out, old)
    out.chmod(0o700)
    new.save(out, overwrite=True)
    assert_holds(out, new)
    assert out.stat().st_mode & 0o777 == 0o700
    assert list(out.parent.iterdir()) == [out]


def test_a_foreign_folder_is_never_replaced(out, new):
    out.mkdir()
    (out / "zarr.json").write_text('{"attributes": {}}')
    with pytest.raises(se.InputError, match="never replaced"):
        new.save(out, overwrite=True)
    assert (out / "zarr.json").exists()


@pytest.mark.parametrize("name", ["notes.txt", "coordinates/c/notes.txt"])
def test_a_store_with_a_users_file_is_not_replaced(tmp_path, old, new, name):
    store = tmp_path / "out.zarr"
    old.save(store)
    (store / name).write_text("mine")
    with pytest.raises(se.InputError, match=name):
        new.save(store, overwrite=True)
    assert (store / name).read_text() == "mine"
    assert_holds(store, old)


def test_a_store_with_a_lost_chunk_can_be_replaced(tmp_path, old, new):
    store = tmp_path / "out.zarr"
    old.save(store)
    (store / "vectors/c/0/0").unlink()
    new.save(store, overwrite=True)
    assert_holds(store, new)


def test_the_input_graph_is_never_replaced(tmp_path):
    graph = tmp_path / "graph.csv"
    graph.write_text("0 1\n1 2\n")
    (tmp_path / "link.csv").symlink_to(graph)
    for path in (graph, tmp_path / "link.csv"):
        with pytest.raises(se.InputError, match="input graph"):
            se.embed(graph, k=1).save(path, overwrite=True)
    assert graph.read_text() == "0 1\n1 2\n"


def test_a_link_is_written_through(out, old, new):
    target = out.with_stem("target")
    old.save(target)
    out.symlink_to(target)
    new.save(out, overwrite=True)
    assert out.is_symlink()
    assert_holds(target, new)


def test_a_second_writer_is_refused(out, old, new):
    with Destination(out) as first:
        with pytest.raises(se.InputError, match="another run"):
            new.save(out, overwrite=True)
        first.write(old)
    assert_holds(out, old)


def test_a_file_that_appears_meanwhile_is_kept(out, new):
    with Destination(out) as reserved:
        out.write_text("mine")
        with pytest.raises(se.InputError, match="exists"):
            reserved.write(new)
    assert out.read_text() == "mine"


def test_a_file_system_without_exchange_is_refused_at_the_start(tmp_path, old, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    monkeypatch.setattr(destination, "exchange", unsupported)
    old.save(tmp_path / "out.zarr")
    with pytest.raises(se.InputError, match="atomically"), Destination(tmp_path / "out.zarr", overwrite=True):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["out.zarr"]


def test_a_failed_write_keeps_the_old_result(out, old, new):
    new.save(out.with_name("new.npz"))
    old.save(out)
    script = """
        import resource, sys, spectral_engine as se
        new = se.load(sys.argv[1])
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
        try:
            new.save(sys.argv[2], overwrite=True)
        except OSError as error:
            print(error)
    """
    assert "path is unchanged" in run_python(script, out.with_name("new.npz"), out)
    assert_holds(out, old)
    assert {path.name for path in out.parent.iterdir()} == {"new.npz", out.name}


def test_sigkill_at_any_step_leaves_a_whole_result(out, old, new):
    """Each forked writer kills itself at a later file operation than the last, until one survives."""
    new.save(out.with_name("new.npz"))
    old.save(out)
    script = """
        import itertools, os, shutil, signal, sys, spectral_engine as se
        from pathlib import Path
        from spectral_engine.store.formats import format_of

        new, out = se.load(sys.argv[1]), Path(sys.argv[2])
        format_of(out)
        copy = shutil.copytree if out.is_dir() else shutil.copy
        for step in itertools.count(1, 12 if out.is_dir() else 1):
            if not os.fork():
                steps = itertools.count(1)

                def die(event, arguments):
                    if arguments and "__pycache__" in str(arguments[0]):
                        return
                    if event.startswith(("open", "os.r", "os.mk", "ctypes")) and next(steps) == step:
                        os.kill(os.getpid(), signal.SIGKILL)

                sys.addaudithook(die)
                new.save(out, overwrite=True)
                os._exit(0)
            status = os.wait()[1]
            print(status, copy(out, out.with_stem(f"after{step}")), flush=True)
            if status != signal.SIGKILL:
                break
    """
    trials = [
        line.split(maxsplit=1) for line in run_python(script, out.with_name("new.npz"), out).splitlines()
    ]
    assert [int(status) for status, _ in trials] == [signal.SIGKILL] * (len(trials) - 1) + [0]
    results = [se.load(path).coordinates for _, path in trials]
    is_new = [np.array_equal(result, new.coordinates) for result in results]
    assert all(np.array_equal(result, old.coordinates) for result in results[: is_new.index(True)])
    assert not is_new[0]
    assert all(is_new[is_new.index(True) :])
    assert is_new[-2]  # some writer died after its rename
    assert not list(out.parent.glob(".*"))


def test_racing_processes_do_not_mix(tmp_path, old, new):
    old.save(tmp_path / "old.zarr")
    new.save(tmp_path / "new.zarr")
    script = """
        import contextlib, sys, time, spectral_engine as se
        embedding, saved = se.load(sys.argv[1]), 0
        while saved < 5:
            with contextlib.suppress(se.InputError):
                embedding.save(sys.argv[2], overwrite=True)
                saved += 1
            time.sleep(0.005)
    """
    out = tmp_path / "out.zarr"
    command = [sys.executable, "-c", textwrap.dedent(script)]
    writers = [subprocess.Popen([*command, tmp_path / name, out]) for name in ("old.zarr", "new.zarr")]
    assert [writer.wait(60) for writer in writers] == [0, 0]
    assert any(np.array_equal(se.load(out).coordinates, result.coordinates) for result in (old, new))
    assert not list(tmp_path.glob(".*"))
