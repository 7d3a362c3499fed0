"""Mistakes in a month's export that the tables cannot show by checking each other.

Only what is newly read is tested. The book holds nothing that has not passed, or been confirmed.
"""

from collections import defaultdict

from etl.ledger.checks.mistakes.copies import copied_snapshots
from etl.ledger.checks.mistakes.doubling import doubled_rows
from etl.ledger.checks.mistakes.omissions import omitted_files, omitted_prices, omitted_products
from etl.ledger.checks.mistakes.units import changes_of_scale, impossible_commission
from etl.ledger.months.sums import WindowSums
from segmentation.text import Text

MONTHS_NAMED = 3  # of more, the whole table is offered for confirming

IF_RIGHT = Text(
    '若数据确实如此，请在设置的 [ledger] 下写 confirmed = "{value}"。',
    'If the data really is so, put confirmed = "{value}" under [ledger] in the settings.',
)


def mistakes(sums: WindowSums, cash_adds_up: bool) -> list[Text]:
    """The last line says how to confirm them all."""
    rows = sums.rows
    doubts = [*doubled_rows(rows, cash_adds_up), *copied_snapshots(rows), *omitted_prices(rows)]
    # In each pair, the first would explain the second.
    doubts += list(omitted_files(rows)) or omitted_products(rows)
    doubts += list(changes_of_scale(sums)) or impossible_commission(sums)
    months: dict[str, set[str]] = defaultdict(set)
    for doubt in doubts:
        months[doubt.table] |= doubt.months
    value = rows.settings.ledger.confirmations
    for table, own in months.items():
        value += [table] if len(own) > MONTHS_NAMED else [f"{table} {month}" for month in sorted(own)]
    return [*(doubt.text for doubt in doubts), IF_RIGHT.format(value=", ".join(value))] if doubts else []
