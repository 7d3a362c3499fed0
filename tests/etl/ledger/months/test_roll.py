"""The arrays that add up by customer, against Python's decimals."""

from collections import Counter
from contextlib import closing
from datetime import date
from decimal import ROUND_HALF_UP, Decimal, localcontext

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from etl.ledger.months.roll import Roll
from etl.ledger.months.yuan import Digits, Yuan
from etl.ledger.schema import LARGEST
from etl.ledger.sources.local import Local
from etl.settings import Settings

FEN, MOST = Decimal("0.01"), LARGEST["amount"]
AMOUNTS = st.one_of(st.decimals(-MOST, MOST, places=12), st.decimals(-1, 1, places=3), st.none())
RATES = st.one_of(st.just(Decimal(1)), st.decimals("0.001", 15, places=8))


@pytest.mark.parametrize("kind", [pa.decimal128(18, 4), pa.decimal128(26, 12)])
@given(st.lists(st.tuples(st.integers(0, 2), AMOUNTS, RATES), min_size=1, max_size=8))
@example(
    [
        (0, Decimal("0.005"), Decimal(1)),
        (1, Decimal("-0.005"), Decimal(1)),
        (2, Decimal("-0.0049"), Decimal(1)),
    ]
)
@example([(0, Decimal("999999999999.995"), Decimal(1)), (0, Decimal("-0.000000000001"), Decimal("0.001"))])
def test_amounts_times_rates_are_summed_exactly_and_rounded_once(kind, rows):
    rows = [(place, amount and round(amount, kind.scale), rate) for place, amount, rate in rows]
    sums = Yuan(3, kind.scale + 8)
    places, amounts, rates = zip(*rows, strict=True)
    amounts, rates = pa.array(amounts, kind), pa.array(rates, pa.decimal128(10, 8))
    for part in (slice(1), slice(1, None)):
        sums.add(np.array(places[part], int), Digits.of(amounts[part]), Digits.of(rates[part]))
    rounded, total = sums.rounded()
    with localcontext(prec=60, rounding=ROUND_HALF_UP):
        exact = Counter({place: Decimal(0) for place in range(3)})
        for place, amount, rate in rows:
            exact[place] += (amount or 0) * rate
        assert rounded.to_pylist() == [amount.quantize(FEN) for amount in exact.values()]
        assert total == exact.total()


def test_a_million_large_rows_of_one_customer_lose_no_fen():
    fen = np.random.default_rng(0).integers(0, 10**10, 10**6)
    amounts = pa.array(fen).view(pa.decimal64(18, 2)).cast(pa.decimal128(18, 4))
    sums, rates = Yuan(1, 12), pa.repeat(pa.scalar(Decimal(1), pa.decimal128(10, 8)), len(fen))
    sums.add(np.zeros(len(fen), int), Digits.of(amounts), Digits.of(rates))
    assert sums.rounded()[0].to_pylist() == [int(fen.sum()) * FEN]


def test_each_type_adds_up_in_its_own_way_and_strangers_get_a_place():
    rows = """
        SELECT
            khh, CAST(2 AS DECIMAL(10, 8)) AS rate, CAST(n AS DECIMAL(18, 4)) AS amount, n, n > 2 AS is_large,
            CAST(n AS UINTEGER) AS bits, CAST(day AS DATE) AS latest, word,
            STRUCT_PACK(choice := choice, uses := n, last_used := latest) AS main
        FROM (VALUES
            ('c', 3, '2025-01-01', 'y', 1), ('c', 1, '2025-01-03', 'x', 2), ('c', 2, '2025-01-02', NULL, 2),
            ('a', 1, '2025-01-01', NULL, 5), ('a', 1, '2025-01-01', NULL, 4), ('a', 2, NULL, NULL, NULL)
        ) AS given(khh, n, day, word, choice)
    """
    with closing(Local(Settings())) as local:
        roll = Roll(local)
        roll.call(["SELECT UNNEST(['c', 'b']) AS khh"])
        sums = roll.add_up([rows])
    assert pa.table(sums.columns).to_pydict() == {
        "khh": ["a", "b", "c"],
        "amount": [8, 0, 12],
        "n": [4, 0, 6],
        "is_large": [False, False, True],
        "bits": [3, 0, 3],
        "latest": [date(2025, 1, 1), None, date(2025, 1, 3)],
        "word": [None, None, "x"],
        "main": [4, None, 2],
    }
    assert sums.totals == {"amount": 20}
