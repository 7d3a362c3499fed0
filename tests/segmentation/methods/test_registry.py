import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentation.cluster import measures
from segmentation.methods import METHODS, Classifier, cluster_rows, judge
from segmentation.methods.sampling import sample_positions
from segmentation.metrics import adjusted_rand
from segmentation.settings import SegmentSettings
from segmentation.text import UserError
from tests.segmentation.methods.samples import CATEGORICAL, NUMERIC, answers, blobs, suited

pytestmark = pytest.mark.large

FINDERS = [name for name, method in METHODS.items() if method.finds_number]
# A map's training time does not depend on the rows, and these need not be thorough.
QUICK = {"som": {"steps": 500}}


def settings_for(method, **chosen):
    return SegmentSettings(method=method, parameters=QUICK.get(method, {}), **chosen)


def english(clustering):
    return " ".join(note.en for note in clustering.notes)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_plain_groups_and_scores_new_rows_after_storing(method):
    X, words, truth = suited(method, 400)
    old, new = (None, None) if words is None else (words[:300], words[300:])
    chosen = {} if method in FINDERS else {"segments": 3}
    clustering = cluster_rows(X[:300], settings_for(method, **chosen), categories=old)
    assert adjusted_rand(truth[:300], clustering.labels) > 0.9

    stored = Classifier.model_validate_json(clustering.classifier.model_dump_json())
    assert stored == clustering.classifier
    assert np.array_equal(stored.assign(X[:300], old).labels, clustering.labels)
    assert adjusted_rand(truth, np.r_[clustering.labels, stored.assign(X[300:], new).labels]) > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_row_order_changes_nothing(method, monkeypatch):
    if METHODS[method].max_rows:
        monkeypatch.setitem(METHODS, method, replace(METHODS[method], max_rows=150))
    rng = np.random.default_rng(1)
    # No groups and many repeats, so that any dependence on order would show.
    X, weights, order = rng.normal(size=(300, 3)).round(), rng.lognormal(size=300), rng.permutation(300)
    words = pd.DataFrame(X.astype(str)).add_prefix("c") if method in CATEGORICAL else None
    settings = settings_for(method, segments=4)
    first = cluster_rows(X, settings, weights, words)
    again = cluster_rows(X[order], settings, weights[order], None if words is None else words.iloc[order])
    assert again.classifier == first.classifier
    assert np.array_equal(again.labels, first.labels[order])
    assert set(first.labels) == {0, 1, 2, 3}


AWKWARD = {
    "as many rows as segments": np.array([[0.0, 1], [5, 2], [9, 9]]),
    "one column": np.arange(12.0)[:, None] ** 2,
    "a constant column": np.column_stack([np.arange(30.0), np.zeros(30)]),
    "more columns than rows": np.random.default_rng(0).normal(size=(5, 9)),
    "nearly all equal": np.r_[np.zeros((400, 2)), [[1, 0], [0, 1], [3, 3]]],
}


@pytest.mark.parametrize("method", [*NUMERIC, "cobweb"])
@pytest.mark.parametrize("table", AWKWARD)
def test_awkward_tables_give_the_segments_asked_for_or_say_so(method, table, monkeypatch):
    if METHODS[method].max_rows:
        monkeypatch.setitem(METHODS, method, replace(METHODS[method], max_rows=100))
    X = AWKWARD[table]
    words = pd.DataFrame(X.astype(str)).add_prefix("c") if method in CATEGORICAL else None
    clustering = cluster_rows(X, settings_for(method, segments=3), categories=words)
    sizes = np.bincount(clustering.labels)
    assert sizes.all()
    assert len(sizes) == 3 or f"only {len(sizes)} apart" in english(clustering)


@pytest.mark.parametrize("metric", [*measures.NAMES, "minkowski:1.5"])
def test_every_metric_finds_plain_groups(metric):
    X, truth = blobs()
    X = X[:, :2] if metric == "mahalanobis" else X  # it would blow columns of mere noise up to full size
    clustering = cluster_rows(X, SegmentSettings(method="average", metric=metric, segments=3))
    stored = Classifier.model_validate_json(clustering.classifier.model_dump_json())
    assert adjusted_rand(truth, stored.assign(X).labels) > 0.9


@pytest.mark.parametrize("method", [name for name in NUMERIC if "mixed" in METHODS[name].metrics])
def test_categories_and_gaps_take_part_under_the_mixed_metric(method):
    words, truth = answers()
    X = np.random.default_rng(0).normal(size=(len(words), 1))  # says nothing
    X[::7] = np.nan
    settings = SegmentSettings(method=method, metric="mixed", segments=3)
    clustering = cluster_rows(X, settings, categories=words)
    assert adjusted_rand(truth, clustering.labels) > 0.9
    assert np.array_equal(clustering.classifier.assign(X, words).labels, clustering.labels)


@pytest.mark.parametrize(("segments", "word"), [(2, "merged"), (5, "split")])
def test_a_method_that_finds_its_number_yields_to_the_user(segments, word):
    X, truth = blobs()
    clustering = cluster_rows(X, SegmentSettings(method="dbscan", segments=segments))
    assert word in english(clustering)
    # Three groups merged into two, or split into five, share that many combinations and no more.
    assert len(set(zip(truth, clustering.labels, strict=True))) == max(3, segments)
    assert clustering.labels.max() + 1 == segments


@pytest.mark.parametrize("method", ["gcbp-pcbp", "k-means", "ward", "igka"])
def test_auto_searches_and_gives_its_evidence(method):
    clustering = cluster_rows(blobs()[0], SegmentSettings(method=method, segments="auto"), search=(2, 6))
    assert [entry["k"] for entry in clustering.evidence] == [2, 3, 4, 5, 6]
    assert [entry["k"] for entry in clustering.evidence if entry["chosen"]] == [3]
    assert clustering.classifier.n_clusters == 3


def test_a_large_table_is_sampled_and_the_user_is_told():
    X, truth = blobs(100_000)
    clustering = cluster_rows(X, SegmentSettings(method="ward", segments=3))
    assert "sample of 3,000 of the 100,000 rows" in english(clustering)
    assert adjusted_rand(truth, clustering.labels) > 0.99
    assert clustering.evidence == []


@pytest.mark.parametrize("method", ["gcbp-pcbp", "k-means", "ward", "k-medoids", "fuzzy-c-means"])
def test_a_few_valuable_rows_earn_a_segment_through_their_weights(method):
    rng = np.random.default_rng(0)
    X = np.r_[rng.uniform(0, 10, (990, 1)), rng.normal(20, 0.1, (10, 1))]
    settings = SegmentSettings(method=method, segments=2)
    assert np.bincount(cluster_rows(X, settings).labels).min() > 300
    assert np.bincount(cluster_rows(X, settings, np.r_[np.ones(990), np.full(10, 50)]).labels).min() == 10


@given(st.lists(st.integers(1, 40), min_size=1, max_size=60), st.integers(1, 200), st.integers(0, 99))
def test_a_sample_holds_each_row_as_often_as_its_weight_deserves(weights, limit, seed):
    weights = np.array(weights, dtype=float)
    picked = sample_positions(np.arange(len(weights), dtype=float)[:, None], weights, limit, seed)
    assert len(picked) <= limit
    deserved = len(picked) * weights / weights.sum()
    assert np.abs(np.bincount(picked, minlength=len(weights)) - deserved).max() <= 1 + 1e-9


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        ({"method": "kmeans"}, ["kmeans", "k-means", "gcbp-pcbp"]),
        ({"metric": "taxicab"}, ["taxicab", "manhattan"]),
        ({"method": "average", "metric": "minkowski:x"}, ["minkowski:1.5"]),
        ({"metric": "cosine"}, ["gcbp-pcbp cannot", "takes: euclidean", "k-medoids"]),
        ({"parameters": {"ants": 3}}, ["no parameter 'ants'", "none"]),
        ({"method": "dbscan", "parameters": {"epsilon": 1}}, ["epsilon", "eps, min_samples"]),
        ({"method": "dbscan", "parameters": {"eps": -1}}, ["eps", "greater than 0"]),
        ({"method": "dbscan", "parameters": {"eps": 1e-9}}, ["outlier", "eps"]),
        ({"method": "cure", "parameters": {"shrink": 3}}, ["shrink", "from 0 to 1"]),
        ({"method": "rock"}, ["category", "gcbp-pcbp"]),
    ],
)
def test_a_mistake_is_refused_with_what_is_valid(chosen, words):
    with pytest.raises(UserError) as error:
        cluster_rows(blobs()[0], SegmentSettings(**chosen))
    assert all(word in str(error.value) for word in words), error.value


@pytest.mark.parametrize("method", METHODS)
def test_no_parameter_takes_a_word_or_a_large_negative_number(method):
    X, words, _ = suited(method, 30)
    for key in METHODS[method].parameters():
        for value in ("junk", -7):
            with pytest.raises(UserError, match=key):
                cluster_rows(X, SegmentSettings(method=method, parameters={key: value}), categories=words)


def test_categories_need_a_metric_or_method_that_can_use_them():
    with pytest.raises(UserError, match=r"q0.*mixed.*k-medoids.*rock, cobweb"):
        cluster_rows(blobs()[0], SegmentSettings(), categories=answers()[0])


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "minisom", None)
    with pytest.raises(UserError, match=r"antseg\[methods\]"):
        cluster_rows(blobs()[0], SegmentSettings(method="som"))


@pytest.mark.parametrize("rows", [0, 1, 500])
def test_too_few_distinct_rows(rows):
    X = np.tile([[0.0, 1], [-0.0, 1], [2, 3], [4, 5]], (125, 1))[:rows]
    with pytest.raises(UserError, match=f"only {min(rows, 3)} distinct rows, too few for 5"):
        cluster_rows(X, SegmentSettings(), np.arange(1.0, rows + 1))


def test_too_many_clusters():
    X = np.repeat(np.arange(150.0), 2)[:, None]
    parameters = {"eps": 0.1, "min_samples": 2, "min_cluster_share": 0.001}
    with pytest.raises(UserError, match="150 clusters, more than the limit of 100"):
        cluster_rows(X, SegmentSettings(method="dbscan", parameters=parameters))


def test_judging_carries_the_categories_along():
    X, words, _ = suited("cobweb")
    settings = SegmentSettings(method="cobweb")
    quality = judge(cluster_rows(X, settings, categories=words), X, settings, categories=words)
    assert min(quality.stability) > 0.95
    assert quality.separation > 0.4


def test_the_main_path_loads_nothing_that_it_does_not_need():
    script = """
import sys
import numpy as np
from segmentation.methods import Classifier, check_settings, cluster_rows
from segmentation.settings import SegmentSettings
X = np.random.default_rng(0).normal(size=(50, 2))
check_settings(SegmentSettings())
Classifier.of(X[:5], np.arange(5)).assign(X)
assert not {"sklearn", "scipy", "numba"} & set(sys.modules)
cluster_rows(X, SegmentSettings())
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
