import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from segmentation.model import fit_model
from segmentation.results import with_assumed_results
from segmentation.settings import SegmentSettings
from segmentation.splitting import split_segment
from segmentation.text import UserError
from tests.books import book

pytestmark = pytest.mark.large


def split(frame):
    frame = with_assumed_results(frame.assign(closed=False), 1)
    model = fit_model(frame, SegmentSettings(), years=1, period="2025-12", commission_basis=None)
    retail = frame.assign(segment=np.where(frame["kind"] == "retail", model.numbers[0], model.numbers[1]))
    return split_segment(retail, model, model.numbers[0], 1, "2025-12"), frame[frame["kind"] == "retail"]


@pytest.mark.parametrize(("seed", "spread"), [(0, 0.3), (1, 0.6), (2, 1.0)])
def test_one_crowd_is_said_to_have_no_structure(seed, spread):
    assert not split(book(seed, spread))[0].is_real


@pytest.mark.parametrize("seed", range(3))
def test_planted_groups_are_found_and_named(seed):
    frame = book(seed)
    planted = pd.Series(np.random.default_rng(seed).integers(0, 3, len(frame))) * (frame["kind"] == "retail")
    frame.loc[planted == 1, ["jycs", "jjgx"]] *= 8
    frame.loc[planted == 2, ["zczz1", "zczz2", "cqce", "ndyk"]] *= 10
    found, retail = split(frame)
    assert all(part.is_real for part in found.parts.values())
    assert adjusted_rand_score(planted[retail.index], found.place(retail, 1)) > 0.95
    names = [part.name.en.lower() for part in found.parts.values()]
    assert "more trades" in names[0] and any("higher assets" in name for name in names[1:])


def test_a_small_segment_is_refused():
    with pytest.raises(UserError, match="has 80 customers"):
        split(book().iloc[::20])
