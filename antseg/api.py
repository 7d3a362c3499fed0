"""What the commands do, for Python. A mistake in the input raises `UserError`.

Each function imports what it needs, so that `antseg --help` does not wait for pandas.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from segmentation.text import Language, Text, UserError

if TYPE_CHECKING:
    import pandas as pd

    from etl.report import Report
    from segmentation.splitting import Split

Place = Path | str
HOME = "antseg-home"
STORED_WITHOUT_REPORT = Text(
    "运行已保存。之后可用 antseg report 生成报表。",
    "The run is stored. Write its workbook later with `antseg report`.",
)


def khxfzl(source: Place, home: Place = HOME, *, period: str | None = None) -> "pd.DataFrame":
    """One row for each customer of a source. Nothing is stored."""
    from etl.monthly.preview import preview

    return preview(source, Path(home), period).customers


def run(
    source: Place,
    home: Place = HOME,
    *,
    period: str | None = None,
    refit: bool = False,
    out: Place | None = None,
    report: Place | None = None,
    publish: Place | None = None,
    publish_table: str = "antseg_segments",
    publish_calls: str | None = None,
    publish_lists: str | None = None,
    lang: Language = "zh",
    progress: Callable[[Text], None] = lambda step: None,
    **settings: Any,
) -> "Report":
    """Segment and store a month, or a range of them, and return the last one's report.

    `out` gets the customers with their segments, `report` the workbook, and the database `publish` a table.
    There, the table `publish_calls` gets the calls as tasks, and `publish_lists` the analyst's own lists.
    `settings` are those of the settings file's [segments], such as segments=6 or method="ward".
    """
    from etl.monthly.run import run_months
    from etl.outputs import check_outputs
    from etl.report import Report
    from etl.settings import load_settings
    from etl.store import Store
    from segmentation.settings import choose

    store, options = Store(home), choose(**settings)
    out, report = (Path(file) if file else None for file in (out, report))
    publish = str(publish) if publish else None
    if (publish_calls or publish_lists) and not publish:
        option = "--publish-calls" if publish_calls else "--publish-lists"
        raise UserError(Text(f"{option} 需要同时给出 --publish。", f"{option} needs --publish."))
    check_outputs(
        source,
        load_settings(store.home),
        store.home,
        out=out,
        report=report,
        publish=publish,
        publish_table=publish_table,
    )
    if publish:
        from etl.monthly.publish import PUBLISHING, publisher

        send = publisher(store, publish, publish_table, publish_calls, publish_lists)
    runs = run_months(
        str(source), store, period=period, options=options, refit=refit, out=out, lang=lang, progress=progress
    )
    if publish:
        progress(PUBLISHING.format(table=publish_table))
        send(runs, lang)
    month = Report(store, runs[-1].period)
    if report:
        try:
            write_workbook(month, report, lang)
        except UserError as error:
            raise UserError(*error.problems, STORED_WITHOUT_REPORT) from None
    return month


def report(
    home: Place = HOME, period: str | None = None, *, run: int | None = None, **filters: str | Sequence[str]
) -> "Report":
    """A stored month, within the `filters`, each of which is a value or a list.

    They are branch, manager, customer_type, channel, tier, subsegment and the names of extra columns.
    """
    from etl.report import Filters, Report
    from etl.store import Store

    chosen = {
        key: tuple(map(str, [value] if isinstance(value, str | int) else value))
        for key, value in filters.items()
    }
    return Report(Store(home), period, run=run, filters=Filters.of(**chosen))


def split(segment: int, home: Place = HOME, *, keep: bool = False) -> "Split":
    """The sub-segments of one of the latest month's segments. With `keep`, every later month has them too."""
    from etl.monthly.redrawing import keep_split, try_split
    from etl.store import Store

    found = try_split(store := Store(home), segment)
    if keep:
        keep_split(store, segment, found)
    return found


def own_list(report: "Report", name: str, *, names: bool = False) -> "pd.DataFrame":
    """The customers on one of the analyst's own lists, the most valuable first."""
    from etl.report.own_lists import listing

    return listing(report, name, names=names)[0]


def withdraw(period: str, home: Place = HOME, *, run: int | None = None) -> list[int]:
    """Take a month, or only that one run of it, out of every report. Return the withdrawn runs' numbers."""
    from etl.monthly import withdrawal
    from etl.store import Store

    return [gone.id for gone in withdrawal.withdraw(Store(home), period, run)]


def score(
    file: Place, home: Place = HOME, *, out: Place | None = None, lang: Language = "zh"
) -> "pd.DataFrame":
    """The customers of a khxfzl file, classified by the stored model. `out` gets them too."""
    from etl.files.writing import write_table
    from etl.monthly.export import score_file
    from etl.outputs import check_outputs
    from etl.settings import load_settings
    from etl.store import Store

    store, out = Store(home), Path(out) if out else None
    check_outputs(file, load_settings(store.home), store.home, out=out)
    scored = score_file(file, store, lang)
    if out:
        write_table(scored, out)
    return scored


def write_workbook(
    report: "Report", file: Place, lang: Language = "zh", *, customers: bool = False, names: bool = False
) -> None:
    """Write the Excel report; with `customers` the full list too, and with `names` unmasked."""
    from dashboards import workbook

    workbook.write_workbook(report, Path(file), lang, customers=customers, names=names)
