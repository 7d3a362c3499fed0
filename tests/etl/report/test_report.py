import pandas as pd
import pytest

from dashboards.wording import in_words
from etl.monthly.run import run_months
from etl.monthly.trial import adopt, try_settings
from etl.report import Filters, Report, Rights
from etl.report.call_words import worded
from etl.report.customers import customer_story, find_customers, flow_customers
from etl.report.report import MEASURES
from etl.settings import load_settings
from etl.store import Store
from etl.store.edits import edit_segment
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.settings import SegmentSettings
from segmentation.text import UserError
from tests.books import book

pytestmark = pytest.mark.large


@pytest.fixture(params=["whole", "branch", "nobody"])
def report(request, quarter):
    branch = {"whole": None, "branch": Report(quarter).choices("yyb")[0], "nobody": "nowhere"}
    return Report(quarter, rights=Rights(branch[request.param]))


def same_money(expected):
    return pytest.approx(list(expected), abs=0.004)


def test_every_view_adds_up_to_the_same_totals(report):
    everyone = report.customers(["zczz2", "jjgx", "closed"])
    total = [(~everyone["closed"]).sum(), everyone["zczz2"].sum(), everyone["jjgx"].sum()]
    earlier = Report(report.store, "2025-11", rights=report.rights).table.loc[WHOLE_BOOK, MEASURES]
    flows, trend = report.movement(), report.trend
    assert report.table.loc[WHOLE_BOOK, MEASURES].tolist() == same_money(total)
    assert report.table.drop(WHOLE_BOOK)[MEASURES].sum().tolist() == same_money(total)
    assert trend[trend["segment"] == WHOLE_BOOK].iloc[-1][MEASURES].tolist() == same_money(total)
    assert (report.change.loc[WHOLE_BOOK, MEASURES] + earlier).tolist() == same_money(total)
    for column in ("yyb", "khjl", "khzl", "jyfs"):
        assert report.cut(column)[MEASURES].sum().tolist() == same_money(total)
    for side, when, expected in (("source", "before", earlier), ("target", "after", total)):
        money = flows[[f"assets_{when}", f"commission_{when}"]].sum()
        assert [flows.loc[flows[side] != 0, "customers"].sum(), *money] == same_money(expected)
    assert report.call_totals().loc["all", "customers"] == len(report.calls())
    assert report.outcome_totals().loc["all", "all"] == len(report.call_outcomes())


def test_a_filtered_report_names_nobody_else(quarter):
    branch, other = Report(quarter).choices("yyb")[:2]
    report = Report(quarter, filters=Filters(branch=(branch,)))
    listings = [report.calls(), report.call_outcomes(), find_customers(report)[0]]
    listings += [
        flow_customers(report, "2025-10", f.source, f.target)[0]
        for f in report.movement("2025-10").itertuples()
    ]
    assert all(set(listing["yyb"]) == {branch} for listing in listings)
    assert report.checks == []
    stranger = Report(quarter, filters=Filters(branch=(other,))).customers(["khh"])["khh"].iloc[0]
    assert customer_story(report, stranger) is None
    assert find_customers(report, search=stranger)[1] == 0


@pytest.mark.parametrize("field", ["branch", "manager", "customer_type", "channel"])
def test_a_value_that_the_month_lacks_is_refused(quarter, field):
    with pytest.raises(UserError, match="'nosuch' has no customers in this month"):
        Report(quarter, filters=Filters(**{field: ("nosuch",)}))


def test_no_filter_and_no_refusal_reaches_beyond_the_readers_rights(quarter):
    own, other, third = Report(quarter).choices("yyb")
    rights = Rights(own, names=False)
    with pytest.raises(UserError, match=f"Choose from: {own}.$"):
        Report(quarter, filters=Filters(branch=(other,)), rights=rights)
    stranger = Report(quarter, rights=Rights(third)).choices("khjl")[0]
    with pytest.raises(UserError, match="has no customers"):
        Report(quarter, filters=Filters(manager=(stranger,)), rights=rights)
    report = Report(quarter, rights=rights)
    for listing in (
        report.customers(["yyb", "khxm"], names=True),
        report.calls(names=True),
        report.call_outcomes(names=True),
        find_customers(report, names=True)[0],
    ):
        assert (set(listing["yyb"]), set(listing["khxm"])) == ({own}, {"客**"})
    assert find_customers(report, search="客", names=True)[1] == 0


def test_names_are_masked_unless_asked_for(quarter):
    report = Report(quarter)
    name = find_customers(report, names=True)[0]["khxm"].iloc[0]
    for listing in (
        report.customers(["khxm"]),
        report.calls(),
        report.call_outcomes(),
        find_customers(report)[0],
    ):
        assert set(listing["khxm"]) == {"客**"}
    assert (find_customers(report, search=name)[1], find_customers(report, search=name, names=True)[1]) == (
        0,
        1,
    )


@pytest.mark.parametrize("sort", ["khh", "jycs", "zczz2", "yyb"])
@pytest.mark.parametrize("descending", [False, True])
def test_pages_follow_one_another(quarter, sort, descending):
    report = Report(quarter)
    whole, count = find_customers(report, sort=sort, descending=descending)
    pages = [
        find_customers(report, sort=sort, descending=descending, rows=slice(n, n + 300))[0]
        for n in range(0, count, 300)
    ]
    pd.testing.assert_frame_equal(pd.concat(pages), whole)
    assert whole[sort].tolist() == sorted(whole[sort].tolist(), reverse=descending)


def test_a_flow_lists_as_many_as_the_matrix_counts(quarter):
    report = Report(quarter)
    for flow in report.movement().query("customers > 0").itertuples():
        assert flow_customers(report, "2025-11", flow.source, flow.target)[1] == flow.customers


def test_a_customers_story(quarter):
    report = Report(quarter)
    customer = find_customers(report, sort="zczz1", descending=True, rows=slice(1))[0].iloc[0]
    story = customer_story(report, customer["khh"])
    assert story.history["period"].tolist() == ["2025-10", "2025-11", "2025-12"]
    assert sum(amount for _, amount in story.bridge[:-1]) == pytest.approx(customer["zczz2"], abs=0.004)
    assert report.names[customer["segment"]].en in story.why.en


def test_every_call_has_a_reason_and_an_action(quarter):
    report = Report(quarter)
    calls = in_words(worded(report.calls(), report, "zh"), report, "zh")
    assert set(calls["list"]) == {"流失预警", "有资产未交易", "升级潜力"}
    assert calls[["reason", "action"]].ne("").all(axis=None)


def test_do_not_contact_also_clears_past_lists(ready, tmp_path):
    store, frame = Store(tmp_path), book(spread=0.8)
    run_months(str(ready(frame)), store, period="2025-01")
    khh = Report(store).calls()["khh"].iloc[0]
    run_months(str(ready(frame.assign(mdr=(frame["khh"] == khh).astype(int)))), store, period="2025-02")
    run_months(str(ready(frame.drop(columns="mdr"))), store, period="2025-03")
    for listing in (
        Report(store).calls(),
        Report(store, "2025-02").call_outcomes(),
        Report(store, run=1).calls(),
    ):
        assert len(listing)
        assert khh not in set(listing["khh"])


def test_closed_and_do_not_contact_are_marked_in_every_listing_and_leave_past_lists(ready, tmp_path):
    store, frame = Store(tmp_path), book(spread=0.8)
    run_months(str(ready(frame)), store, period="2025-01")
    closed, quiet, reopened = Report(store).calls()["khh"].iloc[:3]
    frame["mdr"] = (frame["khh"] == quiet).astype(int)
    february = frame.assign(closed=frame["khh"].isin([closed, reopened]).astype(int))
    run_months(str(ready(february)), store, period="2025-02")
    march = frame[frame["khh"] != closed].assign(closed=lambda rows: (rows["khh"] == quiet).astype(int))
    run_months(str(ready(march)), store, period="2025-03")

    january, expected = Report(store, "2025-01"), {closed: "closed", quiet: "do_not_contact"}
    assert {closed, quiet, reopened} & set(january.calls()["khh"]) == {reopened}
    assert january.call_totals().loc["all", "customers"] == len(january.calls())
    listing = find_customers(january)[0].set_index("khh")["status"]
    assert listing[listing != ""].to_dict() == expected
    assert {khh: customer_story(Report(store), khh).customer["status"] for khh in expected} == expected
    outcomes = Report(store, "2025-02").call_outcomes().set_index("khh")
    assert outcomes.loc[closed, ["outcome", "status"]].tolist() == ["left", "closed"]


def test_managers_of_one_name_in_two_branches_stay_apart(ready, tmp_path):
    store, frame = Store(tmp_path), book()
    branches = ["North"] * 40 + ["South"] * (len(frame) - 40)
    run_months(str(ready(frame.assign(yyb=branches, khjl="王伟"))), store)
    cut = Report(store).cut("khjl")
    assert dict(zip(cut["yyb"], cut["customers"], strict=True)) == {"North": 40, "South": len(frame) - 40}
    with pytest.raises(UserError, match="each of North, South"):
        Report(store, filters=Filters(manager=("王伟",)))
    assert find_customers(Report(store, filters=Filters(("North",), ("王伟",))))[1] == 40


def test_full_width_digits_find_a_customer(quarter):
    found = [find_customers(Report(quarter), search=words)[0] for words in ("123", "\u3000１２３")]
    assert len(found[0])
    pd.testing.assert_frame_equal(*found)


def test_ready_files_show_trading_drying_up(ready, tmp_path):
    store, frame = Store(tmp_path), book()
    run_months(str(ready(frame)), store, period="2025-01")
    frame.loc[0, "jycs"] = 5
    run_months(str(ready(frame)), store, period="2025-02")
    assert Report(store).calls().set_index("khh").loc["000001", "call_reason"] == "drying_up"


def test_edits_show_in_both_languages_until_each_has_its_own(store):
    measured = Report(store).segments[1]
    assert edit_segment(store, 1, "zh", name="金卡").name.en == "金卡"
    edit_segment(store, 1, "en", name="Gold", strategy="Visit.")
    shown = Report(store, "2025-10").segments[1]
    assert (shown.name.zh, shown.name.en, shown.strategy.en) == ("金卡", "Gold", "Visit.")
    for number, name in ((2, "Gold"), (99, "Silver"), (2, "x" * 41)):
        with pytest.raises(UserError):
            edit_segment(store, number, "en", name=name)
    assert edit_segment(store, 1, "en", name="", strategy="") == measured


def test_a_trial_changes_nothing_until_it_is_adopted(store, branch):
    (store.home / "settings.toml").write_text("[segments]\nsegments = 5\n")
    trial = try_settings(store, Report(store).run, SegmentSettings(segments=6))
    assert len(Report(store).model.numbers) == 5
    assert trial.flows["customers"].sum() == Report(store).table.loc[WHOLE_BOOK, "customers"]
    adopt(store, trial)
    assert len(Report(store).model.numbers) == load_settings(store.home).segments.segments == 6
    with pytest.raises(UserError, match="after this trial"):
        adopt(store, trial)
    assert run_months(str(branch), store)[0].month.table.equals(trial.draft.facts.month.table)
