"""The command that writes a simulated branch."""

from typing import Annotated

import typer

from antseg import console
from antseg.help import described
from segmentation.text import Text

app = typer.Typer()

WRITTEN = Text(
    "已将模拟数据写入 {target}：{customers:,} 位客户，{first} 至 {last}，{rows:,} 条流水。",
    "Simulated branch in {target}: {customers:,} customers, {first} to {last}, {rows:,} journal rows.",
)


@app.command(
    cls=described(
        "生成一家模拟营业部的柜台数据表，不用真实客户也能试用。",
        "Write the counter tables of a simulated branch, to try antseg without real customers.",
        "antseg simulate branch --customers 2000 --months 24",
    )
)
def simulate(
    target: Annotated[
        str,
        typer.Argument(),
        Text(
            "新文件夹、新的 .db 文件，或空数据库的地址。",
            "A new folder, a new .db file, or an empty database's URL.",
        ),
    ],
    customers: Annotated[
        int,
        typer.Option(metavar="N"),
        Text("客户数，含期间开户和销户的客户。", "How many, with those who join and leave."),
    ] = 9_800,
    months: Annotated[
        int,
        typer.Option(metavar="N"),
        Text("流水的月数，最后一个月是 2025 年 12 月。", "Months of journals; the last is December 2025."),
    ] = 12,
    seed: Annotated[
        int,
        typer.Option(metavar="N"),
        Text("随机种子，相同则数据相同。", "The same seed gives the same tables."),
    ] = 0,
    activity: Annotated[
        float,
        typer.Option(metavar="X"),
        Text("客户交易和存取款频率的倍数。", "Multiplies how often customers trade and transfer."),
    ] = 1.0,
    parquet: Annotated[
        bool,
        typer.Option("--parquet"),
        Text("写成 Parquet 而不是 CSV。", "Fill the folder with Parquet, not CSV."),
    ] = False,
    products: Annotated[
        bool,
        typer.Option("--products"),
        Text(
            "加上其他收入、产品持仓，以及年龄、风险等级和电话。",
            "Add other revenue, products, and each customer's age, risk level and phone.",
        ),
    ] = False,
) -> None:
    from etl.simulation import simulate_branch

    with console.progress() as step:
        made = simulate_branch(
            target,
            customers,
            months,
            seed,
            activity=activity,
            parquet=parquet,
            products=products,
            progress=step,
        )
    first, last = made.snapshots[0], made.snapshots[-1]
    console.say(
        WRITTEN.format(
            target=made.target, customers=customers, first=first, last=last, rows=made.journal_rows
        )
    )
