"""Finding tables, columns and windows."""

import errno
import os
import tempfile
from datetime import date

import pandas as pd
import pytest

from etl.khxfzl import COLUMNS, DETAILS, RECENT
from etl.ledger import open_source
from etl.ledger.sources import local
from etl.ledger.sources.names import span_in, tables_named
from etl.settings import Settings
from segmentation.text import UserError
from tests.etl.ledger.branches import answer, build, check, golden_answer, save, written_answer

pytestmark = pytest.mark.large


@pytest.mark.parametrize(
    "source",
    [
        "tables",
        "as-saved/gbk-tabs",
        "as-saved/unicode-text",
        "as-saved/workbook",
        "as-saved/workbook/branch.xlsx",
    ],
)
def test_golden_branch_as_it_is_saved(golden, source):
    khxfzl = build(golden / source)
    assert answer(khxfzl) == golden_answer()
    assert [check.name for check in khxfzl.checks if check.status != "ok"] == ["unlisted"]


def test_the_command_writes_the_golden_file(antseg, golden, tmp_path):
    result = antseg("etl", golden / "tables", "--out", tmp_path / "out.csv", "--home", tmp_path)
    assert result.code == 0
    assert "000014" in result.out
    assert written_answer(tmp_path / "out.csv") == golden_answer()


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_details_read_back_as_a_ready_file(antseg, golden, tmp_path, ending):
    antseg("etl", golden / "tables", "--out", tmp_path / f"out.{ending}", "--details", "--home", tmp_path)
    customers = build(golden / "tables").customers.drop(
        columns=["khrq", "xhrq", "recency", "turnover", "commission_rate"]
    )
    assert list(customers) == [*COLUMNS, *DETAILS, *RECENT]
    pd.testing.assert_frame_equal(build(tmp_path / f"out.{ending}").customers, customers)


def test_details(built):
    customers = built().customers.set_index("khh")
    assert list(customers.index[customers.closed]) == ["000007"]
    assert list(customers.index[customers.mdr]) == ["000004"]
    assert customers.loc["000001", ["khxm", "yyb", "khjl", "recent_jycs"]].tolist() == [
        "客户01",
        "阜新",
        "M01",
        1,
    ]
    assert customers.loc["000009", ["zqce", "recent_zqce", "recent_cqce"]].tolist() == [-55000, -55000, 0]
    assert customers.loc["000004", "recent_cqce"] == -500


def test_the_output_never_replaces_the_source(antseg, tables, tmp_path):
    save(tables, tmp_path)
    before = (tmp_path / "zjbd2004.csv").read_bytes()
    assert antseg("etl", tmp_path, "--out", tmp_path / "zjbd2004.csv", "--home", tmp_path).code == 1
    assert (tmp_path / "zjbd2004.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "in_a_folder", "in_a_database"),
    [
        ("KHZJ_2004-12-31", "khzj", "khzj"),
        ("zjbd200401_2", "zjbd", "zjbd"),
        ("2004年客户资金流水", "zjbd", None),
        ("阜新 zjbd2004 (1)", "zjbd", None),
        ("zjbd2004_bak", None, None),
        ("khzjbd", None, None),
        ("khxfzl", None, None),
    ],
)
def test_table_names(name, in_a_folder, in_a_database):
    assert tables_named(name, Settings(), loosely=True) == [in_a_folder] * bool(in_a_folder)
    assert tables_named(name, Settings(), loosely=False) == [in_a_database] * bool(in_a_database)


@pytest.mark.parametrize(
    ("name", "span"),
    [
        ("zjbd2004", "2004-01-01 2004-12-31"),
        ("zjbd200402", "2004-02-01 2004-02-29"),
        ("tgk2004年1月2日", "2004-01-02 2004-01-02"),
        ("zjbd200401-200403", "2004-01-01 2004-03-31"),
    ],
)
def test_dates_in_names(name, span):
    assert " ".join(map(str, span_in(name))) == span


def test_snapshots_in_one_table_and_days_only_in_names(tables, built):
    for table in ("khzj", "tgk"):
        tables[table] = pd.concat(
            tables.pop(f"{table}{day}").assign(rq=day) for day in ("20040102", "20041231")
        )
    for day, rows in tables.pop("khqsfy2004").groupby("rq"):
        tables[f"khqsfy_{day}"] = rows.drop(columns="rq")
    assert answer(built()) == golden_answer()


def test_dated_subfolders_and_a_workbook_of_months(tables, tmp_path):
    for day in ("20040102", "20041231"):
        save({table: tables.pop(table + day) for table in ("khzj", "tgk")}, tmp_path / day)
    cash = tables.pop("zjbd2004")
    with pd.ExcelWriter(tmp_path / "资金流水.xlsx") as book:
        pd.DataFrame({"说明": ["柜台导出"]}).to_excel(book, sheet_name="封面", index=False)
        for month, rows in cash.groupby(cash.rq.str[:7]):
            rows.to_excel(book, sheet_name=month, index=False)
    assert answer(build(save(tables, tmp_path))) == golden_answer()


def test_other_ways_to_give_a_figure(tables, built):
    cash = tables["zjbd2004"]
    amounts = cash.pop("fsje")
    cash["收入金额(元)"] = amounts.where(~amounts.str.startswith("-"), "")
    cash["付出金额"] = amounts.str[1:].where(amounts.str.startswith("-"), "0")
    cash["业务名称"] = cash.pop("zydm").map(dict(tables.pop("zydm").values))
    held = tables["tgk20041231"]
    held["最新市值"] = held.pop("zqsl").astype(float) * held.pop("zxj").astype(float)
    assert answer(built()) == golden_answer()


def test_parquet_columns_of_any_type(tables, tmp_path):
    fees, held = tables.pop("khqsfy2004"), tables.pop("tgk20041231")
    kinds = {"rq": "datetime64[ns]", "khh": "category", "yj": "float32", "wth": "float64"}
    fees.astype(kinds).to_parquet(tmp_path / "khqsfy2004.parquet")
    held.assign(zxsz=None, zqdm=None).to_parquet(tmp_path / "tgk20041231.parquet")
    tables.pop("khjbzl").assign(khjl=None, mdr=None).to_parquet(tmp_path / "khjbzl.parquet")
    assert answer(build(save(tables, tmp_path))) == golden_answer()


def test_a_killed_process_leaves_no_spilled_rows(golden, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with open_source(golden / "tables") as running:
        (tmp_path / "antseg-spill-killed").mkdir()
        for folder in tmp_path.iterdir():
            os.utime(folder, (0, 0))
        build(golden / "tables")
        assert [folder.name == "antseg-spill-killed" for folder in tmp_path.iterdir()] == [False]
        assert answer(running.build()) == golden_answer()
    assert not list(tmp_path.iterdir())


def test_a_full_temporary_disk(golden, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(local.Spool, "write", full)
    with pytest.raises(UserError, match="is full"):
        build(golden / "tables")


def test_net_commission(tables, built, refusal):
    assert "no column jyj" in refusal(ledger={"commission": "net"})
    tables["khqsfy2004"]["净佣金"] = "1.00"
    khxfzl = built(ledger={"commission": "net"})
    assert (khxfzl.commission_basis, khxfzl.customers.jjgx[0]) == ("net", 2)
    assert answer(built()) == golden_answer()


def test_the_latest_rate_at_closing_serves_the_whole_run(tables, built):
    rates = [["USD", "8.0", "2004-01-02"], ["美元", "8.28", "2004-12-30"], ["USD", "7", "2005-01-01"]]
    tables["hl"] = pd.DataFrame(rates, columns=["bz", "hl", "rq"])
    assert answer(built(rates={"港币": "1.06"})) == golden_answer()


@pytest.fixture
def months(tables, tmp_path):
    for day in ("20031128", "20040630", "20050131", "20050615", "20050630"):
        tables |= {f"{table}{day}": tables[f"{table}20041231"] for table in ("khzj", "tgk")}
    with open_source(
        save(tables, tmp_path), Settings(ledger={"allow_gaps": True, "confirmed": "khzj, tgk"})
    ) as source:
        yield source


@pytest.mark.parametrize(
    ("period", "window"),
    [
        (None, "2004-06-30 2005-06-30"),
        ("2005-01", "2004-01-02 2005-01-31"),
        ("2004-12", "2004-01-02 2004-12-31"),
        ("2004-06", "2003-11-28 2004-06-30"),
    ],
)
def test_windows(months, period, window):
    built = months.build(period).window
    assert f"{built.opening} {built.closing}" == window


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"period": "2004-03"}, "no khzj/tgk snapshot in 2004-03"),
        ({"period": "2003-11"}, "none before 2003-11-28"),
        ({"period": "March"}, "not a month"),
        ({"opening": date(2005, 6, 30), "closing": date(2004, 6, 30)}, "must be before"),
        ({"journals": ["zjbd2004.csv", "wtsbk2004.csv"]}, "at least one khqsfy"),
    ],
)
def test_windows_that_cannot_be(months, arguments, message):
    with pytest.raises(UserError, match=message):
        months.build(**arguments)


def test_several_builds_read_each_file_once(months, monkeypatch):
    read, parse = [], local.parsed_batches
    monkeypatch.setattr(
        local, "parsed_batches", lambda piece, *rest: read.append(piece) or parse(piece, *rest)
    )
    chosen = {"opening": date(2004, 1, 2), "closing": date(2004, 12, 31), "journals": months.journals}
    for period in ("2005-06", "2004-06", "2005-01"):
        months.build(period)
    assert answer(months.build(**chosen)) == golden_answer()
    assert len(read) == len({piece.sheet.name for piece in read})


def test_half_a_snapshot_is_not_passed_over(tables, refusal):
    tables["khzj20050131"] = tables["khzj20041231"]
    assert "no tgk snapshot for 2005-01-31" in refusal()


def test_files_that_were_not_read_are_listed(tables, built):
    tables["zjbd2004_old"] = tables["zjbd2004"]
    assert "zjbd2004_old.csv" in [row[0] for row in check(built(), "rows").rows]


def test_a_ready_file_with_chinese_headers(golden, tmp_path):
    ready = pd.read_csv(golden / "khxfzl.csv", dtype=str)
    headers = "客户号 期初资产总值 期末资产总值 交易次数 JYGX 存取次数 存取差额 年度盈亏 客户种类 交易方式"
    ready.columns = headers.split()
    ready[::-1].assign(label=1, 营业部="阜新").to_csv(tmp_path / "ready.csv", index=False, encoding="gbk")
    khxfzl = build(tmp_path / "ready.csv", "2004-12")
    assert answer(khxfzl) == golden_answer()
    assert (khxfzl.window, set(khxfzl.customers.yyb)) == (None, {"阜新"})


def test_a_bad_ready_file_gets_one_report(golden, tmp_path):
    ready = pd.read_csv(golden / "khxfzl.csv", dtype=str)
    ready.loc[1, "khh"], ready.loc[2, "jjgx"], ready.loc[3, "jycs"], ready.loc[4, "cqce"] = (
        "000001",
        "n/a",
        "1.5",
        "",
    )
    ready.to_csv(tmp_path / "ready.csv", index=False)
    with pytest.raises(UserError) as error:
        build(tmp_path / "ready.csv")
    for place in ("row 3, column khh", "row 4, column jjgx", "row 5, column jycs", "row 6, column cqce"):
        assert place in str(error.value)
    with pytest.raises(UserError, match="give all the tables together"):
        build(golden / "tables" / "zjbd2004.csv")


def test_a_name_in_the_settings_that_matches_nothing(built, refusal):
    assert answer(built(tables={"zjbd": ["zjbd", "zjbd2004"]})) == golden_answer()
    assert '"his_jour" as a name of zjbd' in refusal(tables={"zjbd": ["zjbd", "his_jour"]})
