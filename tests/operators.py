"""The engine's operator for a connected graph, beside the same operator as a SciPy matrix."""

from scipy import sparse

import spectral_engine as se
from spectral_engine.spectrum.layout import lay_out
from spectral_engine.spectrum.problem import Problem


def operator_of(adjacency):
    """The random-walk Laplacian, in the engine's node order."""
    layout = lay_out(se.as_graph(adjacency))
    adjacency = adjacency[layout.order][:, layout.order]
    matrix = sparse.eye_array(adjacency.shape[0]) - sparse.diags_array(1 / adjacency.sum(axis=1)) @ adjacency
    return Problem(layout, "rw").laplacian(0), matrix.tocsr()
