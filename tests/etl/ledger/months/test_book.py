"""The month-by-month book: what is read, what is reused, and that it never changes khxfzl."""

import os
import random
import shutil
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise

import duckdb
import pandas as pd
import pytest
import sqlalchemy as sa

import antseg as library
from etl.khxfzl import COLUMNS, DETAILS, RECENT
from etl.ledger import open_source
from etl.ledger.setup.inspection import inspect_source
from etl.ledger.sources.local import Local
from etl.settings import Settings, update_settings
from etl.simulation import simulate_branch
from etl.store import Store
from segmentation.text import UserError
from tests.etl.ledger.branches import (
    UNRELATED,
    answer,
    build,
    by_pandas,
    check,
    load,
    loaded,
    random_tables,
    save,
)
from tests.etl.monthly.faults import start
from tests.places import DATA

pytestmark = pytest.mark.large
FIGURES = [*COLUMNS, *DETAILS, *RECENT]


def same(first, second):
    pd.testing.assert_frame_equal(first[FIGURES], second[FIGURES], check_exact=True)


@pytest.mark.parametrize("seed", range(5))
def test_any_order_and_grouping_gives_the_khxfzl_of_one_load(seed, tmp_path):
    draw, tables = random.Random(seed), random_tables(seed)
    cash = tables["zjbd2004"]
    # Reversals come up to 45 days after their rows, inside the window, so that cash still adds up.
    late = cash.index[(cash.czlsh != "") & cash.rq.between("2004-01-03", "2004-11-01")]
    cash.loc[late, "rq"] = [
        str(date.fromisoformat(rq) + timedelta(draw.randrange(46))) for rq in cash.rq[late]
    ]
    days = sorted(str(date(2004, 1, 10) + timedelta(n)) for n in draw.sample(range(340), 6))
    journals = {name: tables.pop(f"{name}2004") for name in ("zjbd", "khqsfy", "wtsbk", "zqbd")}
    edges = ["2000", *days, "2010"]
    groups = [{} for _ in range(4)]
    for name, rows in journals.items():
        cuts = edges if name == "zjbd" else ["2000", *sorted(draw.sample(days, 3)), "2010"]
        for number, (after, through) in enumerate(pairwise(cuts)):
            draw.choice(groups)[f"{name} part{number}"] = rows[(rows.rq > after) & (rows.rq <= through)]
    mid_month = {
        f"{table}{days[3].replace('-', '')}": tables[f"{table}20041231"] for table in ("khzj", "tgk")
    }
    mid_month = {name: rows[1:] for name, rows in mid_month.items()}  # or they would be copies
    draw.choice(groups).update(mid_month)
    draw.choice(groups)["khjbzl"] = tables.pop("khjbzl")
    groups[0] |= tables

    for number, group in enumerate(groups):
        ends = {name: tables[name] for name in tables if name.endswith("20041231")}
        ends |= {f"{name} none": rows[:0] for name, rows in journals.items()}  # perhaps the first of its kind
        last = loaded(
            save(group | ends, tmp_path / f"load{number}"), tmp_path / "home", "2004-12", **UNRELATED
        )
    everything = save({name: rows for group in groups for name, rows in group.items()}, tmp_path / "all")
    same(last.customers, build(everything, "2004-12", **UNRELATED).customers)
    whole = tables | {f"{name}2004": rows for name, rows in journals.items()}
    assert answer(last) == by_pandas(
        whole | {"khjbzl": pd.read_csv(everything / "khjbzl.csv", dtype=str).fillna("")}
    )
    mid = loaded(save(mid_month, tmp_path / "mid"), tmp_path / "home", **UNRELATED)
    if mid.window.opening < mid.window.closing:
        with open_source(everything, Settings(**UNRELATED)) as opened:
            same(mid.customers, opened.build(closing=mid.window.closing).customers)


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """Snapshots from 2024-10 to 2025-12."""
    folder = tmp_path_factory.mktemp("book") / "exports"
    simulate_branch(str(folder), customers=400, months=14, seed=3)
    return folder


def some(exports, folder, keep):
    folder.mkdir()
    for file in exports.iterdir():
        month = "".join(filter(str.isdigit, file.stem))[:6]
        if keep(month):
            shutil.copy(file, folder)
    return folder


@pytest.fixture(scope="module")
def through_november(exports):
    home = exports.parent / "home"
    library.run(
        some(exports, exports.parent / "earlier", lambda month: month <= "202511"),
        home,
        period="2025-10..2025-11",
    )
    return home


@pytest.fixture
def home(through_november, tmp_path):
    return shutil.copytree(through_november, tmp_path / "home [1]")


@pytest.fixture
def december(exports, tmp_path):
    return some(exports, tmp_path / "december", lambda month: month in ("", "202512"))


@pytest.fixture
def everything(exports, tmp_path):
    return some(exports, tmp_path / "everything", lambda month: True)


@pytest.fixture
def parsed(monkeypatch):
    """The dated files and tables whose rows were read."""
    names, load = set(), Local.load

    def watched(self, sheets):
        names.update(part.item.name for part in sheets if part.item.span)
        load(self, sheets)

    monkeypatch.setattr(Local, "load", watched)
    return names


def stored(home, period):
    store = Store(home)
    return store.customers(store.months()[period]).astype(dict.fromkeys(["yyb", "khjl", "khzl", "jyfs"], str))


def change_a_fee(file, by="100"):
    """Without changing its size or its time."""
    before, fees = file.stat(), pd.read_csv(file, dtype=str)
    row = fees.index[(fees.bz == "RMB") & fees.yj.str.match(r"1\d\d\.")][0]
    fees.loc[row, "yj"] = str(Decimal(fees.yj[row]) + Decimal(by))
    fees.to_csv(file, index=False, encoding="utf-8-sig", lineterminator="\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_this_months_files_alone_are_enough(antseg, exports, home, december):
    before = sorted(home.rglob("*"))
    same(library.khxfzl(december, home), build(exports).customers)
    assert sorted(home.rglob("*")) == before
    result = antseg("run", december, "--home", home)
    assert "Read: 2025-12. Reused from the book: 2025-01..2025-11." in " ".join(result.out.split())
    same(stored(home, "2025-12"), build(exports).customers)
    assert len(Store(home).runs()) == 3


def test_without_the_small_tables_the_stored_ones_serve_and_it_says_so(exports, home, december):
    for name in ("khjbzl", "hl", "zydm"):
        (december / f"{name}.csv").unlink()
    khxfzl = loaded(december, home)
    same(khxfzl.customers, build(exports).customers)
    assert check(khxfzl, "months").status == "attention"
    assert "customer list is that of 2025-11" in check(khxfzl, "months").summary.en


def test_a_list_of_only_the_new_accounts_completes_the_stored_one(exports, home, december):
    listed = pd.read_csv(december / "khjbzl.csv", dtype=str)
    listed.tail(5).to_csv(december / "khjbzl.csv", index=False)
    same(loaded(december, home).customers, build(exports).customers)


def test_of_a_copied_folder_that_holds_everything_only_the_new_month_is_read(home, everything, parsed):
    first = loaded(everything, home)
    assert {name[:-4].lstrip("abcdefghijklmnopqrstuvwxyz")[:6] for name in parsed} == {"202512"}
    parsed.clear()
    again = loaded(everything, home)
    assert not parsed
    assert first.checks[1:] == again.checks[1:]
    same(again.customers, build(everything).customers)


@pytest.mark.parametrize("alone", [False, True])
def test_a_corrected_month_is_read_again_and_so_are_the_runs_that_hold_it(home, everything, tmp_path, alone):
    library.run(everything, home)
    before = {period: stored(home, period).jjgx.sum() for period in ("2025-10", "2025-11", "2025-12")}
    change_a_fee(everything / "khqsfy202511.csv")
    source = everything
    if alone:
        source = tmp_path / "correction"
        source.mkdir()
        shutil.copy(everything / "khqsfy202511.csv", source / "khqsfy202511(1).csv")
    report = library.run(source, home)
    assert "Read: 2025-11." in report.checks[0].summary.en
    assert [round(stored(home, period).jjgx.sum() - total, 2) for period, total in before.items()] == [
        0,
        100,
        100,
    ]
    assert report.run.period == library.report(home).run.period == "2025-12"


def test_a_file_that_was_taken_out_of_a_whole_folder_no_longer_counts(home, everything):
    loaded(everything, home)
    moved = max(everything.glob("zqbd2025*"), key=lambda file: file.stat().st_size)
    moved.unlink()
    same(loaded(everything, home).customers, build(everything).customers)


def test_a_missing_month_is_named_and_nothing_is_stored(exports, december, tmp_path):
    home = tmp_path / "home"
    library.run(some(exports, tmp_path / "earlier", lambda month: month <= "202510"), home)
    before = Store(home).book().pages, sorted(home.rglob("*"))
    with pytest.raises(UserError, match="2025-11 is missing") as error:
        library.run(december, home)
    assert [line.en.split()[0] for line in error.value.problems] == ["zjbd", "khqsfy", "wtsbk"]
    assert (Store(home).book().pages, sorted(home.rglob("*"))) == before


@pytest.mark.parametrize("table", ["khqsfy", "wtsbk", "zjbd", "khzj", "tgk"])
def test_a_table_missing_from_this_months_files_stops_the_run(home, december, table):
    next(december.glob(f"{table}2*")).unlink()
    with pytest.raises(UserError, match=f"{table}.*2025-12"):
        loaded(december, home)


def test_journals_without_their_snapshots_do_not_pass_for_last_month(home, december):
    for file in december.glob("*20251231.csv"):
        file.unlink()
    with pytest.raises(UserError, match="Add khzj and tgk"):
        loaded(december, home)


@pytest.mark.parametrize(
    ("settings", "table"),
    [
        ({"summaries": {"302": "deposit"}}, "zjbd"),
        ({"order_kinds": {"卖出": "other"}, **UNRELATED}, "wtsbk"),
        ({"columns": {"khqsfy": {"yj": "yhs"}}}, "khqsfy"),
    ],
)
def test_a_changed_setting_names_the_months_to_supply_again(home, december, everything, settings, table):
    with pytest.raises(UserError, match=f"Supply {table} for 2025-"):
        loaded(december, home, **settings)
    same(loaded(everything, home, **settings).customers, build(everything, **settings).customers)


@pytest.mark.parametrize(
    "settings",
    [
        {"ledger": {"commission": "net"}},
        {"rates": {"USD": "9"}, "channels": {"手机": "网上"}, "customer_types": {"个人": "零售"}},
        {"summaries": {"999": "deposit"}, "columns": {"zjbd": {"khh": "a header of later files"}}},
    ],
)
def test_other_settings_are_applied_to_the_stored_months(exports, home, december, settings):
    same(loaded(december, home, **settings).customers, build(exports, **settings).customers)


def test_a_run_that_cannot_be_made_again_is_marked_outdated(exports, home, tmp_path):
    update_settings(home, {"summaries": {"302": "deposit"}})
    year = some(exports, tmp_path / "year", lambda month: not month or month >= "202412")
    (year / "zjbd202412.csv").unlink()  # which has interest, and only the earlier windows hold
    library.run(year, home)
    assert library.report(home, "2025-10").checks[0].name == "outdated"
    assert library.report(home).checks[0].name != "outdated"


@pytest.mark.parametrize(
    "damage", [lambda file: file.unlink(), lambda file: file.write_bytes(file.read_bytes()[::-1])]
)
def test_a_damaged_month_is_named_and_mended_by_supplying_it(exports, home, december, everything, damage):
    for file in home.glob("book/*-2025-06-*"):
        damage(file)
    with pytest.raises(UserError, match="Supply zjbd for 2025-06 again"):
        loaded(december, home)
    khxfzl = loaded(everything, home)
    same(khxfzl.customers, build(exports).customers)
    assert khxfzl.history.read("2025-06").commission.sum() > 0


def test_one_branchs_correction_alone_is_not_taken_for_the_whole_month(home, december):
    fees = pd.read_csv(december / "khqsfy202512.csv", dtype=str)
    (december / "khqsfy202512.csv").unlink()
    save({f"khqsfy202512_{name}": rows for name, rows in fees.groupby(fees.khh.str[-1] < "3")}, december)
    total = loaded(december, home).customers.jjgx.sum()
    (december / "khqsfy202512_True.csv").unlink()
    assert loaded(december, home).customers.jjgx.sum() == total
    change_a_fee(december / "khqsfy202512_False.csv")
    with pytest.raises(UserError, match="files for 2025-12 together"):
        loaded(december, home)


def test_a_few_late_rows_do_not_replace_their_day(exports, home, december):
    november = pd.read_csv(exports / "khqsfy202511.csv", dtype=str)
    fees = pd.concat(
        [november.tail(1).assign(wth="999999"), pd.read_csv(december / "khqsfy202512.csv", dtype=str)]
    )
    fees.to_csv(december / "khqsfy202512.csv", index=False)
    with pytest.raises(UserError, match="files for 2025-11 together"):
        loaded(december, home)
    shutil.copy(exports / "khqsfy202511.csv", december)
    gained = loaded(december, home).customers.jjgx.sum() - build(exports).customers.jjgx.sum()
    assert gained == pytest.approx(float(november.yj.iloc[-1]))


def test_files_of_one_name_each_month(exports, tmp_path):
    home = tmp_path / "home"
    loaded(some(exports, tmp_path / "earlier", lambda month: month <= "202510"), home)
    for month in ("202511", "202512"):
        folder = some(exports, tmp_path / month, lambda own, month=month: own in ("", month))
        for table in ("zjbd", "khqsfy", "wtsbk", "zqbd"):
            (folder / f"{table}{month}.csv").rename(folder / f"{table}.csv")
        khxfzl = loaded(folder, home)
    same(khxfzl.customers, build(exports).customers)


def test_a_month_whose_files_all_lost_their_zeros(exports, home, december):
    for file in december.glob("*2025*.csv"):
        rows = pd.read_csv(file, dtype=str)
        rows.assign(khh=rows.khh.str.lstrip("0")).to_csv(file, index=False)
    same(loaded(december, home).customers, build(exports).customers)


def test_the_months_add_up_to_khxfzl(home, december):
    khxfzl = loaded(december, home)
    history, customers = khxfzl.history, khxfzl.customers.set_index("khh")
    assert (next(iter(history.months)), len(history.months)) == ("2024-10", 15)
    year = pd.concat(history.read(f"2025-{month:02}") for month in range(1, 13)).set_index("khh")
    sums = year.select_dtypes("number").groupby("khh").sum().reindex(customers.index, fill_value=0)
    assert sums.trades.equals(customers.jycs.astype(sums.trades.dtype))
    # Each month's foreign amounts are rounded on their own.
    assert (sums.commission - customers.jjgx).abs().max() <= 0.06
    assert (sums.deposits - sums.withdrawals - customers.cqce).abs().max() <= 0.12
    for month, column in (("2024-12", "zczz1"), ("2025-12", "zczz2")):
        assets = history.read(month).set_index("khh").assets
        assert assets.reindex(customers.index, fill_value=0).equals(customers[column].rename("assets"))


def test_a_past_run_keeps_its_history_through_a_correction(home, everything):
    store = Store(home)
    run = store.months()["2025-11"]
    total = store.history(run).read("2025-11").commission.sum()
    change_a_fee(everything / "khqsfy202511.csv")
    library.run(everything, home)
    assert store.history(run).read("2025-11").commission.sum() == total
    assert store.history(store.months()["2025-11"]).read("2025-11").commission.sum() == pytest.approx(
        total + 100
    )
    assert not list(home.rglob("*.pending"))


def test_a_format_1_home_keeps_its_runs_and_goes_on(everything, tmp_path):
    home = shutil.copytree(DATA / "store-1", tmp_path / "home")
    before = Store(home).runs()
    library.run(everything, home)
    assert Store(home).runs()[:-1] == before
    with closing(sqlite3.connect(home / "catalogue.db")) as catalogue:
        assert catalogue.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def one_table_each(folder):
    """A database's usual form: each table holds its whole history."""
    tables = {}
    for file in sorted(folder.iterdir()):
        name, rows = file.stem.rstrip("0123456789"), pd.read_csv(file, dtype=str, keep_default_na=False)
        rows = rows.assign(rq=str(date.fromisoformat(file.stem[-8:]))) if name in ("khzj", "tgk") else rows
        tables[name] = pd.concat([tables.get(name), rows])
    return tables


@pytest.mark.parametrize(
    "kind", ["sqlite", *(pytest.param(name, marks=pytest.mark.server) for name in ("postgresql", "mariadb"))]
)
def test_a_database_is_read_again_only_where_it_changed(kind, request, exports, tmp_path):
    url = (
        f"sqlite:///{tmp_path / 'counter.db'}"
        if kind == "sqlite"
        else request.getfixturevalue(kind).new_database()
    )
    load(one_table_each(exports), url)
    home = tmp_path / "home"
    loaded(url, home, "2025-11")
    khxfzl = loaded(url, home)
    assert "Read: 2025-12. Reused from the book: 2025-01..2025-11." in check(khxfzl, "months").summary.en
    same(khxfzl.customers, build(exports).customers)

    # Two customers change places, which leaves every count and total as it was.
    swap = "UPDATE khqsfy SET khh = CASE khh WHEN '{0}' THEN '{1}' ELSE '{0}' END WHERE khh IN ('{0}', '{1}')"
    pair = pd.read_csv(exports / "khqsfy202506.csv", dtype=str).khh.unique()[:2]
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        connection.exec_driver_sql(swap.format(*pair) + " AND rq BETWEEN '2025-06-01' AND '2025-06-30'")
    khxfzl = loaded(url, home)
    assert "Read: 2025-06." in check(khxfzl, "months").summary.en
    same(khxfzl.customers, build(url).customers)


def test_a_streamed_database_sends_only_the_days_that_are_needed(exports, tmp_path, monkeypatch):
    url, days, load_rows = (
        load(one_table_each(exports), f"sqlite:///{tmp_path / 'counter.db'}"),
        set(),
        Local.load,
    )

    def watched(self, sheets):
        for part, sheet in sheets.items():
            for batch in sheet.read([part.positions["rq"]], None) if "rq" in part.positions else ():
                days.update(batch.columns[0].to_pylist())
        load_rows(self, sheets)

    monkeypatch.setattr(Local, "load", watched)
    inspect_source(url, period="2025-10")
    assert (min(days), max(days)) == ("2024-10-31", "2025-10-31")


@pytest.mark.parametrize(
    ("fault", "point"),
    [
        ("kill", "etl.ledger.months.shelf:file_checksum"),
        ("kill", "etl.store.store:_insert"),
        ("interrupt", "etl.ledger.build:history_of"),
        ("fill_disk", "etl.ledger.months.loading:entry_query"),
    ],
)
def test_loading_is_all_or_nothing(home, everything, fault, point):
    if fault == "fill_disk" and os.name == "nt":
        pytest.skip("Windows has no limit on a process's file sizes")
    change_a_fee(everything / "khqsfy202511.csv")  # so that a stored month is replaced too
    before = Store(home).book().pages, Store(home).runs()
    process = start(fault, point, "run", everything, "--home", home)
    _, err = process.communicate()
    assert process.returncode
    assert "Traceback" not in err
    assert (Store(home).book().pages, Store(home).runs()) == before
    assert all((home / "book" / file).exists() for page in before[0].values() for file in page.files.values())

    same(loaded(everything, home).customers, build(everything).customers)
    named = {file for page in Store(home).book().pages.values() for file in page.files.values()}
    named |= {month.file for run in Store(home).runs() for month in run.history.values()}
    assert {file.name for file in (home / "book").iterdir()} == named


@pytest.mark.parametrize("statement", ["COPY", "CREATE OR REPLACE TABLE cash_breaks"])
@pytest.mark.parametrize("threads_that_fit", [2, 0])
def test_a_statement_that_runs_out_of_memory_is_tried_with_fewer_threads(
    tables, tmp_path, monkeypatch, statement, threads_that_fit
):
    source, run = save(tables, tmp_path / "tables"), Local.run
    expected = loaded(source, tmp_path / "roomy").customers

    def crowded(local, sql):
        if sql.startswith(statement) and local.threads > threads_that_fit:
            with local._explained():
                raise duckdb.OutOfMemoryException
        run(local, sql)

    monkeypatch.setattr(os, "process_cpu_count", lambda: 16)
    monkeypatch.setattr(Local, "run", crowded)
    if threads_that_fit:
        same(loaded(source, tmp_path / "home").customers, expected)
    else:
        with pytest.raises(UserError, match="memory setting of 2GB is too small"):
            loaded(source, tmp_path / "home")
        assert not Store(tmp_path / "home").book().pages
