"""Categorical rows as sets of attribute-value pairs, the form that ROCK and COBWEB work on."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data


class CategoricalClusterer(ClusterMixin, BaseEstimator):
    """An estimator whose X holds category codes, NaN where missing."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = True
        return tags

    def _items(self, X: ArrayLike) -> np.ndarray:
        return item_matrix(validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan"))


def item_matrix(X: np.ndarray) -> np.ndarray:
    """(rows, pairs), 1 where a row has a pair. X holds codes; NaN is missing and gives no pair."""
    return np.hstack([column[:, None] == np.unique(column[~np.isnan(column)]) for column in X.T]).astype(
        float
    )
