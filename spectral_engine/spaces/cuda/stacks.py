"""Stacks of small symmetric matrices, solved by cuSOLVER's batched Jacobi method."""

import cupy
import numpy as np

from .runtime import upload


def lowest_on_device(matrices: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues of each matrix, and its first `count` eigenvectors as columns, back on the host."""
    values, vectors = cupy.linalg.eigh(upload(matrices, np.float64))
    return values.get(), vectors[:, :, :count].get()
