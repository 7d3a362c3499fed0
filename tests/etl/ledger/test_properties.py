"""What must not change khxfzl, on seeded random ledgers."""

import random
from decimal import Decimal
from functools import cache

import pandas as pd
import pytest

from tests.etl.ledger.branches import UNRELATED, answer, build, by_pandas, check, random_tables, save

pytestmark = [pytest.mark.large, pytest.mark.parametrize("seed", range(20, 24))]


def test_shuffling_rows_and_columns(seed, tmp_path):
    tables = random_tables(seed)
    shuffled = {
        n: t.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
        for n, t in tables.items()
    }
    first, second = (
        build(save(tables, tmp_path / "a"), **UNRELATED),
        build(save(shuffled, tmp_path / "b"), **UNRELATED),
    )
    assert (answer(first), first.checks) == (answer(second), second.checks)


def test_splitting_journals_into_pieces(seed, tmp_path):
    tables, draw = random_tables(seed), random.Random(seed)
    expected = by_pandas(tables)
    for name in ("zjbd2004", "khqsfy2004", "wtsbk2004", "zqbd2004"):
        rows = tables.pop(name)
        tables |= {
            f"{name} part{n}": piece
            for n, piece in rows.groupby((rows.khh + rows.rq).map(cache(lambda _: draw.randrange(3))))
        }
    assert answer(build(save(tables, tmp_path), **UNRELATED)) == expected


def test_adding_a_reversed_pair(seed, tmp_path):
    tables = random_tables(seed)
    expected, cash = by_pandas(tables), tables["zjbd2004"]
    row = cash.query("'2004-02' < rq < '2004-12' and zydm == '101' and czlsh == ''").iloc[[seed % 5]]
    pair = [
        row.assign(lsh="9001", fsje="777.77"),
        row.assign(lsh="9002", rq="2004-12-30", fsje="-777.77", czlsh="9001"),
    ]
    tables["zjbd2004"] = pd.concat([cash, *pair])
    assert answer(build(save(tables, tmp_path), **UNRELATED)) == expected


def test_a_deposit_never_changes_profit(seed, tmp_path):
    tables = random_tables(seed)
    before = build(save(tables, tmp_path / "a"), **UNRELATED).customers
    closing = tables["khzj20041231"]
    at = closing.index[closing.bz == "RMB"][seed % 5]
    closing.loc[at, "zjye"] = str(Decimal(closing.zjye[at]) + Decimal("1234.56"))
    deposit = closing.loc[[at], ["khh", "zjzh", "bz"]].assign(
        lsh="9001", rq="2004-06-01", zydm="101", fsje="1234.56"
    )
    tables["zjbd2004"] = pd.concat([tables["zjbd2004"], deposit])
    after = build(save(tables, tmp_path / "b"), **UNRELATED).customers
    assert after.ndyk.equals(before.ndyk)
    assert after.cqcs.sum() == before.cqcs.sum() + 1


def test_totals_are_conserved(seed, tmp_path):
    tables = {
        name: table.replace({"bz": {"USD": "RMB", "HKD": "RMB"}})
        for name, table in random_tables(seed).items()
    }
    khxfzl = build(save(tables, tmp_path), **UNRELATED)
    fees, cash = (
        tables[name].query("'2004-01-02' < rq <= '2004-12-31'") for name in ("khqsfy2004", "zjbd2004")
    )
    for column, amounts in (("jjgx", fees.yj), ("cqce", cash.fsje[cash.zydm < "2"])):
        assert (khxfzl.customers[column] * 100).round().sum() == sum(map(Decimal, amounts)) * 100
    assert [row[-1] for row in check(khxfzl, "totals").rows[2:]] == [0, 0, 0]
