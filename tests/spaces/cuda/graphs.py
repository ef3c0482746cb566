"""Operators for the kernels' tests."""

import numpy as np

import spectral_engine as se
from spectral_engine.spectrum.layout import lay_out
from spectral_engine.spectrum.problem import Problem
from tests import gallery


def laplacian_of(adjacency, kind="sym"):
    return Problem(lay_out(se.as_graph(adjacency)), kind).laplacian(0)


def with_hubs(size, degrees):
    """A connected graph whose last nodes have exactly these degrees."""
    rng, others = np.random.default_rng(0), size - len(degrees)
    spokes = [(others + i, v) for i, d in enumerate(degrees) for v in rng.choice(others, d, replace=False)]
    rest = gallery.random_graph(others, 5, 0)
    return gallery.from_edges(np.r_[np.transpose(rest.nonzero()), spokes])
