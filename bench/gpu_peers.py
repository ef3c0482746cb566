"""The GPU solvers that users would pick instead. Each starts and ends in host memory, as ours does."""

import numpy as np
from scipy import sparse

from .measure import Solver, Task
from .peers import MARGIN, random_start, without_lowest


def _flipped(task: Task, about: float) -> sparse.csr_array:
    """about − L, whose largest eigenvalues are the wanted ones."""
    return about * sparse.eye_array(task.adjacency.shape[0], format="csr") - task.laplacian()


def _allowed_residual(task: Task) -> float:
    return MARGIN * task.tol * task.last_value


def cupy_eigsh(task: Task) -> np.ndarray:
    """Eigenvalues near 1 make CuPy 14.2's absolute tolerance and 14.3's relative one agree."""
    import cupy
    from cupyx.scipy.sparse import csr_matrix, linalg

    options = {"which": "LA", "tol": _allowed_residual(task), "v0": cupy.asarray(random_start(task))}
    values, vectors = linalg.eigsh(csr_matrix(_flipped(task, 1)), task.k + 1, **options)
    return without_lowest(-values.get(), vectors.get())


def cupy_lobpcg(task: Task) -> np.ndarray:
    import cupy
    from cupyx.scipy.sparse import csr_matrix, linalg

    start, null = cupy.asarray(random_start(task, task.k)), cupy.asarray(task.root_degrees[:, None])
    options = {"tol": _allowed_residual(task), "maxiter": 100_000, "largest": False}
    return linalg.lobpcg(csr_matrix(task.laplacian()), start, Y=null, **options)[1].get()


def torch_lobpcg(task: Task, device: str = "cuda") -> np.ndarray:
    """Its tolerance is relative to ‖A‖ + λ, which is below 4."""
    import torch

    flipped = _flipped(task, 2).sorted_indices()
    matrix = torch.sparse_csr_tensor(
        flipped.indptr, flipped.indices, flipped.data, flipped.shape, device=device
    )
    start = torch.as_tensor(random_start(task, task.k + 1), device=device)
    values, vectors = torch.lobpcg(matrix, X=start, niter=-1, tol=_allowed_residual(task) / 4, largest=True)
    return without_lowest(-values.cpu().numpy(), vectors.cpu().numpy())


PEERS: dict[str, Solver] = {
    "CuPy eigsh": cupy_eigsh,
    "CuPy lobpcg": cupy_lobpcg,
    "torch.lobpcg": torch_lobpcg,
}
