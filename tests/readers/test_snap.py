import gzip
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from spectral_engine import InputError, read_graph

ARCHIVE = gzip.compress(b"# FromNodeId\tToNodeId\n0\t1\n1\t2\n")


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder that a loopback server offers in place of SNAP."""
    folder = tmp_path / "site"
    folder.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("SPECTRAL_ENGINE_SNAP_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("SPECTRAL_ENGINE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_downloads_once_and_keeps_standard_output_clean(site, capsys):
    (site / "web-Google.txt.gz").write_bytes(ARCHIVE)
    assert read_graph("snap:web-Google").n_edges == 2
    (site / "web-Google.txt.gz").unlink()
    assert read_graph("snap:web-Google").source.name == "snap:web-Google"
    output = capsys.readouterr()
    assert output.out == ""
    assert "100%" in output.err


@pytest.mark.parametrize("served", [None, b"", ARCHIVE[:-5], b"<html>Sign in</html>"], ids=range(4))
def test_a_broken_download_leaves_nothing_in_the_cache(site, tmp_path, served):
    if served is not None:
        (site / "web-Google.txt.gz").write_bytes(served)
    with pytest.raises(InputError, match="try again"):
        read_graph("snap:web-Google")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_name_cannot_leave_the_cache(site):
    with pytest.raises(InputError, match="not the name"):
        read_graph("snap:../secret")
