"""AntClust (Labroche, Monmarché and Venturini): each object is an ant, and nests form as ants meet."""

from dataclasses import dataclass

import numpy as np

from segmentation.cluster.kernels.compiled import helper, kernel
from segmentation.cluster.kernels.randomness import uniform
from segmentation.cluster.kernels.rows import Objects
from segmentation.cluster.papers.heaps import HeapClusterer, Likeness
from segmentation.cluster.parameters import check_count, check_number

NO_NEST = -1
RATE = 0.2  # how far one meeting moves an ant's estimates


@dataclass(eq=False, repr=False, kw_only=True)
class NestClusterer(HeapClusterer):
    """What AntClust and KM-AntClust share."""

    meetings: int = 1_000
    min_share: float = 0.0

    _reach = 3.0  # an ant accepts only those within about two thirds of its alpha

    def _gather(self, objects: Objects, likeness: Likeness, state: np.ndarray) -> np.ndarray:
        check_number(self.min_share, "min_share", 0, 1)
        n_meetings = self.n_objects_ * check_count(self.meetings, "meetings", 1, 10**6)
        nests = self._meet(objects, acceptance(likeness.distances, likeness.alphas), n_meetings, state)
        # Each ant without a nest is a heap of its own.
        return np.where(nests == NO_NEST, -1 - np.arange(len(nests)), nests)

    def _large_enough(self, counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return super()._large_enough(counts, shares) & (shares >= self.min_share)

    def _meet(self, objects: Objects, accepts: np.ndarray, n_meetings: int, state: np.ndarray) -> np.ndarray:
        nests = np.full(len(accepts), NO_NEST)
        meet(nests, np.zeros(len(nests)), np.zeros(len(nests)), accepts, n_meetings, state)
        return nests


@dataclass(eq=False, repr=False, kw_only=True)
class AntClust(NestClusterer):
    """Similarity is 1 - distance / alpha, never below 0. The paper's has the largest distance for alpha.

    Parameters
    ----------
    alpha : float or None, default=None
        The distance at which objects stop being alike. None gives each object its own, from the data.
    meetings : int, default=1000
        Random meetings for each ant. The paper has 60.
    min_share : float, default=0.0
        Nests with less of the weight are dissolved. The paper's 0.06 would erase small segments.
    metric : str, default="euclidean"
        "euclidean", "manhattan", "cosine" or "precomputed".
    join : bool, default=True
        Whether heaps of one kind are joined. If False, each heap that the ants leave is a cluster.
    max_objects : int, default=1000
        A table with more distinct rows is condensed or sampled to this many.
    random_state : int, RandomState or None, default=None
        An integer gives the same result on every run.
    """

    metric: str = "euclidean"


def acceptance(distances: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """Which pairs accept each other. Each ant's template is midway between its mean and best similarity."""
    similarity = np.maximum(1 - distances / alphas[:, None], 0)
    np.fill_diagonal(similarity, 0)
    templates = (similarity.sum(axis=1) / max(len(distances) - 1, 1) + similarity.max(axis=1)) / 2
    accepts = similarity > templates[:, None]
    return np.ascontiguousarray(accepts & accepts.T)


@helper
def random_pair(state: np.ndarray, count: int) -> tuple[np.uint32, np.uint32]:
    """Two ants from one random number. Unsigned, so that indexing with them checks no sign."""
    mark = uniform(state) * count
    first = np.uint32(mark)
    return first, np.uint32((mark - first) * count)


@kernel
def meet(
    nests: np.ndarray,
    size: np.ndarray,
    welcome: np.ndarray,
    accepts: np.ndarray,
    n_meetings: int,
    state: np.ndarray,
) -> None:
    """Random meetings. Each ant estimates its nest's `size` (M) and its own `welcome` there (M+)."""
    for meeting in range(n_meetings):
        i, j = random_pair(state, len(nests))
        if nests[i] == nests[j] != NO_NEST:
            if i == j:
                continue
            for ant in (i, j):
                size[ant] += RATE * (1 - size[ant])
                welcome[ant] += RATE * (accepts[i, j] - welcome[ant])
            if not accepts[i, j]:
                loser = i if welcome[i] < welcome[j] else j
                nests[loser], size[loser], welcome[loser] = NO_NEST, 0.0, 0.0
        elif accepts[i, j]:
            if nests[i] == NO_NEST or nests[j] == NO_NEST:
                nests[i] = nests[j] = meeting if nests[i] == nests[j] else max(nests[i], nests[j])
            else:
                size[i] *= 1 - RATE
                size[j] *= 1 - RATE
                nests[i] = nests[j] = nests[j] if size[i] < size[j] else nests[i]
