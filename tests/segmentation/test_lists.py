import operator

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from segmentation.groups import banded, groups_of
from segmentation.lists import members

SIGNS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
AGES = st.lists(st.none() | st.integers(-5, 5), min_size=1, max_size=30)


@given(
    AGES,
    st.lists(
        st.tuples(st.just("age"), st.sampled_from(list(SIGNS)), st.integers(-5, 5)), min_size=1, max_size=3
    ),
)
def test_a_list_holds_those_known_to_meet_every_condition(ages, where):
    customers = pd.DataFrame({"age": np.array(ages, float), "segment": 1})
    expected = [age is not None and all(SIGNS[sign](age, value) for _, sign, value in where) for age in ages]
    assert members("x", where, customers).tolist() == expected
    assert not members("x", where, customers.assign(segment=999)).any()


@given(st.lists(st.floats(-1e11, 1e11) | st.just(np.nan), min_size=1, max_size=60))
def test_every_known_number_is_in_one_group_and_the_groups_are_in_order(numbers):
    values = pd.Series(numbers, dtype=float)
    groups = groups_of(values, banded(values.to_numpy()))
    assert ((groups == "") == values.isna()).all()
    assert (np.diff(groups.codes[np.argsort(values.to_numpy())]) >= 0).all()


def test_numbers_far_from_zero_still_get_several_bands():
    assert banded(np.arange(1950.0, 2000)) == (1960, 1970, 1980, 1990)
