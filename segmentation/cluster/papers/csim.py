"""CSIM: CSI finds the number of clusters and their first centres, and k-means finishes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from segmentation.cluster.kernels.centres import MAX_STEPS, polish
from segmentation.cluster.kernels.rows import Objects, read_rows
from segmentation.cluster.papers.csi import CSI
from segmentation.cluster.papers.heaps import means, renumbered


class CSIM(CSI):
    """A row belongs to the nearest centre. The constructor is `CSI`'s, with `metric` "euclidean" or "cosine".

    For documents, pass their TF-IDF matrix, sparse or dense, with metric="cosine". The centres are
    then means of rows of unit length. `heaps_` and `object_labels_` describe the CSI stage.
    """

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self._closest(self._table(X, reset=False), self.cluster_centers_)

    def _table(self, X: ArrayLike, reset: bool) -> Any:
        if self.metric not in ("euclidean", "cosine"):
            raise ValueError(f"metric must be 'euclidean' or 'cosine', got {self.metric!r}.")
        table = super()._table(X, reset)
        return normalize(table) if self.metric == "cosine" else table

    def _finish(
        self, table: Any, weights: np.ndarray, objects: Objects, distances: np.ndarray, labels: np.ndarray
    ) -> None:
        self.object_labels_, centres = labels, means(objects, labels)
        if self._is_plain(table):
            centres = polish(read_rows(table, weights), centres)
        else:
            order = np.lexsort((weights, self._hashes(table)))  # sums then round alike for any row order
            order = order[weights[order] > 0]
            centres = self._settle(Objects(table[order], weights[order]), centres)
        self.cluster_centers_ = centres[np.unique(self._closest(table, centres)[weights > 0])]
        self.labels_ = self._closest(table, self.cluster_centers_)

    def _settle(self, rows: Objects, centres: np.ndarray) -> np.ndarray:
        """Lloyd's iteration for what `polish` cannot take: sparse rows, and angles."""
        for _ in range(MAX_STEPS):
            before, centres = centres, means(rows, renumbered(self._closest(rows.points, centres)))
            if np.array_equal(before, centres):
                break
        return centres
