"""The sheets of the firm's own view. A home that uses none of it has none of them."""

import re

import pandas as pd

from dashboards.review import own, subsegments
from dashboards.workbook.book import Book
from dashboards.workbook.listings import MOST_LISTED, add_customer_list
from dashboards.workbook.review import add_tables
from etl.report import Report, own_lists
from segmentation.text import Text, same

SHOWN = ("khh", "khxm", "status", "yyb", "khjl", "segment", "zczz2", "jycs", "jjgx", "tier_by_revenue")
CUT_SHORT = Text(
    "共 {count:,} 位客户，此处只列出价值最高的 {most:,} 位。要看全部，请加上 --customers。",
    "Of {count:,} customers, these are the {most:,} most valuable. For all of them, add --customers.",
)


def add_figures(book: Book, report: Report) -> None:
    splits = report.own.splits.items()
    sheets = {
        Text("创收构成", "Revenue"): own.revenue(report),
        Text("客户等级", "Tiers"): own.tiers(report),
        Text("子客群", "Sub-segments"): [
            t for number, split in splits for t in subsegments.tables(report, number, split)
        ],
        Text("客群画像", "Profiles"): own.profiles(report),
    }
    for name, tables in sheets.items():
        if tables:
            add_tables(book.sheet(name), report, tables)


def add_lists(book: Book, report: Report, names: bool, whole: bool) -> None:
    rows = slice(None if whole else MOST_LISTED)

    def add(name: Text, title: Text, about: Text, found: tuple[pd.DataFrame, int]) -> None:
        notes = [about, *[CUT_SHORT.format(count=found[1], most=MOST_LISTED)] * (found[1] > len(found[0]))]
        add_customer_list(book, report, name, notes, found[0].filter([*SHOWN, *report.own.columns]), title)

    if report.own.tiers:
        add(
            Text("被低估的客户", "Underrated"),
            own.UNDERRATED,
            own.about_underrated(report),
            own_lists.underrated(report, rows, names),
        )
    if tables := own.lists(report):
        add_tables(book.sheet(tables[0].title), report, tables)
    for number, (name, listed) in enumerate(report.own.lists.items(), 1):
        # Numbered and cleaned, because Excel refuses some characters, long names, and two sheets of one name.
        tab = Text(f"名单{number} ", f"List {number} ") + same(re.sub(r"\W+", " ", name)[:18])
        add(
            Text(tab.zh.strip(), tab.en.strip()),
            same(name),
            own.conditions(listed.where),
            own_lists.listing(report, name, rows, names),
        )
