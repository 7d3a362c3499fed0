"""A report as the terminal shows it."""

from antseg import console
from antseg.commands.sources import show_checks
from dashboards import notes
from dashboards.review import subsegments
from dashboards.review.headlines import main_gaps
from dashboards.review.tables import Figure
from dashboards.runs import RUN_COLUMNS, run_rows
from dashboards.wording import SEGMENT_COLUMNS, written
from etl.periods import period_label
from etl.report.report import NO_RUNS, Report
from etl.store import Store
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.splitting import Split
from segmentation.text import Text, joined, same

# Narrow enough for an 80-column window. The two totals are given to the fen, to check against the counter.
_TABLES = (
    ("customers", "customers_share", "commission", "commission_share", "assets", "assets_share"),
    ("assets_min", "assets_median", "assets_mean", "assets_max", "commission_mean"),
    ("trades_mean", "transfers_mean", "net_deposits_mean", "profit_mean", "return_rate", "unusual"),
)
_REVENUE = ("revenue", "revenue_share", "revenue_mean")
_EXACT = ("commission", "assets", "revenue")
_NUMBER = Text("客群", "No.")


def show_report(report: Report) -> None:
    run = report.run
    heading = Text("\n{period}（{id} 号运行）", "\n{period} (run {id})").format(
        period=period_label(run.period), id=run.id
    )
    console.say(heading, notes.coverage(run) + Text("金额单位为元。", " Amounts are in yuan."), "")
    console.say(*(same("- ") + _plain(finding.sentences) for finding in report.review.findings()))
    console.say(*main_gaps(report), "")
    for number, identity in report.segments.items():
        console.say(same(f"{number:>2}  ") + identity.name + Text("：", ". ") + identity.behaviour)
        console.say(same("    ") + identity.strategy)
    for columns in (*_TABLES, *[_REVENUE] * report.own.has_revenue):
        rows = [
            [
                Text("全部", "All") if number == WHOLE_BOOK else str(number),
                *(_cell(column, row[column]) for column in columns),
            ]
            for number, row in report.table.iterrows()
        ]
        console.say("")
        console.show_table([_NUMBER, *(SEGMENT_COLUMNS[column].title for column in columns)], rows)

    model = report.model
    console.say("", notes.origin(report), *model.notes, notes.quality(model))
    console.say(*(notes.lineage(model) if model.period == run.period else [notes.drift(run)]))
    console.say(*notes.renamings(report))
    counts = report.call_totals()["customers"]
    lists = joined(title + same(f" {counts[key]:,}") for key, title in report.lists.items())
    console.say(Text("回访名单：{lists}。", "Call lists: {lists}.").format(lists=lists))
    if report.checks:
        console.say("")
        show_checks(report.checks)


def show_split(report: Report, number: int, split: Split) -> None:
    sizes, reasons = subsegments.tables(report, number, split)
    console.say(sizes.title, subsegments.verdict(split), "")
    for (key, part), (_, *said) in zip(split.parts.items(), reasons.rows, strict=True):
        console.say(same(f"{key}  ") + part.name)
        for title, words in zip(reasons.headers[1:], said, strict=True):
            assert isinstance(words, Text)
            console.say(same("     ") + title + Text("：", ": ") + _plain(words))
    keys = [*map(same, split.parts), Text("全部", "All")]
    figures = ([_plain(written(*cell)) for cell in row if isinstance(cell, Figure)] for row in sizes.rows)
    console.say("")
    console.show_table(
        [_NUMBER, *sizes.headers[1:]], [[key, *row] for key, row in zip(keys, figures, strict=True)]
    )


def _cell(column: str, value: float) -> Text:
    if column in _EXACT:
        return same(f"{value:,.2f}")
    return _plain(written(value, SEGMENT_COLUMNS[column].kind))


def _plain(text: Text) -> Text:
    return Text(text.zh, text.en.replace("¥", ""))  # which a GBK console cannot show


def show_runs(store: Store) -> None:
    if not store.runs(withdrawn=True):
        console.say(NO_RUNS.format(home=store.home))
        return
    keys = [key for key in RUN_COLUMNS if key != "source"]  # a path would not fit in 80 columns
    rows = [[row[key] for key in keys] for row in run_rows(store)]
    console.show_table([RUN_COLUMNS[key].title for key in keys], rows, left=4)
