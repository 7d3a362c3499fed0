import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from segmentation import cluster
from segmentation.cluster import GCBP, PCBP, CombinedClustering
from segmentation.metrics import adjusted_rand
from tests.segmentation.cluster.samples import blobs

each_estimator = pytest.mark.parametrize("make", [CombinedClustering, PCBP, GCBP])


@pytest.mark.large
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks(
    [CombinedClustering(3), CombinedClustering("auto"), PCBP(3), PCBP(3, radius=1.5), GCBP(n_cycles=10)]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_every_listed_estimator_can_be_imported():
    assert all(getattr(cluster, name).__name__ == name for name in dir(cluster))
    with pytest.raises(AttributeError):
        cluster.KMeans  # noqa: B018


@each_estimator
def test_a_frame_gives_what_its_array_gives(make):
    X, truth = blobs(4)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    model = make(4, random_state=0).fit(frame, sample_weight=pd.Series(np.ones(len(X))))
    assert list(model.feature_names_in_) == ["a", "b", "c"]
    assert (model.labels_ == make(4, random_state=0).fit(X).labels_).all()
    assert (pickle.loads(pickle.dumps(model)).predict(frame) == model.labels_).all()
    assert adjusted_rand(truth, model.labels_) > 0.95


@each_estimator
@pytest.mark.parametrize("value", [np.nan, -np.nan, np.inf, -np.inf, 1e200])
def test_an_unusable_value_is_named(make, value):
    X, _ = blobs(3)
    X[271, 2] = value
    with pytest.raises(ValueError, match=r"NaN, infinity .* row 271, column 2"):
        make(3).fit(X)


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1, -1, 1], "row 1 is -1"), ([1, 1, np.nan], "row 2 is nan"), ([0, 0, 0], "zero"), ([1, 1], "shape")],
)
def test_unusable_weights_are_named(weights, message):
    with pytest.raises(ValueError, match=message):
        CombinedClustering(2).fit([[0], [1], [2]], sample_weight=weights)


@pytest.mark.parametrize(
    "model",
    [
        CombinedClustering(0),
        CombinedClustering(2.5),
        CombinedClustering("many"),
        CombinedClustering(10**6),
        CombinedClustering("auto", k_range=(5, 3)),
        CombinedClustering("auto", k_range=7),
        CombinedClustering(preset="fast"),
        PCBP(radius=0),
        PCBP(threshold=2),
        PCBP(2, init=[[0, 0], [1, 1]]),
        GCBP(grid_side=10**6),
        GCBP(grid_side=12),
        GCBP(alpha=-1),
        GCBP(alpha=np.nan),
        GCBP(sensitivity=np.nan),
    ],
    ids=repr,
)
def test_bad_parameters_are_refused(model):
    with pytest.raises(ValueError, match=r"must be|expected|too small"):
        model.fit(blobs(3)[0])


@each_estimator
def test_too_few_distinct_rows_give_fewer_clusters_and_a_warning(make):
    with pytest.warns(ConvergenceWarning, match="Found 2 clusters"):
        model = make(5, random_state=0).fit([[0, 7]] * 30 + [[1, 7]] * 3)
    assert model.n_clusters_ == 2
    assert sorted(np.bincount(model.labels_)) == [3, 30]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    arrays(float, st.tuples(st.integers(1, 25), st.integers(1, 3)), elements=st.floats(-1e6, 1e6, width=32)),
    st.sampled_from([1, 2, 5, "auto"]),
)
def test_any_small_table_gets_a_sound_partition(X, k):
    for model in (CombinedClustering(k, random_state=0), GCBP(k, n_cycles=3, random_state=0)):
        model.fit(X)
        assert sorted(set(model.labels_)) == list(range(model.n_clusters_))
        assert (model.predict(X) == model.labels_).all()
        assert np.isfinite(model.cluster_centers_).all()
