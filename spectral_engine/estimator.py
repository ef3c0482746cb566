"""A scikit-learn estimator. Importing this module imports scikit-learn."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from .encoding.extension import extended_vectors
from .errors import InputError
from .graph import Graph
from .options import Device
from .spectrum import eigenpairs

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data
except ImportError as error:
    raise ImportError(
        f'the estimator needs scikit-learn ({error}); install it with `pip install ".[learn]"` in a clone '
        "of spectral-engine"
    ) from None

_FAINTEST = 1e-90  # of the largest affinity. A Gaussian kernel's tail is raised to it, for the solver


class SpectralEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Stands in for `sklearn.manifold.SpectralEmbedding(affinity="precomputed")`, and adds `transform`.

    It keeps scikit-learn's conventions: the affinities' mean over both directions, random-walk vectors
    after exactly one null vector, and each column's largest entry positive. `eigen_tol` is `tol`.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        affinity: str = "precomputed",
        random_state: Any = 0,
        eigen_tol: float | str = "auto",
        device: Device = "auto",
    ) -> None:
        self.n_components = n_components
        self.affinity = affinity
        self.random_state = random_state
        self.eigen_tol = eigen_tol
        self.device = device

    def fit(self, X: Any, y: Any = None) -> Self:
        """Solve for a square matrix of affinities, dense or sparse."""
        if self.affinity != "precomputed":
            raise InputError(
                f"affinity={self.affinity!r} is not supported; put sklearn.neighbors.KNeighborsTransformer("
                "mode='connectivity') before this step, and use 'precomputed'"
            )
        X = self._checked(X, ensure_min_samples=2)
        n, k = X.shape[0], self.n_components
        if X.shape != (n, n):
            raise InputError(f"X has shape {X.shape}; affinities between the samples form a square matrix")
        if not isinstance(k, int | np.integer) or not 0 < k < n:
            raise InputError(f"n_components={k!r} must be a whole number from 1 to {n - 1:,}")
        pairs = eigenpairs(
            _graph_of(X),
            band=(2, k + 1),
            include_zero=True,
            laplacian="rw",
            tol=1e-6 if self.eigen_tol == "auto" else self.eigen_tol,  # type: ignore[arg-type]
            seed=check_random_state(self.random_state).randint(2**31 - 1),
            device=self.device,
        )
        largest = pairs.vectors[abs(pairs.vectors).argmax(axis=0), np.arange(k)]
        self.embedding_, self.eigenvalues_ = pairs.vectors * np.sign(largest), pairs.values
        self.affinity_matrix_, self._n_features_out = X, k
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).embedding_

    def transform(self, X: Any) -> np.ndarray:
        """Rows for new samples, from their affinities to the fitted ones. With none, a row is zero."""
        check_is_fitted(self)
        return extended_vectors(self._checked(X, reset=False), self.embedding_, self.eigenvalues_, "rw")

    def _checked(self, X: Any, **options: Any) -> Any:
        try:
            X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, **options)
            check_non_negative(X, type(self).__name__)
        except ValueError as error:
            raise InputError(str(error)) from None
        return X

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def _graph_of(affinities: Any) -> Graph:
    graph = Graph.from_adjacency((affinities + affinities.T) / 2)
    if graph.weights is None:
        return graph
    return replace(graph, weights=graph.weights.clip(_FAINTEST * graph.weights.max()))
