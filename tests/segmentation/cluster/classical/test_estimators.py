"""The lecture's methods on cases small enough to solve by hand."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.datasets import make_circles
from sklearn.utils.estimator_checks import check_estimator

from segmentation.cluster import COBWEB, CURE, ROCK, STING, FlexibleLinkage, FuzzyCMeans
from segmentation.cluster.classical.cobweb import grow
from segmentation.cluster.classical.items import item_matrix
from segmentation.cluster.classical.rock import count_links, goodness, jaccard
from segmentation.cluster.classical.sting import in_dense_cells
from segmentation.cluster.kernels.ward import merged_labels
from segmentation.methods import cluster_rows
from segmentation.metrics import adjusted_rand
from segmentation.settings import SegmentSettings

SIX = np.array([[1.0], [2], [5], [7], [9], [10]])
SEEDS = st.integers(0, 10_000)


def groups(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))


@pytest.mark.parametrize(
    ("method", "segments", "expected"),
    [
        ("single", 4, [[0, 1], [2], [3], [4, 5]]),
        ("single", 2, [[0, 1], [2, 3, 4, 5]]),
        ("centroid", 4, [[0, 1], [2], [3], [4, 5]]),
        ("centroid", 3, [[0, 1], [2, 3], [4, 5]]),
        ("centroid", 2, [[0, 1], [2, 3, 4, 5]]),
        *(
            (method, 3, [[0, 1], [2, 3], [4, 5]])
            for method in (
                "complete",
                "average",
                "weighted",
                "median",
                "ward",
                "flexible",
                "flexible-average",
            )
        ),
    ],
)
def test_the_lectures_six_points(method, segments, expected):
    assert groups(cluster_rows(SIX, SegmentSettings(method=method, segments=segments)).labels) == expected


def test_the_lectures_four_points_by_k_means():
    X = np.array([[5.0, 3], [-1, 1], [1, -2], [-3, -2]])
    assert groups(cluster_rows(X, SegmentSettings(method="k-means", segments=2)).labels) == [[0], [1, 2, 3]]


@pytest.mark.parametrize(("mean", "share"), [("equal", 1 / 2), ("by-size", 2 / 3)])
def test_flexible_heights_by_hand(mean, share):
    # {0,1} to 3: 1.25 * (9 + 4) / 2 - 0.25 = 7.875; to 10: 1.25 * (100 + 81) / 2 - 0.25 = 112.875.
    last = 1.25 * (share * 112.875 + (1 - share) * 49) - 0.25 * 7.875
    model = FlexibleLinkage(1, mean=mean).fit([[0], [1], [3], [10]])
    assert model.heights_**2 == pytest.approx([1, 7.875, last])


@pytest.mark.parametrize(("mean", "peer"), [("equal", "weighted"), ("by-size", "average")])
@given(seed=SEEDS)
def test_without_beta_the_flexible_linkages_are_scipys(mean, peer, seed):
    X = np.random.default_rng(seed).normal(size=(25, 2))
    heights = FlexibleLinkage(1, beta=0, mean=mean).fit(X).heights_
    assert heights**2 == pytest.approx(linkage(X, peer, "sqeuclidean")[:, 2])


@given(seed=SEEDS)
def test_ward_on_sized_groups_is_scipys_on_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    X, sizes = rng.normal(size=(15, 2)), rng.integers(1, 6, 15)
    expected = fcluster(linkage(X.repeat(sizes, axis=0), "ward"), 4, "maxclust")
    assert adjusted_rand(expected, merged_labels(cdist(X, X, "sqeuclidean"), sizes, 4).repeat(sizes)) == 1


def test_cure_by_hand():
    model = CURE(2, n_representatives=2, shrink=0.5).fit([[0], [1], [5], [20], [24]])
    # The ends of {0, 1, 5} go halfway to its mean 2, and those of {20, 24} to 22.
    assert sorted(model.prototypes_.ravel()) == [1, 3.5, 21, 23]
    assert groups(model.labels_) == [[0, 1, 2], [3, 4]]
    assert groups(model.predict([[12], [12.5], [0]])) == [[0, 2], [1]]


@given(seed=SEEDS)
def test_cure_with_every_point_unshrunk_is_single_linkage(seed):
    X = np.random.default_rng(seed).normal(size=(30, 2))
    labels = CURE(4, n_representatives=30, shrink=0, outlier_share=0).fit_predict(X)
    assert adjusted_rand(fcluster(linkage(X, "single"), 4, "maxclust"), labels) == 1


def test_cure_follows_long_shapes_and_gives_an_outlier_no_cluster():
    rng = np.random.default_rng(0)
    truth = np.arange(400) % 2
    X = np.r_[np.column_stack([rng.uniform(0, 10, 400), 3 * truth + rng.normal(0, 0.1, 400)]), [[5, 40]]]
    assert adjusted_rand(truth, CURE(2).fit_predict(X)[:400]) == 1


def baskets():
    """The example of ROCK's authors: every three of {1..5}, and every three of {1, 2, 6, 7}."""
    chosen = [*combinations([1, 2, 3, 4, 5], 3), *combinations([1, 2, 6, 7], 3)]
    return chosen, np.array([[1 if item in basket else np.nan for item in range(1, 8)] for basket in chosen])


def test_rock_links_by_hand():
    chosen, X = baskets()
    neighbours = jaccard(item_matrix(X)) >= 0.5
    links, at = count_links(neighbours), chosen.index
    # These pairs are equally similar, but only the first lies within one group. Each row of a pair
    # is a shared neighbour too.
    assert links[at((1, 2, 6)), at((1, 2, 7))] == 5 + 2
    assert links[at((1, 2, 6)), at((1, 2, 3))] == 3 + 2
    assert goodness(7, 1, 1, 0.5) == pytest.approx(7 / (2 ** (5 / 3) - 2))


def test_rock_stops_when_no_links_are_left_and_marks_an_outlier():
    X = np.array([[0, 0, 0], [0, 0, 1], [0, 0, 2], [5, 5, 5], [5, 5, 6], [5, 6, 5], [8, 8, 8]])
    labels = ROCK(1, theta=0.5).fit_predict(X)
    assert groups(labels) == [[0, 1, 2], [3, 4, 5], [6]]
    assert labels[6] == -1


def test_rock_finds_a_thin_group_beside_a_dense_one():
    rng = np.random.default_rng(0)
    X = np.r_[(rng.random((200, 8)) < 0.05), 2 + rng.integers(4, size=(100, 8))]
    model = ROCK(2).fit(X)
    assert model.thetas_[1] < model.thetas_[0]
    assert not set(model.labels_[:200]) & set(model.labels_[200:]) - {-1}
    assert np.mean(model.labels_[200:] >= 0) > 0.8


def test_cobweb_by_hand():
    model = COBWEB(random_state=0).fit([[0, 0], [0, 0], [1, 1], [1, 1]])
    assert groups(model.labels_) == [[0, 1], [2, 3]]
    # Knowing the concept, 2 values of a row are guessed; without it, 1. That gain is shared by 2 concepts.
    assert model.utility_ == pytest.approx((2 - 1) / 2)


def test_cobweb_mends_a_bad_start_by_merging():
    X = np.array([[0, 0, 0, 0], [0, 0, 0, 1], [1, 1, 1, 2], [0, 0, 0, 0], [0, 0, 0, 1], [1, 1, 1, 2]])
    root = grow(item_matrix(X), np.arange(6))  # the first two rows start as separate concepts
    assert sorted(sorted(child.rows) for child in root.children) == [[0, 1, 3, 4], [2, 5]]


@given(seed=SEEDS)
def test_each_cobweb_concept_is_the_sum_of_its_children(seed):
    items = item_matrix(np.random.default_rng(seed).choice([0, 1, 2, np.nan], (30, 3)))
    waiting = [grow(items, np.arange(30))]
    assert sorted(waiting[0].rows) == list(range(30))
    for concept in waiting:
        assert np.array_equal(concept.counts, items[concept.rows].sum(axis=0))
        if concept.children:
            assert sorted(row for child in concept.children for row in child.rows) == sorted(concept.rows)
        else:
            assert len(np.unique(items[concept.rows], axis=0)) == 1
        waiting += concept.children


def test_sting_by_hand():
    # Two dense cells that meet at a corner, a lone row, and a dense cell apart.
    X = [[0, 0], [0.5, 0.5], [1.2, 1.2], [1.8, 1.5], [2.5, 2.5], [3.1, 3.1], [3.9, 3.9]]
    assert STING(cell_size=1, min_count=2).fit_predict(X).tolist() == [0, 0, 0, 0, -1, 1, 1]


@given(seed=SEEDS, least=st.integers(1, 5))
def test_stings_descent_finds_what_a_scan_of_the_bottom_layer_finds(seed, least):
    cells = np.random.default_rng(seed).geometric(0.3, (60, 2))
    expected = [row for row, cell in enumerate(cells) if (cells == cell).all(axis=1).sum() >= least]
    assert in_dense_cells(cells, least).tolist() == expected


def test_sting_tells_a_ring_from_its_middle():
    X, truth = make_circles(1000, noise=0.04, factor=0.3, random_state=0)
    assert adjusted_rand(truth, cluster_rows(X, SegmentSettings(method="sting")).labels) == 1


def test_fuzzy_c_means_settles_where_both_of_its_equations_hold():
    model = FuzzyCMeans(2, m=2, random_state=0).fit(SIX)
    closeness = 1 / cdist(SIX, model.cluster_centers_, "sqeuclidean")
    assert model.memberships_ == pytest.approx(closeness / closeness.sum(axis=1, keepdims=True))
    pull = model.memberships_**2
    assert model.cluster_centers_ == pytest.approx(pull.T @ SIX / pull.sum(axis=0)[:, None], abs=0.01)


def test_sting_without_a_dense_cell_finds_only_outliers():
    assert STING(cell_size=0.5).fit_predict(SIX).tolist() == [-1] * 6


NOT_APPLICABLE = {
    "ROCK": {"check_clustering": "its blobs are not categories"},
    "COBWEB": {"check_clustering": "its blobs are not categories"},
    "FuzzyCMeans": {"check_sample_weight_equivalence_on_dense_data": "the starts differ, as in KMeans"},
}


@pytest.mark.large
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [CURE(3), FlexibleLinkage(3), FuzzyCMeans(3), ROCK(), COBWEB(n_init=1), STING()],
    ids=lambda estimator: type(estimator).__name__,
)
def test_scikit_learns_conventions(estimator):
    check_estimator(estimator, expected_failed_checks=NOT_APPLICABLE.get(type(estimator).__name__))
