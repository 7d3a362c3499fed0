"""Branches for the tests, as frames of text, and a short pandas version of khxfzl to hold ours against."""

import random
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

import pandas as pd
import sqlalchemy as sa

from etl.khxfzl import COLUMNS
from etl.ledger import open_source
from etl.settings import Settings
from etl.store import Store
from tests.places import DATA

GOLDEN = DATA / "golden"
OPENING, CLOSING = "2004-01-02", "2004-12-31"
MONEY = ["zczz1", "zczz2", "jjgx", "cqce", "ndyk"]
UNRELATED = {"ledger": {"allow_gaps": True}}
NUMBERS = ["zjye", "fz", "zqsl", "zxj", "fsje", "yj", "cjsl", "sz", "hl", "je", "zxsz"]


def golden_tables():
    return {
        path.stem: pd.read_csv(path, dtype=str, keep_default_na=False)
        for path in sorted((GOLDEN / "tables").iterdir())
    }


def golden_answer():
    return written_answer(GOLDEN / "khxfzl.csv")


def written_answer(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)[list(COLUMNS)].values.tolist()


def save(tables, folder):
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return folder


def build(source, period=None, **settings):
    with open_source(source, Settings(**settings)) as opened:
        return opened.build(period)


def loaded(source, home, period=None, **settings):
    """As a run loads and builds, without the segments."""
    with Store(home).changing() as change, open_source(source, Settings(**settings), change.book) as opened:
        return opened.build(period)


def answer(khxfzl):
    """As the golden file writes it."""
    customers = khxfzl.customers[list(COLUMNS)].copy()
    customers[MONEY] = customers[MONEY].map("{:.2f}".format)
    return customers.astype(str).values.tolist()


def check(khxfzl, name):
    return next((check for check in khxfzl.checks if check.name == name), None)


def typed(table, dates="date"):
    """As a database would hold it, with its dates as dates or as numbers like 20040102."""
    as_date = date.fromisoformat if dates == "date" else lambda text: int(text.replace("-", ""))
    kinds = {name: as_date if name.endswith("rq") else Decimal if name in NUMBERS else str for name in table}
    return [
        {name: kinds[name](cell) if cell else None for name, cell in row.items()}
        for row in table.to_dict("records")
    ]


def load(tables, url, dates="date"):
    """`dates` is "date", "number" or "text"; with "text" every column is text."""

    def kind(name):
        if dates != "text" and name.endswith("rq"):
            return sa.Date if dates == "date" else sa.Integer
        return sa.Numeric(20, 6) if dates != "text" and name in NUMBERS else sa.String(40)

    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        for name, frame in tables.items():
            table = sa.Table(name, sa.MetaData(), *(sa.Column(column, kind(column)) for column in frame))
            table.create(connection)
            if len(frame):
                connection.execute(
                    table.insert(), frame.to_dict("records") if dates == "text" else typed(frame, dates)
                )
    return url


def random_tables(seed, customers=25, rows=300):
    """Cash adds up, but orders and holdings are drawn apart from it, so a build needs UNRELATED.

    Identifiers differ only in case, channels tie, and foreign amounts need rounding.
    """
    draw = random.Random(seed)
    people = [f"{n:06}" for n in range(1, customers)] + ["ab1", "AB1"]
    currencies = ["RMB", "RMB", "RMB", "USD", "HKD"]

    def day():
        return str(date(2003, 12, 25) + timedelta(7 * draw.randrange(55) + draw.choice([0, 1])))

    def money(most):
        return Decimal(draw.randrange(1, most * 100)) / 100

    accounts = sorted({(khh, f"{draw.choice('AB')}{khh}", draw.choice(currencies)) for khh in people[2:] * 2})
    opening = {account: money(10**6) for account in accounts if draw.random() < 0.8}
    moves, closing = [], dict(opening)
    for serial in range(1, rows):
        account, code = draw.choice(accounts), draw.choice(["101", "102", "103", "104", "303", "301"])
        moves.append(
            [serial, day(), *account, code, money(10**5) * (1 if code in ("101", "103", "301") else -1), ""]
        )
        if draw.random() < 0.1:
            moves.append([serial + rows, *moves[-1][1:6], -moves[-1][6], serial])
    for _, rq, *account, _, amount, _ in moves:
        if OPENING < rq <= CLOSING:
            closing[tuple(account)] = closing.get(tuple(account), 0) + amount
    orders = [
        [
            day(),
            draw.choice(people[1:12] + people[-2:]),
            draw.randrange(1, 4),
            draw.choice(["买入", "卖出", "撤单", "配号"]),
        ]
        for _ in range(rows)
    ]
    channel = {tuple(order[:3]): draw.choice(["网上", "电话", "app", "App", "Zed"]) for order in orders}

    def holdings():
        return [
            [
                khh,
                600000 + n,
                draw.choice(currencies),
                draw.randrange(10**5),
                Decimal(draw.randrange(10**5)) / 1000,
            ]
            for khh in people[1:]
            for n in range(draw.randrange(3))
        ]

    tables = {
        "khjbzl": (
            "khh khzl khrq xhrq",
            [
                [
                    khh,
                    draw.choice(["个人", "机构"]),
                    draw.choice(["2001-01-01", day()]),
                    draw.choice(["", "", day()]),
                ]
                for khh in people[:-3]
            ],
        ),
        "khzj20040102": ("khh zjzh bz zjye fz", [[*account, cash, 0] for account, cash in opening.items()]),
        "khzj20041231": (
            "khh zjzh bz zjye fz",
            [[*account, cash, draw.choice([0, money(999)])] for account, cash in closing.items()],
        ),
        "tgk20040102": ("khh zqdm bz zqsl zxj", holdings()),
        "tgk20041231": ("khh zqdm bz zqsl zxj", holdings()),
        "zjbd2004": ("lsh rq khh zjzh bz zydm fsje czlsh", moves),
        "khqsfy2004": (
            "rq khh wth bz yj",
            [[*order[:2], n, draw.choice(currencies), money(500)] for n, order in enumerate(orders, 1)],
        ),
        "wtsbk2004": (
            "rq khh wth wtlb cjsl wtfs",
            [[*order, draw.choice([0, 100, -200]), channel[tuple(order[:3])]] for order in orders],
        ),
        "zqbd2004": (
            "rq khh bz sz",
            [[day(), draw.choice(people), draw.choice(currencies), money(10**5) - 50000] for _ in range(9)],
        ),
        "hl": ("bz hl", [["USD", "8.2765"], ["HKD", "1.06371"]]),
    }
    frames = {
        name: pd.DataFrame(rows, columns=names.split()).astype(str) for name, (names, rows) in tables.items()
    }
    return frames | {"zydm": golden_tables()["zydm"]}


def by_pandas(tables):
    """The definitions, written out with exact decimals."""
    rates = {"RMB": 1, **dict(zip(tables["hl"].bz, map(Decimal, tables["hl"].hl), strict=True))}
    cash, fees, orders, moved = (
        tables[f"{name}2004"].query("@OPENING < rq <= @CLOSING", local_dict=globals())
        for name in ("zjbd", "khqsfy", "wtsbk", "zqbd")
    )
    transfers = cash[
        cash.zydm.isin(["101", "102", "103", "104"]) & (cash.czlsh == "") & ~cash.lsh.isin(cash.czlsh)
    ]
    trades = orders[orders.wtlb.isin(["买入", "卖出"]) & (orders.cjsl != "0")].drop_duplicates(
        ["khh", "rq", "wth"]
    )
    listed = tables["khjbzl"].set_index("khh")
    was_open = listed[(listed.khrq <= CLOSING) & ((listed.xhrq == "") | (listed.xhrq > OPENING))]
    snapshots = [table for name, table in tables.items() if name.startswith(("khzj", "tgk"))]

    def yuan(khh, table, column, times=None):
        rows = table[table.khh == khh].to_dict("records")
        return sum((Decimal(r[column]) * Decimal(r.get(times, 1)) * rates[r["bz"]] for r in rows), Decimal(0))

    def fen(amount):
        return amount.quantize(Decimal("0.01"), ROUND_HALF_UP) + 0

    def assets(khh, day):
        balances = tables[f"khzj{day}"]
        return fen(
            yuan(khh, balances, "zjye")
            - yuan(khh, balances, "fz")
            + yuan(khh, tables[f"tgk{day}"], "zqsl", "zxj")
        )

    rows = []
    for khh in sorted(
        set(was_open.index).union(*(table.khh for table in [cash, fees, orders, moved, *snapshots]))
    ):
        first, last, paid = (
            assets(khh, "20040102"),
            assets(khh, "20041231"),
            fen(yuan(khh, transfers, "fsje")),
        )
        own = trades[trades.khh == khh]
        channel = max(
            sorted(set(own.wtfs)),
            key=lambda c: ((own.wtfs == c).sum(), own.rq[own.wtfs == c].max()),
            default="",
        )
        profit = last - first - paid - fen(yuan(khh, moved, "sz"))
        figures = [
            first,
            last,
            len(own),
            fen(yuan(khh, fees, "yj")),
            (transfers.khh == khh).sum(),
            paid,
            profit,
        ]
        rows.append([khh, *map(str, figures), listed.khzl.get(khh, ""), channel])
    return rows
