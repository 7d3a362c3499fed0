"""A simulated branch with a part missing is stopped, and an honest one is not."""

import zlib

import pandas as pd
import pytest

from etl.simulation import simulate_branch
from segmentation.text import UserError
from tests.etl.ledger.branches import build
from tests.etl.ledger.exports import added, dropped, each, exported, given, named, only

pytestmark = pytest.mark.large

JOURNALS = ("zjbd", "khqsfy", "wtsbk")
SNAPSHOTS = ("khzj20241231", "khzj20251231", "tgk20241231", "tgk20251231")


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    simulate_branch(folder, customers=400, seed=1)
    tables = {
        path.stem: pd.read_csv(path, dtype=str, keep_default_na=False)
        for path in sorted(folder.iterdir())
        if path.stem in SNAPSHOTS or not path.stem.startswith(("khzj", "tgk"))
    }
    for journal in (*JOURNALS, "zqbd"):
        tables[journal] = pd.concat([tables.pop(name) for name in named(tables, journal)], ignore_index=True)
    return tables


def among(values, share):
    """The same values are chosen in every table."""
    return values.map(lambda value: zlib.crc32(value.encode()) / 2**32 < share)


def one_branch_lost(name, days=""):
    def step(tables):
        listed = tables["khjbzl"]
        branch = listed.khh[listed.yyb == listed.yyb.min()]
        only(name, lambda t: ~(t.khh.isin(branch) & (t.rq.str.startswith(days) if days else True)))(tables)

    return step


def redated(name, offset):
    return given(name, rq=lambda t: (pd.to_datetime(t.rq) + offset).astype(str))


def newest(tables):
    """Accounts that opened in the year, doubled their money and kept it in shares."""
    for khh in (f"9{n:05}" for n in range(6)):
        added("khjbzl", f"{khh},,,,,2025-06-02,,0")(tables)
        added("khzj20251231", f"{khh},A{khh},RMB,0,0")(tables)
        added("tgk20251231", f"{khh},600000,RMB,10000,20")(tables)


HONEST = {
    "free trades": [only("khqsfy", lambda t: ~among(t.rq + t.wth, 0.25))],
    "free customers": [only("khqsfy", lambda t: ~among(t.khh, 0.25))],
    "zero fees": [given("khqsfy", yj=lambda t: t.yj.mask(among(t.khh, 0.25), "0"))],
    "fees a day later": [redated("khqsfy", pd.offsets.BDay())],
    "orders a day earlier": [redated("wtsbk", -pd.offsets.BDay())],
    "fees by month": [
        redated("khqsfy", pd.offsets.MonthEnd(0)),
        each("khqsfy", lambda t: t.astype({"yj": float}).groupby(["rq", "khh", "bz"]).yj.sum().reset_index()),
    ],
    "transfers only": [only("zjbd", lambda t: t.zydm.isin(["101", "102", "103"]))],
    "memo rows": [
        added("zydm", "900,交收资金冻结"),
        each("zjbd", lambda t: pd.concat([t, t[t.zydm == "201"].assign(zydm="900", lsh="")])),
    ],
    "a few odd accounts": [only(("khzj2025", "tgk2025", "wtsbk"), lambda t: ~among(t.khh, 0.01))],
    "no list and no zqbd": [dropped("khjbzl", "zqbd")],
    "new accounts that gained": [newest],
}
SHORT = {
    **{f"a branch's {name}": (name, [one_branch_lost(name)]) for name in (*JOURNALS, *SNAPSHOTS)},
    **{f"a branch's {name} in June": (name, [one_branch_lost(name, "2025-06")]) for name in JOURNALS},
    **{f"the last day of {name}": (name, [only(name, lambda t: t.rq < t.rq.max())]) for name in JOURNALS},
    **{
        f"the last customers of {name}": (
            name,
            [each(name, lambda t: t.sort_values("khh")[: len(t) * 9 // 10])],
        )
        for name in (*JOURNALS, *SNAPSHOTS)
    },
    **{
        f"a branch's {name}, without a list": (name, [one_branch_lost(name), dropped("khjbzl")])
        for name in ("zjbd", "wtsbk", *SNAPSHOTS)
    },
}


@pytest.mark.parametrize("case", HONEST)
def test_an_honest_book_goes_through(case, simulated, tmp_path):
    tables = dict(simulated)
    customers = build(exported(tables, HONEST[case], tmp_path)).customers
    assert set(customers.khh) >= set(tables["khzj20251231"].khh)


@pytest.mark.parametrize("case", SHORT)
def test_a_missing_part_is_named(case, simulated, tmp_path):
    name, steps = SHORT[case]
    with pytest.raises(
        UserError, match=rf"(?m)^{name.rstrip('0123456789')} .*(lack a part|covers only part)"
    ):
        build(exported(dict(simulated), steps, tmp_path))
