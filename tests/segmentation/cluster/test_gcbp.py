import numpy as np
import pytest

from segmentation.cluster import GCBP
from segmentation.cluster.gcbp import watch
from segmentation.cluster.kernels.grid import EMPTY, find_heaps
from segmentation.metrics import adjusted_rand, purity
from tests.segmentation.cluster.samples import blobs


@pytest.mark.large
@pytest.mark.parametrize("seed", range(4))
def test_ants_build_pure_heaps_and_the_number_of_clusters_is_found(seed):
    X, truth = blobs(4, seed=seed)
    model = GCBP(random_state=seed).fit(X)
    assert model.n_clusters_ == 4
    assert adjusted_rand(truth, model.labels_) > 0.95
    heaps = GCBP(None, random_state=seed).fit(X)
    assert 4 <= heaps.n_clusters_ < len(X) / 3
    assert purity(truth, heaps.labels_) > 0.98


@pytest.mark.large
def test_pheromone_helps_the_ants_sort():
    X, _ = blobs(4)

    def fit(sensitivity):
        models = (
            GCBP(4, n_cycles=100, sensitivity=sensitivity, random_state=seed).fit(X) for seed in range(6)
        )
        return np.mean([model.global_fit_[-1] for model in models])

    assert fit(3.5) > 1.05 * fit(0)


def test_the_grid_holds_each_object_once_and_global_fit_follows_the_formula():
    model = GCBP(random_state=0).fit(blobs(3)[0])
    grid, points = model.grid_, model.objects_
    assert sorted(grid[grid != EMPTY]) == list(range(len(points)))
    likeness = np.zeros(grid.shape)
    for shift in [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]:
        beside = np.roll(grid, shift, axis=(0, 1))
        distances = np.linalg.norm(points[grid] - points[beside], axis=2)
        likeness += np.where((grid != EMPTY) & (beside != EMPTY), 1 - distances / model.alpha_, 0)
    assert model.global_fit_[-1] == pytest.approx((likeness / 9).clip(0).sum())
    assert model.global_fit_[-1] > 5 * model.global_fit_[0]
    assert model.pheromone_[grid != EMPTY].mean() > 2 * model.pheromone_[grid == EMPTY].mean()


def test_taking_pictures_changes_nothing():
    X, _ = blobs(3)
    few, many = (GCBP(n_frames=frames, random_state=0).fit(X) for frames in (2, 50))
    assert len(many.global_fit_) == 50
    assert np.array_equal(few.grid_, many.grid_)


def test_in_every_frame_ants_stand_apart_and_carry_their_loads():
    history = watch(blobs(3, size=500)[0], objects=200, frames=11)
    assert history.places.shape == (11, 200, 2)
    assert history.objects.weights.sum() == pytest.approx(1_500)
    assert (history.loads[1:-1] != EMPTY).any() and (history.loads[-1] == EMPTY).all()
    for places, ants, loads in zip(history.places, history.ants, history.loads, strict=True):
        assert len(np.unique(ants, axis=0)) == len(ants)
        assert np.array_equal(places[loads[loads != EMPTY]], ants[loads != EMPTY])


def test_heaps_join_across_the_edge_but_not_between_unlike_objects():
    places = np.array([[0, 0], [4, 4], [0, 1], [2, 2]], np.int32)
    grid = np.full((5, 5), EMPTY, np.int32)
    grid[tuple(places.T)] = range(4)
    assert find_heaps(grid, places, np.array([[0.0], [0.5], [9], [0]]), 1.0).tolist() == [0, 0, 1, 2]
