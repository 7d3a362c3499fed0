"""The command that writes the workbook."""

from pathlib import Path
from typing import Annotated

import typer

from antseg import api, console
from antseg.commands.options import DEFAULT_HOME, Home, Period
from antseg.help import described
from segmentation.text import Text

app = typer.Typer()


@app.command(
    cls=described(
        "写出某个月的 Excel 报表：摘要、客群、策略、迁移和回访名单。",
        "Write a month's Excel workbook: summary, segments, strategies, movement and call lists.",
        "antseg report --period 2025-12 --lang zh --out report.xlsx",
    )
)
def report(
    out: Annotated[
        Path, typer.Option(metavar="FILE"), Text("要写入的 .xlsx 文件。", "The .xlsx file to write.")
    ],
    home: Home = DEFAULT_HOME,
    period: Period = None,
    run: Annotated[
        int | None,
        typer.Option(metavar="ID"),
        Text("按当时的样子输出某次运行，编号见 antseg runs。", "A past run, as it stood; see `antseg runs`."),
    ] = None,
    branch: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME"),
        Text("只含该营业部，可多次指定。", "Only this branch. May be repeated."),
    ] = None,
    manager: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME"),
        Text("只含该客户经理，可多次指定。", "Only this account manager. May be repeated."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE"),
        Text(
            "只含某个等级、子客群或附加列的某个值，可多次指定。",
            "Only this tier, subsegment or value of an extra column. May be repeated.",
        ),
    ] = None,
    customers: Annotated[
        bool,
        typer.Option("--customers"),
        Text("列出全部客户和全部回访名单。", "List every customer and every call."),
    ] = False,
    names: Annotated[
        bool, typer.Option("--names"), Text("显示客户的完整姓名。", "Show customers' names unmasked.")
    ] = False,
) -> None:
    from etl.report import Filters, Report
    from etl.store import Store

    chosen = {"branch": branch or [], "manager": manager or []}
    for field, _, value in (pair.partition("=") for pair in where or ()):
        chosen.setdefault(field, []).append(value)
    month = Report(Store(home), period, run=run, filters=Filters.of(**chosen))
    api.write_workbook(month, out, console.language(), customers=customers, names=names)
    console.say(console.WROTE.format(path=out))
