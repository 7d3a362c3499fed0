"""The monthly cycle's commands: run, runs, withdraw, score and rename."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from antseg import api, console
from antseg.commands import options
from antseg.commands.options import DEFAULT_HOME, Home, Lang, Out, Source

app = typer.Typer()

Publish = Annotated[
    str | None, typer.Option(metavar="URL", help="Also write customers and segments to this database.")
]
PublishTable = Annotated[str, typer.Option(help="The table to publish to.")]


@app.command()
def run(
    source: Source,
    home: Home = DEFAULT_HOME,
    period: Annotated[
        str | None, typer.Option(metavar="YYYY-MM", help="A month, or FIRST..LAST. Default: the latest.")
    ] = None,
    segments: options.Segments = None,
    preset: Annotated[
        Literal["business", "thesis"] | None, typer.Option(help="thesis: chapter 4 as printed.")
    ] = None,
    method: options.Method = None,
    metric: options.Metric = None,
    parameters: options.Parameters = None,
    refit: Annotated[
        bool, typer.Option("--refit", help="Cluster again instead of using the stored model.")
    ] = False,
    seed: options.Seed = None,
    out: Annotated[Path | None, typer.Option(help="Also write customers and segments to this file.")] = None,
    report: Annotated[Path | None, typer.Option(help="Also write the workbook to this .xlsx file.")] = None,
    publish: Publish = None,
    publish_table: PublishTable = "antseg_segments",
    publish_calls: Annotated[
        str | None, typer.Option(metavar="TABLE", help="With --publish, also write the calls to this table.")
    ] = None,
    lang: Lang = None,
) -> None:
    """Segment a month's customers and store the run. SOURCE may also be a ready khxfzl file.

    Example: antseg run exports --period 2025-12
    """
    from antseg.summary import show_report
    from dashboards.runs import newest_run, other_months
    from etl.periods import parse_periods
    from etl.store import Store

    console.speak(lang)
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
            lang=console.language(),
            progress=step,
            **chosen.model_dump(exclude_unset=True),
        )
    show_report(month)
    console.say(*other_months(month.store, parse_periods(period) if period else [month.run.period], before))
    console.say(*(console.WROTE.format(path=path) for path in (out, report) if path))


@app.command()
def runs(home: Home = DEFAULT_HOME) -> None:
    """List the stored runs, superseded and withdrawn ones too.

    Example: antseg runs
    """
    from antseg.summary import show_runs
    from etl.store import Store

    show_runs(Store(home))


@app.command()
def withdraw(
    period: Annotated[str, typer.Argument(help='The month, as YYYY-MM, or "undated".')],
    run: Annotated[
        int | None, typer.Option(metavar="N", help="Only this run. The one before it is current again.")
    ] = None,
    home: Home = DEFAULT_HOME,
    lang: Lang = None,
) -> None:
    """Take a month that was stored by mistake out of every report. Its runs stay on record.

    Example: antseg withdraw 2025-12
    """
    from etl.monthly import withdrawal
    from etl.store import Store

    console.speak(lang)
    store = Store(home)
    console.say(withdrawal.outcome(store, withdrawal.withdraw(store, period, run)))


@app.command()
def score(
    file: Annotated[Path, typer.Argument(help="A khxfzl file of new customers.")],
    out: Out,
    home: Home = DEFAULT_HOME,
    lang: Lang = None,
) -> None:
    """Classify new customers with the stored model, and say how clearly each belongs.

    Example: antseg score new.csv --out scored.csv
    """
    console.speak(lang)
    scored = api.score(file, home, out=out, lang=console.language())
    counts = scored.groupby(["segment", "segment_name"]).size()
    console.say(*(f"{number:>2}  {name}: {count:,}" for (number, name), count in counts.items()))
    console.say(console.WROTE.format(path=out))


@app.command()
def rename(
    segment: Annotated[int, typer.Argument(help="The segment's number.")],
    name: Annotated[str | None, typer.Argument(help='Its new name; "" restores the measured one.')] = None,
    strategy: Annotated[str | None, typer.Option(help="Its new service strategy.")] = None,
    home: Home = DEFAULT_HOME,
    lang: Lang = None,
) -> None:
    """Give a segment your own name or strategy. It lasts across months and refits.

    Example: antseg rename 1 "Gold" --strategy "Visit every quarter."
    """
    from etl.store import Store
    from etl.store.edits import edit_segment

    console.speak(lang)
    identity = edit_segment(Store(home), segment, console.language(), name, strategy)
    console.say(identity.name, identity.strategy)
