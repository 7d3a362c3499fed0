"""What the scikit-learn estimators share. The plain functions beside them never import this.

Each estimator is a dataclass of its parameters that keeps scikit-learn's own `repr` and equality.
"""

import warnings
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from segmentation.cluster.kernels.centres import nearest
from segmentation.cluster.kernels.rows import Rows, read_rows


class Clusterer(ClusterMixin, BaseEstimator):
    """An estimator that labels new rows by the nearest of its `cluster_centers_`."""

    cluster_centers_: np.ndarray

    def _validate(self, X: ArrayLike) -> np.ndarray:
        """Note the columns of `fit`'s input. `read_rows` looks for NaN and infinity, and names the cell."""
        return validate_data(self, X, dtype=np.float64, ensure_all_finite=False)

    def _read(self, X: ArrayLike, sample_weight: ArrayLike | None) -> Rows:
        """Check the input of `fit`."""
        return read_rows(self._validate(X), sample_weight)

    def _read_new(self, X: ArrayLike) -> np.ndarray:
        """Check the input of `predict`."""
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _count_clusters(self, wanted: object, scarce: str) -> int:
        found = len(self.cluster_centers_)
        if isinstance(wanted, Integral) and found < int(wanted):
            message = f"Found {found} clusters, not n_clusters={wanted}: there are too few {scarce}."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return found

    def predict(self, X: ArrayLike) -> np.ndarray:
        return nearest(self._read_new(X), self.cluster_centers_)[0]
