from functools import partial

import numba
import numpy as np
import pytest

from segmentation.cluster.kernels.randomness import generator, uniform
from segmentation.cluster.papers.lf import Habits
from support import kernel_pairs as pairs

pytestmark = pytest.mark.large

draw = numba.njit(lambda state: uniform(state))

VARIANTS = {
    "GCBP as printed": partial(pairs.with_pheromone, eager=False),
    "LF, forgetful and impatient": partial(pairs.on_grid, rules=Habits(0.1, 0.3, 3, 0, 5)),
    "KM-AntClust, merging": partial(pairs.meetings, merge_nests=True),
    "tours, laying at each step": partial(pairs.walking, stepwise=True, alpha=1.5),
    "tours, meeting": partial(pairs.walking, stepwise=True, meet=True),
    "tours, a segment": partial(pairs.walking, meet=True, closed=False),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", pairs.PAIRS | VARIANTS)
def test_a_kernel_does_what_its_plain_version_does_with_the_same_draws(name, seed):
    pair = (pairs.PAIRS | VARIANTS)[name](140 + 60 * seed)
    state, replayed = generator(seed), generator(seed)
    np.testing.assert_allclose(pair.compiled(state), pair.plain(partial(draw, replayed)), rtol=1e-9)
    assert state == replayed
