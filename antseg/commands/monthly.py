"""The monthly cycle's commands: run, runs, withdraw, score and rename."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from antseg import api, console
from antseg.commands import options
from antseg.commands.options import DEFAULT_HOME, Home, Out, Source
from antseg.help import described
from segmentation.text import Text

app = typer.Typer()

Publish = Annotated[
    str | None,
    typer.Option(metavar="URL"),
    Text("同时把客户及其客群写入该数据库。", "Also write customers and segments to this database."),
]
PublishTable = Annotated[
    str, typer.Option(metavar="TABLE"), Text("发布到哪张表。", "The table to publish to.")
]


@app.command(
    cls=described(
        "对某个月的客户分群，并保存这次运行。SOURCE 也可以是现成的 khxfzl 文件。",
        "Segment a month's customers and store the run. SOURCE may also be a ready khxfzl file.",
        "antseg run exports --period 2025-12",
    )
)
def run(
    source: Source,
    home: Home = DEFAULT_HOME,
    period: Annotated[
        str | None,
        typer.Option(metavar="YYYY-MM"),
        Text("月份，或“起始月..结束月”。默认：最近一个月。", "A month, or FIRST..LAST. Default: the latest."),
    ] = None,
    segments: options.Segments = None,
    preset: Annotated[
        Literal["business", "thesis"] | None,
        typer.Option(metavar="business|thesis"),
        Text("thesis：完全按论文第四章的做法。", "thesis: chapter 4 as printed."),
    ] = None,
    method: options.Method = None,
    metric: options.Metric = None,
    parameters: options.Parameters = None,
    refit: Annotated[
        bool,
        typer.Option("--refit"),
        Text("重新聚类，而不是沿用已保存的模型。", "Cluster again instead of using the stored model."),
    ] = False,
    seed: options.Seed = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE"),
        Text("同时把客户及其客群写入该文件。", "Also write customers and segments to this file."),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE"),
        Text("同时把报表写入该 .xlsx 文件。", "Also write the workbook to this .xlsx file."),
    ] = None,
    publish: Publish = None,
    publish_table: PublishTable = "antseg_segments",
    publish_calls: Annotated[
        str | None,
        typer.Option(metavar="TABLE"),
        Text(
            "与 --publish 同用，把回访名单写入该表。", "With --publish, also write the calls to this table."
        ),
    ] = None,
    publish_lists: Annotated[
        str | None,
        typer.Option(metavar="TABLE"),
        Text(
            "与 --publish 同用，把自定义名单写入该表。",
            "With --publish, also write your own lists to this table.",
        ),
    ] = None,
) -> None:
    from antseg.summary import show_report
    from dashboards.runs import newest_run, other_months
    from etl.periods import parse_periods
    from etl.store import Store

    chosen = options.segment_settings(
        parameters, segments=segments, preset=preset, method=method, metric=metric, seed=seed
    )
    before = newest_run(Store(home))
    with console.progress() as step:
        month = api.run(
            source,
            home,
            period=period,
            refit=refit,
            out=out,
            report=report,
            publish=publish,
            publish_table=publish_table,
            publish_calls=publish_calls,
            publish_lists=publish_lists,
            lang=console.language(),
            progress=step,
            **chosen.model_dump(exclude_unset=True),
        )
    show_report(month)
    console.say(*other_months(month.store, parse_periods(period) if period else [month.run.period], before))
    console.say(*(console.WROTE.format(path=path) for path in (out, report) if path))


@app.command(
    cls=described(
        "列出已保存的运行，包括被取代和已撤回的。",
        "List the stored runs, superseded and withdrawn ones too.",
        "antseg runs",
    )
)
def runs(home: Home = DEFAULT_HOME) -> None:
    from antseg.summary import show_runs
    from etl.store import Store

    show_runs(Store(home))


@app.command(
    cls=described(
        "把误存的月份从所有报表中撤回。它的运行记录仍然保留。",
        "Take a month that was stored by mistake out of every report. Its runs stay on record.",
        "antseg withdraw 2025-12",
    )
)
def withdraw(
    period: Annotated[
        str,
        typer.Argument(),
        Text("月份，写成 YYYY-MM；未注明月份的写 undated。", 'The month, as YYYY-MM, or "undated".'),
    ],
    run: Annotated[
        int | None,
        typer.Option(metavar="N"),
        Text("只撤回这次运行，它的前一次恢复为现行。", "Only this run. The one before it is current again."),
    ] = None,
    home: Home = DEFAULT_HOME,
) -> None:
    from etl.monthly import withdrawal
    from etl.store import Store

    store = Store(home)
    console.say(withdrawal.outcome(store, withdrawal.withdraw(store, period, run)))


@app.command(
    cls=described(
        "用已保存的模型给新客户归类，并给出归属清晰度。",
        "Classify new customers with the stored model, and say how clearly each belongs.",
        "antseg score new.csv --out scored.csv",
    )
)
def score(
    file: Annotated[
        Path, typer.Argument(), Text("新客户的 khxfzl 文件。", "A khxfzl file of new customers.")
    ],
    out: Out,
    home: Home = DEFAULT_HOME,
) -> None:
    scored = api.score(file, home, out=out, lang=console.language())
    counts = scored.groupby(["segment", "segment_name"]).size()
    console.say(*(f"{number:>2}  {name}: {count:,}" for (number, name), count in counts.items()))
    console.say(console.WROTE.format(path=out))


@app.command(
    cls=described(
        "给客群改名或改写服务策略，跨月和重新聚类后仍然有效。",
        "Give a segment your own name or strategy. It lasts across months and refits.",
        'antseg rename 1 "Gold" --strategy "Visit every quarter."',
    )
)
def rename(
    segment: Annotated[int, typer.Argument(), Text("客群的编号。", "The segment's number.")],
    name: Annotated[
        str | None,
        typer.Argument(),
        Text('新名称；写 "" 则恢复自动生成的名称。', 'Its new name; "" restores the measured one.'),
    ] = None,
    strategy: Annotated[
        str | None, typer.Option(metavar="TEXT"), Text("新的服务策略。", "Its new service strategy.")
    ] = None,
    home: Home = DEFAULT_HOME,
) -> None:
    from etl.store import Store
    from etl.store.edits import edit_segment

    identity = edit_segment(Store(home), segment, console.language(), name, strategy)
    console.say(identity.name, identity.strategy)
