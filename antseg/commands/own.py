"""The commands for the firm's own view: split and list."""

from typing import Annotated

import typer

from antseg import api, console
from antseg.commands.options import DEFAULT_HOME, Home, Out, Period
from antseg.help import described
from segmentation.text import Text

app = typer.Typer()

KEPT = Text("已保留。以后每月都会归类。", "Kept. They will be scored each month.")
NOT_KEPT = Text("没有保存任何内容。要保留，请加上 --keep。", "Nothing was stored. To keep them, add --keep.")


@app.command(
    cls=described(
        "在最近一个月的某个客群内部再聚类，找出子客群。",
        "Cluster one segment of the latest month again, to find its sub-segments.",
        "antseg split 4 --keep",
    )
)
def split(
    segment: Annotated[int, typer.Argument(), Text("客群的编号。", "The segment's number.")],
    keep: Annotated[
        bool,
        typer.Option("--keep"),
        Text("保留子客群，以后每月归类。", "Keep the sub-segments, and score them each month."),
    ] = False,
    drop: Annotated[
        bool, typer.Option("--drop"), Text("不再保留已有的子客群。", "Drop the kept ones instead.")
    ] = False,
    home: Home = DEFAULT_HOME,
) -> None:
    from antseg.summary import show_split
    from etl.monthly.redrawing import keep_split
    from etl.store import Store

    if drop:
        keep_split(Store(home), segment, None)
        console.say(Text("已不再保留。", "Dropped."))
        return
    found = api.split(segment, home, keep=keep)
    show_split(api.report(home), segment, found)
    console.say(KEPT if keep else NOT_KEPT)


@app.command(
    name="list",
    cls=described(
        "写出一份自定义名单上的客户。",
        "Write the customers on one of your own lists.",
        "antseg list idle --out idle.xlsx",
    ),
)
def write_list(
    name: Annotated[str, typer.Argument(), Text("名单的名称。", "The list's name.")],
    out: Out,
    home: Home = DEFAULT_HOME,
    period: Period = None,
    names: Annotated[
        bool,
        typer.Option("--names"),
        Text("显示完整的姓名和个人信息。", "Show names and personal columns unmasked."),
    ] = False,
) -> None:
    from dashboards.wording import titled
    from etl.files.writing import write_table
    from etl.locations import local_path
    from etl.outputs import check_outputs
    from etl.report.own_lists import listing
    from etl.settings import load_settings

    report = api.report(home, period)
    check_outputs(local_path(report.run.source) or "", load_settings(home), home, out=out)
    write_table(titled(listing(report, name, names=names)[0], report, console.language()), out)
    console.say(console.WROTE.format(path=out))
