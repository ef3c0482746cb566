"""The estimator beside scikit-learn's own."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import manifold
from sklearn.cluster import KMeans
from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import spectral_engine as se
from spectral_engine.estimator import SpectralEmbedding
from tests import gallery

POINTS, LABELS = make_moons(500, noise=0.05, random_state=0)
AFFINITY = rbf_kernel(POINTS, gamma=30)
DIRECTED = sparse.csr_matrix(sparse.triu(gallery.reweighted(gallery.random_graph(60, 5, 0), 1, 0)))


@pytest.mark.filterwarnings("ignore:Array is not symmetric")
@pytest.mark.parametrize("matrix", [AFFINITY, DIRECTED], ids=["dense", "directed"])
def test_it_gives_scikit_learns_embedding(matrix):
    expected = manifold.SpectralEmbedding(3, affinity="precomputed", random_state=0).fit_transform(matrix)
    found = SpectralEmbedding(3, affinity="precomputed", random_state=0).fit_transform(matrix)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_components_stay_apart_in_a_clustering_pipeline():
    graph = gallery.union(gallery.clique(5), gallery.cycle(9), gallery.path(7))
    found = make_pipeline(SpectralEmbedding(2), KMeans(3, n_init=3, random_state=0)).fit_predict(graph)
    assert adjusted_rand_score(np.repeat([0, 1, 2], [5, 9, 7]), found) == 1


def test_cross_validation_embeds_the_held_out_samples():
    pipeline = make_pipeline(SpectralEmbedding(2), StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, AFFINITY, LABELS, cv=3).min() > 0.99


def test_a_fitted_samples_own_affinities_give_its_row_and_none_give_zeros():
    estimator = SpectralEmbedding(3).fit(graph := DIRECTED + DIRECTED.T)
    np.testing.assert_allclose(estimator.transform(graph), estimator.embedding_, atol=1e-12)
    assert not estimator.transform(np.zeros((1, 60))).any()


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks():
    why = "fit ignores a sample's affinity to itself, and transform cannot tell which that is"
    expected = dict.fromkeys(["check_transformer_general", "check_transformer_data_not_an_array"], why)
    results = check_estimator(SpectralEmbedding(), expected_failed_checks=expected, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize(
    ("options", "matrix", "message"),
    [
        ({"affinity": "rbf"}, AFFINITY, "not supported"),
        ({}, AFFINITY[:5], "square"),
        ({}, -AFFINITY, "Negative"),
        ({"n_components": 3}, np.ones((3, 3)), "from 1 to 2"),
    ],
)
def test_mistakes_are_named(options, matrix, message):
    with pytest.raises(se.InputError, match=message):
        SpectralEmbedding(**options).fit(matrix)
