import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from segmentation.describe import movement
from tests.books import customers


def test_flows_solved_by_hand():
    before = customers(khh=["a", "b", "c"], segment=[1, 1, 2], zczz2=[10.0, 20, 30])
    after = customers(khh=["b", "c", "d"], segment=[2, 2, 1], zczz2=[21.0, 31, 41])
    flows = movement.flows(before, after)[["source", "target", "customers", "assets_before", "assets_after"]]
    assert flows.to_numpy().tolist() == [
        [0, 1, 1, 0, 41],
        [1, 0, 1, 10, 0],
        [1, 2, 1, 20, 21],
        [2, 2, 1, 30, 31],
    ]


months = st.dictionaries(
    st.sampled_from("abcdefghij"), st.tuples(st.integers(1, 4), st.integers(0, 10**9)), min_size=1
)


@given(months, months)
def test_flows_add_up_to_both_months(first, second):
    before, after = (
        customers(khh=list(m), segment=[s for s, _ in m.values()], jjgx=[fen / 100 for _, fen in m.values()])
        for m in (first, second)
    )
    flows = movement.flows(before, after)
    for month, side, column in (
        (before, "source", "commission_before"),
        (after, "target", "commission_after"),
    ):
        for segment, members in month.groupby("segment"):
            own = flows[flows[side] == segment]
            assert own["customers"].sum() == len(members)
            assert own[column].sum() == pytest.approx(members["jjgx"].sum(), abs=0.001)


def test_the_larger_part_of_a_split_keeps_the_number():
    old = np.repeat([7, 7, 3, 4], [60, 40, 70, 30])
    clusters = np.repeat([2, 0, 1, 1], [60, 40, 70, 30])
    assert movement.match(old, clusters, np.ones(200)) == {2: 7, 1: 3}
    descents = movement.lineage(old, np.array([8, 3, 7])[clusters])
    assert movement.splits(descents) == {7: [7, 8]}
    assert movement.merges(descents) == {3: [3, 4]}


def test_an_exchange_between_lasting_segments_is_neither_split_nor_merge():
    descents = movement.lineage(np.repeat([1, 1, 2, 2], 30), np.repeat([1, 2, 1, 2], 30))
    assert movement.splits(descents) == movement.merges(descents) == {}


@given(*[st.lists(st.sampled_from(["01", "02", "10", "1", "001", "-1", "１", "a1", ""]), unique=True)] * 2)
@example(["02", "03", "01"], ["01", "02", "10"])
def test_customer_numbers_are_matched_as_text(numbers, among):
    found = movement.positions(pd.Series(numbers, dtype=str), pd.Series(among, dtype=str))
    assert found.tolist() == [among.index(number) if number in among else -1 for number in numbers]
