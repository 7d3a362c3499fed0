"""Choosing a window's two snapshots, among those of the source and of the book."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date

from etl.khxfzl import Window
from segmentation.text import Text, UserError

NO_SNAPSHOT = Text(
    "{when}没有 {table} 快照。现有快照的日期：{days}。",
    "There is no {table} snapshot {when}. There are: {days}.",
)
NO_EARLIER_SNAPSHOT = Text(
    "需要期初、期末两天的快照，但 {closing} 之前没有。请加入更早一天（最好是一年前）的 khzj 和 tgk，"
    "以及此后的流水；运行过一次之后，每月只需当月的文件。",
    "A window needs two snapshots, and there is none before {closing}. Add khzj and tgk for an earlier day, "
    "best a year before, and the journals since. After one such run, each month's own files are enough.",
)
BACKWARDS = Text(
    "期初 {opening} 必须早于期末 {closing}。",
    "The opening, {opening}, must be before the closing, {closing}.",
)


def choose_window(
    supplied: Collection[date],
    known: Mapping[str, Collection[date]],
    period: str | None,
    opening: date | None = None,
    closing: date | None = None,
) -> Window:
    """`known` has each snapshot table's days, the `supplied` among them. Those come first for the closing."""
    # A day with only one of its two tables still counts, so that it is reported and not passed over.
    days = sorted(set().union(*known.values()))
    for among in (supplied, days):
        closing = closing or max((day for day in among if period in (None, f"{day:%Y-%m}")), default=None)
    if not closing:
        when = Text(f"{period} ", f"in {period}") if period else Text("", "at all")
        raise UserError(NO_SNAPSHOT.format(when=when, table="khzj/tgk", days=some(map(str, days[::-1]))))
    opening = opening or _a_year_before(closing, days)
    if opening >= closing:
        raise UserError(BACKWARDS.format(opening=opening, closing=closing))
    lacking = [
        NO_SNAPSHOT.format(
            when=Text(f"{day} ", f"for {day}"), table=table, days=some(map(str, sorted(has)[::-1]))
        )
        for table, has in known.items()
        for day in (opening, closing)
        if day not in has
    ]
    if lacking:
        raise UserError(*lacking)
    return Window(opening=opening, closing=closing)


def _a_year_before(closing: date, days: list[date]) -> date:
    earlier = [day for day in days if day < closing]
    if not earlier:
        raise UserError(NO_EARLIER_SNAPSHOT.format(closing=closing))
    same_month = [day for day in earlier if (day.year + 1, day.month) == (closing.year, closing.month)]
    if same_month and closing.day >= 20:  # from one month's last trading day to another's
        return same_month[-1]
    return min(earlier, key=lambda day: abs((closing - day).days - 365))


def some(names: Iterable[str], most: int = 30) -> str:
    listed = list(names)
    return (", ".join(listed[:most]) + ", …" * (len(listed) > most)) or "-"
