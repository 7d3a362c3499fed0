"""The command that shows everything on a simulated branch."""

from pathlib import Path
from typing import Annotated

import typer

from antseg import console
from antseg.commands.dashboard import Port, announce
from antseg.help import described
from segmentation.text import Text

app = typer.Typer()


@app.command(
    cls=described(
        "模拟一家营业部，运行十二个月，写出报表并打开看板。",
        "Simulate a branch, run a year of months, write the workbook and open the dashboard.",
        "antseg demo",
    )
)
def demo(
    ctx: typer.Context,
    home: Annotated[
        Path, typer.Option(metavar="DIR"), Text("演示专用的文件夹。", "A folder for the demo alone.")
    ] = Path("antseg-demo"),
    customers: Annotated[
        int, typer.Option(min=100, metavar="N"), Text("大致的客户数。", "About how many customers.")
    ] = 9800,
    dashboard: Annotated[
        bool, typer.Option(), Text("结束时不打开看板。", "Do not open the dashboard at the end.")
    ] = True,
    port: Port = 8501,
) -> None:
    from antseg.summary import show_report
    from dashboards.workbook import write_workbook
    from etl.monthly.demo import prepare_demo
    from etl.report import Report

    with console.progress() as step:
        report = Report(prepare_demo(home, customers, step))
        workbook = home / f"report-{report.run.period}.xlsx"
        write_workbook(report, workbook, console.language())
    show_report(report)
    console.say(
        Text(f"\n以上均为模拟数据。报表：{workbook}", f"\nAll of this is simulated. The workbook: {workbook}")
    )
    if dashboard:
        from dashboards.app.launch import serve

        serve(home, port, ctx.obj, ready=announce)
