"""The engine stands without the learning stack."""

import ast
import subprocess
import sys
from pathlib import Path

import spectral_engine

FORBIDDEN = {"torch", "torch_geometric", "gnp"}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_no_module_of_the_engine_imports_torch_or_gnp():
    imports = {
        name for path in Path(spectral_engine.__file__).parent.rglob("*.py") for name in imported_by(path)
    }
    assert "numpy" in imports
    assert not imports & FORBIDDEN


def test_a_whole_job_loads_neither(tmp_path):
    job = "import sys, spectral_engine as se; se.embed('demo:web', 4).save('x.zarr'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", job], cwd=tmp_path, text=True).split()
    assert "zarr" in loaded
    assert not FORBIDDEN.intersection(loaded)
