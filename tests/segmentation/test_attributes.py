"""Adding an attribute, and changing the settings, after models have been stored."""

import json
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from pydantic import Field

from dashboards.charts.segments import standing
from etl.monthly.run import run_months
from etl.report import Report, chart_data
from etl.store import Store
from segmentation import model as model_module
from segmentation.attributes import ATTRIBUTES, FORMAT_1_ORDER, Attribute
from segmentation.model import Model, fit_model
from segmentation.scoring import MonthSummary, segment_month
from segmentation.settings import CallSettings, SegmentSettings, choose
from segmentation.text import Text, UserError
from tests.books import book, customers
from tests.places import DATA

CALLS = Attribute("calls", Text("来电次数", "Calls"), "count", (1, 2, 5))


@pytest.fixture
def old(tmp_path):
    return Store(shutil.copytree(DATA / "store-1", tmp_path / "home"))


def fit(frame, **settings):
    return fit_model(frame, choose(**settings), years=1, period="2025-12", commission_basis=None)


def month_of(frame, model):
    return segment_month(frame, model, CallSettings(), years=1, recent_years=0.25)


def test_a_declaration_is_all_that_a_seventh_attribute_needs(monkeypatch):
    with pytest.raises(UserError, match="drawn on calls, which these customers lack"):
        fit(book(), attribute_weights={"calls": 50})
    monkeypatch.setitem(ATTRIBUTES, "calls", CALLS)
    frame = customers(**book().iloc[::4].to_dict("list")).assign(mdr=False)
    frame["calls"] = 40 * (frame.index % 2)
    model = Model.model_validate_json(
        fit(frame, segments=2, attribute_weights={"calls": 50}).model_dump_json()
    )
    placed, month = month_of(frame, model)
    callers = placed["segment"].iloc[1]

    assert ((placed["segment"] == callers) == (frame["calls"] > 0)).all()
    assert month.table.loc[callers, "calls_median"] == 40
    assert month.rules[callers].text.en.startswith("Calls ≥ ")
    assert month.standing[callers]["calls"] == pytest.approx(1)
    assert month.drift["calls"] == 0
    assert model.deciding_attributes(placed.iloc[[1]], 1)[0] == "calls"
    assert standing(month.standing[callers], callers, "en").data[0].y[-1] == "Calls"


@pytest.mark.parametrize("has_column", [False, True])
def test_a_model_stored_before_an_attribute_existed_gives_the_same_month(old, monkeypatch, has_column):
    monkeypatch.setitem(ATTRIBUTES, "calls", CALLS)
    for run in old.runs():
        stored, model = old.customers(run), old.model(run.model_id)
        stored = stored.assign(closed=False)  # format 1 did not set closed accounts apart
        placed, month = month_of(stored.assign(calls=3) if has_column else stored, model)
        pd.testing.assert_frame_equal(
            *(f[["segment", "runner_up", "clarity", "unusual"]] for f in (placed, stored))
        )
        assert (month.rules, month.drift) == (run.month.rules, pytest.approx(run.month.drift))
        assert month.standing == {n: pytest.approx(own) for n, own in run.month.standing.items()}
        assert ("calls" in month.attributes, "calls" in run.month.attributes) == (has_column, False)
    assert list(chart_data.representatives(Report(old))) == [*FORMAT_1_ORDER, "segment"]


@pytest.mark.large
def test_a_refit_takes_the_new_attribute_in(old, branch, monkeypatch):
    monkeypatch.setitem(ATTRIBUTES, "recent_trades", replace(CALLS, column="recent_jycs"))
    run_months(str(branch), old, refit=True)
    assert old.model().attributes == [*FORMAT_1_ORDER, "recent_trades"]
    assert chart_data.distribution(Report(old), "recent_trades")[0].sum() == pytest.approx(1)
    assert len(chart_data.attribute_groups(Report(old, run=3)).names) == 6


def test_the_order_of_the_declarations_means_nothing_to_a_stored_model(old, monkeypatch):
    stored = old.customers(old.runs()[-1])
    monkeypatch.setattr("segmentation.scaling.ATTRIBUTES", dict(reversed(ATTRIBUTES.items())))
    assert old.model().score(stored, 1)["segment"].equals(stored["segment"])


def test_a_stored_model_outlives_its_settings(old, monkeypatch):
    class Later(SegmentSettings):
        colonies: int = Field(2, validation_alias="herds")  # renamed
        patience: int = 7  # added

    stored, fields = old.customers(old.runs()[-1]), json.loads(old.model().model_dump_json())
    fields["settings"] |= {"herds": 3, "removed": 1, "scaling": "withdrawn", "seed": 9}
    fields["chosen"] = ["herds", "removed", "scaling", "seed"]
    monkeypatch.setattr(model_module, "SegmentSettings", Later)
    model = Model.model_validate_json(json.dumps(fields))
    assert model.chosen == ["colonies", "seed"]
    assert (model.settings.colonies, model.settings.patience, model.settings.seed) == (3, 7, 9)
    assert model.score(stored, 1)["segment"].equals(stored["segment"])


def test_a_stored_month_outlives_its_call_settings(old):
    fields = json.loads(old.runs()[-1].month.model_dump_json())
    fields["call_settings"] = {"removed": 1, "loss_rate": 0.5}
    assert MonthSummary.model_validate(fields).call_settings == CallSettings(loss_rate=0.5)
