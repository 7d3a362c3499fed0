"""Giving a month's customers their extra columns."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from etl.files.problems import Problems, shown
from etl.files.sheet import header_key
from etl.khxfzl import RESERVED, Check, Khxfzl
from etl.ledger import Source
from etl.ledger.extras.finding import not_found
from etl.ledger.extras.kinds import typed
from etl.ledger.extras.rows import Rows
from etl.ledger.window import some
from etl.settings import Settings
from segmentation.groups import Extra, grouped, groups_of
from segmentation.matching import positions
from segmentation.text import Text

if TYPE_CHECKING:
    from etl.store import Run, Store

UNUSED = Text(
    "没有用到的列：{headers}。要用它们筛选和导出，请在“数据”页或设置的 [extra] 下声明。",
    "Columns not used: {headers}. To filter by one and export it, declare it on the Data page, or under "
    "[extra] in the settings.",
)


Earlier = tuple[
    Mapping[str, Extra], Callable[[list[str]], pd.DataFrame]
]  # a stored month's, and their reader


def extras_in(store: Store, run: Run) -> Earlier:
    return run.month.own.extras, partial(store.customers, run)


def extras_before(store: Store, period: str | None) -> Earlier | None:
    """Those of the last stored month up to `period`, or else of the first."""
    runs = [run for run in store.months().values() if run.month.own.extras]
    nearest = [run for run in runs if not period or run.period <= period][-1:] or runs[:1]
    return extras_in(store, nearest[0]) if nearest else None


def extended(khxfzl: Khxfzl, source: Source, settings: Settings, earlier: Earlier | None = None) -> Khxfzl:
    """Where the stored customer list was reused, so are the `earlier` values that came with it."""
    numbers, problems = khxfzl.customers["khh"], Problems()
    before = earlier[0] if earlier else {}
    columns: dict[str, tuple[Extra, pd.Series]] = {}
    tables = source.extra_tables() if settings.extra else {}
    for table in dict.fromkeys(table for table in tables.values() if table.sheets):
        wanted = [name for name in tables if tables[name] is table]
        with problems.gathering():
            rows = Rows(table, wanted, settings, source.customer_digits, problems)
            at = rows.of(numbers)
            columns |= {name: typed(name, settings, rows, at, before.get(name)) for name in wanted}
    for name, table in tables.items():
        if earlier and khxfzl.reuses_list and table.is_list and name in before and before[name].in_list:
            kept = carried(numbers, earlier, name)
            extra, values = columns.get(name, (before[name], kept))
            is_personal = (
                extra.personal if settings.extra[name].personal is None else settings.extra[name].personal
            )
            if extra.kind == before[name].kind:
                values = values.where(values.notna() & values.ne(""), kept)
            columns[name] = extra.model_copy(update={"personal": is_personal}), values
        elif not table.sheets:
            problems.add(not_found(name, settings, None))
    problems.stop_if_any()
    declared = {header_key(word) for name, extra in settings.extra.items() for word in (name, extra.column)}
    unused = tuple(header for header in khxfzl.unused if header_key(header) not in {*declared, *RESERVED})
    khxfzl = joined_to(replace(khxfzl, unused=unused), {name: columns[name] for name in settings.extra})
    return replace(khxfzl, checks=[*khxfzl.checks, *_check(khxfzl)])


def carried(numbers: pd.Series, earlier: Earlier, name: str) -> pd.Series:
    stored = earlier[1](["khh", name])
    values = stored[name].reindex(positions(numbers, stored["khh"])).reset_index(drop=True)
    return values if earlier[0][name].kind == "number" else values.astype(str).fillna("")


def joined_to(khxfzl: Khxfzl, columns: Mapping[str, tuple[Extra, pd.Series]]) -> Khxfzl:
    """The values are in the customers' order. Each column that can be a filter gets its groups."""
    added, extras = {}, {}
    for name, (extra, values) in columns.items():
        added[name], labels = values.set_axis(khxfzl.customers.index), ()
        if not extra.personal and (groups := groups_of(values, extra.bands)) is not None:
            added[grouped(name)], labels = groups, tuple(groups.categories[:-1])
        extras[name] = extra.model_copy(update={"groups": labels})
    return replace(khxfzl, customers=khxfzl.customers.assign(**added), extras=extras)


def _check(khxfzl: Khxfzl) -> list[Check]:
    """For how many customers each column is known, and which of the list's columns were passed over."""
    count, rows = len(khxfzl.customers), []
    for name, extra in khxfzl.extras.items():
        values = khxfzl.customers[name]
        kind = Text("数字", "number") if extra.kind == "number" else Text("文字", "text")
        known = int((values.notna() if extra.kind == "number" else values.ne("")).sum())
        rows.append(
            (name, Text("个人信息，已遮蔽", "personal, and masked") if extra.personal else kind, known)
        )
    summary = Text("", "")
    if rows:
        least = min(rows, key=lambda row: row[2])
        summary = Text(
            "附加列 {columns} 个。最不全的 {name} 在 {count:,} 位客户中有 {known:,} 位已知。",
            "Extra columns: {columns}. The least complete, {name}, is known for {known:,} of {count:,} "
            "customers. ",
        ).format(columns=len(rows), name=least[0], known=least[2], count=count)
    if khxfzl.unused:
        summary += UNUSED.format(headers=some(map(shown, khxfzl.unused)))
    check = Check(
        name="extras",
        title=Text("附加列", "Extra columns"),
        status="attention" if any(2 * known < count for _, _, known in rows) else "ok",
        summary=Text(summary.zh, summary.en.strip()),
        columns=[Text("列", "Column"), Text("类型", "Kind"), Text("已知", "Known for")] if rows else [],
        rows=[list(row) for row in rows],
        row_count=len(rows),
    )
    return [check] if summary.en else []
