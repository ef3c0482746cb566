"""The example runs, and a missing extra is named."""

import runpy
import sys
from importlib import import_module
from pathlib import Path

import pytest
import torch


def test_the_encodings_teach_what_message_passing_cannot(capsys):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # tiny tensors; more threads only wait on a busy machine
    try:
        runpy.run_path(
            str(Path(__file__).parents[2] / "examples/train_with_encodings.py"), run_name="__main__"
        )
    finally:
        torch.set_num_threads(threads)
    accuracy = dict(line.split() for line in capsys.readouterr().out.splitlines())
    assert float(accuracy["plain"]) < 0.65
    assert float(accuracy["spectral"]) > 0.85


@pytest.mark.parametrize(
    ("module", "missing"),
    [("gnp.molecules", "rdkit"), ("gnp.transforms", "torch"), ("spectral_engine.estimator", "sklearn.base")],
)
def test_a_missing_extra_names_its_install_command(monkeypatch, module, missing):
    import_module(module)
    for name in [name for name in sys.modules if name.startswith(module)]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(ImportError, match=r'pip install "\.\[learn\]"'):
        import_module(module)
