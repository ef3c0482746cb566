"""Real graphs, against reference eigenvalues that were checked with shift-invert ARPACK."""

import csv

import numpy as np
import pytest

import spectral_engine as se
from bench import graphs
from tests.contract import check_vectors

NAMES = ["cnr-2000", "web-NotreDame", "road-FLA", "com-dblp", "mdual", "email-Enron", "web-standin"]


@pytest.mark.parametrize(
    ("name", "k", "filter"),
    [
        *((name, 121, "auto") for name in NAMES),
        ("cnr-2000", 32, "polynomial"),
        ("web-NotreDame", 32, "polynomial"),
    ],
)
def test_reference_eigenvalues(shared_data, name, k, filter):
    with open(shared_data / "graphs" / "eigenvalues.csv") as table:
        expected = np.array([float(row[name]) for row in csv.DictReader(table)])[:k]
    adjacency = graphs.load(name, shared_data / "graphs")
    pairs = se.eigenpairs(adjacency, k, filter=filter)
    np.testing.assert_allclose(pairs.values, expected, atol=1e-5 * expected[-1], rtol=0)
    check_vectors(adjacency, "sym", pairs.values[-32:], pairs.vectors[:, -32:], 1e-4)
