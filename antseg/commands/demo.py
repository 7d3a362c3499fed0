"""The command that shows everything on a simulated branch."""

from pathlib import Path
from typing import Annotated

import typer

from antseg import console
from antseg.commands.dashboard import Port, announce
from antseg.commands.options import Lang
from segmentation.text import Text

app = typer.Typer()


@app.command()
def demo(
    home: Annotated[Path, typer.Option(help="A folder for the demo alone.")] = Path("antseg-demo"),
    customers: Annotated[int, typer.Option(min=100, help="About how many customers.")] = 9800,
    dashboard: Annotated[bool, typer.Option(help="Open the dashboard at the end.")] = True,
    port: Port = 8501,
    lang: Lang = None,
) -> None:
    """Simulate a branch, run a year of months, write the workbook and open the dashboard.

    Example: antseg demo
    """
    from antseg.summary import show_report
    from dashboards.workbook import write_workbook
    from etl.monthly.demo import prepare_demo
    from etl.report import Report

    console.speak(lang)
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

        serve(home, port, lang, ready=announce)
