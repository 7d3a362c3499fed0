"""KM-AntClust (Mo, Chen, Ma and Su): AntClust whose nests have centres."""

from dataclasses import dataclass

import numpy as np

from segmentation.cluster.kernels.centres import nearest
from segmentation.cluster.kernels.compiled import helper, kernel
from segmentation.cluster.kernels.rows import Objects
from segmentation.cluster.papers.antclust import NO_NEST, NestClusterer, random_pair
from segmentation.cluster.papers.heaps import STRAY, means
from segmentation.cluster.parameters import check_flag


@dataclass(eq=False, repr=False, kw_only=True)
class KMAntClust(NestClusterer):
    """Of two nestmates at odds, the one further from the centre leaves. Strays join the nearest centre.

    Parameters
    ----------
    alpha : float or None, default=None
        The distance at which objects stop being alike. None gives each object its own, from the data.
    meetings : int, default=1000
        Random meetings for each ant. The paper has 60.
    min_share : float, default=0.0
        Nests with less of the weight are dissolved. The paper's 0.06 would erase small segments.
    merge_nests : bool, default=False
        Whether two nests merge when their ants accept each other, as the paper words it. Otherwise only
        the ant of the smaller nest moves, because one chance pair can fuse two clusters.
    join : bool, default=True
        Whether heaps of one kind are joined. If False, each heap that the ants leave is a cluster.
    max_objects : int, default=1000
        A table with more distinct rows is condensed or sampled to this many.
    random_state : int, RandomState or None, default=None
        An integer gives the same result on every run.
    """

    merge_nests: bool = False

    def _meet(self, objects: Objects, accepts: np.ndarray, n_meetings: int, state: np.ndarray) -> np.ndarray:
        nests = np.full(len(accepts), NO_NEST)
        # A last column of ones makes the last of a nest's sums its number of ants.
        points = np.column_stack([objects.points - objects.points[0], np.ones(len(nests))])
        merge_nests = check_flag(self.merge_nests, "merge_nests")
        meet_with_centres(nests, np.zeros_like(points), points, accepts, n_meetings, merge_nests, state)
        return nests

    def _homes(self, objects: Objects, distances: np.ndarray, heaps: np.ndarray) -> np.ndarray:
        held = heaps != STRAY
        centres = means(Objects(objects.points[held], objects.weights[held]), heaps[held])
        return nearest(objects.points, centres)[0]


@helper
def _move(nests: np.ndarray, sums: np.ndarray, points: np.ndarray, ant: int, nest: int) -> None:
    for c in range(points.shape[1]):
        if nests[ant] != NO_NEST:
            sums[nests[ant], c] -= points[ant, c]
        if nest != NO_NEST:
            sums[nest, c] += points[ant, c]
    nests[ant] = nest


@kernel
def meet_with_centres(
    nests: np.ndarray,
    sums: np.ndarray,
    points: np.ndarray,
    accepts: np.ndarray,
    n_meetings: int,
    merge_nests: bool,
    state: np.ndarray,
) -> None:
    """Random meetings. `sums[nest]` adds up the points of a nest's ants, and so gives its centre."""
    for _ in range(n_meetings):
        i, j = random_pair(state, len(nests))
        a, b = nests[i], nests[j]
        if a == b != NO_NEST:
            if i != j and not accepts[i, j]:
                further = 0.0
                for c in range(points.shape[1]):
                    centre = sums[a, c] / sums[a, -1]
                    further += (points[i, c] - centre) ** 2 - (points[j, c] - centre) ** 2
                _move(nests, sums, points, i if further > 0 else j, NO_NEST)
        elif accepts[i, j]:
            if a == b:
                a = 0
                while sums[a, -1] > 0:  # two ants have no nest, so some nest is free
                    a += 1
                _move(nests, sums, points, i, a)
            elif a == NO_NEST or (b != NO_NEST and sums[a, -1] < sums[b, -1]):
                j, a, b = i, b, a
            # Now ant j, of the smaller nest b or of none, goes to nest a.
            _move(nests, sums, points, j, a)
            if merge_nests and b != NO_NEST:
                for ant in range(len(nests)):
                    if nests[ant] == b:
                        _move(nests, sums, points, ant, a)
