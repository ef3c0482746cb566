"""Encodings, automatic options and distances from the command line."""

from pathlib import Path

import numpy as np
import pytest

import spectral_engine as se
from tests.cli.test_commands import run


@pytest.fixture(autouse=True)
def _two_triangles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("graph.txt").write_text("a b\nb c\nc a\nc d\nd e\ne f\nf d\n")


@pytest.mark.parametrize(
    ("arguments", "options", "summary"),
    [
        ("--encoding squares --k auto --t auto", {"encoding": "squares", "k": "auto", "t": "auto"}, "6 × 1"),
        ("--encoding psi --k 3 --t 2", {"encoding": "psi", "k": 3, "t": 2}, "6 × 9 float32; psi, t=2, "),
        ("--encoding heat --k 3 --dim 5", {"encoding": "heat", "k": 3, "dim": 5}, "(automatic)"),
    ],
)
def test_embed_gives_what_python_does(arguments, options, summary):
    assert summary in run(f"embed graph.txt -o out.zarr {arguments}").stdout
    assert summary in run("info out.zarr").stdout
    assert np.array_equal(se.load("out.zarr").coordinates, se.embed("graph.txt", **options).coordinates)


def test_a_graph_and_its_whole_spectrum_give_the_same_distances():
    run("embed graph.txt -o out.zarr --k 5")
    expected = se.diffusion_distances("graph.txt", [("a", "b"), ("a", "f")], 2)
    for source in ("graph.txt", "out.zarr"):
        lines = [line.split("\t") for line in run(f"distance {source} a b f --t 2").stdout.splitlines()]
        assert {node: float(value) for node, value in lines} == pytest.approx(
            dict(zip("bf", expected, strict=True))
        )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("embed graph.txt -o out.zarr --k 2.5", "neither a whole number nor auto"),
        ("embed graph.txt -o out.zarr --t soon", "neither a number nor auto"),
        ("embed graph.txt -o out.zarr --dim 3", "dim belongs"),
        ("distance graph.txt a z", "no node 'z'"),
    ],
)
def test_mistakes_are_named(command, message):
    assert message in run(command, status=2).stderr
