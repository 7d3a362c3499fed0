"""One rate for each currency for a whole run: the latest at closing, unless the settings give one."""

from datetime import date
from decimal import Decimal

from etl.ledger.sources.parsing import place_of
from etl.ledger.survey import OpenedTables
from etl.ledger.vocabulary import YUAN
from etl.settings import MOST_YUAN_A_UNIT
from segmentation.text import Text

NOT_A_RATE = Text(
    "不是 1 单位外币折合的人民币元数。请改正；按 100 外币报的牌价要除以 100。",
    "is not the yuan for one unit of the currency. Mend it: a rate quoted per 100 must be divided by 100.",
)
RIVAL_RATE = Text(
    "与同一币种、同一天的另一个汇率不同。请只保留一个。",
    "differs from another rate for this currency and day. Keep one of them.",
)


def rates_of(reading: OpenedTables, wanted: set[str]) -> dict[str, Decimal]:
    """A currency without a rate is left out. A bad rate goes into its table's problems."""
    currency = reading.wordings.currency
    rates = {currency(code): rate for code, rate in reading.settings.rates.items()} | {YUAN: Decimal(1)}
    closing = reading.window.closing if reading.window else date.max
    quotes = [
        (currency(row["bz"]), row.get("rq") or piece.day or date.min, piece, row)
        for piece in reading.usable("hl")
        for row in reading.small_tables[piece]
        if row["hl"] is not None
    ]
    for name in wanted - rates.keys():
        known = [(day, piece, row) for quoted, day, piece, row in quotes if quoted == name and day <= closing]
        latest = max((day for day, _, _ in known), default=None)
        for day, piece, row in known:
            if day != latest:
                continue
            rate = Decimal(f"{row['hl']:.8f}")
            advice = NOT_A_RATE if not 0 < rate < MOST_YUAN_A_UNIT else None
            if rates.setdefault(name, Decimal(1) if advice else rate) != rate or advice:
                found = [(place_of(row["place"], None), row["hl"])]
                piece.problems.add_cells(piece.sheet.name, piece.header("hl"), advice or RIVAL_RATE, found, 1)
    return rates
