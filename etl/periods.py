"""Months as users write them."""

import re
from collections.abc import Iterable
from datetime import date
from itertools import groupby

from segmentation.text import Text, UserError

MOST_MONTHS = 120
UNDATED = "undated"  # the period of a ready khxfzl file that was given no month


def parse_period(text: str) -> str:
    """2025-03, 2025/3, 202503 or 2025年3月, as YYYY-MM."""
    found = re.fullmatch(r"([12]\d{3})(?:[-/.年]|(?=\d\d$))(0?[1-9]|1[0-2])月?", text.strip(), re.ASCII)
    if not found:
        raise UserError(
            Text(
                f"“{text}”不是月份。请写成 2025-03 这样。", f"'{text}' is not a month. Write it like 2025-03."
            )
        )
    return f"{found[1]}-{int(found[2]):02}"


def parse_periods(text: str) -> list[str]:
    """One month, or every month of a range such as 2025-01..2025-12."""
    ends = [parse_period(end) for end in text.split("..", 1)]
    first, last = (int(end[:4]) * 12 + int(end[5:]) - 1 for end in (ends[0], ends[-1]))
    if not 0 <= last - first < MOST_MONTHS:
        raise UserError(
            Text(
                f"“{text}”：较早的月份应写在前面，且一次最多 {MOST_MONTHS} 个月。",
                f"'{text}': put the earlier month first, and give at most {MOST_MONTHS} months at a time.",
            )
        )
    return [f"{month // 12}-{month % 12 + 1:02}" for month in range(first, last + 1)]


def refuse_the_future(period: str | None) -> None:
    """A slip such as 2052 for 2025 would stay the latest month for years."""
    if period and period != UNDATED and period > f"{date.today():%Y-%m}":
        raise UserError(
            Text(
                f"{period} 还没有到。请检查 --period、快照的日期和本机的时钟。",
                f"{period} is in the future. Check --period, the snapshots' dates and this computer's clock.",
            )
        )


def month_ranges(months: Iterable[str]) -> str:
    """2025-01..2025-03, 2025-07: as --period would have them."""
    numbered = enumerate(sorted(set(months)))
    runs = groupby(numbered, lambda pair: int(pair[1][:4]) * 12 + int(pair[1][5:]) - pair[0])
    ends = ([month for _, month in run] for _, run in runs)
    return ", ".join("..".join(dict.fromkeys([run[0], run[-1]])) for run in ends)


def period_label(period: str) -> Text:
    if period == UNDATED:
        return Text("未注明月份", "Undated")
    return Text(f"{period[:4]}年{int(period[5:])}月", period)
