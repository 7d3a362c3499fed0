"""Rows that one file or table holds twice, as when a day is loaded again or an export is pasted twice."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from etl.files.problems import shown
from etl.ledger.checks.mistakes.doubts import Doubt, is_confirmed
from etl.ledger.checks.shortfalls import surprise
from etl.ledger.months.staging import StagedRows
from etl.ledger.months.window_rows import WindowRows
from etl.ledger.sources.engines import SEEN
from segmentation.text import Text

SAMPLED_FROM = 20_000  # rows; of more, a tenth of the customers are looked at
BY_CHANCE = 0.001
# Like rows can be honest, as two trades at the least commission are. For each kind of case in
# sql/checks/doubled_days.sql: the most that an honest day has doubled, and the share that is doubted.
SHARES = {("doubled", "cases"): (0.5, 0.9), ("varied_doubled", "varied"): (0.1, 0.2)}
AMOUNTS = {
    "khzj": "zjye",
    "tgk": "COALESCE(zxsz, zqsl)",
    "cpcc": "zxsz",
    "zjbd": "fsje",
    "khqsfy": "COALESCE(yj, jyj)",
    "wtsbk": "cjsl",
    "zqbd": "sz",
    "qtsr": "je",
}

DOUBLED = Text(
    "{name} 中 {days} 的行出现了不止一次，如客户 {khh} 的每一行，金额会被重复计算。"
    "请删去重复的行，或重新导出。",
    "{name} has rows of {days} more than once, such as every row of customer {khh}, so their amounts would "
    "count again. Remove the repeats, or export it again.",
)


def doubled_rows(rows: WindowRows, cash_adds_up: bool) -> Iterator[Doubt]:
    batches = [batch for batch in rows.loading.batches if _could_do_harm(batch, cash_adds_up)]
    days: dict[int, list[dict]] = defaultdict(list)
    for batch, found in zip(batches, _days_of(rows, batches), strict=True):
        for day in found:
            if not is_confirmed(rows, batch.table, day["rq"]):
                days[day["part"]].append(day)
    for part in dict.fromkeys(part for batch in batches for part in batch.parts):
        own = sorted(days[part.number], key=lambda day: day["rq"])
        doubted = [day for day in own if _are_doubled([day], tries=len(own))]
        # Days that are too small to tell may show it together.
        if _are_doubled([day for day in own if day not in doubted], tries=1):
            doubted = [day for day in own if day["doubled"]]
        if doubted:
            dates = [str(day["rq"]) for day in doubted]
            when = " – ".join(dict.fromkeys([dates[0], dates[-1]]))
            text = DOUBLED.format(name=part.sheet.name, days=when, khh=shown(doubted[0]["example"]))
            yield Doubt(part.table, {day[:7] for day in dates}, text)


def _could_do_harm(batch: StagedRows, cash_adds_up: bool) -> bool:
    if batch.table == "wtsbk":  # a numbered order counts once, but its turnover would not
        return any("cjje" in part.positions or "wth" not in part.positions for part in batch.parts)
    return not (cash_adds_up and batch.table in ("khzj", "zjbd"))


def _days_of(rows: WindowRows, batches: Sequence[StagedRows]) -> list[list[dict]]:
    def query(batch: StagedRows, sampled: str) -> str:
        names = {"amount": AMOUNTS[batch.table], "columns": ", ".join(SEEN[batch.table])}
        return stager.sql(batch, "doubled_days", {"sampled": sampled}, table=batch.table, **names)

    stager, engine = rows.loading.stager, rows.supply.engines.engine
    samples = list(engine.query_each([query(b, "%7" if b.rows > SAMPLED_FROM else "%") for b in batches]))
    # A firm's numbers may never end in 7.
    return [
        (engine.query(query(batch, "%")) if batch.rows > SAMPLED_FROM and not sample else sample).to_pylist()
        for batch, sample in zip(batches, samples, strict=True)
    ]


def _are_doubled(days: Sequence[dict], tries: int) -> bool:
    for counted, (honest, doubted) in SHARES.items():
        doubled, cases = (sum(int(day[name]) for day in days) for name in counted)
        share = doubled / max(cases, 1)
        if share >= doubted and cases * surprise(share, honest) > math.log(tries / BY_CHANCE):
            return True
    return False
