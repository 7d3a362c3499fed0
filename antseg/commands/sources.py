"""Commands that read a source: init and etl."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from antseg import console
from antseg.commands.options import DEFAULT_HOME, Home, Out, Period, Source
from antseg.help import described
from segmentation.text import Text, same

if TYPE_CHECKING:
    from etl.khxfzl import Check

app = typer.Typer()

ROWS_SHOWN = 10
WRITTEN = Text("已写入 {out}：{count:,} 位客户。", "Wrote {out}: {count:,} customers.")
WINDOW = Text(
    "统计区间：{opening} 收盘至 {closing} 收盘。",
    "Window: from the close of {opening} to the close of {closing}.",
)


@app.command(
    cls=described(
        "检查数据源，生成带注释的设置文件。已有的设置会保留。",
        "Inspect a source and write a commented settings file for it. What you have set already is kept.",
        "antseg init exports",
    )
)
def init(source: Source, home: Home = DEFAULT_HOME) -> None:
    from etl.ledger.setup.inspection import inspect_source
    from etl.ledger.setup.template import summary, write_settings
    from etl.monthly.preview import book_in
    from etl.settings import FILE_NAME, load_settings

    findings = inspect_source(source, load_settings(home), book=book_in(home))
    write_settings(home, source, findings, console.language())
    console.say(*summary(findings, home / FILE_NAME))


@app.command(
    cls=described(
        "生成每位客户一行的 khxfzl，并与数据源对账。",
        "Build khxfzl, one row a customer, and reconcile it with the source.",
        "antseg etl exports --period 2025-12 --out khxfzl.xlsx",
    )
)
def etl(
    source: Source,
    out: Out,
    period: Period = None,
    home: Home = DEFAULT_HOME,
    details: Annotated[
        bool,
        typer.Option("--details"),
        Text(
            "加上姓名、营业部、客户经理、近期动态、创收和附加列。",
            "Add names, branches, managers, recent activity, revenue and extra columns.",
        ),
    ] = False,
    checks: Annotated[
        bool, typer.Option("--checks"), Text("显示完整的对账结果。", "Print the whole reconciliation.")
    ] = False,
) -> None:
    from etl.files.writing import write_table
    from etl.khxfzl import COLUMNS, DETAILS, RECENT, with_flags
    from etl.monthly.preview import preview
    from etl.outputs import check_outputs
    from etl.settings import load_settings

    check_outputs(source, load_settings(home), home, out=out)
    khxfzl = preview(source, home, period)
    columns = [*COLUMNS, *DETAILS, *RECENT, "revenue", "products", *khxfzl.extras] if details else COLUMNS
    write_table(with_flags(khxfzl.customers.filter(columns), khxfzl.customers), out)
    if khxfzl.window:
        console.say(WINDOW.format(**dict(khxfzl.window)))
    show_checks(khxfzl.checks, in_full=checks)
    console.say(WRITTEN.format(out=out, count=len(khxfzl.customers)))


def show_checks(checks: Sequence[Check], in_full: bool = False) -> None:
    """A line for each check, and the first rows of those that need attention."""
    for check in checks:
        attention = check.status == "attention"
        console.say((Text("[注意] ", "[look] ") if attention else Text("[通过] ", "[ ok ] ")) + check.summary)
        rows = check.rows if in_full else check.rows[:ROWS_SHOWN] if attention else []
        if rows:
            words = sum(isinstance(cell, str | Text) for cell in rows[0])
            console.show_table(check.columns, [list(map(_cell, row)) for row in rows], left=words)
            if more := check.row_count - len(rows):
                console.say(Text(f"……另有 {more:,} 行。", f"... and {more:,} more."))
            console.say(same(""))


def _cell(value: Text | str | float | None) -> Text | str:
    from etl.files.problems import shown

    if isinstance(value, int | float):
        return f"{value:,.2f}" if isinstance(value, float) else f"{value:,}"
    return value if isinstance(value, Text) else shown(value)
