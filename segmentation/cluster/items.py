"""Categorical rows as sets of attribute-value pairs, the form that ROCK and COBWEB work on."""

import numpy as np


def item_matrix(X: np.ndarray) -> np.ndarray:
    """(rows, pairs), 1 where a row has a pair. X holds codes; NaN is missing and gives no pair."""
    return np.hstack([column[:, None] == np.unique(column[~np.isnan(column)]) for column in X.T]).astype(
        float
    )
