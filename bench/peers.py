"""The CPU solvers that users would pick instead, each set up as well as we know how."""

import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from .measure import Solver, Task

_SHIFT = 1e-7
MARGIN = 0.7  # on each peer's own tolerance, so that its recomputed residuals pass
_PACKAGES = {"sklearn": "scikit-learn", "primme": "primme", "sksparse": "scikit-sparse==0.4.16"}


def install() -> None:
    """Put the missing peers into the running environment. CHOLMOD's wrapper builds against SuiteSparse."""
    missing = [package for module, package in _PACKAGES.items() if not importlib.util.find_spec(module)]
    if not missing:
        return
    system = ["apt-get", "install", "-y", "libsuitesparse-dev", "libopenblas-dev"]
    if shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update"], check=True, stdout=sys.stderr)
        subprocess.run(system, check=True, stdout=sys.stderr)
    if subprocess.run([sys.executable, "-m", "pip", "install", *missing], stdout=sys.stderr).returncode:
        raise SystemExit(f"the peers did not build; they need a C compiler and `{' '.join(system)}`")


def without_lowest(values: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return vectors[:, np.argsort(values)[1:]]


def random_start(task: Task, *columns: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((task.adjacency.shape[0], *columns))


def _shift_invert(task: Task, factorise: Callable[[sparse.csc_matrix], Callable]) -> np.ndarray:
    matrix = task.laplacian()
    solve = factorise(sparse.csc_matrix((matrix + _SHIFT * sparse.eye_array(matrix.shape[0])).T))
    inverse = linalg.LinearOperator(matrix.shape, solve, dtype=float)
    options = {"sigma": -_SHIFT, "OPinv": inverse, "tol": MARGIN * task.tol, "v0": random_start(task)}
    return without_lowest(*linalg.eigsh(matrix, task.k + 1, **options))


def cholmod(task: Task) -> np.ndarray:
    from sksparse.cholmod import cholesky

    return _shift_invert(task, cholesky)


def superlu(task: Task) -> np.ndarray:
    symmetric = {"permc_spec": "MMD_AT_PLUS_A", "diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
    return _shift_invert(task, lambda matrix: linalg.splu(matrix, **symmetric).solve)


def eigsh(task: Task) -> np.ndarray:
    flipped = 2 * sparse.eye_array(task.adjacency.shape[0], format="csr") - task.laplacian()
    tol = MARGIN * task.tol * task.last_value / 2
    values, vectors = linalg.eigsh(flipped, task.k + 1, which="LA", tol=tol, v0=random_start(task))
    return without_lowest(-values, vectors)


def lobpcg(task: Task) -> np.ndarray:
    import pyamg

    matrix, null = task.laplacian(), task.root_degrees[:, None]
    shifted = matrix + task.last_value / 10 * sparse.eye_array(matrix.shape[0])
    cycle = pyamg.smoothed_aggregation_solver(shifted, B=null).aspreconditioner()
    options = {"tol": MARGIN * task.tol * task.last_value, "maxiter": 2000, "largest": False}
    return linalg.lobpcg(matrix, random_start(task, task.k), M=cycle, Y=null, **options)[1]


def primme(task: Task) -> np.ndarray:
    import primme

    null = task.root_degrees[:, None] / np.linalg.norm(task.root_degrees)
    tol = MARGIN * task.tol * task.last_value / 2
    return primme.eigsh(task.laplacian(), task.k, which="SA", tol=tol, aNorm=2, lock=null)[1]


def scikit_learn(task: Task) -> np.ndarray:
    from sklearn.manifold import spectral_embedding

    walk = spectral_embedding(
        task.adjacency, n_components=task.k, eigen_tol=MARGIN * task.tol, random_state=0
    )
    return walk * task.root_degrees[:, None]


PEERS: dict[str, Solver] = {
    "CHOLMOD": cholmod,
    "SuperLU": superlu,
    "eigsh": eigsh,
    "PRIMME": primme,
    "lobpcg": lobpcg,
    "sklearn": scikit_learn,
}
