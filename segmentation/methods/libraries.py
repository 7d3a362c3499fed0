"""The classical methods, as thin entries over libraries. Keyword arguments are the user's parameters."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, squareform
from sklearn import config_context
from sklearn.cluster import DBSCAN, OPTICS, Birch, KMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.mixture import BayesianGaussianMixture

from segmentation.cluster.kernels.ward import merged_labels
from segmentation.methods.task import Found, Task

Share = Annotated[float, Field(gt=0, lt=1)]
Neighbours = Annotated[int, Field(ge=2)]


def k_means(task: Task, *, n_init: PositiveInt = 10, max_iter: PositiveInt = 300) -> Found:
    model = KMeans(task.segments, n_init=n_init, max_iter=max_iter, random_state=task.seed)
    return Found.centres(model.fit(task.points, sample_weight=task.weights).cluster_centers_)


def k_medoids(task: Task, *, n_init: PositiveInt = 3, max_iter: PositiveInt = 100) -> Found:
    import kmedoids

    matrix, rng = task.dissimilarities(), np.random.RandomState(task.seed)
    # On several threads the library's result varies from run to run.
    runs = [
        kmedoids.fasterpam(matrix, task.segments, max_iter, random_state=rng, n_cpu=1) for _ in range(n_init)
    ]
    return Found.centres(task.points[min(runs, key=lambda run: run.loss).medoids])


def hierarchical(task: Task, *, linkage: str) -> Found:
    tree = hierarchy.linkage(squareform(task.dissimilarities(), checks=False), linkage)
    # Cut by the order of the merges. Their heights can tie, or even fall under the centroid methods.
    tree[:, 2] = np.arange(len(tree))
    return Found(task.points, hierarchy.fcluster(tree, task.segments, "maxclust"))


def birch(task: Task, *, threshold: PositiveFloat | None = None, branching_factor: Neighbours = 50) -> Found:
    """Without a threshold, the leaves shrink until there are enough of them to group."""
    assert task.segments
    radius = threshold or 0.5 * np.sqrt(task.points.var(axis=0).sum())
    enough = min(max(100, 10 * task.segments), len(np.unique(task.points, axis=0)))
    for _ in range(30):
        model = Birch(threshold=radius, branching_factor=branching_factor, n_clusters=None)
        leaves = model.set_params(compute_labels=False).fit(task.points).subcluster_centers_
        if threshold or len(leaves) >= enough:
            break
        radius *= 0.7
    if len(leaves) > 5000:
        raise ValueError(f"threshold={radius:g} leaves {len(leaves)} subclusters, over the limit of 5000")
    return _grouped(leaves, task)


def dbscan(
    task: Task,
    *,
    eps: PositiveFloat | None = None,
    min_samples: Neighbours | None = None,
    min_cluster_share: Share = 0.01,
) -> Found:
    """Without eps, nine rows in ten are core points."""
    matrix = task.dissimilarities()
    neighbours = min_samples or _neighbours(task)
    if eps is None:
        reach = np.sort(matrix, axis=1)[:, min(neighbours, len(matrix)) - 1]
        eps = max(float(np.quantile(reach, 0.9)), np.finfo(float).tiny)
    labels = DBSCAN(eps, min_samples=neighbours, metric="precomputed").fit_predict(matrix)
    return Found(task.points, _without_small(labels, min_cluster_share))


def optics(
    task: Task, *, min_samples: Neighbours | None = None, xi: Share = 0.05, min_cluster_share: Share = 0.05
) -> Found:
    """Clusters are the valleys of the reachability plot whose walls rise by the share xi."""
    model = OPTICS(
        min_samples=min_samples or _neighbours(task),
        metric="precomputed",
        xi=xi,
        min_cluster_size=min_cluster_share,
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):  # or it checks at every row
        return Found(task.points, model.fit_predict(task.dissimilarities()))


def mixture(
    task: Task,
    *,
    max_components: Annotated[int, Field(ge=2, le=100)] = 10,
    covariance_type: Literal["full", "tied", "diag", "spherical"] = "diag",
    max_iter: PositiveInt = 500,
) -> Found:
    """Diagonal covariances by default, since AutoClass takes the attributes to be independent."""
    model = BayesianGaussianMixture(
        n_components=task.segments or min(max_components, len(np.unique(task.points, axis=0))),
        covariance_type=covariance_type,
        max_iter=max_iter,
        random_state=task.seed,
    )
    labels = model.fit_predict(task.points)
    return Found(task.points, labels if task.segments else _without_small(labels, 0.01))


def self_organising_map(
    task: Task,
    *,
    side: Annotated[int, Field(ge=2, le=50)] | None = None,
    steps: PositiveInt = 20_000,
    learning_rate: Share = 0.5,
) -> Found:
    """A square map whose nodes are then grouped into the segments."""
    from minisom import MiniSom

    assert task.segments
    side = side or max(10, int(2 * np.sqrt(task.segments)))
    columns = task.points.shape[1]
    som = MiniSom(
        side,
        side,
        columns,
        sigma=side / 4,
        learning_rate=learning_rate,
        sigma_decay_function="linear_decay_to_one",
        random_seed=task.seed,
    )
    som.random_weights_init(task.points)
    som.train(task.points, steps, random_order=True)
    return _grouped(som.get_weights().reshape(-1, columns), task)


def _grouped(nodes: np.ndarray, task: Task) -> Found:
    """Group a summary of the points by Ward's rule, each node counting for the points nearest to it."""
    assert task.segments
    used, hits = np.unique(pairwise_distances_argmin(task.points, nodes), return_counts=True)
    nodes = nodes[used]
    return Found(nodes, merged_labels(cdist(nodes, nodes, "sqeuclidean"), hits, task.segments))


def _neighbours(task: Task) -> int:
    """Twice the number of columns is the usual advice; a small table cannot afford it."""
    rows, columns = task.points.shape
    return max(2, min(max(5, 2 * columns), 20, rows // 10))


def _without_small(labels: np.ndarray, share: float) -> np.ndarray:
    """Clusters under this share of the rows become noise."""
    sizes = np.bincount(labels + 1)
    return np.where(sizes[labels + 1] < share * len(labels), -1, labels)
