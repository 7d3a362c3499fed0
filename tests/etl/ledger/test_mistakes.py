"""Mistakes in a month's export are stopped, and honest lookalikes are not."""

import re
import shutil

import pandas as pd
import pytest

from etl.ledger.checks.mistakes import doubling
from etl.settings import load_settings
from etl.simulation import simulate_branch
from etl.store import Store
from segmentation.text import UserError
from tests.etl.ledger.branches import answer, build, check, loaded, save
from tests.etl.ledger.exports import added, copied, each, exported, given, named, only, without

pytestmark = pytest.mark.large

MARGIN = ("tgk", "khqsfy", "wtsbk", "qtsr")


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    """October to December, in a file for each table and month."""
    folder = tmp_path_factory.mktemp("simulated")
    simulate_branch(folder, customers=1500, months=3, seed=2, products=True)
    tables = {path.stem: pd.read_csv(path, dtype=str, keep_default_na=False) for path in folder.iterdir()}
    given("khzj", fz=lambda table: table.fz.mask(table.khh < "000031", "500"))(tables)  # enough debtors
    return tables


@pytest.fixture
def tables(simulated):
    return dict(simulated)


def again(name, chosen=lambda table: table.khh != "", times=1):
    return each(name, lambda table: pd.concat([table, *[table[chosen(table)]] * times]))


def scaled(name, column, factor):
    return given(name, **{column: lambda table: (table[column].astype(float) * factor).map("{:.4f}".format)})


def in_halves(orders):
    """Every third order is filled in two equal parts."""
    halved = orders.wth.astype(int) % 3 == 0
    halves = orders[halved].assign(**{c: orders[c][halved].astype(float) / 2 for c in ("cjsl", "cjje")})
    return pd.concat([orders[~halved], halves, halves])


WRONG = {
    **{
        f"{name} twice": ([again(name)], f"{name}.csv has rows of .* more than once")
        for name in ("khqsfy202512", "wtsbk202512", "qtsr202512", "tgk20251231", "cpcc20251231")
    },
    "fees three times": ([again("khqsfy202512", times=2)], "has rows of 2025-12-01 – 2025-12-31 more"),
    "one day's fees twice": (
        [again("khqsfy202512", lambda t: t.rq == "2025-12-10")],
        "has rows of 2025-12-10 more than once",
    ),
    "a third of the holdings twice": (
        [again("tgk20251231", lambda t: t.khh < "000500")],
        "tgk20251231.csv has rows of 2025-12-31 more than once",
    ),
    "one day's cash twice, without serials": (
        [without("zjbd", "lsh"), again("zjbd202512", lambda t: t.rq == "2025-12-10")],
        "zjbd202512.csv has rows of 2025-12-10 more than once",
    ),
    "fees in fen": (
        [scaled("khqsfy202512", "yj", 100)],
        r"In khqsfy 2025-12 .* commission is typically \d+ t",
    ),
    "turnover in ten thousands": (
        [scaled("wtsbk202512", "cjje", 1e-4)],
        "In wtsbk 2025-11 .* turnover is typically .* that in wtsbk 2025-12",
    ),
    "holdings in lots": ([scaled("tgk20251231", "zqsl", 0.01)], "market value is .* that in tgk 2025-12-31"),
    "other revenue in fen": ([scaled("qtsr202512", "je", 100)], "In qtsr 2025-12 .* other revenue is"),
    "products in thousands": ([scaled("cpcc20251231", "zxsz", 1e-3)], "product value is .* cpcc 2025-12-31"),
    "an empty commission column": ([scaled("khqsfy202512", "yj", 0)], "In khqsfy 2025-12 .* is 0 for all"),
    "debts in fen": ([scaled("khzj20251231", "fz", 100)], "In khzj 2025-12-31 .* debt is typically"),
    "an empty debt column": ([scaled("khzj20251231", "fz", 0)], "In khzj 2025-12-31 .* debt is 0 for all"),
    "some prices not yet in": (
        [given("tgk20251231", zxj=lambda t: t.zxj.mask(t.zqdm.str.endswith(("0", "1")), "0"))],
        "tgk 2025-12-31 .* holdings priced at 0, where tgk 2025-11-30 .* has 0",
    ),
    "no products": ([only("cpcc20251231", lambda t: t.khh == "")], "cpcc 2025-12-31 .* has only 0 rows"),
    "older products": ([copied("cpcc20251031", "cpcc20251231")], "cpcc 2025-12-31 .* as cpcc 2025-10-31"),
    **{
        f"November's {table}": (
            [copied(f"{table}20251130", f"{table}20251231")],
            f"{table} 2025-12-31 .* same row count and totals as {table} 2025-11-30",
        )
        for table in ("khzj", "tgk", "cpcc")
    },
}
HONEST = {
    "every trade at the least commission, without numbers": [
        without("khqsfy", "wth"),
        given("khqsfy", yj="5", jyj="4"),
    ],
    "orders filled in equal parts": [each("wtsbk", in_halves)],
    "numbered orders twice, without turnover": [without("wtsbk", "cjje"), again("wtsbk")],
    "rows for other fees, without commission": [
        each("khqsfy", lambda t: pd.concat([t, *[t.assign(yj="0", jyj="0")] * 2]))
    ],
    "a newcomer with a hundred times the branch's shares": [
        added("tgk20251231", "000001,600000,RMB,1000000000,20")
    ],
    "allotment numbers among the holdings": [
        each("tgk20251231", lambda t: pd.concat([t, t.assign(zqdm="741001", zxj="0")]))
    ],
    "commission cut to a tenth": [scaled("khqsfy202512", "yj", 0.1)],
    "holdings that are only an estimate": [
        each(
            "tgk",
            lambda t: pd.DataFrame(
                {"khh": [f"{n:06}" for n in range(1, 1501)], "bz": "RMB", "zxsz": "10000"}
            ),
        )
    ],
}


def december(tables):
    return {name: table for name, table in tables.items() if "202512" in name or name.isalpha()}


@pytest.fixture(scope="module")
def november(simulated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("november")
    loaded(
        save({n: t for n, t in simulated.items() if "202512" not in n}, folder / "tables"), folder / "home"
    )
    return folder / "home"


@pytest.mark.parametrize("case", WRONG)
def test_a_mistaken_month_is_stopped_until_it_is_confirmed(case, tables, november, tmp_path):
    steps, message = WRONG[case]
    for step in steps:
        step(tables)
    source, home = save(december(tables), tmp_path / "december"), shutil.copytree(november, tmp_path / "home")
    with pytest.raises(UserError, match=message) as error:
        loaded(source, home, ledger={"allow_gaps": True})
    assert Store(home).book().pages == Store(november).book().pages
    [confirmed] = re.findall('confirmed = "(.*)"', str(error.value))
    assert re.fullmatch("[a-z]+ 2025-12", confirmed)
    assert (
        loaded(source, home, ledger={"allow_gaps": True, "confirmed": confirmed}).window.period == "2025-12"
    )


@pytest.mark.parametrize("case", HONEST)
def test_an_honest_book_goes_through(case, tables, tmp_path):
    customers = build(exported(tables, HONEST[case], tmp_path)).customers
    assert set(customers.khh) >= set(tables["khzj20251231"].khh)


def test_an_odd_month_inside_the_window_is_named_once(tables, tmp_path):
    with pytest.raises(UserError) as error:
        build(exported(tables, [scaled("khqsfy202511", "yj", 100)], tmp_path))
    first, last = (problem.en for problem in error.value.problems)
    assert first.startswith("In khqsfy 2025-11 (khqsfy202511.csv)")
    assert 'confirmed = "khqsfy 2025-11"' in last
    assert build(tmp_path / "tables", ledger={"confirmed": "khqsfy 2025-11"}).window.period == "2025-12"


@pytest.mark.parametrize(("table", "column", "factor"), [("khqsfy", "yj", 100), ("wtsbk", "cjje", 1e4)])
def test_a_table_that_is_always_in_another_unit(table, column, factor, tables, tmp_path):
    source = exported(tables, [scaled(table, column, factor)], tmp_path)
    with pytest.raises(UserError, match="% of their turnover"):
        build(source)
    assert build(source, ledger={"confirmed": "khqsfy"}).window.period == "2025-12"


def test_a_confirmation_covers_its_own_month_and_is_kept_in_the_advice(tables, tmp_path):
    source = exported(tables, [again("khqsfy202510"), again("khqsfy202512")], tmp_path)
    with pytest.raises(UserError, match='confirmed = "khqsfy 2025-10, khqsfy 2025-12"') as error:
        build(source, ledger={"confirmed": "KHQSFY  2025-10，"})
    assert "khqsfy202510" not in str(error.value)


@pytest.mark.parametrize("ending", ["", "0"])
def test_a_large_table_is_sampled_however_its_numbers_end(ending, tables, tmp_path, monkeypatch):
    monkeypatch.setattr(doubling, "SAMPLED_FROM", 100)
    numbered = tuple(name for name in named(tables, "") if "khh" in tables[name])
    steps = [given(numbered, khh=lambda table: table.khh + ending), again("tgk20251231")]
    with pytest.raises(UserError, match=rf"every row of customer \d+{ending or 7},"):
        build(exported(tables, steps, tmp_path))


def test_a_month_that_came_without_zqbd_is_named_until_it_is_supplied(tables, tmp_path):
    def months(number, chosen):
        own = {name: rows for name, rows in tables.items() if name.isalpha() or chosen(name)}
        return check(loaded(save(own, tmp_path / str(number)), tmp_path / "home"), "months")

    assert months(1, lambda name: "202509" in name or "202510" in name).status == "ok"
    for found in (
        months(2, lambda name: "202511" in name and not name.startswith("zqbd")),
        months(3, lambda name: "202512" in name),
    ):
        assert (found.status, "No zqbd came for 2025-11," in found.summary.en) == ("attention", True)
    tables["zqbd202511"] = tables["zqbd202511"][:0]
    assert months(4, lambda name: name == "zqbd202511").status == "ok"


def with_margin_files(tables):
    """Some of the rows of a third of the customers are in files of their own."""
    for name in named(tables, MARGIN):
        rows = tables[name]
        apart = (rows.khh.astype(int) % 3 == 0) & (rows.index % 2 == 0)
        tables |= {name: rows[~apart], f"{name}_信用": rows[apart]}


@pytest.fixture(scope="module")
def november_with_margin(simulated, tmp_path_factory):
    tables, folder = dict(simulated), tmp_path_factory.mktemp("margin")
    with_margin_files(tables)
    loaded(save({n: t for n, t in tables.items() if "202512" not in n}, folder / "tables"), folder / "home")
    return folder / "home"


@pytest.mark.parametrize("name", ["tgk20251231", "khqsfy202512", "wtsbk202512", "qtsr202512"])
def test_a_usual_file_that_is_left_out_is_named(name, tables, november_with_margin, tmp_path):
    with_margin_files(tables)
    omitted, home = tables.pop(f"{name}_信用"), shutil.copytree(november_with_margin, tmp_path / "home")
    message = rf"{name.rstrip('0123456789')} 2025-12.* lacks a file that came before, like \w+_信用.csv"
    with pytest.raises(UserError, match=message):
        loaded(save(december(tables), tmp_path / "december"), home)
    with pytest.raises(UserError, match=message):
        build(save(tables, tmp_path / "everything"))
    tables[f"{name}_信用"] = omitted[:0]
    source = save(december(tables), tmp_path / "december")
    assert loaded(source, home, ledger={"allow_gaps": True}).window.period == "2025-12"


def test_an_export_that_is_cut_by_size_may_have_fewer_pieces(tables, tmp_path):
    whole = answer(build(save(tables, tmp_path / "whole")))
    for name, pieces in (("khqsfy202510", 3), ("khqsfy202511", 3), ("khqsfy202512", 2)):
        rows = tables.pop(name)
        tables |= {f"{name}_{n}": rows[rows.index * pieces // len(rows) == n] for n in range(pieces)}
    assert answer(build(save(tables, tmp_path / "cut"))) == whole


def test_files_that_are_merged_under_a_new_name_are_not_missed(tables, november_with_margin, tmp_path):
    source = {f"{n}_全部" if n.startswith(MARGIN) else n: rows for n, rows in december(tables).items()}
    home = shutil.copytree(november_with_margin, tmp_path / "home")
    assert answer(loaded(save(source, tmp_path / "december"), home)) == answer(
        build(save(tables, tmp_path / "all"))
    )


def test_a_confirmation_that_names_no_month_properly_is_refused(tmp_path):
    (tmp_path / "settings.toml").write_text('[ledger]\nconfirmed = "khqsfy 10/2025"\n')
    with pytest.raises(UserError, match=r"confirmed.*khqsfy 2025-10"):
        load_settings(tmp_path)
