"""Ledgers that would give a wrong khxfzl if taken at their word, and the reconciliation."""

import pandas as pd
import pytest

from tests.etl.ledger.branches import answer, check, golden_answer, save

pytestmark = pytest.mark.large


def add(tables, name, *rows):
    tables[name] = pd.concat(
        [tables[name], pd.DataFrame([r.split(",") for r in rows], columns=tables[name].columns)]
    )


def customer(khxfzl, khh):
    return khxfzl.customers.set_index("khh").loc[khh]


def test_one_report_holds_every_problem(antseg, tables, tmp_path):
    tables["zjbd2004"].loc[3, "fsje"] = "5,00O"
    tables["zjbd2004"].loc[4, "zydm"] = "999"
    tables["wtsbk2004"].loc[2, ["rq"]] = "2004-13-01"
    tables["wtsbk2004"].loc[3, "wtlb"] = "6"
    tables["tgk20041231"].loc[0, "zxj"] = ""
    tables["hl"] = tables["hl"][:1]
    del tables["khqsfy2004"], tables["zqbd2004"]["sz"]
    result = antseg("etl", save(tables, tmp_path / "in"), "--out", tmp_path / "out.csv", "--home", tmp_path)
    assert result.code == 1
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
    for words in (
        'zjbd2004.csv, row 5 (customer 000001), column fsje: "5,00O"',
        'wtsbk2004.csv, row 4 (customer 000001), column rq: "2004-13-01"',
        "tgk20041231.csv, row 2 (customer 000001), column zxj",
        '[summaries]\n"999" = "?"  # rows: 1, total: -11,055.00',
        '[order_kinds]\n"6" = "?"',
        '[rates]\n"HKD" = "?"',
        "no table khqsfy",
        "zqbd2004.csv has no column sz",
    ):
        assert words in result.err


@pytest.mark.parametrize(
    ("table", "column", "value", "message"),
    [
        ("zjbd2004", "fsje", "", "is empty"),
        ("zjbd2004", "fsje", "NaN", "is empty"),
        ("zjbd2004", "fsje", "1e15", "too large"),
        ("zjbd2004", "khh", "1.23457E+17", "lost digits"),
        ("zjbd2004", "khh", "000000", "padded with zeros"),
        ("zjbd2004", "rq", "02/10/2004", "date_order"),
        ("zjbd2004", "rq", "0", "is empty"),
        ("zjbd2004", "bz", "", "rows are empty"),
        ("khzj20041231", "fz", "#N/A", "cannot be read as a number"),
        ("khzj20041231", "fz", "-5", "below zero"),
        ("tgk20041231", "zqsl", "", "without a market value"),
        ("khjbzl", "mdr", "maybe", "1 or 0"),
        ("khjbzl", "khh", "000001", "more than once"),
    ],
)
def test_bad_cells(tables, refusal, table, column, value, message):
    tables[table].loc[3, column] = value
    assert message in refusal()


@pytest.mark.parametrize("rate", ["0", "828", ""])
def test_bad_rates(tables, refusal, rate):
    tables["hl"].loc[0, "hl"] = rate
    assert "hl.csv, row 2, column hl" in refusal()


def test_a_long_report_is_counted(tables, refusal):
    tables["zjbd2004"]["fsje"] = "?"
    assert "23 more rows" in refusal()


def test_keywords_classify_nothing(tables, refusal):
    tables["zydm"].loc[0, "zymc"] = "银行转存失败"
    assert '"101" = "?"  # 银行转存失败' in refusal()


def test_amounts_in_ten_thousands(tables, tmp_path, antseg):
    save(tables, tmp_path)
    path = tmp_path / "khqsfy2004.csv"
    path.write_text("单位：万元\n" + path.read_text("utf-8"), "utf-8")
    assert "must be in yuan" in antseg("etl", tmp_path, "--out", tmp_path / "out.csv", "--home", tmp_path).err


def test_one_header_twice(tables, built, refusal):
    fees = tables["khqsfy2004"]
    fees.insert(7, "yj", fees.yj, allow_duplicates=True)
    assert answer(built()) == golden_answer()
    fees.iloc[2, 7] = "1"
    assert "other column with this header" in refusal()


@pytest.mark.parametrize("name", ["zjbd2004", "wtsbk2004", "khzj20040102", "khjbzl"])
def test_a_file_that_lost_its_zeros(tables, built, name):
    for column in {"khh", "zjzh"} & set(tables[name]):
        tables[name][column] = tables[name][column].str.lstrip("0")
    tables[name]["khh"] += ".0"
    khxfzl = built()
    assert answer(khxfzl) == golden_answer()
    assert check(khxfzl, "repairs").rows[0][0] == f"{name}.csv"


def test_lost_zeros_with_two_readings(tables, built, refusal):
    tables["khqsfy2004"].loc[2, "khh"] = "1"
    assert "1 and 000001 may or may not be one customer" in refusal()
    assert answer(built(ledger={"customer_digits": 6})) == golden_answer()
    add(tables, "khjbzl", "1,,个人,,,,,0")
    assert customer(built(), "1").jjgx == 33


def test_long_numbers_that_lost_digits(tables, built, refusal):
    for table in tables.values():
        if "khh" in table:
            table["khh"] = "620123456789" + table.khh
    assert len(built().customers) == 15
    tables["khqsfy2004"]["khh"] = "620123456789000000"
    assert "lost digits" in refusal()


@pytest.mark.parametrize("codes", [["102", "104"], ["102", "103", "104", "201", "203", "303"]])
def test_amounts_without_a_sign(tables, built, codes):
    cash = tables["zjbd2004"]
    cash["fsje"] = cash.fsje.mask(cash.zydm.isin(codes), cash.fsje.str.lstrip("-"))
    khxfzl = built()
    assert answer(khxfzl) == golden_answer()
    assert check(khxfzl, "cash").status == "ok"


def test_one_positive_withdrawal(tables, refusal):
    tables["zjbd2004"].loc[30, "fsje"] = "500.00"
    assert 'row 32 (customer 000004), column fsje: "500.00" has the opposite sign' in refusal()


def test_reversals_that_name_no_row(tables, built, refusal):
    del tables["zjbd2004"]["czlsh"]
    assert answer(built()) == golden_answer()
    tables["zjbd2004"].loc[10, "rq"] = "2004-04-02"
    assert "unlinked_reversals" in refusal()
    assert answer(built(ledger={"unlinked_reversals": True})) == golden_answer()


def test_a_reversal_takes_the_class_of_its_row(tables, built):
    tables["zjbd2004"].loc[10, "zydm"] = "冲正"
    add(tables, "zjbd2004", "10,2004-03-01,000004,A04,RMB,302,0,")  # serials start again each day
    assert answer(built()) == golden_answer()


def test_a_reversal_across_the_opening_is_not_a_loss(tables, built):
    add(tables, "zjbd2004", "34,2004-01-05,000012,A12,RMB,101,-4000.00,1")
    tables["khzj20041231"].loc[13, "zjye"] = "3000.00"
    assert customer(built(), "000012")[["cqcs", "cqce", "ndyk"]].tolist() == [1, -6000, 0]


def test_overlapping_files(tables, built):
    for name in ("zjbd", "khqsfy", "wtsbk", "zqbd"):
        rows = tables.pop(f"{name}2004")
        tables |= {f"{name}200401": rows[rows.rq < "2004-09-15"], f"{name}200405": rows[rows.rq > "2004-05"]}
    tables["tgk20041231 (1)"] = tables["tgk20041231"]
    tables["zjbd200405"] = tables["zjbd200405"].replace("RMB", "人民币").drop(columns="czlsh")
    khxfzl = built()
    assert answer(khxfzl) == golden_answer()
    assert check(khxfzl, "cash").status == "ok"


def test_like_rows_in_one_file_both_count(tables, built):
    add(tables, "khqsfy2004", "2004-02-11,000001,1,RMB,33.00,22.00,0")
    tables["khqsfy200402"] = tables["khqsfy2004"].query("rq == '2004-02-11'")
    assert customer(built(), "000001").jjgx == 90


def test_overlapping_files_that_disagree(tables, refusal):
    tables["zjbd200402"] = tables["zjbd2004"][3:5].replace("5000.00", "5001.00")
    assert "same serial number and other contents" in refusal()


def test_a_file_pasted_into_itself(tables, refusal):
    tables["zjbd2004"] = pd.concat([tables["zjbd2004"], tables["zjbd2004"][3:5]])
    assert "row 35 (customer 000001)" in refusal()


def test_a_balance_that_stands_twice(tables, refusal):
    add(tables, "khzj20041231", "000001,A01,RMB,11905.00,0")
    assert "row 18 (customer 000001), column zjye" in refusal()


def test_money_paid_in_lost_in_part_and_taken_out_is_no_suspect(tables, built):
    add(
        tables,
        "zjbd2004",
        "41,2004-06-01,000013,A13,RMB,101,900000,",
        "42,2004-06-02,000013,A13,RMB,201,-50000,",
        "43,2004-06-03,000013,A13,RMB,102,-850000,",
    )
    assert check(built(), "profit").status == "ok"


def test_two_snapshots_of_one_day_that_disagree(tables, refusal):
    tables["tgk20041231 (1)"] = tables["tgk20041231"].replace("8.50", "8.60")
    assert "another file for the same day" in refusal()


@pytest.mark.parametrize("short", [["zjbd"], ["khqsfy"], ["wtsbk"], ["zjbd", "khqsfy", "wtsbk"]])
def test_a_journal_that_stops_half_way(tables, built, refusal, short):
    for name in short:
        tables[f"{name}2004"] = tables[f"{name}2004"].query("rq < '2004-07'")
    assert f"{short[0]} covers only part of the window" in refusal()
    assert check(built(ledger={"allow_gaps": True}), "coverage").status == "attention"


def test_an_empty_journal(tables, refusal):
    tables["khqsfy2004"] = tables["khqsfy2004"][:0]
    assert "khqsfy covers only part" in refusal()


def test_cash_breaks_are_listed_by_account(tables, built):
    tables["zjbd2004"].loc[13, "zjzh"] = "A09"
    assert check(built(), "cash").rows == [
        ["000009", "A09", "RMB", 300000, 30000, 250000, -80000],
        ["000009", "B09", "RMB", 200000, 0, 280000, 80000],
    ]


def test_unrecorded_transfers_of_securities_are_listed(tables, built):
    del tables["zqbd2004"]
    assert [row[0] for row in check(built(), "profit").rows] == ["000010", "000009"]


def test_every_row_is_accounted_for(tables, built):
    add(tables, "zjbd2004", "合计,,,,,,298175.32,", ",,,,,,,")
    tables["wtsbk200405"] = tables["wtsbk2004"][10:14]
    counted = pd.DataFrame(check(built(), "rows").rows).groupby(0)[2].sum()
    for table, count in counted.items():
        assert count == sum(len(rows) for name, rows in tables.items() if name.startswith(table))
    assert len(counted) == 9


@pytest.mark.parametrize("emptied", [True, False])
def test_foreign_amounts_without_a_currency_never_pass_for_yuan(antseg, tables, tmp_path, emptied):
    journal = tables["zjbd2004"]
    tables["zjbd2004"] = journal.assign(bz="") if emptied else journal.drop(columns="bz")
    command = "etl", save(tables, tmp_path / "in"), "--out", tmp_path / "out.csv", "--home", tmp_path
    assert "zjbd2004.csv gives no currency (bz), yet customer 000008's USD" in antseg(*command).err
    (tmp_path / "settings.toml").write_text("[ledger]\nallow_gaps = true")
    assert antseg(*command).code == 0


@pytest.mark.parametrize("spelling", ["人民币", "CNY", "元"])
def test_orders_may_spell_their_currency_otherwise(tables, built, spelling):
    tables["wtsbk2004"]["bz"] = spelling
    assert answer(built()) == golden_answer()


def test_turnover_in_a_currency_without_a_rate_is_asked_about(tables, built, refusal):
    tables["wtsbk2004"]["bz"] = "XYZ"
    assert "XYZ" in refusal()
    assert answer(built(columns={"wtsbk": {"cjje": ""}})) == golden_answer()
