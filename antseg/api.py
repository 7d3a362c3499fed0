"""What the commands do, for Python. A mistake in the input raises `UserError`."""

from pathlib import Path
from typing import Any

import pandas as pd

from etl.ledger import open_source
from etl.monthly.export import score_file
from etl.monthly.run import Progress, run_months
from etl.periods import parse_period
from etl.report import Filters, Report
from etl.settings import load_settings
from etl.store import Store
from segmentation.settings import choose
from segmentation.text import Language, UserError

__all__ = ["UserError", "khxfzl", "report", "run", "score", "write_workbook"]

Place = Path | str
HOME = "antseg-home"


def khxfzl(source: Place, home: Place = HOME, *, period: str | None = None) -> pd.DataFrame:
    """One row for each customer of a source. Nothing is stored."""
    with open_source(str(source), load_settings(Path(home))) as opened:
        return opened.build(period and parse_period(period)).customers


def run(
    source: Place,
    home: Place = HOME,
    *,
    period: str | None = None,
    refit: bool = False,
    out: Place | None = None,
    publish: str | None = None,
    publish_table: str = "antseg_segments",
    lang: Language = "zh",
    progress: Progress = lambda step: None,
    **settings: Any,
) -> Report:
    """Segment and store a month, or a range of them, and return the last one's report.

    `settings` are those of the settings file's [segments], such as segments=6 or method="ward".
    """
    store, options = Store(home), choose(**settings)
    if publish:
        from etl.monthly.publish import PUBLISHING, publisher

        send = publisher(store, publish, publish_table)
    runs = run_months(
        str(source),
        store,
        period=period,
        options=options,
        refit=refit,
        out=Path(out) if out else None,
        lang=lang,
        progress=progress,
    )
    if publish:
        progress(PUBLISHING.format(table=publish_table))
        send(runs, lang)
    return Report(store, runs[-1].period)


def report(
    home: Place = HOME, period: str | None = None, *, run: int | None = None, **filters: str
) -> Report:
    """A stored month. `filters` are branch, manager, customer_type and channel."""
    return Report(
        Store(home), period, run=run, filters=Filters(**{key: (value,) for key, value in filters.items()})
    )


def score(file: Place, home: Place = HOME, *, lang: Language = "zh") -> pd.DataFrame:
    """The customers of a khxfzl file, classified by the stored model."""
    return score_file(file, Store(home), lang)


def write_workbook(
    report: Report, file: Place, lang: Language = "zh", *, customers: bool = False, names: bool = False
) -> None:
    """Write the Excel report; with `customers` the full list too, and with `names` unmasked."""
    from dashboards import workbook

    workbook.write_workbook(report, Path(file), lang, customers=customers, names=names)
