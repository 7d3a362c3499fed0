"""Extra columns: from where they are read, what they are taken for, and what is refused."""

import shutil

import numpy as np
import pandas as pd
import pytest

import antseg
from etl.khxfzl import RESERVED
from etl.settings import update_settings
from etl.store import Store
from segmentation.attributes import further_figures
from segmentation.text import UserError
from tests.books import book
from tests.etl.ledger.branches import golden_tables, load, save

PEOPLE = golden_tables()["khjbzl"]["khh"]


def declare(home, **extras):
    update_settings(
        home, {"extra": {n: {"column": e} if isinstance(e, str) else e for n, e in extras.items()}}
    )
    return home


def further(**columns):
    return golden_tables() | {"crm": pd.DataFrame({"客户号": PEOPLE, **columns})}


def values(source, home, name):
    return antseg.khxfzl(source, home).set_index("khh")[name]


def test_a_column_of_the_list_and_one_of_a_further_table(tmp_path):
    tables = further(风险等级=[f"C{n % 5 + 1}" for n in range(len(PEOPLE))])
    tables["khjbzl"]["年龄"] = range(30, 30 + len(PEOPLE))
    home = declare(tmp_path / "home", age="年龄", risk="风险等级")
    tables["khjbzl"] = tables["khjbzl"].astype(str)
    for source in (save(tables, tmp_path / "files"), load(tables, f"sqlite:///{tmp_path}/a.db", "text")):
        found = antseg.khxfzl(source, home).set_index("khh").reindex(PEOPLE).dropna(subset="jjgx")
        assert found["age"].tolist() == [30 + PEOPLE.tolist().index(khh) for khh in found.index]
        assert found["risk"].tolist() == tables["crm"].set_index("客户号")["风险等级"][found.index].tolist()


def test_numbers_that_excel_stripped_of_zeros_still_match(tmp_path):
    tables = further(x=range(len(PEOPLE)))
    whole = values(save(tables, tmp_path / "a"), declare(tmp_path, x="x"), "x")
    tables["crm"]["客户号"] = PEOPLE.str.lstrip("0")
    pd.testing.assert_series_equal(values(save(tables, tmp_path / "b"), tmp_path, "x"), whole)
    assert whole.notna().any()


def test_of_dated_tables_the_last_by_the_closing_is_read(tmp_path):
    tables = golden_tables()
    for month in ("200411", "200412", "200501"):
        tables[f"crm{month}"] = pd.DataFrame({"khh": PEOPLE, "x": month[-2:] + "月"})
    assert set(values(save(tables, tmp_path / "a"), declare(tmp_path, x="x"), "x")) - {""} == {"12月"}


@pytest.mark.parametrize(
    ("spoil", "extra", "message"),
    [
        (lambda t: t, {"column": "y"}, r'\[extra.x\] names the column "y".*khjbzl.csv has: khh'),
        (lambda t: t, {"column": "x", "table": "gone"}, r'column "x", which is not in gone'),
        (lambda t: t | {"other": t["crm"]}, {"column": "x"}, "in each of crm, other"),
        (
            lambda t: t | {"crm": t["crm"].iloc[[0, 1, 0]]},
            {"column": "x"},
            rf'crm.csv, row 4 .*"{PEOPLE[0]}" stands more than once',
        ),
        (
            lambda t: t | {"crm": t["crm"].astype(str).replace({"x": {"1": "abc"}})},
            {"column": "x"},
            r'crm.csv, row 3 .*column x: "abc" is not a number',
        ),
        (
            lambda t: t | {"crm": t["crm"].assign(客户号="Z" + PEOPLE)},
            {"column": "x"},
            "None of the customer",
        ),
    ],
)
def test_bad_input_is_named_and_nothing_is_stored(tmp_path, spoil, extra, message):
    tables = spoil(further(x=range(len(PEOPLE))))
    home = declare(tmp_path / "home", x=extra)
    update_settings(home, {"tables": {"ignore": ["crm", "other"]}})
    with pytest.raises(UserError, match=message):
        antseg.run(save(tables, tmp_path / "files"), home)
    assert not Store(home).runs()


@pytest.mark.parametrize("name", ["segment", "JJGX", "revenue", "share_x", "a b", "1st"])
def test_a_name_that_would_clash_is_refused(tmp_path, golden, name):
    with pytest.raises(UserError, match="name"):
        antseg.khxfzl(golden / "tables", declare(tmp_path, **{name: "x"}))


def with_columns(**columns):
    frame = book()
    return frame.assign(**{name: np.resize(own, len(frame)) for name, own in columns.items()})


@pytest.mark.parametrize(
    ("header", "cells", "kind", "personal"),
    [
        ("年龄", ["31", "", "45.5"], "number", False),
        ("仓位", ["10%", "35%"], "number", False),
        ("得分", ["0.1391234567890123", "0.13912345678"], "number", False),
        ("c6", ["13912345678.0", "+8613912345678"], "text", True),
        ("邮编", ["010020", "110000"], "text", False),
        ("学历", ["本科", "NULL", "3"], "text", False),
        ("联系电话", ["123", "456"], "text", True),
        ("c7", ["13912345678", "139-1234-5679"], "text", True),
        ("c8", ["11010119900307771X"], "text", True),
        ("c9", ["a@b.cn"], "text", True),
        ("c10", [f"第{n}街" for n in range(400)], "text", True),
    ],
)
def test_what_a_column_is_taken_for(ready, tmp_path, header, cells, kind, personal):
    from etl.monthly.preview import preview

    found = preview(ready(with_columns(**{header: cells})), declare(tmp_path, x=header)).extras["x"]
    assert (found.kind, found.personal, bool(found.groups)) == (kind, personal, not personal)


@pytest.mark.large
def test_a_column_keeps_its_kind_and_bands_and_may_not_vanish(ready, tmp_path):
    home = declare(tmp_path / "home", age="年龄")
    first = antseg.run(ready(with_columns(年龄=range(20, 80))), home, period="2025-01")
    assert "Columns not used: kind" in first.checks[-1].summary.en
    later = antseg.run(ready(with_columns(年龄=range(40, 99))), home, period="2025-02")
    assert later.own.extras["age"].bands == first.own.extras["age"].bands != ()
    for frame, message in ((with_columns(年龄=["30", "不详"]), '"不详" is not a number'), (book(), '"年龄"')):
        with pytest.raises(UserError, match=message):
            antseg.run(ready(frame), home, period="2025-03")
    assert list(Store(home).months()) == ["2025-01", "2025-02"]


@pytest.mark.large
def test_a_month_without_a_customer_list_keeps_the_lists_columns(firm, firms_store, tmp_path):
    before = antseg.report(firms_store.home).customers(["khh", "age", "risk", "phone"], names=True)
    (month := tmp_path / "december").mkdir()
    for file in firm.glob("*202512*"):
        shutil.copy(file, month)
    after = antseg.run(month, firms_store.home).customers(list(before), names=True)
    pd.testing.assert_frame_equal(after, before)


@pytest.mark.large
def test_every_stored_column_has_a_reserved_name(firms_months):
    run = firms_months.runs()[-1]
    columns = {name for name in firms_months.customers(run) if ":" not in name} - run.month.own.extras.keys()
    assert columns - RESERVED == set(further_figures(columns))
