"""SciPy behind the signatures that CuPy 14.2 and 14.3 share, for the benchmark's peers."""

from types import SimpleNamespace

import cupy
import numpy as np
from scipy.sparse import linalg as host


def _on_device(*arrays):
    return [cupy.asarray(np.ascontiguousarray(array)) for array in arrays]


class csr_matrix:
    def __init__(self, matrix):
        self.matrix = matrix

    def __matmul__(self, block):
        return cupy.asarray(self.matrix @ block.memory)


def _eigsh(a, k, *, which, v0, tol):
    return _on_device(*host.eigsh(a.matrix, k, which=which, v0=v0.memory, tol=tol))


def _lobpcg(A, X, *, Y, tol, maxiter, largest):
    return _on_device(*host.lobpcg(A.matrix, X.memory, Y=Y.memory, tol=tol, maxiter=maxiter, largest=largest))


linalg = SimpleNamespace(eigsh=_eigsh, lobpcg=_lobpcg)
