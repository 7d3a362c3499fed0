import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.estimator_checks import check_estimator

from segmentation.cluster import CSI, CSIM, IGKA, AntClust, BasicAnts, KMAntClust, LumerFaieta
from segmentation.metrics import adjusted_rand, matched_f, purity
from support.customers import prepared, simulated_customers
from support.points import separated_blobs

pytestmark = pytest.mark.large

METHODS = [BasicAnts, LumerFaieta, CSI, CSIM, AntClust, KMAntClust, IGKA]
every_method = pytest.mark.parametrize("method", METHODS)


def make(method, k=5, **parameters):
    return method(**({"n_clusters": k} if method is IGKA else {}), random_state=0, **parameters)


def articles():
    """Ninety texts of forty words, a third of them from their topic's own vocabulary."""
    rng, topics = np.random.default_rng(0), np.arange(90) % 3
    words = [[*(100 * (t + 2) + rng.integers(25, size=13)), *rng.integers(200, size=27)] for t in topics]
    return TfidfVectorizer().fit_transform(" ".join(f"w{word}" for word in text) for text in words), topics


@pytest.mark.parametrize("model", [*(method() for method in METHODS), CSIM(metric="cosine")], ids=repr)
def test_passes_scikit_learns_checks(model):
    check_estimator(model, on_skip=None)


@every_method
@pytest.mark.parametrize(("size", "k", "width"), [(300, 2, 2), (300, 7, 6), (2_000, 4, 30), (100_000, 9, 2)])
def test_defaults_find_separated_blobs(method, size, k, width):
    X, truth = separated_blobs(size, k, width, seed=100 + k, even=k % 2 == 0)
    model = make(method, k).fit(X)
    assert adjusted_rand(truth, model.labels_) >= 0.9
    assert model.n_clusters_ == k
    assert model.n_objects_ == min(size, 1_000)


@every_method
def test_blobs_in_one_column_are_not_cut_finer(method):
    X, truth = separated_blobs(600, 3, 1, seed=0)
    assert adjusted_rand(truth, make(method, 3).fit_predict(X)) >= 0.9


@every_method
def test_skewed_overlapping_customers_get_usable_segments(method):
    customers = simulated_customers(5_000, seed=3)
    X, weights = prepared(customers)
    model = make(method).fit(X, sample_weight=weights)
    assert 4 <= model.n_clusters_ <= 8
    assert matched_f(customers["label"], model.labels_) >= 0.7


@every_method
@pytest.mark.parametrize("size", [150, 25_000])
def test_row_order_plays_no_part(method, size):
    rng = np.random.default_rng(size)
    X, weights, order = (
        rng.lognormal(size=(size, 3)).round(1),
        rng.uniform(0.3, 3, size),
        rng.permutation(size),
    )
    first = make(method, max_objects=200).fit(X, sample_weight=weights)
    second = clone(first).fit(X[order], sample_weight=weights[order])
    np.testing.assert_array_equal(first.labels_[order], second.labels_)
    np.testing.assert_array_equal(first.cluster_centers_, second.cluster_centers_)


@every_method
@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_defaults_follow_the_unit_and_origin_of_the_data(method, unit):
    X, truth = separated_blobs(300, 4, 3, seed=1)
    assert adjusted_rand(truth, make(method, 4).fit_predict((X + 1e6) * unit)) >= 0.95


@every_method
@pytest.mark.filterwarnings("error")
@settings(max_examples=25)
@given(arrays(float, st.tuples(st.integers(2, 25), st.integers(1, 3)), elements=st.integers(-3, 3)))
def test_any_small_table_gets_a_consistent_partition(method, X):
    model = make(method, 2).fit(X)
    assert set(model.labels_) == set(range(model.n_clusters_))
    assert model.cluster_centers_.shape == (model.n_clusters_, X.shape[1])
    assert np.isfinite(model.cluster_centers_).all()
    np.testing.assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        (BasicAnts, "alpha", 0),
        (BasicAnts, "k1", float("nan")),
        (BasicAnts, "grid_side", 10**6),
        (BasicAnts, "join", "no"),
        (LumerFaieta, "memory", -1),
        (LumerFaieta, "n_ants", 2.5),
        (CSI, "side", 1e6),
        (CSI, "metric", "nearness"),
        (CSIM, "metric", "manhattan"),
        (AntClust, "min_share", 6),
        (AntClust, "max_objects", 10**6),
        (KMAntClust, "merge_nests", "often"),
        (IGKA, "mutation", 2),
        (IGKA, "population", 1),
    ],
)
def test_a_bad_parameter_is_named(method, name, value):
    with pytest.raises(ValueError, match=name):
        method(**{name: value}).fit(separated_blobs(30, 2, 2, seed=0)[0])


@pytest.mark.parametrize("method", [BasicAnts, LumerFaieta, CSI, AntClust, KMAntClust])
def test_the_ants_own_heaps_are_pure_and_hold_most_objects(method):
    X, truth = separated_blobs(300, 4, 6, seed=2)
    model = make(method, join=False).fit(X)
    assert purity(truth, model.labels_) >= 0.98
    assert model.n_clusters_ == model.n_heaps_ < 40
    assert np.mean(model.heaps_ >= 0) > 0.6


@pytest.mark.parametrize("method", [BasicAnts, LumerFaieta, CSI])
def test_without_time_to_work_the_ants_leave_no_heaps(method):
    model = make(method, n_rounds=1).fit(separated_blobs(300, 4, 6, seed=2)[0])
    assert np.mean(model.heaps_ >= 0) < 0.15


@pytest.mark.parametrize("method", [BasicAnts, LumerFaieta])
def test_every_object_ends_on_a_cell_of_its_own(method):
    model = make(method, n_ants=200, grid_side=11).fit(separated_blobs(100, 3, 2, seed=0)[0])
    assert len(np.unique(model.places_, axis=0)) == 100


def test_a_smaller_alpha_makes_more_heaps():
    X, _ = separated_blobs(300, 8, 2, seed=0)
    counts = [make(CSI, alpha=alpha, join=False).fit(X).n_clusters_ for alpha in (4, 100)]
    assert counts[0] >= 8 > counts[1]


@pytest.mark.parametrize("method", [AntClust, KMAntClust])
def test_the_papers_threshold_dissolves_a_small_nest_and_the_default_keeps_it(method):
    X = np.random.default_rng(0).normal(size=(300, 6)) + np.repeat([0, 10, 25], [144, 144, 12])[:, None]
    assert make(method).fit(X).n_clusters_ == 3
    assert make(method, min_share=0.06).fit(X).n_clusters_ == 2


@pytest.mark.parametrize("dense", [False, True])
def test_csim_finds_the_topics_of_documents(dense):
    X, topics = articles()
    X = X.toarray() if dense else X
    model = make(CSIM, metric="cosine", max_objects=70).fit(X)
    assert adjusted_rand(topics, model.labels_) >= 0.9
    assert model.n_objects_ == 70
    np.testing.assert_array_equal(model.predict(7 * X), model.labels_)
    np.testing.assert_array_equal(clone(model).fit(X[::-1]).labels_, model.labels_[::-1])


@pytest.mark.parametrize("method", [CSI, CSIM])
def test_a_document_without_words_still_gets_a_cluster(method):
    X, topics = articles()
    labels = make(method, metric="cosine").fit_predict(sparse.vstack([X, 0 * X[:2]]))
    assert adjusted_rand(topics, labels[:90]) >= 0.9
    assert labels[90] == labels[91] >= 0


def test_csim_ends_where_k_means_would_stay():
    X = np.random.default_rng(0).lognormal(size=(400, 3))
    model = make(CSIM).fit(X)
    means = [X[model.labels_ == label].mean(axis=0) for label in range(model.n_clusters_)]
    np.testing.assert_allclose(model.cluster_centers_, means)


@pytest.mark.parametrize("method", [CSI, AntClust])
@pytest.mark.parametrize("max_objects", [120, 1_000])
def test_precomputed_distances_serve_for_fitting_and_for_new_rows(method, max_objects):
    X, truth = separated_blobs(300, 3, 4, seed=0)
    distances = cdist(X, X[:200], "chebyshev")
    model = make(method, metric="precomputed", max_objects=max_objects).fit(distances[:200])
    assert adjusted_rand(truth, model.predict(distances)) >= 0.95
    with pytest.raises(ValueError, match="square"):
        model.fit(distances)
