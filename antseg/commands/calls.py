"""The command that stores the calls that were made."""

from pathlib import Path
from typing import Annotated

import typer

from antseg import api, console
from antseg.commands.options import DEFAULT_HOME, Home
from antseg.help import described
from segmentation.text import Text

app = typer.Typer()


@app.command(
    cls=described(
        "保存回访表上填写的回访记录。只要有一行有误，就全部不保存。",
        "Store the calls written on filled-in call sheets: all of them, or none if a row is wrong.",
        "antseg contacts returned-sheets",
    )
)
def contacts(
    sheets: Annotated[
        list[Path],
        typer.Argument(),
        Text("填好的回访表，或装有它们的文件夹、zip。", "Filled-in call sheets, or a folder or zip of them."),
    ],
    home: Home = DEFAULT_HOME,
    period: Annotated[
        str | None,
        typer.Option(metavar="YYYY-MM"),
        Text(
            "用于没有写明月份的回访表。默认：最近一个月。",
            "For sheets that name no month. Default: the latest.",
        ),
    ] = None,
) -> None:
    from etl.report.call_sheets import import_calls, imported

    console.say(imported(*import_calls(api.report(home, period), sheets)))
