"""The command that writes a simulated branch."""

from typing import Annotated

import typer

from antseg import console
from segmentation.text import Text

app = typer.Typer()

WRITTEN = Text(
    "已将模拟数据写入 {target}：{customers:,} 位客户，{first} 至 {last}，{rows:,} 条流水。",
    "Simulated branch in {target}: {customers:,} customers, {first} to {last}, {rows:,} journal rows.",
)


@app.command()
def simulate(
    target: Annotated[str, typer.Argument(help="A new folder, a new .db file, or an empty database's URL.")],
    customers: Annotated[int, typer.Option(help="How many, with those who join and leave.")] = 9_800,
    months: Annotated[int, typer.Option(help="Months of journals; the last is December 2025.")] = 12,
    seed: Annotated[int, typer.Option(help="The same seed gives the same tables.")] = 0,
    activity: Annotated[float, typer.Option(help="Multiplies how often customers trade and transfer.")] = 1.0,
    parquet: Annotated[
        bool, typer.Option("--parquet", help="Fill the folder with Parquet, not CSV.")
    ] = False,
) -> None:
    """Write the counter tables of a simulated branch, to try antseg without real customers.

    Example: antseg simulate branch --customers 2000 --months 24
    """
    from etl.simulation import simulate_branch

    with console.progress() as step:
        made = simulate_branch(
            target, customers, months, seed, activity=activity, parquet=parquet, progress=step
        )
    first, last = made.snapshots[0], made.snapshots[-1]
    console.say(
        WRITTEN.format(
            target=made.target, customers=customers, first=first, last=last, rows=made.journal_rows
        )
    )
