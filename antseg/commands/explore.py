"""Commands for any table: cluster, compare, and the list of methods."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from antseg import console
from antseg.commands import options
from antseg.help import described
from segmentation.text import Text, UserError

if TYPE_CHECKING:
    from segmentation.explore.preparation import Request

app = typer.Typer()

NOT_A_PAIR = Text("{option} 应写成 列名=值，而不是“{text}”。", "{option} takes COLUMN=VALUE, not '{text}'.")

NO_ENCODING = Text(
    "没有“{name}”这种编码。请用 utf-8、gb18030、utf-16 等。",
    "There is no encoding '{name}'. Try utf-8, gb18030 or utf-16.",
)

File = Annotated[
    Path,
    typer.Argument(),
    Text(
        "每位客户一行的表：CSV、Excel、Parquet 或 DBF。",
        "A table with one row a customer: CSV, Excel, Parquet or DBF.",
    ),
]
Columns = Annotated[
    str | None,
    typer.Option(metavar="A,B"),
    Text(
        "参与分群的列。默认：编号以外的数值列。",
        "The columns to use. Default: the quantities, without identifiers.",
    ),
]
Value = Annotated[
    str | None,
    typer.Option(metavar="A,B"),
    Text("表示价值的列，价值高的行权重更大。", "Columns that say what a row is worth; such rows weigh more."),
]
Scaling = Annotated[
    Literal["business", "zscore", "minmax", "decimal", "mad"] | None,
    typer.Option(metavar="KIND"),
    Text(
        "标准化方式：business（默认，对偏态的金额取对数）、zscore、minmax、decimal 或 mad。",
        "business (the default, which takes logarithms of skewed amounts), zscore, minmax, decimal or mad.",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME"),
    Text(
        "文本或 DBF 文件的编码，如 gb18030。默认：自动识别。",
        "Of a text or DBF file, such as gb18030. Default: detected.",
    ),
]
MIXED = Text("用于 --metric mixed、rock 和 cobweb。", " For --metric mixed, rock and cobweb.")
Categories = Annotated[
    str | None,
    typer.Option(metavar="A,B"),
    Text("以数字表示代码的列。", "Columns of numbers that are codes.") + MIXED,
]
Ordinals = Annotated[
    list[str] | None,
    typer.Option("--ordinal", metavar="COLUMN=LOW,...,HIGH"),
    Text("表示等级的列。", "A column of ranks.") + MIXED,
]
Flags = Annotated[
    list[str] | None,
    typer.Option("--flag", metavar="COLUMN=VALUE"),
    Text("只有同为此值才算相似的列。", "A column in which only sharing this value makes rows alike.") + MIXED,
]


@app.command(
    cls=described(
        "对任意客户表分群，并按表中原有的单位描述各客群。",
        "Segment any customer table, and describe the segments in its own units.",
        "antseg cluster cards.csv --value PURCHASES --out segments.xlsx",
    )
)
def cluster(
    file: File,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE"),
        Text(
            "写出加了 segment 列的表：.csv、.xlsx 或 .parquet。",
            "Write the table with a segment column: .csv, .xlsx or .parquet.",
        ),
    ] = None,
    columns: Columns = None,
    value: Value = None,
    segments: options.Segments = None,
    method: options.Method = None,
    metric: options.Metric = None,
    parameters: options.Parameters = None,
    scaling: Scaling = None,
    seed: options.Seed = None,
    categories: Categories = None,
    ordinals: Ordinals = None,
    flags: Flags = None,
    encoding: Encoding = None,
) -> None:
    from antseg import exploring
    from etl.any_table import open_table, write_segments
    from segmentation.methods import check_settings

    settings = options.segment_settings(
        parameters, segments=segments, method=method, metric=metric, scaling=scaling, seed=seed
    )
    check_settings(settings)
    _check(file, out, encoding)
    cells, table = open_table(file, _request(columns, value, categories, ordinals, flags), settings, encoding)
    portraits, notes = exploring.segment(table, settings)
    if out:
        notes += [*write_segments(cells, portraits.segment, out), console.WROTE.format(path=out)]
    exploring.show_segments(table, portraits, notes)


@app.command(
    cls=described(
        "在同一张表上运行多种方法，比较各自的效果。",
        "Run several methods on the same table and show how each did.",
        "antseg compare khxfzl.csv --methods gcbp-pcbp,k-means,ward",
    )
)
def compare(
    file: File,
    labels: Annotated[
        str | None,
        typer.Option(metavar="COLUMN"),
        Text("已知类别所在的列，用来给各方法评分。", "Known classes, to score each method against."),
    ] = None,
    methods: Annotated[
        str | None,
        typer.Option("--methods", "--method", metavar="A,B|all"),
        Text("要比较的方法。默认：每类方法各一个。", "Default: one of each family."),
    ] = None,
    columns: Columns = None,
    value: Value = None,
    segments: options.Segments = None,
    metric: options.Metric = None,
    parameters: options.Parameters = None,
    scaling: Scaling = None,
    seed: options.Seed = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE"),
        Text("写出比较结果：.csv、.xlsx 或 .parquet。", "Write the figures: .csv, .xlsx or .parquet."),
    ] = None,
    categories: Categories = None,
    ordinals: Ordinals = None,
    flags: Flags = None,
    encoding: Encoding = None,
) -> None:
    from antseg import exploring
    from etl.files.writing import write_table

    settings = options.segment_settings(
        parameters, segments=segments, metric=metric, scaling=scaling, seed=seed
    )
    _check(file, out, encoding)
    request = _request(columns, value, categories, ordinals, flags, labels)
    comparison, notes = exploring.compare(file, request, _names(methods), settings, encoding)
    exploring.show_comparison(comparison, notes)
    if out:
        write_table(comparison.frame(), out)
        console.say(console.WROTE.format(path=out))


@app.command(
    cls=described(
        "列出聚类方法，或说明其中一种。",
        "List the clustering methods, or describe one.",
        "antseg methods dbscan",
    )
)
def methods(
    name: Annotated[
        str | None,
        typer.Argument(),
        Text("方法名，用来查看它的度量和参数。", "A method, to see its metrics and parameters."),
    ] = None,
) -> None:
    from antseg import exploring

    if name:
        exploring.show_method(name)
    else:
        exploring.show_methods()


def _check(file: Path, out: Path | None, encoding: str | None) -> None:
    from pydantic import ValidationError

    from etl.outputs import check_outputs
    from etl.settings import Settings

    try:
        settings = Settings(encoding=encoding)
    except ValidationError:
        raise UserError(NO_ENCODING.format(name=encoding)) from None
    check_outputs(file, settings, out=out)


def _request(
    columns: str | None,
    value: str | None,
    categories: str | None,
    ordinals: list[str] | None,
    flags: list[str] | None,
    labels: str | None = None,
) -> Request:
    from segmentation.explore.preparation import Request

    levels = {column: _names(text) for column, text in _pairs("--ordinal", ordinals).items()}
    return Request(
        _names(columns), _names(value), _names(categories), levels, _pairs("--flag", flags), labels
    )


def _names(text: str | None) -> list[str]:
    """A Chinese keyboard types a full-width comma."""
    return [name.strip() for name in re.split("[,，]", text or "") if name.strip()]


def _pairs(option: str, texts: list[str] | None) -> dict[str, str]:
    for text in texts or []:
        if "=" not in text:
            raise UserError(NOT_A_PAIR.format(option=option, text=text))
    return {key.strip(): rest.strip() for key, _, rest in (text.partition("=") for text in texts or [])}
