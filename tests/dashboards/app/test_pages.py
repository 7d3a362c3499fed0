"""What each page shows, against figures worked out here from the stored customers."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from dashboards import theme
from dashboards.wording import CUSTOMER_COLUMNS
from etl.monthly.run import run_months
from etl.periods import UNDATED, period_label
from etl.report import Report
from etl.store import Store
from etl.store.edits import edit_segment
from segmentation.settings import SegmentSettings
from segmentation.text import yuan
from tests.dashboards.app.screen import Screen

pytestmark = pytest.mark.large  # the pages need stored months

TABS = {
    "overview": 1,
    "month": 6,
    "segments": 1,
    "movement": 1,
    "customers": 3,
    "calls": 6,
    "data": 6,
    "method": 4,
}


def read_csv(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False).replace(r'^="(.*)"$', r"\1", regex=True)


def earlier(report, period):
    return report.store.customers(report.months[period])


@pytest.mark.parametrize("lang", ["zh", "en"])
@pytest.mark.parametrize("page", TABS)
def test_every_page_speaks_one_language_masks_names_and_labels_its_axes(home, book, page, lang):
    screen = Screen(home, page, lang)
    labels = [tab.label for tab in screen.app.tabs] or [None]
    assert len(labels) == TABS[page]
    for label in labels:
        if label:
            screen.tab(label)
        assert not screen.notices("error")
        assert "Zsecret" not in screen.everything
        words = screen.text
        for value in {*book["yyb"], *book["khjl"], *book["khzl"], *book["jyfs"]} - {""}:
            words = words.replace(value, "")
        assert not re.search(r"[a-z]{2,} [a-z]{2,} [a-z]{2,}" if lang == "zh" else r"[一-鿿]", words)
        for key, chart in screen.charts.items():
            if key not in ("sankey", "correlation"):
                assert chart.layout.xaxis.title.text or chart.layout.yaxis.title.text


@pytest.mark.parametrize(
    ("option", "locale", "query", "title"),
    [
        (None, "zh-CN", {}, "总览"),
        (None, "de-DE", {}, "Overview"),
        ("zh", "en-US", {}, "总览"),
        ("zh", "zh-CN", {"lang": "English"}, "Overview"),
    ],
)
def test_language_comes_from_the_url_then_the_option_then_the_browser(home, option, locale, query, title):
    screen = Screen(home, lang=option, locale=locale, url=query)
    assert screen.markup.findtext(".//h1") == title


def test_overview_has_the_totals_their_change_and_each_segment(home, report, book):
    screen, before = Screen(home), earlier(report, "2025-11")
    assert screen.metrics["Customers"] == f"{(~book['closed']).sum():,}"
    assert screen.metrics["Closing assets"] == yuan(book["zczz2"].sum()).en
    assert screen.app.metric[2].delta == f"{book['zczz2'].sum() / before['zczz2'].sum() - 1:+.2%}"
    commission, paid = screen.app.metric[0], report.review.figures.loc["commission"]
    assert (commission.label, commission.help) == ("Commission, 2025-12", f"{paid['month']:,.2f}")
    assert commission.delta == f"{paid['month'] / paid['previous'] - 1:+.2%}"
    assert all(finding.text.en in screen.text for finding in report.review.findings())
    for key, bridge in (
        ("asset", report.review.asset_bridge),
        ("commission", report.review.commission_bridge()),
    ):
        *steps, whole = screen.charts[f"{key}_bridge"].data[0].hovertext
        assert steps == [f"{step:+,.2f}" for step in bridge[1:-1]]
        assert whole == f"{bridge['after'] - bridge['before']:+,.2f}"

    by_segment = book.assign(open=~book["closed"]).groupby("segment")
    counts, _, paid = screen.charts["segment_bars"].data
    assert list(counts.x) == by_segment["open"].sum().tolist()
    assert list(paid.text) == [yuan(total).en for total in by_segment["jjgx"].sum()]
    assert list(counts.marker.color) == [theme.colour(number) for number in report.segments]
    stacked = np.array([trace.x for trace in screen.charts["shares"].data if trace.type == "bar"])
    assert stacked[:, 0] == pytest.approx(by_segment["open"].sum() / (~book["closed"]).sum())
    assert stacked[:, 2] == pytest.approx(by_segment["jjgx"].sum() / book["jjgx"].sum())
    for identity in report.segments.values():
        assert identity.strategy.en in screen.text


def test_the_months_bridges_can_be_seen_to_add_up(home, book):
    bridges = Screen(home, "month").tab("Why they moved").tables[:3]
    amounts = [[round(100 * float(row["Amount"].replace(",", ""))) for row in bridge] for bridge in bridges]
    assert all(sum(steps) == last for *steps, last in amounts)
    assert amounts[0][-1] == round(100 * book["zczz2"].sum())


def test_chinese_amounts_are_in_wan_and_yi(home):
    screen = Screen(home, lang="zh")
    assert re.fullmatch(r"[\d,.]+[万亿]元", screen.metrics["期末资产"])
    assert re.fullmatch("期末资产（[万亿]元）", screen.charts["segment_bars"].layout.xaxis2.title.text)


def test_filters_come_from_the_url_and_follow_from_page_to_page(home, report, book):
    branch, channel = book["yyb"].mode()[0], book["jyfs"].mode()[0]
    october = earlier(report, "2025-10")
    screen = Screen(home, month="2025-10", branch=branch)
    assert screen.metrics["Customers"] == f"{((october['yyb'] == branch) & ~october['closed']).sum():,}"
    assert set(screen.widget("manager").options) == set(october.loc[october["yyb"] == branch, "khjl"])

    screen.set(channel=[channel]).open("customers")
    expected = ((october["yyb"] == branch) & (october["jyfs"] == channel)).sum()
    assert screen.app.caption[0].value == f"{expected:,} customers"


def test_filters_that_match_nobody_say_so(home, book):
    one, other = book.drop_duplicates("yyb").iloc[:2].itertuples()
    screen = Screen(home).set(manager=[other.khjl]).set(branch=[one.yyb])
    for page in ("overview", "segments", "movement", "customers", "calls"):
        assert f"'{other.khjl}' has no customers in this month" in screen.open(page).text


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ({"month": "2019-01"}, "no run for 2019-01"),
        ({"month": "soon"}, "soon"),
        ({"manager": "nosuch"}, "'nosuch' has no customers"),
        ({"month": "2025-11", "branch": "（未填）"}, "has no customers"),
    ],
)
def test_a_link_that_cannot_be_followed_shows_a_message_and_nobody(home, link, words):
    screen = Screen(home, "customers", url=link)
    assert words in screen.notices("error")[0]
    assert not (screen.tables or screen.downloads)


def test_a_month_to_compare_with_is_kept_only_once_it_is_chosen(home):
    screen = Screen(home, "movement", month="2025-11").set(month="2025-12")
    assert (screen.widget("since").value, screen.link) == ("2025-11", {})
    assert screen.set(since="2025-10").open("calls").open("movement").link == {"since": "2025-10"}


def test_every_selection_has_a_file_name_of_its_own(home, book, tmp_path):
    screen, branch = Screen(home, "customers"), book["yyb"].iloc[0]
    changes = [{}, {"branch": [branch]}, {"listed_segment": 4}, {"search": "1"}, {"names": True}]
    names = [screen.set(**change).save("customers_csv", tmp_path).name for change in changes]
    assert names[-1] == f"customers-2025-12-{branch}-segment_4-1-names.csv"
    assert len(set(names)) == len(changes)


def test_closed_and_do_not_contact_customers_are_marked(home, book, tmp_path):
    quiet = book.loc[book["mdr"], "khh"]
    screen = Screen(home, "customers")
    exported = read_csv(screen.save("customers_csv", tmp_path))
    assert set(exported.loc[exported["Status"] == "Do not contact", "Customer no."]) == set(quiet)
    assert set(exported.loc[exported["Status"] != "", "Customer no."]) >= set(book.loc[book["closed"], "khh"])
    assert screen.set(search=quiet.iloc[0]).tables[0][0]["Status"] == "Do not contact"
    assert screen.state(customer=quiet.iloc[0]).markup.findtext(".//h3/span") == "Do not contact"


def test_namesakes_get_a_call_file_each_and_a_blank_is_a_filter_in_either_language(book, tmp_path):
    columns = ["khh", "yyb", "zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk"]
    book[columns].assign(khjl=np.where(book.index < 9, "", "王伟")).to_csv(tmp_path / "k.csv", index=False)
    run_months(str(tmp_path / "k.csv"), Store(tmp_path))
    screen = Screen(tmp_path, "calls").tab("By account manager")
    with zipfile.ZipFile(screen.save("calls_zip", tmp_path)) as archive:
        sheets = [pd.read_excel(archive.open(name)) for name in archive.namelist() if "王伟" in name]
    assert sorted(branch for sheet in sheets for branch in set(sheet["Branch"])) == sorted(set(book["yyb"]))
    for label in ("（未填）", "(not given)"):
        assert Screen(tmp_path, manager=label).metrics["Customers"] == "9"


def test_every_page_copes_with_a_single_customer(home, book):
    sizes = book.groupby(["khjl", "khzl", "jyfs"], observed=True).size()
    manager, kind, channel = sizes[sizes == 1].index[0]
    screen = Screen(home).set(manager=[manager], customer_type=[kind], channel=[channel])
    assert screen.metrics["Customers"] == "1"
    for page in ("segments", "movement", "customers", "calls"):
        assert not screen.open(page).notices("error")
        assert all(chart.data for chart in screen.charts.values())


def test_an_empty_home_leads_to_the_data_page_and_stays_empty(tmp_path):
    screen = Screen(tmp_path / "new")
    assert "No segments yet" in screen.text
    assert "Choose the data" in screen.click("begin").text
    assert not (tmp_path / "new").exists()


def test_a_damaged_run_file_is_explained_in_the_pages_language(own_home):
    store = Store(own_home)
    (own_home / "runs" / store.months()["2025-12"].file).write_bytes(b"not parquet")
    screen = Screen(own_home, lang="zh")
    assert "丢失或已损坏" in screen.notices("error")[0]
    assert screen.set(month="2025-10").metrics["客户数"]


def test_segments_page_profiles_the_chosen_segment(home, report, book):
    screen = Screen(home, "segments").set(segment=3, attribute="trades")
    members = book[book["segment"] == 3]
    assert screen.metrics["Customers"] == f"{len(members):,}"
    assert screen.tables[0][0]["Median"] == yuan(members["zczz2"].median()).en
    assert report.run.month.rules[3].text.en in screen.notices()
    assert f"{report.model.quality.stability[report.model.numbers.index(3)]:.2f}" in screen.notices()[1]
    own, everyone = screen.charts["distribution"].data
    assert dict(zip(own.x, own.y, strict=True))["10–24"] == pytest.approx(
        members["jycs"].between(10, 24).mean()
    )
    assert everyone.y[0] == pytest.approx((book.loc[~book["closed"], "jycs"] == 0).mean())
    assert [trace.marker.color for trace in screen.charts["map"].data] == list(
        map(theme.colour, sorted(set(book.query("not closed")["segment"])))
    )


def test_a_segment_can_be_renamed_and_restored(own_home, report):
    def edit(name, button):
        if not screen.app.text_area:
            screen.app.main.toggle[0].set_value(True)
            screen.run()
        screen.app.main.text_input[0].set_value(name)
        screen.app.text_area[0].set_value("Lunch each quarter")
        screen.click(button)

    screen = Screen(own_home, "segments").set(segment=2)
    edit(report.names[1].en, "save_segment")
    assert screen.notices("error") == ["Segment 1 already has that name."]
    edit("Gold", "save_segment")
    assert screen.widget("segment").value == 2
    assert {"Gold", "Lunch each quarter"} <= set(Screen(own_home).text.split("\n"))
    edit("Gold", "restore")
    assert Report(Store(own_home)).segments == report.segments


def test_an_edit_survives_other_peoples_and_never_replaces_one_unseen(own_home):
    store, screen = Store(own_home), Screen(own_home, "segments").set(editing_0=True)
    edit_segment(store, 2, "en", name="Elsewhere")
    edit_segment(store, 1, "en", name="Theirs", strategy="Their plan")
    screen.app.text_area[0].set_value("My plan")
    assert "changed it to 'Their plan'" in screen.click("save_segment").notices("error")[0]
    assert screen.app.text_area[0].value == "My plan"
    screen.click("save_segment")
    stored = Report(store).segments[1]
    assert (stored.name.en, stored.strategy.en) == ("Theirs", "My plan")


def test_restoring_asks_before_it_erases_the_other_language(own_home, report):
    store = Store(own_home)
    edit_segment(store, 1, "zh", name="金卡")
    screen = Screen(own_home, "segments").set(editing_0=True).click("restore")
    assert "金卡" in screen.notices("attention")[0]
    assert Report(store).segments[1].name.zh == "金卡"
    screen.click("restore_both")
    assert Report(store).segments == report.segments


def test_movement_counts_each_flow_and_lists_its_customers(home, report, book, tmp_path):
    both = (
        earlier(report, "2025-10")
        .query("not closed")
        .merge(book.query("not closed"), on="khh", how="outer", suffixes=("_then", ""))
    )
    both = both[["khh", "segment_then", "segment"]].fillna(0).astype({"segment_then": int, "segment": int})
    counts = both.groupby(["segment_then", "segment"]).size()
    screen = Screen(home, "movement").set(since="2025-10")
    cells = {b.get("value"): b.text for b in screen.markup.iter("button") if ">" in b.get("value")}
    assert cells == {f"{source}>{target}": f"{count:,}" for (source, target), count in counts.items()}
    assert sum(screen.charts["sankey"].data[0].link.value) == (both["segment_then"] != both["segment"]).sum()
    assert sum(screen.set(stayers=True).charts["sankey"].data[0].link.value) == len(both)
    assert [trace.y[-1] for trace in screen.set(measure="customers").charts["trend"].data] == (
        ~book["closed"]
    ).groupby(book["segment"]).sum().tolist()

    for (source, target), members in both.groupby(["segment_then", "segment"]):
        if source == 0 or source - target == 1:
            listed = read_csv(screen.state(flow=f"{source}>{target}").save("flow_csv", tmp_path))
            assert set(listed["Customer no."]) == set(members["khh"])
            assert screen.tables[1][0]["Customer no."] == listed["Customer no."][0]


def test_a_phone_gets_charts_of_the_same_figures_that_leave_room_for_them(own_home):
    edit_segment(Store(own_home), 1, "zh", name="长" * 40)
    screen = Screen(own_home, "movement").set(stayers=True)
    wide, narrow = screen.charts["sankey"], screen.state(width={"narrow": True}).charts["sankey"]
    assert wide.data[0].link.value == narrow.data[0].link.value
    assert wide.layout.margin.l + wide.layout.margin.r < 600
    assert narrow.layout.margin.l + narrow.layout.margin.r < 150


def test_the_first_month_has_no_movement_to_show(home):
    assert "no earlier month" in Screen(home, "movement", month="2025-10").text


def test_customers_are_sorted_paged_searched_and_exported(home, book, tmp_path):
    def numbers():
        return [row["Customer no."] for row in screen.tables[0]]

    ranked = book.sort_values("jjgx", ascending=False, kind="stable")
    screen = Screen(home, "customers")
    assert numbers() == ranked["khh"][:20].tolist()
    assert screen.tables[0][0]["Commission"] == f"{ranked['jjgx'].iloc[0]:,.2f}"
    screen.state(customers_page=2)
    assert numbers() == ranked["khh"][20:40].tolist()
    screen.set(sort="khh", order="rising", listed_segment=4)
    members = book[book["segment"] == 4]
    assert numbers() == members["khh"][:20].tolist()
    exported = read_csv(screen.save("customers_csv", tmp_path))
    assert exported["Customer no."].tolist() == members["khh"].tolist()
    assert set(exported["Name"]) == {"Z**"}
    screen.set(search=f" {members['khh'].iloc[-1]} ")
    assert numbers() == [members["khh"].iloc[-1]]


def test_names_show_and_can_be_searched_only_when_asked_for(home, book, tmp_path):
    name = book["khxm"].iloc[5]
    screen = Screen(home, "customers").set(search=name)
    assert "To search by name, turn on" in screen.text
    assert [row["Name"] for row in screen.set(names=True).tables[0]] == [name]
    assert read_csv(screen.save("customers_csv", tmp_path))["Name"].tolist() == [name]
    assert "Zsecret" not in Screen(home, "customers", names="true").everything


def test_a_customer_has_a_history_a_bridge_and_a_reason(home, report, book):
    customer = book.loc[book["jjgx"].idxmax()]
    screen = Screen(home, "customers").state(customer=customer["khh"])
    assert f"is in '{report.names[customer['segment']].en}'" in screen.notices()[0]
    assert sorted(month for trace in screen.charts["history"].data for month in trace.x) == list(
        report.months
    )
    steps = screen.charts["bridge"].data[0]
    assert (steps.text[0], steps.text[-1]) == (yuan(customer["zczz1"]).en, yuan(customer["zczz2"]).en)
    assert sum(steps.y[:-1]) == pytest.approx(steps.y[-1])


def test_a_form_and_a_file_classify_as_the_run_did(home, report, book, tmp_path):
    plain = book[book["zqce"] == 0]
    customer = plain.loc[plain["clarity"].where(plain["segment"].isin(report.model.numbers)).idxmax()]
    screen = Screen(home, "customers").tab("Classify new customers")
    columns = ["zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk"]
    for column in columns:
        screen.widget(f"new_{column}").set_value(customer[column].item())
    assert screen.click("classify").notices("good")[0].startswith(f"Segment {customer['segment']},")
    screen.widget("new_jycs").set_value(-1)
    assert screen.click("classify").notices() == ["Trades must be from 0 to 1,000,000,000,000."]

    screen.app.file_uploader[0].upload("new.csv", plain[["khh", *columns]].to_csv(index=False).encode())
    scored = read_csv(screen.run().save("scored_csv", tmp_path))
    assert scored["Segment"].tolist() == [report.names[number].en for number in plain["segment"]]
    assert not list((home / "uploads").iterdir())


@pytest.mark.parametrize(("lang", "ending"), [("zh", "xlsx"), ("en", "csv")])
def test_the_pages_own_export_and_its_template_are_classified(home, book, tmp_path, lang, ending):
    screen = Screen(home, "customers", lang).set(names=True)
    exported, listed = (
        screen.save(f"customers_{ending}", tmp_path),
        read_csv(screen.save("customers_csv", tmp_path)),
    )
    screen.tab(screen.app.tabs[2].label).app.file_uploader[0].upload(exported.name, exported.read_bytes())
    scored = read_csv(screen.run().save("scored_csv", tmp_path))
    columns = [CUSTOMER_COLUMNS[name].title(lang) for name in ("khh", "khxm", "status", "khjl", "segment")]
    assert len(scored) == len(book)
    assert scored[columns].equals(listed[columns].sort_values(columns[0], ignore_index=True))
    assert "Zsecret" not in screen.set(names=False).everything

    filled = openpyxl.load_workbook(screen.save("template", tmp_path))
    filled.active.append(["1", "张三", "", "", 5000, 5000, 0, 0, 0, 0, 0])
    filled.save(tmp_path / "filled.xlsx")
    screen.app.file_uploader[0].clear().upload("filled.xlsx", (tmp_path / "filled.xlsx").read_bytes())
    assert read_csv(screen.run().save("scored_csv", tmp_path))[columns[1]].tolist() == ["张三"]


def test_a_bad_file_to_classify_names_the_value_and_not_the_servers_folder(home):
    screen = Screen(home, "customers").tab("Classify new customers")
    rows = b"khh,zczz1,zczz2,jycs,jjgx,cqcs,cqce,ndyk\n1,5,5,0,lots,0,0,0\n"
    screen.app.file_uploader[0].upload("new.csv", rows)
    (message,) = screen.run().notices("error")
    assert "lots" in message
    assert str(home) not in message


def test_call_lists_go_to_each_manager(home, book, tmp_path):
    called = book[book["call_reason"] != ""]
    manager = called["khjl"].mode()[0]
    screen = Screen(home, "calls")
    assert screen.metrics["All calls"] == str(len(called))
    own = read_csv(screen.set(manager=[manager]).save("calls_csv", tmp_path))
    assert set(own["Customer no."]) == set(called.loc[called["khjl"] == manager, "khh"])
    assert own["Reason"].all()

    screen.set(manager=[]).tab("By account manager")
    stakes = {row["Account manager"]: row["Yearly commission at stake"] for row in screen.tables[0]}
    assert stakes[manager] == f"{called.loc[called['khjl'] == manager, 'call_stake'].sum():,.2f}"
    with zipfile.ZipFile(screen.save("calls_zip", tmp_path)) as archive:
        sheets = [
            pd.read_excel(archive.open(name), dtype=str, keep_default_na=False) for name in archive.namelist()
        ]
    assert [sheet["Account manager"].nunique() for sheet in sheets] == [1] * called["khjl"].nunique()
    assert sum(map(len, sheets)) == len(called)


def test_last_months_calls_have_outcomes(home, report):
    listed = (earlier(report, "2025-11")["call_reason"] != "").sum()
    screen = Screen(home, "calls").tab("What came of last month's")
    assert screen.tables[0][-1]["All"] == str(listed)
    assert all(row["Outcome"] for row in screen.tables[1])


def test_the_workbook_is_of_the_chosen_month_and_language(home, tmp_path):
    path = Screen(home, lang="zh", month="2025-11").save("workbook", tmp_path)
    cells = [
        c for row in openpyxl.load_workbook(path).worksheets[0].values for c in row if isinstance(c, str)
    ]
    assert path.name == "antseg-2025-11.xlsx"
    assert any("2025年11月" in cell for cell in cells)


def test_the_ants_are_animated_with_their_pheromone(home):
    charts = Screen(home, "method").charts
    frames, (scent, *segments, ants) = charts["ants"].frames, charts["ants"].data
    assert len(frames) == len(charts["ants"].layout.sliders[0].steps) > 20
    assert (scent.type, ants.name) == ("heatmap", "Ants")
    assert len({spot for trace in segments for spot in zip(trace.x, trace.y, strict=True)}) == 400
    assert frames[0].data[1].x != frames[-1].data[1].x == segments[0].x
    fit = charts["global_fit"].data[0].y
    assert fit[-1] > 2 * fit[0]


def test_representatives_stand_like_beside_like(home, report):
    def length(points):
        return np.linalg.norm(np.diff(points, axis=0), axis=1).sum()

    screen = Screen(home, "method").tab("Representatives and attributes")
    shown, stored = (
        np.array(screen.charts["representatives"].data[0].z).T,
        np.array(report.model.representatives),
    )
    assert sorted(shown.tolist()) == sorted(stored.round(2).tolist())
    assert length(shown) < 0.6 * length(np.random.default_rng(0).permutation(stored))
    heat = screen.charts["correlation"].data[0]
    assert heat.z[heat.y.index("Trades")][heat.x.index("Commission")] > 0.6


def test_the_number_of_segments_has_evidence(home):
    screen = Screen(home, "method").tab("How many segments")
    scores = screen.charts["evidence_score"].data[0]
    assert list(scores.x) == list(range(2, 13))
    assert scores.marker.color.index(theme.ACCENT) == scores.x.index(5)
    assert screen.notices()[0].endswith(f"takes {scores.x[np.argmax(scores.y)]}.")


def test_methods_are_compared_on_the_same_customers(home):
    screen = (
        Screen(home, "method").tab("Compare methods").set(compared_en=["gcbp-pcbp", "igka"]).click("compare")
    )
    ants, genes = screen.wait(screen.app.session_state["comparison"][1]).tables[0]
    assert ants["Segments"] == genes["Segments"] == "5"
    assert float(ants["Squares"].replace(",", "")) == pytest.approx(
        float(genes["Squares"].replace(",", "")), rel=0.1
    )


def test_an_undated_file_without_details_under_another_method_has_every_page(book, tmp_path):
    book[["khh", "zczz1", "zczz2", "jycs", "jjgx", "cqcs", "cqce", "ndyk"]].to_csv(
        tmp_path / "k.csv", index=False
    )
    run_months(
        str(tmp_path / "k.csv"), Store(tmp_path), options=SegmentSettings(method="igka", segments="auto")
    )
    screen = Screen(tmp_path)
    assert (screen.widget("month").options, len(screen.app.multiselect)) == (
        [f"{period_label(UNDATED).zh} Undated"],
        0,
    )
    for page in TABS:
        for label in [tab.label for tab in screen.open(page).app.tabs]:
            assert not screen.tab(label).notices("error")
    assert "chosen from this evidence" in screen.tab("How many segments").notices()[0]
    assert list(screen.charts) == ["evidence_score"]
