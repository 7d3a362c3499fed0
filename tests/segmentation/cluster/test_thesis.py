import numpy as np
import pytest

from segmentation.cluster import GCBP, PCBP, CombinedClustering, thesis
from segmentation.cluster.kernels.rows import Objects
from segmentation.metrics import adjusted_rand, xi
from tests.segmentation.cluster.samples import blobs

TABLE_3_1 = np.array(
    [
        [0.44, 0.05, 0.77, 0.41, 0.72, 0.97, 0.18, 0.42, 0.14, 0.98],
        [0.28, 0.42, 0.31, 0.99, 0.83, 0.42, 0.80, 0.02, 0.62, 0.03],
    ]
).T


@pytest.mark.parametrize("radius", [0.35, None])
def test_table_3_1(radius):
    """Plain k-means (no radius) gives the same from these starts, so the example shows no advantage."""
    labels = PCBP(3, radius=radius, threshold=0.4, init=TABLE_3_1[[1, 4, 7]]).fit(TABLE_3_1).labels_
    assert (labels + 1).tolist() == [3, 1, 3, 2, 2, 3, 1, 3, 1, 3]
    assert xi(TABLE_3_1, labels) == pytest.approx(0.593946, abs=1e-6)


def test_a_point_beyond_the_radius_moves_no_centre_but_gets_a_label():
    model = PCBP(2, radius=2, init=[[0], [10]]).fit([[0], [1], [10], [11], [50]])
    assert model.cluster_centers_.tolist() == [[0.5], [10.5]]
    assert model.labels_.tolist() == [0, 0, 1, 1, 1]


def test_a_point_torn_between_centres_moves_none():
    def centres(threshold):
        model = PCBP(2, radius=6, threshold=threshold, init=[[0], [10]]).fit([[0], [4.5], [10]])
        return model.cluster_centers_.ravel().tolist()

    assert centres(0.4) == [2.25, 10]
    assert centres(0.6) == [0, 10]  # 4.5 would join the first with probability 0.55


def test_the_radius_is_the_printed_one_on_the_unit_square():
    points = np.random.default_rng(0).random((20_000, 2))
    assert thesis.scaled_radius(Objects(points, np.ones(20_000))) == pytest.approx(0.35, rel=0.01)


@pytest.mark.large
def test_the_preset_puts_every_row_on_the_printed_grid():
    X = np.repeat(blobs(4, size=250)[0], 2, axis=0)
    model = GCBP(4, preset="thesis", random_state=0).fit(X)
    assert (model.n_objects_, model.grid_.shape) == (2_000, (200, 200))
    assert (model.history_.ants.shape[1], model.history_.rounds[-1]) == (400, 10_000)


@pytest.mark.large
def test_the_preset_finds_clear_clusters_in_any_row_order():
    X, truth = blobs(3, size=60)
    model = CombinedClustering(3, preset="thesis", random_state=0).fit(X)
    assert model.representatives_.shape == (50, 3)
    assert adjusted_rand(truth, model.labels_) > 0.95
    assert np.array_equal(model.labels_[::-1], model.fit(X[::-1]).labels_)
