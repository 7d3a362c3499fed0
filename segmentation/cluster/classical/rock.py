"""ROCK (Guha, Rastogi and Shim): categorical rows belong together when they share many neighbours."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from segmentation.cluster.classical.agglomeration import Agglomeration
from segmentation.cluster.classical.items import CategoricalClusterer
from segmentation.cluster.parameters import check_n_clusters

HIGHEST_THETA = 0.99  # at 1 the expected number of links is zero
LEFT_OVER = 0.1  # more outliers than this share are a thinly spread group, not exceptions


@dataclass(eq=False, repr=False)
class ROCK(CategoricalClusterer):
    """Merge the clusters with the most links for their size. X holds category codes, NaN where missing.

    Two rows have one link for each neighbour that they share. Memory grows with the square of the rows.

    Parameters
    ----------
    n_clusters : int or None, default=None
        Merging ends at this many clusters besides outliers, or sooner if no links are left. With None it
        ends when every two clusters have fewer links than chance would give them (our addition).
    theta : float or None, default=None
        Rows are neighbours if their Jaccard similarity is at least this. With None, half of the rows get
        √n / 2 neighbours or more. If that leaves many outliers, they are clustered in turn with a theta of
        their own (our addition), and `thetas_` lists them all.
    min_cluster_share : float or None, default=None
        Clusters under this share of the rows are outliers, labelled -1. None is 1%, or √n / 2 rows if more.
    """

    n_clusters: int | None = None
    _: KW_ONLY
    theta: float | None = None
    min_cluster_share: float | None = None

    def fit(self, X: ArrayLike, y: None = None) -> ROCK:
        items = self._items(X)
        check_n_clusters(self.n_clusters or 1, len(items))
        if self.theta is not None and not 0 < self.theta <= HIGHEST_THETA:
            raise ValueError(f"theta must be above 0 and at most {HIGHEST_THETA}, got {self.theta}")
        if self.min_cluster_share is not None and not 0 <= self.min_cluster_share < 1:
            raise ValueError(f"min_cluster_share must be from 0 to below 1, got {self.min_cluster_share}")

        usual = max(0.01, 0.5 / np.sqrt(len(items)))
        share = usual if self.min_cluster_share is None else self.min_cluster_share
        similarity, smallest = jaccard(items), max(2, share * len(items))
        self.labels_, self.thetas_ = np.full(len(items), -1), []
        while len(left := np.flatnonzero(self.labels_ < 0)) > LEFT_OVER * len(items):
            among, found = similarity[np.ix_(left, left)], self.labels_.max() + 1
            reach = np.sort(among, axis=1)[:, -1 - int(np.sqrt(len(left)) / 2)]
            theta = self.theta or float(np.clip(np.median(reach), 0.01, HIGHEST_THETA))
            wanted = self.n_clusters and self.n_clusters - found
            labels = _merge(count_links(among >= theta), theta, wanted, smallest)
            for members in (left[labels == label] for label in range(labels.max() + 1)):
                if not _is_fringe(members, similarity, self.labels_, found):
                    self.labels_[members] = self.labels_.max() + 1
            self.thetas_.append(theta)
            added = self.labels_.max() + 1 - found
            if self.theta or not added or (wanted and added >= wanted):
                break
        return self


def _merge(links: np.ndarray, theta: float, n_clusters: int | None, smallest: float) -> np.ndarray:
    totals = links.sum(axis=1)
    everyone = totals.sum() or 1.0

    def costs(links: np.ndarray, size: np.ndarray, sizes: np.ndarray, total: np.ndarray) -> np.ndarray:
        least = 0 if n_clusters else total * totals / everyone
        return np.where(links > least, -goodness(links, size, sizes, theta), np.inf)

    clusters = Agglomeration(costs(links, np.ones(1), np.ones(1), totals[:, None]))
    # Large clusters first grow in number and then merge. Keep the last stage that has enough of them.
    kept, most = clusters.labels(), 0
    while (merge := clusters.closest())[2] < np.inf:
        a, b, _ = merge
        links[a] = links[:, a] = links[a] + links[b]
        totals[a] += totals[b]
        clusters.merge(
            a, b, costs(links[a], clusters.sizes[[a, b]].sum(keepdims=True), clusters.sizes, totals[a])
        )
        large = min(int(np.sum(clusters.sizes[clusters.alive] >= smallest)), n_clusters or 1)
        if large >= most:
            kept, most = clusters.labels(), large
    is_large = np.bincount(kept) >= smallest
    return np.where(is_large, np.cumsum(is_large) - 1, -1)[kept]


def _is_fringe(members: np.ndarray, similarity: np.ndarray, labels: np.ndarray, earlier: int) -> bool:
    """Whether nearly every one of these rows is more like the same earlier cluster than like its fellows."""
    to_rows = similarity[members]
    to_fellows = (to_rows[:, members].sum(axis=1) - similarity[members, members]) / (len(members) - 1)
    drawn = (to_rows[:, labels == label].mean(axis=1) > to_fellows for label in range(earlier))
    return any(rows.mean() >= 1 - LEFT_OVER for rows in drawn)


def jaccard(items: np.ndarray) -> np.ndarray:
    shared, held = items @ items.T, items.sum(axis=1)
    return shared / np.maximum(held[:, None] + held - shared, 1)


def count_links(neighbours: np.ndarray) -> np.ndarray:
    """How many neighbours each two rows share. A row is its own neighbour."""
    adjacent = neighbours.astype(np.float32)  # exact for counts, and twice as quick
    links = (adjacent @ adjacent).astype(float)
    np.fill_diagonal(links, 0)
    return links


def goodness(links: np.ndarray, size: np.ndarray, other: np.ndarray, theta: float) -> np.ndarray:
    """The links between two clusters, over the number expected if they were one."""
    power = 1 + 2 * (1 - theta) / (1 + theta)
    return links / ((size + other) ** power - size**power - other**power)
