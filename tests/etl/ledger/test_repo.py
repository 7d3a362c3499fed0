"""Cash lent by repo over a snapshot is an asset, counted once."""

import random
from datetime import date, timedelta

import pandas as pd
import pytest

from tests.etl.ledger.branches import CLOSING, OPENING, build, save

FIRST, LAST = date.fromisoformat(OPENING), date.fromisoformat(CLOSING)
CASH = 10**9


def some_day(draw):
    return FIRST + timedelta(draw.randrange(20, 340))


def rolled(draw, size, term=1, growth=0):
    days = range(-draw.randrange(term) - term, 366, term)
    return [(FIRST + timedelta(day), term, size + growth * draw.randrange(20)) for day in days]


# Each gives one customer's loans: the day, the term and the principal.
HABITS = {
    "open at the opening": lambda draw, size: [
        (FIRST - timedelta(draw.randrange(7)), draw.choice([7, 28, 182]), size)
    ],
    "open at the closing": lambda draw, size: [
        (LAST - timedelta(draw.randrange(7)), draw.choice([7, 28, 182]), size)
    ],
    "within the window": lambda draw, size: [(some_day(draw), draw.choice([1, 7, 14]), size)],
    "rolled daily": rolled,
    "rolled daily, the size changing": lambda draw, size: rolled(draw, size, growth=1000),
    "rolled weekly": lambda draw, size: rolled(draw, size, 7, 1000),
    "laddered": lambda draw, size: [
        *rolled(draw, size, 28),
        *rolled(draw, 2 * size, 7),
        *rolled(draw, 3 * size, 91),
    ],
    "twice on one day": lambda draw, size: [(LAST, 1, size)] * 2 + [(some_day(draw), 1, size)] * 2,
    "now and then": lambda draw, size: [
        (
            FIRST + timedelta(draw.randrange(-10, 365)),
            draw.choice([1, 2, 7, 14]),
            size * draw.randrange(1, 30) // 10000 * 1000 + 1000,
        )
        for _ in range(30)
    ],
}


def lenders(habit, sizes, seed=0, in_holdings=False):
    """Their tables, and what each has out on the two days."""
    draw, moves, out = random.Random(seed), [], {}
    for number, size in enumerate(sizes, 1):
        khh, loans = f"{number:06}", HABITS[habit](draw, size)
        for day, term, principal in loans:
            commission = principal * min(term, 30) / 10**5
            interest = principal * draw.uniform(0.01, 0.04) * term / 365
            moves.append((khh, str(day), "融券回购", -round(principal + commission, 2)))
            moves.append((khh, str(day + timedelta(term)), "融券购回", round(principal + interest, 2)))
        out[khh] = [
            sum(p for day, term, p in loans if day <= end < day + timedelta(term)) for end in (FIRST, LAST)
        ]
    journal = pd.DataFrame(moves, columns=["khh", "rq", "zymc", "fsje"]).query(
        f"'{OPENING}' < rq <= '{CLOSING}'"
    )
    out = pd.DataFrame(out, index=["zczz1", "zczz2"]).T.rename_axis("khh")
    cash = pd.DataFrame(
        {"zczz1": CASH, "zczz2": CASH + journal.groupby("khh").fsje.sum().reindex(out.index).fillna(0)}
    ).round(2)
    tables = {
        "zjbd": journal,
        "khqsfy": pd.DataFrame(columns=["khh", "rq", "yj"]),
        "wtsbk": pd.DataFrame(columns=["khh", "rq", "wtlb", "cjsl"]),
    }
    for column, day in (("zczz1", "20040102"), ("zczz2", "20041231")):
        tables[f"khzj{day}"] = cash[column].reset_index(name="zjye")
        tables[f"tgk{day}"] = (out[column] * in_holdings).reset_index(name="zxsz").assign(zqdm="204001")
    return tables, cash + out


def assets(tables, tmp_path):
    return build(save(tables, tmp_path / "tables")).customers.set_index("khh")[["zczz1", "zczz2"]]


@pytest.mark.large
@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("in_holdings", [False, True])
def test_loans_are_counted_once(habit, in_holdings, tmp_path):
    tables, truth = lenders(habit, [1000, 5000, 12_000] * 4, in_holdings=in_holdings)
    assert (assets(tables, tmp_path) - truth).abs().max(axis=None) < 0.005


@pytest.mark.large
@pytest.mark.parametrize("habit", HABITS)
def test_a_large_loan_is_out_by_its_interest_at_most(habit, tmp_path):
    sizes = pd.Series([10**6, 10**7, 5 * 10**7] * 4)
    tables, truth = lenders(habit, sizes)
    assert ((assets(tables, tmp_path) - truth).abs().max(axis=1).values <= 0.06 * sizes).all()


@pytest.mark.large
def test_a_reversed_loan_is_no_loan(tmp_path):
    tables, truth = lenders("within the window", [5000])
    wrong = pd.DataFrame(
        {"khh": "000001", "rq": CLOSING, "zymc": ["融券回购", "冲正"], "fsje": [-9000.09, 9000.09]}
    )
    tables["zjbd"] = pd.concat([tables["zjbd"], wrong])
    assert assets(tables, tmp_path).values.tolist() == truth.values.tolist()
