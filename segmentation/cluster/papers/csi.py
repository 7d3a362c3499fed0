"""CSI (Wu and Shi): ants carry objects about a plane, and judge a place by all that lies within a radius."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils import Tags

from segmentation.cluster.kernels.compiled import helper, kernel
from segmentation.cluster.kernels.randomness import below, uniform
from segmentation.cluster.kernels.rows import Objects
from segmentation.cluster.papers.heaps import HeapClusterer, Likeness, read_heaps
from segmentation.cluster.parameters import check_count, check_number

STEPS_PER_OBJECT = 2_000
STABLE_HEAP = 8  # by default an object stays for good among this many of its nearest
PAPERS_SIDE = 23.5  # in radii: the paper's three planes all have about this area
CROWD = 2  # objects within one radius at the start, at most
STAGES = 10  # alpha shrinks between them
PATIENCE = 1_000  # places tried for one object before it is left anywhere
# Places and likenesses are whole numbers, so that their sums vectorise and still round alike everywhere.
RADIUS = 100
UNIT = 1_024
LIFTED = -2 * RADIUS  # a coordinate that nothing on the plane is near


@dataclass(eq=False, repr=False, kw_only=True)
class CSI(HeapClusterer):
    """f is the sum of 1 - distance / alpha within the radius; an object stays with probability slope * f.

    Parameters
    ----------
    alpha : float or None, default=None
        The distance at which objects stop being alike. None gives each object its own, from the data.
    final_alpha : float or None, default=None
        alpha shrinks to this in ten stages. With None, a derived alpha loses up to a fifth.
    slope : float or None, default=None
        The paper's k, which is 0.1 there. None derives it, since f is far smaller in many dimensions.
    side : float or None, default=None
        Of the square plane, in radii. None is the paper's, or more for many objects.
    n_ants : int, default=6
        How many ants share the plane.
    n_rounds : int or None, default=None
        In a round each ant takes one step. None gives 2,000 steps for each object.
    metric : str, default="euclidean"
        "euclidean", "manhattan", "cosine" or "precomputed". All but the last take sparse rows.
    join : bool, default=True
        Whether heaps of one kind are joined. If False, each heap that the ants leave is a cluster.
    max_objects : int, default=1000
        A table with more distinct rows is condensed or sampled to this many.
    random_state : int, RandomState or None, default=None
        An integer gives the same result on every run.

    Attributes
    ----------
    places_ : (n_objects_, 2), each object's final coordinates in radii. The others are `HeapClusterer`'s.
    """

    final_alpha: float | None = None
    slope: float | None = None
    side: float | None = None
    n_ants: int = 6
    n_rounds: int | None = None
    metric: str = "euclidean"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.metric != "precomputed"
        return tags

    def _gather(self, objects: Objects, likeness: Likeness, state: np.ndarray) -> np.ndarray:
        count, n_ants = self.n_objects_, check_count(self.n_ants, "n_ants", 1, 10_000)
        n_rounds = STEPS_PER_OBJECT * count // n_ants + 1 if self.n_rounds is None else self.n_rounds
        stage_rounds = -(-check_count(n_rounds, "n_rounds") // STAGES)
        # On a crowded plane every place has unlike neighbours, and no heap can start.
        radii = max(PAPERS_SIDE, (np.pi * count / CROWD) ** 0.5) if self.side is None else self.side
        side = int(RADIUS * check_number(radii, "side", 1, 300))
        if self.final_alpha is None:
            last = (likeness.alphas + likeness.kinship) / 2
        else:
            last = np.full(count, check_number(self.final_alpha, "final_alpha", 1e-100, 1e100))
        if self.slope is None:
            neighbours = np.sort(likeness.distances, axis=1)[:, 1 : STABLE_HEAP + 1]
            slope = 1 / float(np.median(np.maximum(1 - neighbours / last[:, None], 0).sum(axis=1)) or 1.0)
        else:
            slope = check_number(self.slope, "slope", 0, 100)

        places = np.random.default_rng(state).integers(side, size=(2, count), dtype=np.int32)
        for alphas in np.linspace(likeness.alphas, last, STAGES):
            terms = whole_terms(likeness.distances, alphas)
            sort_on_plane(places, terms, side, n_ants, stage_rounds, slope, state)
        self.places_ = places.T / RADIUS
        return read_heaps(self.places_, 1.0, likeness)


def whole_terms(distances: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """What object j adds to the swarm similarity of object i, times UNIT."""
    # The floor keeps sums within 32 bits; one such neighbour already outweighs a large heap.
    terms = np.rint(UNIT * np.maximum(1 - distances / alphas[:, None], -400)).astype(np.int32, order="C")
    np.fill_diagonal(terms, 0)
    return terms


@helper
def _swarm_similarity(xs: np.ndarray, ys: np.ndarray, terms: np.ndarray, x: int, y: int) -> float:
    total = np.int32(0)
    for j in range(len(terms)):
        across, down, term = np.int32(xs[j] - x), np.int32(ys[j] - y), terms[j]
        near = np.int32(across * across + down * down) <= RADIUS * RADIUS
        total = np.int32(total + term * near)
    return total / UNIT


@kernel
def sort_on_plane(
    places: np.ndarray,
    terms: np.ndarray,
    side: int,
    n_ants: int,
    n_rounds: int,
    slope: float,
    state: np.ndarray,
) -> None:
    """Each round an empty ant considers a random object, and a laden ant a random place.

    `places` is (2, n). What is still carried at the end goes back to where it was lifted.
    """
    xs, ys = places[0], places[1]
    ants = np.empty((n_ants, 4), np.int64)  # load, places tried, and the x and y that the load came from
    for ant in range(n_ants):
        ants[ant, 0] = -1
    for _ in range(n_rounds):
        for ant in range(n_ants):
            laden = ants[ant, 0] >= 0
            if laden:
                item, x, y = ants[ant, 0], below(state, side), below(state, side)
            else:
                item = below(state, len(terms))
                x, y = xs[item], ys[item]
                if x == LIFTED:
                    continue
            stays = uniform(state) < slope * _swarm_similarity(xs, ys, terms[item], x, y)
            if laden:
                ants[ant, 1] += 1
                if stays or ants[ant, 1] >= PATIENCE:
                    xs[item], ys[item], ants[ant, 0] = x, y, -1
            elif not stays:
                ants[ant, 0], ants[ant, 1], ants[ant, 2], ants[ant, 3] = item, 0, x, y
                xs[item] = LIFTED
    for ant in range(n_ants):
        if ants[ant, 0] >= 0:
            xs[ants[ant, 0]], ys[ants[ant, 0]] = ants[ant, 2], ants[ant, 3]
