"""What a download button asks for, and the file that answers it."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import BaseModel

from dashboards.app import classified
from dashboards.app.access import activity
from dashboards.app.access.visitors import Visitor
from dashboards.calls import call_sheet
from dashboards.wording import UNKNOWN, titled
from etl.report import Filters, Report, own_lists
from etl.report.call_words import worded
from etl.report.calls import of_each_manager, on_list
from etl.report.customers import Sort, find_customers, flow_customers
from etl.store import Store
from segmentation.text import Language, Text, UserError

LONGEST_PART = 40
LONGEST_STEM = 70  # at three bytes a character, within every file system's limit
ANALYSTS_ONLY = Text("只有分析员可以下载这个文件。", "Only an analyst can download this file.")


class Order(BaseModel, frozen=True):
    """The browser sends this back, so it grants nothing: it is answered with the asker's rights."""

    kind: Literal[
        "antseg",
        "customers",
        "flow",
        "list",
        "underrated",
        "calls",
        "outcomes",
        "managers",
        "contacts",
        "classified",
        "template",
        "activity",
    ]
    lang: Language
    ending: Literal["xlsx", "csv", "zip"] = "xlsx"
    period: str | None = None
    filters: Filters = Filters()
    names: bool = False
    search: str = ""
    segments: tuple[int, ...] = ()
    sort: Sort = "khh"
    descending: bool = False
    since: str = ""
    flow: tuple[int, int] = (0, 0)  # from and to, with `since`
    call_list: str = ""  # or the name of an own list
    ticket: str = ""  # of a classified file


def write(order: Order, visitor: Visitor, store: Store, folder: Path) -> Path:
    report = Report(store, order.period, filters=order.filters, rights=visitor.rights)
    path = folder / _file_name(order, report)
    if order.kind == "antseg":
        from dashboards.workbook import write_workbook

        write_workbook(report, path, order.lang, names=report.shows_names(order.names))
    elif order.kind == "managers":
        _write_for_each_manager(order, report, path)
    else:
        from etl.files.writing import write_table

        write_table(_table(order, visitor, report), path)
    return path


def _table(order: Order, visitor: Visitor, report: Report) -> pd.DataFrame:
    match order.kind:
        case "activity" if not visitor.is_analyst:
            raise UserError(ANALYSTS_ONLY)
        case "activity":
            return activity.entries(report.store.home, order.lang)
        case "classified":
            listing = classified.collect(order.ticket, visitor)
        case "template":
            listing = classified.template()
        case "customers":
            wanted = order.model_dump(include={"search", "segments", "sort", "descending", "names"})
            listing = find_customers(report, **wanted)[0]
        case "flow":
            listing = flow_customers(report, order.since, *order.flow, names=order.names)[0]
        case "list":
            listing = own_lists.listing(report, order.call_list, names=order.names)[0]
        case "underrated" if report.own.tiers:
            listing = own_lists.underrated(report, names=order.names)[0]
        case "calls":
            return _call_sheet(on_list(report.calls(order.names), order.call_list), report, order.lang)
        case "contacts":
            listing = worded(report.contacts(order.names), report, order.lang)
        case _:
            calls = report.call_outcomes(order.names)
            listing = (
                pd.DataFrame()
                if calls is None
                else worded(on_list(calls, order.call_list), report, order.lang, report.previous)
            )
    return titled(listing, report, order.lang)


def _call_sheet(calls: pd.DataFrame, report: Report, lang: Language) -> pd.DataFrame:
    titles = {name: column.title(lang) for name, column in call_sheet.columns(report).items()}
    return call_sheet.call_sheet(calls, report, lang).rename(columns=titles)


def _write_for_each_manager(order: Order, report: Report, path: Path) -> None:
    from etl.files.writing import write_table

    one = path.with_name("one.xlsx")
    with zipfile.ZipFile(path, "w") as archive:
        # Numbered, so that two names that are cleaned into one still get a file each.
        for number, ((branch, manager), calls) in enumerate(of_each_manager(report.calls(order.names)), 1):
            write_table(_call_sheet(calls, report, order.lang), one)
            name = _stem(branch, manager or UNKNOWN(order.lang))
            archive.write(one, f"{number:03} {name}.xlsx")


def _file_name(order: Order, report: Report) -> str:
    """It says what the file holds, so that one selection is never saved over another, or sent for it."""
    about = []
    if order.period:
        about = [
            order.since,
            report.run.period,
            *map(str, order.flow if order.since else ()),
            order.call_list,
        ]
        about += [
            value or UNKNOWN(order.lang) for values in report.filters.chosen.values() for value in values
        ]
        about += [*(f"segment_{number}" for number in order.segments), order.search]
    unmasked = "-names" if report.shows_names(order.names) else ""
    return f"{_stem(order.kind, *about)}{unmasked}.{order.ending}"


def _stem(*words: str) -> str:
    stem = "-".join(re.sub(r"[^\w-]+", "_", word)[:LONGEST_PART] for word in words if word)
    if len(stem) <= LONGEST_STEM:
        return stem
    return f"{stem[:LONGEST_STEM]}~{zlib.crc32(stem.encode()):08x}"
