"""A call sheet: a list that a manager fills in, and that `etl.report.call_sheets` reads back."""

import pandas as pd

from dashboards.wording import Column, customer_columns, in_words
from etl.report import Report
from etl.report.call_sheets import BLANKS, HEADERS
from etl.report.call_words import worded
from segmentation.text import Language

_FROM_THE_LIST = (
    *("khh", "khxm", "yyb", "khjl", "list", "reason", "action", "call_stake"),
    *("segment", "zczz2", "leave_risk", "jjgx", "contact"),
)
_TO_FILL = {name: Column(title, "text") for name, title in (BLANKS | {"period": HEADERS["period"]}).items()}


def columns(report: Report) -> dict[str, Column]:
    known = customer_columns(report)
    return {name: known[name] for name in (*_FROM_THE_LIST, *report.own.columns)} | _TO_FILL


def call_sheet(calls: pd.DataFrame, report: Report, lang: Language) -> pd.DataFrame:
    """With `columns`, but for the chance of leaving in a month that has no forecast."""
    rows = in_words(worded(calls, report, lang), report, lang)
    rows = rows.assign(**dict.fromkeys(BLANKS, ""), period=report.run.period)
    return rows[[name for name in columns(report) if name != "leave_risk" or rows[name].notna().any()]]
