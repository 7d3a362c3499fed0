import itertools
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from segmentation.cluster.combined import Ants, cluster, refine
from segmentation.cluster.kernels import compiled
from segmentation.cluster.kernels.condense import SAMPLE
from segmentation.metrics import adjusted_rand
from tests.segmentation.cluster.samples import blobs, squares


def awkward(count):
    """No clusters to find, a fifth of the rows copies of one, and uneven weights."""
    random = np.random.default_rng(1)
    X = random.gamma(2, size=(count, 4))
    X[: count // 5] = 0
    return X, random.lognormal(size=count)


@pytest.mark.large
@pytest.mark.parametrize("seed", range(5))
def test_finds_the_optimum_that_trying_every_partition_finds(seed):
    random = np.random.default_rng(seed)
    X, weights = random.normal(size=(8, 2)), random.uniform(0.2, 5, 8)
    least = min(squares(X, np.array((0, *rest)), weights) for rest in itertools.product(range(3), repeat=7))
    assert cluster(X, weights, 3, seed=seed).inertia == pytest.approx(least)


@pytest.mark.large
@pytest.mark.parametrize(("count", "k"), [(600, 30), (5_000, 8), (2 * SAMPLE, 4)])
def test_no_worse_than_ten_starts_of_k_means(count, k):
    X, weights = awkward(count)
    found = cluster(X, weights, k)
    with threadpool_limits(1):  # OpenMP crawls on a busy machine
        peer = KMeans(k, n_init=10, random_state=0).fit(X, sample_weight=weights)
    assert found.inertia <= peer.inertia_
    assert found.inertia == pytest.approx(squares(X, found.labels, weights))


@pytest.mark.parametrize(("count", "k"), [(300, 5), (5_000, "auto"), (4 * SAMPLE, 5)])
def test_row_order_and_threads_change_no_digit(count, k, monkeypatch):
    X, weights = awkward(count)
    order = np.random.default_rng(2).permutation(count)
    monkeypatch.setattr(compiled, "thread_count", lambda: 1)
    first = cluster(X, weights, k, k_range=(3, 8))
    monkeypatch.setattr(compiled, "thread_count", lambda: 3)
    second = cluster(np.asfortranarray(X[order]), weights[order], k, k_range=(3, 8))
    assert np.array_equal(first.centres, second.centres)
    assert np.array_equal(first.labels[order], second.labels)
    assert (first.inertia, first.evidence) == (second.inertia, second.evidence)


@pytest.mark.large
def test_calls_from_several_threads_do_not_disturb_each_other():
    X, weights = awkward(3_000)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda k: cluster(X, weights, k).inertia, range(2, 10)))
    assert together == [cluster(X, weights, k).inertia for k in range(2, 10)]


def test_a_tiny_remote_group_in_a_large_table_is_not_missed():
    X, _ = blobs(2, size=SAMPLE * 3)
    X[:3] += 10_000
    assert sorted(np.bincount(cluster(X, None, 3).labels))[0] == 3


@pytest.mark.parametrize("count", [400, 2 * SAMPLE])
@pytest.mark.parametrize(("factor", "shift"), [(1e-40, 0), (1e40, 0), (1, 1e9)])
def test_units_origin_and_constant_columns_do_not_matter(count, factor, shift):
    X, truth = blobs(4, size=count // 4, gap=14)
    found = cluster(
        np.column_stack([X * factor + shift, np.full(count, 7 * factor)]), None, "auto", k_range=(2, 6)
    )
    assert adjusted_rand(truth, found.labels) == 1
    assert found.inertia == pytest.approx(squares(X, truth) * factor**2, rel=1e-4, abs=0)


@pytest.mark.parametrize("count", [400, 2 * SAMPLE])
def test_rows_without_weight_are_labelled_but_move_nothing(count):
    X, _ = blobs(2, size=count // 2)
    found = cluster(np.vstack([X, [[1e4, 0, 0]]]), np.r_[np.ones(count), 0], 2)
    assert found.inertia == pytest.approx(cluster(X, None, 2).inertia)
    assert found.labels[-1] == found.centres[:, 0].argmax()


@pytest.mark.large
@pytest.mark.parametrize("k", [2, 3, 7, 20, 60])
def test_auto_finds_the_number_of_clouds(k):
    X, truth = blobs(k, size=60, seed=k)
    found = cluster(X, None, "auto")
    assert len(found.centres) == k
    assert adjusted_rand(truth, found.labels) > 0.99


def test_auto_keeps_its_evidence_and_equals_a_fit_with_that_number():
    X, _ = blobs(5)
    found = cluster(X, None, "auto", k_range=(3, 10))
    evidence = json.loads(json.dumps(found.evidence, allow_nan=False))
    assert [candidate["k"] for candidate in evidence] == list(range(3, 11))
    assert [candidate["k"] for candidate in evidence if candidate["chosen"]] == [5]
    five, six = evidence[2:4]
    assert five["inertia"] == pytest.approx(found.inertia)
    assert six["gain"] == pytest.approx(1 - six["inertia"] / five["inertia"])
    assert five["border"] == pytest.approx(8, rel=0.15)
    assert six["border"] == pytest.approx(2.7, rel=0.3)
    assert np.array_equal(found.labels, cluster(X, None, 5).labels)


def test_auto_on_copies_of_a_few_rows_finds_each():
    X = np.repeat([[0, 0], [0, 5], [5, 0], [9, 9]], 50, axis=0)
    assert len(cluster(X, None, "auto").centres) == 4


def test_min_share_takes_a_cluster_back_from_a_few_heavy_rows():
    X, truth = blobs(3, size=1_000)
    X, weights = np.vstack([X, np.full((4, 3), 30)]), np.r_[np.ones(3_000), np.full(4, 50)]
    assert np.bincount(cluster(X, weights, 3).labels).min() == 4
    found = cluster(X, weights, 3, min_share=0.003)
    assert adjusted_rand(truth, found.labels[:-4]) > 0.99
    assert found.inertia == pytest.approx(weights @ ((X - found.centres[found.labels]) ** 2).sum(axis=1))


def test_the_ants_better_their_starts():
    X, _ = awkward(800)
    assert cluster(X, None, 40).inertia < 0.995 * cluster(X, None, 40, ants=Ants(effort=0)).inertia


def test_fifty_representatives_cover_every_cloud():
    X, truth = blobs(5)
    representatives = cluster(X, None, 5).representatives
    assert representatives.shape == (50, 3)
    assert set(truth[((representatives[:, None] - X) ** 2).sum(axis=2).argmin(axis=1)]) == set(range(5))


def test_refine_keeps_the_order_of_its_centres():
    found = refine([[0], [2], [10], [14]], [1, 1, 3, 1], [[9], [3], [100]])
    assert found.centres.tolist() == [[11], [1], [100]]
    assert (found.labels.tolist(), found.inertia) == ([1, 1, 0, 0], 14)
