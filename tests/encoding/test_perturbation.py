"""Perturbed eigenvectors are still eigenvectors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spectral_engine as se
from tests import gallery
from tests.contract import check_contract, check_vectors


@given(st.floats(0, 1), st.floats(0, 1), st.sampled_from(["all", "each"]), st.integers(0, 99))
def test_the_contract_still_holds(flip, rotation, components, seed):
    graph = gallery.union(gallery.cycle(6), gallery.star(4), gallery.path(3))
    pairs = se.eigenpairs(graph, k=7, components=components)
    check_contract(graph, se.perturb(pairs, flip=flip, rotation=rotation, seed=seed))


def test_each_graph_of_a_batch_gets_its_own_draw():
    batch = se.eigenpairs_batch([gallery.cycle(6)] * 2 + [gallery.path(3)], k=4)
    turned = se.perturb(batch, rotation=1, seed=0)
    assert np.abs(turned[0].vectors - turned[1].vectors).max() > 0.1
    assert np.array_equal(turned[2].vectors, batch[2].vectors)  # simple eigenvalues, then padding
    assert np.array_equal(se.perturb(batch, rotation=1, seed=0).vectors, turned.vectors)
    residuals = check_vectors(gallery.cycle(6), "sym", turned[0].values, turned[0].vectors, 1e-13)
    assert np.all(residuals <= turned[0].residuals + 1e-15)


def test_draws_have_the_stated_distributions():
    values, mask = np.tile([1.0, 2, 2, 2], (4000, 1)), np.ones((4000, 4), bool)
    assert np.array_equal(se.random_bases(values, mask)[0], np.eye(4))
    signs = se.random_bases(values, mask, flip=0.2, seed=0).diagonal(axis1=1, axis2=2)
    assert np.mean(signs == -1) == pytest.approx(0.2, abs=0.02)
    haar = se.random_bases(values, mask, rotation=1, seed=0)[:, 1:, 1:]
    for power, moment in enumerate([0, 1 / 3, 0, 1 / 5], 1):  # in three dimensions, entries are uniform
        np.testing.assert_allclose(np.mean(haar**power, axis=0), moment, atol=0.04)
    assert 0 < np.abs(se.random_bases(values, mask, rotation=0.01, seed=0) - np.eye(4)).max() < 0.1


def test_mistakes_are_named():
    with pytest.raises(se.InputError, match="flip=2"):
        se.perturb(se.eigenpairs(gallery.path(3), k=1), flip=2)
    with pytest.raises(se.InputError, match="takes eigenpairs"):
        se.perturb(se.embed(gallery.path(3), k=1), flip=1)
