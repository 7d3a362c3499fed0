from dataclasses import replace

import numpy as np
import pytest

from segmentation.methods import METHODS, compare_methods, group_attributes
from segmentation.settings import SegmentSettings
from segmentation.text import UserError
from tests.segmentation.methods.samples import blobs

pytestmark = pytest.mark.large


def test_methods_that_agree_get_the_same_figures():
    X, truth = blobs()
    comparison = compare_methods(X, ["k-means", "ward", "dbscan"], SegmentSettings(segments=3), truth=truth)
    figures = comparison.frame().set_index("method").drop(columns="seconds")
    assert (figures - figures.iloc[0]).abs().max().max() < 1e-9
    squares = sum(((X[truth == c] - X[truth == c].mean(axis=0)) ** 2).sum() for c in range(3))
    expected = {"segments": 3, "smallest": 1 / 3, "sum_of_squares": squares, "stability": 1, "ari": 1}
    assert figures.iloc[0][list(expected)].to_dict() == pytest.approx(expected)
    assert {len(row) for row in comparison.rows} == {len(comparison.headers)}


def test_rows_without_a_class_count_in_no_score():
    X, truth = blobs()
    known = np.where(np.arange(len(X)) % 2, truth.astype(str), "")
    settings = SegmentSettings(segments=3)
    assert compare_methods(X, ["k-means"], settings, truth=known).outcomes[0].scores["ari"] == 1
    assert "ari" not in compare_methods(X, ["k-means"], settings).criteria


def test_a_broken_method_does_not_stop_the_rest(monkeypatch):
    monkeypatch.setitem(METHODS, "ward", replace(METHODS["ward"], target="nowhere:nothing"))
    broken, sound = compare_methods(blobs()[0], ["ward", "k-means"], SegmentSettings()).outcomes
    assert (broken.scores, sound.scores["segments"]) == ({}, 5)
    assert "ward failed" in broken.notes[0].en


def test_a_parameter_goes_to_the_methods_that_have_it():
    settings = SegmentSettings(parameters={"eps": 1000})
    outcomes = compare_methods(blobs()[0], ["dbscan", "ward"], settings).outcomes
    assert [outcome.scores["segments"] for outcome in outcomes] == [1, 5]
    assert "stability" not in outcomes[0].scores
    with pytest.raises(UserError, match=r"'eps'.*n_init"):
        compare_methods(blobs()[0], ["k-means", "ward"], settings)


def test_attributes_that_say_the_same_thing():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    found = group_attributes(np.column_stack([a, b, -a + 0.1 * noise, np.full(500, 0.1)]), list("abcd"))
    assert found.groups == [[0, 2], [1], [3]]
    assert abs(found.order.index(0) - found.order.index(2)) == 1
    assert found.correlation[3].tolist() == [0, 0, 0, 1]
    assert [sentence.en[:14] for sentence in found.sentences] == ["a, c say much "]


def test_a_chain_of_likeness_makes_no_group_of_its_ends():
    a, b = np.random.default_rng(0).normal(size=(2, 500))
    assert len(group_attributes(np.column_stack([a, a + b, b]), list("abc"), 0.6).groups) == 2
