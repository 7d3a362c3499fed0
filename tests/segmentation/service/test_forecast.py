from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from segmentation.service.backtest import LEAST_MONTHS, Catch, auc
from segmentation.service.forecast import Lesson, Revenue, Risk, reasons, taught_by
from segmentation.service.months import NEVER
from segmentation.service.outlook import outlook
from segmentation.service.regression import regress
from segmentation.service.signs import matrix, signs
from segmentation.settings import CallSettings
from tests.segmentation.service.histories import gathered, history, months_of

SETTINGS = CallSettings()


@pytest.fixture(scope="module")
def months():
    return months_of()


@pytest.fixture(scope="module")
def ahead(months):
    return outlook(months, SETTINGS)


def changed(months, when, **factors):
    arrays = {name: getattr(months, name).copy() for name in factors}
    for name, factor in factors.items():
        arrays[name][when] *= factor
    months = replace(months, **arrays)
    return replace(months, book=tuple(months.revenue.sum(axis=1)))


def forecast_at(months, now):
    lessons = [Lesson.drawn(months, earlier) for earlier in taught_by(now)]
    X, usual = matrix(signs(months, now)), months.usual(now)
    return np.stack(
        [Risk.learnt(lessons, "model", SETTINGS).predict(X, usual), Revenue.learnt(lessons).predict(X, usual)]
    )


def test_a_forecast_uses_nothing_from_later_months(months):
    noise = np.random.default_rng(0).uniform(0, 1, months.revenue[9:].shape).astype(np.float32)
    arrays = [name for name, value in vars(months).items() if np.ndim(value) == 2]
    one, other = (changed(months, slice(9, None), **dict.fromkeys(arrays, factor)) for factor in (1, noise))
    other = replace(other, closed=np.full_like(months.closed, 9))
    assert np.array_equal(forecast_at(one, 8), forecast_at(other, 8))
    assert not np.array_equal(forecast_at(one, 9), forecast_at(other, 9))


def test_the_model_wins_where_there_are_signs_and_its_chances_hold(ahead):
    backtest = ahead.backtest
    assert backtest.risk_method == backtest.revenue_method == "model"
    assert [month.period for month in backtest.months] == ["2024-09", "2024-10", "2024-11"]
    assert all(abs(fifth.predicted - fifth.actual) < 0.07 for fifth in backtest.fifths)
    for month in backtest.months:
        assert month.catches["model"].left > 2 * month.by_chance["model"].left


def test_the_backtest_is_what_that_months_forecast_would_have_said(months, ahead):
    revenue = forecast_at(months, 10)[1]
    assert ahead.backtest.months[-1].predicted["model"] == pytest.approx(
        revenue[months.present(10)].sum(), 1e-4
    )


@pytest.mark.parametrize("winner", ["recency", "rules"])
def test_a_simple_method_that_wins_gives_the_chances(months, ahead, monkeypatch, winner):
    ranked = ahead.backtest.model_copy(
        update={"ranking": {"model": 0.6, winner: 0.7}, "errors": {"last_quarter": 1}}
    )

    def catching(revenue):
        catch = {winner: Catch(listed=1, left=1, revenue=revenue)}
        tested = [month.model_copy(update={"catches": month.catches | catch}) for month in ranked.months]
        return ranked.model_copy(update={"months": tested})

    assert catching(0).risk_method == "model"
    lost = catching(1e9)
    monkeypatch.setattr("segmentation.service.outlook.backtest", lambda *_: lost)
    simple, now = outlook(months, SETTINGS), months.latest
    present = months.present(now)
    assert simple.revenue == pytest.approx(months.revenue[-3:].sum(axis=0), abs=0.02)
    risk = simple.risk[present & (months.usual(now) > 0)]
    if winner == "rules":
        assert len(set(risk)) == 2
    else:
        idle = months.idle_days(now)[present & (months.usual(now) > 0)]
        assert pd.Series(risk).corr(pd.Series(idle), "spearman") > 0.99


def test_the_same_months_give_the_same_answer(months, ahead):
    again = outlook(months_of(), SETTINGS)
    assert again.backtest == ahead.backtest and np.array_equal(again.risk, ahead.risk)


@pytest.mark.parametrize("short", [{"months": LEAST_MONTHS - 1}, {"leavers": 0.002}, {"size": 5}])
def test_too_little_history_gives_no_forecast(short):
    assert outlook(months_of(**short), SETTINGS) is None


def test_reasons_are_the_customers_own_figures(months, ahead):
    keys, figures = reasons(ahead.model, months, months.latest)
    starting = np.flatnonzero(np.isclose(months.outflow(months.latest, 1), 0.15))
    assert len(starting) > 10 and (ahead.risk[starting] > 0.5).all()
    for row in starting:
        assert dict(zip(keys[row], figures[row], strict=True))["withdrawing"] == 0.15


def test_neither_a_slump_nor_a_fall_in_prices_is_leaving(months):
    slump = changed(months, slice(11, None), revenue=0.1, assets=0.3)
    assert slump.left(10).sum() == pytest.approx(months.left(10).sum(), rel=0.1)


def test_a_fall_in_prices_is_no_sign(ahead):
    ends, frames, accounts = history()
    frames[-1][["assets", "holdings"]] *= 0.75
    fallen = outlook(gathered(ends, frames, accounts)[0], SETTINGS)
    assert fallen.risk.mean() == pytest.approx(ahead.risk.mean(), abs=0.005)


def test_those_who_came_closed_or_vanished_keep_their_months():
    ends, frames, accounts = history(months=5, size=4, leavers=0)
    frames = [frame.drop([0] * (month < 2) + [1] * (month > 3)) for month, frame in enumerate(frames)]
    accounts.loc[2, ["xhrq", "closed"]] = pd.Timestamp("2024-03-15"), True
    months, numbers = gathered(ends, frames, accounts.drop(1))
    assert numbers.tolist() == ["000000", "000002", "000003", "000001"]
    assert months.opened.tolist() == [1, 0, 0, 0]
    assert months.closed.tolist() == [NEVER, 2, NEVER, 3]


def test_assets_between_two_snapshots_follow_the_flows():
    ends, frames, accounts = history(months=12)
    whole = gathered(ends, frames, accounts)[0]
    for frame in frames[1:-1]:
        frame[["assets", "holdings"]] = np.nan
    sparse = gathered(ends, frames, accounts)[0]
    assert np.allclose(sparse.assets, whole.assets, atol=1)
    assert outlook(sparse, SETTINGS).backtest.ranking["model"] > 0.7


@pytest.mark.large
def test_the_regressions_and_the_auc_agree_with_scikit_learn():
    from sklearn.linear_model import LogisticRegression, PoissonRegressor
    from sklearn.metrics import roc_auc_score

    random = np.random.default_rng(0)
    X, weights = random.normal(size=(3000, 3)), random.uniform(1, 2, 3000)
    counts = random.poisson(np.exp(X @ [0.5, -0.3, 0]))
    poisson = PoissonRegressor(alpha=0).fit(X, counts, weights).predict(X)
    logistic = LogisticRegression(alpha=1e-9).fit(X, counts > 0, weights).predict_proba(X)[:, 1]
    assert regress("poisson", X, counts, weights, 0).predict(X) == pytest.approx(poisson, rel=0.01)
    assert regress("logistic", X, counts > 0, weights, 0).predict(X) == pytest.approx(logistic, abs=0.005)
    assert auc(pd.Series(X[:, 0].round()), pd.Series(counts > 0)) == pytest.approx(
        roc_auc_score(counts > 0, X[:, 0].round())
    )
