import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from segmentation.cluster.combined import cluster
from segmentation.cluster.kernels.centres import nearest
from segmentation.methods import quality
from segmentation.methods.quality import Quality, assess
from tests.segmentation.cluster.samples import blobs


def judged(X, k):
    def refit(drawn, pool):
        return nearest(X[pool], cluster(X[drawn], None, k).centres)[0]

    labels = cluster(X, None, k).labels
    return labels, assess(X, None, labels, refit, 0)


def test_separation_is_the_silhouette():
    X, _ = blobs(3, gap=4)
    labels, found = judged(X, 3)
    expected = silhouette_samples(X, labels)
    assert found.separation == pytest.approx(expected.mean())
    assert found.segment_separation == pytest.approx([expected[labels == label].mean() for label in range(3)])


def test_a_real_cluster_is_stable_and_slices_of_a_round_cloud_are_not():
    random = np.random.default_rng(0)
    X = np.vstack([random.normal(size=(600, 8)), random.normal(20, 0.1, size=(50, 8))])
    labels, found = judged(X, 4)
    stability = list(found.stability)
    assert stability.pop(labels[-1]) == 1
    assert max(stability) < 0.8


def test_stability_is_the_overlap_with_the_closest_segment():
    X, labels = np.arange(10.0)[:, None], np.repeat([0, 1, 3], [2, 2, 6])
    found = assess(X, None, labels, lambda drawn, pool: np.where(pool < 4, -1, 7), 0)
    assert found.stability == [0.5, 0.5, 0, 1]


def test_row_order_changes_nothing():
    X = np.random.default_rng(0).normal(size=(3_000, 3))
    assert judged(X, 4)[1] == judged(X[::-1], 4)[1]


def test_a_large_table_is_refitted_on_a_bounded_part():
    X, truth = blobs(2, size=quality.MAX_ROWS)

    def refit(drawn, pool):
        assert (len(pool), len(set(drawn) & set(pool))) == (quality.MAX_ROWS, 0.8 * quality.MAX_ROWS)
        return truth[pool]

    assert assess(X, np.ones(len(X)), truth, refit, 0).stability == [1, 1]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2], [0, 0, 1]])
def test_tiny_tables_give_numbers_that_can_be_stored(labels):
    labels = np.array(labels)
    found = assess(np.array([[0.0], [0], [1]]), None, labels, lambda drawn, pool: labels[pool], 0)
    assert Quality.model_validate_json(found.model_dump_json()) == found
    assert -1 <= found.separation <= 1
