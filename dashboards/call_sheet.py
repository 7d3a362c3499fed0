"""A call sheet: a list that a manager fills in, and that `etl.report.call_sheets` reads back."""

import pandas as pd

from dashboards.wording import CUSTOMER_COLUMNS, Column, in_words
from etl.report import Report
from etl.report.call_sheets import BLANKS, HEADERS
from etl.report.call_words import worded
from segmentation.text import Language

_FROM_THE_LIST = (
    *("khh", "khxm", "yyb", "khjl", "list", "reason", "action", "call_stake"),
    *("segment", "zczz2", "leave_risk", "jjgx", "contact"),
)
COLUMNS = {name: CUSTOMER_COLUMNS[name] for name in _FROM_THE_LIST}
COLUMNS |= {name: Column(title, "text") for name, title in (BLANKS | {"period": HEADERS["period"]}).items()}


def call_sheet(calls: pd.DataFrame, report: Report, lang: Language) -> pd.DataFrame:
    """With COLUMNS, but for the chance of leaving in a month that has no forecast."""
    rows = in_words(worded(calls, report, lang), report.names, lang)
    rows = rows.assign(**dict.fromkeys(BLANKS, ""), period=report.run.period)
    return rows[[name for name in COLUMNS if name != "leave_risk" or rows[name].notna().any()]]
