"""Recording calls, one at a time or from filled-in call sheets, within a report's rights."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from etl.files import cells
from etl.files.folder import list_files
from etl.files.frames import NO_COLUMN, column_in, complain, read_table
from etl.files.problems import Problems, shown
from etl.files.sheet import header_key
from etl.periods import UNDATED, parse_period
from etl.report.report import Report
from etl.store.contacts import LONGEST_NOTE, RESULTS, Contact
from segmentation.text import Text, UserError, joined, same

_CHOICES = joined((words for key, words in RESULTS.items() if key != "not_called"), same(" / "))
HEADERS = {
    "period": Text("名单月份", "List month"),
    "khh": Text("客户号", "Customer no."),
    "result": Text("回访结果", "Call result"),
    "day": Text("回访日期", "Call date"),
    "note": Text("回访备注", "Call note"),
}
# The columns that a sheet leaves to be filled in.
BLANKS = {
    "result": HEADERS["result"] + Text("（{choices}）", " ({choices})").format(choices=_CHOICES),
    "day": HEADERS["day"],
    "note": HEADERS["note"],
}

NOT_ALLOWED = Text(
    "您的账号不能记录回访。请联系管理员。", "Your account cannot record calls. Ask the administrator."
)
NO_SHEETS = Text("{name} 中没有回访表。", "There is no call sheet in {name}.")
NOTHING_STORED = Text("没有保存任何回访记录。", "No call was stored.")
IN_A_FORM = Text("{field}“{value}”", "{field}: '{value}' ")
NO_MONTH = Text(
    "不是已运行的月份。请写成 2025-03 这样。", "is not a month that has been run. Write it like 2025-03."
)
NO_CUSTOMER = Text("不是该月您范围内的客户。", "is not one of your customers in that month.")
NO_RESULT = Text("不是可用的结果。请填：{choices}。", "is not a result. Write one of: {choices}.").format(
    choices=_CHOICES
)
NO_DAY = Text("不是日期。请写成 2025-03-18 这样。", "is not a date. Write it like 2025-03-18.")
WRONG_DAY = Text("早于名单的月份，或还没有到。", "is before the list's month, or in the future.")
TOO_LONG = Text(f"超过了 {LONGEST_NOTE} 个字。", f"is longer than {LONGEST_NOTE} characters.")


def record_call(
    report: Report, khh: str, result: str, day: date | str = "", note: str = "", author: str = ""
) -> None:
    """A call for the report's month. `result` is a key of RESULTS."""
    row = {"khh": khh.strip(), "result": result or "-", "day": str(day).strip(), "note": note.strip()}
    _store(report, [("", pd.DataFrame(row, index=[1]))], author, imported=False)


def import_calls(report: Report, paths: Iterable[Path], author: str = "") -> tuple[int, int]:
    """Store every filled-in row or none. Returns how many were new, and how many were known already.

    A folder stands for its files. A sheet without the month's column is for the report's month.
    """
    known = frozenset(
        header_key(text(lang)) for text in [*HEADERS.values(), *BLANKS.values()] for lang in ("zh", "en")
    )
    problems, sheets = Problems(), []
    for path in paths:
        files = sorted({file.path for file in list_files(path) if file.is_table}) if path.is_dir() else [path]
        if not files:
            problems.add(NO_SHEETS.format(name=path))
        for file in files:
            with problems.gathering():
                sheets.append((file.name, read_table(file, known | {"khh"})))
    return _store(report, sheets, author, imported=True, problems=problems)


def _store(
    report: Report,
    sheets: list[tuple[str, pd.DataFrame]],
    author: str,
    imported: bool,
    problems: Problems | None = None,
) -> tuple[int, int]:
    if not report.rights.contacts:
        raise UserError(NOT_ALLOWED)
    problems, contacts = problems or Problems(), []
    for name, sheet in sheets:
        with problems.gathering():
            contacts += _read(report, name, sheet, problems)
    if problems:
        raise UserError(*problems.report(), NOTHING_STORED)
    added = report.store.add_contacts(contacts, author, imported)
    return added, len(contacts) - added


def _read(report: Report, name: str, sheet: pd.DataFrame, problems: Problems) -> list[Contact]:
    headers = _headers(name, sheet)
    to_fill = [headers[field] for field in BLANKS if field in headers]
    sheet = sheet[sheet[to_fill].ne("").any(axis=1)]

    def column(field: str) -> pd.Series:
        if field not in headers:
            return pd.Series("", sheet.index)
        return cells.unwrapped(column_in(sheet, headers[field])).to_pandas().set_axis(sheet.index)

    def check(field: str, bad: Iterable[bool], advice: Text) -> None:
        flags = np.fromiter(bad, bool)
        if name:
            complain(problems, sheet, name, headers.get(field, field), flags, advice)
        elif flags.any():  # a form has no rows to name
            problems.add(IN_A_FORM.format(field=HEADERS[field], value=shown(column(field).item())) + advice)

    months = {text: _period(report, text) for text in set(column("period"))}
    periods = [months[text] for text in column("period")]
    check("period", (period is None for period in periods), NO_MONTH)
    numbers = _numbers(report, periods, column("khh"))
    check(
        "khh",
        (bool(period) and khh is None for period, khh in zip(periods, numbers, strict=True)),
        NO_CUSTOMER,
    )
    results = [_meanings(tuple(RESULTS.items())).get(_key(text)) for text in column("result")]
    check("result", (result is None for result in results), NO_RESULT)
    days = [cells.parse_date(text) for text in column("day")]
    check("day", (bool(text) and day is None for text, day in zip(column("day"), days, strict=True)), NO_DAY)
    check("day", map(_is_out_of_time, days, periods, strict=True), WRONG_DAY)
    check("note", column("note").str.len() > LONGEST_NOTE, TOO_LONG)
    return [
        Contact(period=period, khh=khh, result=result, day=day, note=note)
        for period, khh, result, day, note in zip(
            periods, numbers, results, days, column("note"), strict=True
        )
        if period and khh and result
    ]


def _key(words: str) -> str:
    """Without the choices that a header gives in brackets."""
    return re.sub(r"\(.*", "", header_key(words))


@cache
def _meanings(wordings: tuple[tuple[str, Text], ...]) -> dict[str, str]:
    return {_key(words): key for key, text in wordings for words in (key, text.zh, text.en)}


def _headers(name: str, sheet: pd.DataFrame) -> dict[str, str]:
    """The sheet's own header for each of HEADERS that it has."""
    meanings = _meanings(tuple(HEADERS.items()))
    found = {meanings[_key(header)]: header for header in sheet.columns if _key(header) in meanings}
    if missing := [HEADERS[field] for field in ("khh", "result") if field not in found]:
        headers = ", ".join(map(shown, sheet.columns))
        raise UserError(*(NO_COLUMN.format(table=name, column=column, headers=headers) for column in missing))
    return found


def _period(report: Report, text: str) -> str | None:
    if not text:
        return report.run.period
    # Excel takes 2025-03 for a day, and saves that in a CSV file as Mar-25.
    as_saved = {f"{pd.Period(month).start_time:%b-%y}": month for month in report.months if month != UNDATED}
    try:
        period = as_saved.get(text) or (text if text == UNDATED else parse_period(text))
    except UserError:
        period = f"{day:%Y-%m}" if (day := cells.parse_date(text)) else ""
    return period if period in report.months else None


def _numbers(report: Report, periods: list[str | None], written: pd.Series) -> list[str | None]:
    """Excel drops a number's leading zeros. They are put back where only one customer can be meant."""
    spellings: dict[str | None, dict[str, str]] = {None: {}}
    for period in filter(None, set(periods)):
        run = report.month(period)
        everybody = report.store.customers(run, ["khh"])["khh"]
        short = everybody.str.lstrip("0")
        alike = short.isin(written.str.lstrip("0")).to_numpy()
        ambiguous = set(short[alike][short[alike].duplicated()])
        own = report.customers(["khh"], run, alike)["khh"].tolist()
        spellings[period] = {khh.lstrip("0"): khh for khh in own if khh.lstrip("0") not in ambiguous | {""}}
        spellings[period] |= {khh: khh for khh in own}
    return [spellings[period].get(khh) for period, khh in zip(periods, written, strict=True)]


def _is_out_of_time(day: date | None, period: str | None) -> bool:
    return day is not None and (
        day > date.today() or (period not in (None, UNDATED) and f"{day:%Y-%m}" < str(period))
    )


def imported(new: int, known: int) -> Text:
    if not new + known:
        return Text("表中没有填写任何回访结果。", "No call result is filled in.")
    return Text(
        f"已保存 {new:,} 条回访记录；{known:,} 条此前已有。",
        f"Calls stored: {new:,}. Known already: {known:,}.",
    )
