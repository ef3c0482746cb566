"""The commands' results, summaries and messages."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import spectral_engine as se
from spectral_engine.cli.app import app

CYCLE = "".join(f"{node} {(node + 1) % 20}\n" for node in range(20))
CYCLE_VALUES = np.repeat(1 - np.cos(2 * np.pi * np.arange(1, 4) / 20), 2)


@pytest.fixture(autouse=True)
def _folder_with_a_graph(tmp_path, monkeypatch):
    """A cycle of 20 nodes with a repeat and a loop, and a separate edge."""
    monkeypatch.chdir(tmp_path)
    Path("graph.txt").write_text(CYCLE + "1 0\n5 5\n30 31\n")


def run(command, status=0):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.mark.parametrize("out", ["out.zarr", "out.npz", "out.parquet", "out.csv"])
def test_embed_then_info(out):
    result = run(f"embed graph.txt -o {out} --band 2:5 --t 3 --standardize center --laplacian sym")
    expected = se.embed("graph.txt", band=(2, 5), t=3, standardize="center", laplacian="sym")
    assert_allclose(se.load(out).coordinates, expected.coordinates)
    for fact in (
        "22 nodes, 21 edges",
        "0.0489435 to 0.412215",
        "2 zero rows",
        "lower and upper",
        "tolerance 0.0001",
    ):
        assert fact in result.stdout
    assert "reading" in result.stderr
    assert "\x1b" not in result.output

    facts = json.loads(run(f"info {out} --json").stdout)
    assert (facts["kind"], facts["n_nodes"], facts["n_columns"], facts["n_zero_rows"]) == (
        "embedding",
        22,
        4,
        2,
    )
    assert_allclose(facts["eigenvalues"], [] if out == "out.csv" else CYCLE_VALUES[1:5])
    assert "22 × 4 float32" in run(f"info {out}").stdout


def test_info_on_a_graph():
    facts = json.loads(run("info graph.txt --json").stdout)
    counts = [facts[name] for name in ("n_nodes", "n_edges", "n_components", "largest_component")]
    assert counts == [22, 21, 2, 20]
    assert "23 edges listed, 1 repeat merged, 1 self-loop dropped" in run("info graph.txt").stdout


def test_component_modes_are_summarised():
    assert "2 dropped nodes" in run("embed graph.txt -o a.npz -k 4 --components largest").stdout
    assert "1 component padded" in run("embed graph.txt -o b.npz -k 4 --components each").stdout


def test_reading_options_reach_the_reader():
    Path("weighted.txt").write_text("0 1 1\n1 2 3\n")
    for name, flag, values in [
        ("a", "", 4 + np.sqrt(7) * np.array([-1, 1])),
        ("b", "--weights none", [1, 3]),
    ]:
        run(f"embed weighted.txt -o {name}.npz -k 2 --laplacian combinatorial {flag}")
        assert_allclose(se.load(f"{name}.npz").eigenvalues, values)


def test_a_store_is_reused_without_its_graph():
    run("embed graph.txt -o wide.zarr -k 6 --t 5 --include-zero")
    Path("graph.txt").unlink()
    assert not run("embed wide.zarr -o narrow.npz --band 3:4 --quiet").stderr
    run("embed wide.zarr -o wide.zarr --t 0 --overwrite")
    plain = se.load("wide.zarr").coordinates[:, 2:4]
    assert_allclose(se.load("narrow.npz").coordinates, np.exp(-5 * CYCLE_VALUES[0]) * plain, atol=1e-7)
    assert "is for reading a graph" in run("embed wide.zarr -o x.npz --weights none", status=2).stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("embed absent.txt -o out.npz", "absent.txt"),
        ("info absent.zarr", "absent.zarr"),
        ("embed graph.txt -o out.npz", "32"),
        ("embed graph.txt -o out.npz -k 4 --t 1e6", "underflow"),
        # These name a graph that is absent, since they must be found before it is read.
        ("embed absent.txt -o out.txt", ".zarr, .npz, .parquet, .csv"),
        ("embed absent.txt -o nowhere/out.npz", "does not exist; create it"),
        (f"embed absent.txt -o {'x' * 300}.npz", "cannot write"),
        ("embed absent.txt -o out.npz --band 3-4", "FIRST:LAST"),
        ("embed absent.txt -o out.npz --band 4:3", "band"),
        ("embed absent.txt -o out.npz --band 1:3 --k 3", "band"),
        ("embed absent.txt -o out.npz --t 2 --standardize zscore", "cancels"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(command, message):
    result = run(f"{command} --quiet" if command.startswith("embed") else command, status=2)
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert not result.stdout
    assert [path.name for path in Path().iterdir()] == ["graph.txt"]


def test_existing_files_are_checked_before_reading():
    Path("graph.csv").write_text(CYCLE)
    for flag, message in [("absent.txt", "--overwrite"), ("./graph.csv --overwrite", "input graph")]:
        result = run(f"embed {flag} -o graph.csv", status=2)
        assert message in result.stderr
        assert "reading" not in result.stderr
    assert Path("graph.csv").read_text() == CYCLE


def test_a_missed_tolerance_fails_and_writes_nothing():
    result = run("embed graph.txt -o out.npz -k 4 --tol 1e-18", status=1)
    assert "residual" in result.stderr
    assert not Path("out.npz").exists()


def test_paths_are_not_markup():
    Path("graph.txt").rename("[bold]:smile:.txt")
    summary = run("embed [bold]:smile:.txt -o [red].npz -k 2").stdout
    assert "[bold]:smile:.txt" in summary
    assert "[red].npz" in summary
    assert "[/x]" in run("info [/x]", status=2).stderr


def test_a_real_graph_matches_its_published_size(shared_data):
    Path("grqc.txt.xz").symlink_to(shared_data / "graphs" / "ca-GrQc.txt.xz")
    facts = json.loads(run("info grqc.txt.xz --json").stdout)
    assert (facts["n_edges"], facts["largest_component"]) == (14_484, 4_158)
