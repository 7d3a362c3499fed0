import numpy as np
import pytest
from sklearn.datasets import load_iris

from segmentation.cluster.papers.igka import IGKA, cross, kmeans_step, match_genes, mutate, select
from support.points import TWENTY_POINTS


def test_the_twenty_points_of_the_thesis():
    model = IGKA(2, random_state=0).fit(TWENTY_POINTS)
    assert (model.labels_ == model.labels_[0]).tolist() == [True] * 9 + [False] * 11
    assert model.inertia_ == pytest.approx(6.5 + 16.590909)


@pytest.mark.parametrize(("k", "optimum"), [(3, 78.851), (4, 57.228), (5, 46.446)])
def test_reaches_the_proven_optimum_on_iris_and_never_loses_its_best(k, optimum):
    model = IGKA(k, random_state=0).fit(load_iris().data)
    assert model.inertia_ == pytest.approx(optimum, rel=1e-3)
    assert (np.diff(model.history_) <= 0).all()


def test_stops_at_either_limit():
    assert len(IGKA(2, patience=3, random_state=0).fit(TWENTY_POINTS).history_) == 4
    assert len(IGKA(2, n_generations=7, random_state=0).fit(TWENTY_POINTS).history_) == 8


def test_selection_follows_the_fitness():
    costs = np.tile([0.0, 3.0], 5_000)  # fitness 1 and 1/4
    assert np.mean(select(costs, costs, np.random.default_rng(0)) == 0) == pytest.approx(0.8, abs=0.02)


def test_each_gene_in_turn_takes_the_nearest_that_is_left():
    second = np.array([[20.0], [-5.0], [0.9]])
    match_genes(np.array([[0.0], [1.0], [2.0]]), second)
    assert second.ravel().tolist() == [0.9, -5, 20]


def test_crossover_blends_matched_genes_and_keeps_their_sum():
    population = np.tile([[[0.0], [10.0]], [[12.0], [2.0]]], (50, 1, 1))
    cross(population, 1.0, np.random.default_rng(0))
    first, second = population[::2, :, 0], population[1::2, :, 0]
    np.testing.assert_allclose(first + second, np.tile([2, 22], (50, 1)))
    assert ((first[:, 1] > 10) & (first[:, 1] < 12)).all()
    assert 10 < (first[:, 0] == 0).sum() < 40  # a gene before the crossing point stays


def test_mutation_strikes_at_its_rate_within_the_range():
    population = np.zeros((1_000, 10, 2))
    mutate(population, 0.1, np.array([1, 50]), np.array([2, 60]), np.random.default_rng(0))
    for column, low, high in ((population[..., 0], 1, 2), (population[..., 1], 50, 60)):
        struck = column[column != 0]
        assert len(struck) == pytest.approx(1_000, abs=100)
        assert low <= struck.min() < struck.max() <= high


def test_a_gene_without_objects_moves_to_the_dearest_one():
    population = np.array([[[0.0], [100.0]]])
    costs = kmeans_step(population, np.array([[0.0, 1.0, 5.0]]), np.ones(3))
    assert population.ravel().tolist() == [2, 5]
    assert costs.tolist() == [14]
