"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from antseg.api import HOME
from segmentation.text import Text, UserError

if TYPE_CHECKING:
    from segmentation.settings import SegmentSettings

DEFAULT_HOME = Path(HOME)

Home = Annotated[
    Path,
    typer.Option(envvar="ANTSEG_HOME", metavar="DIR"),
    Text(
        "存放设置和历次运行的文件夹，也可用 ANTSEG_HOME 指定。",
        "Where settings and runs are kept. ANTSEG_HOME sets it too.",
    ),
]
Source = Annotated[
    str,
    typer.Argument(),
    Text(
        "文件夹、工作簿、数据库地址，或设置中的数据源名称。",
        "A folder, a workbook, a database URL, or a source named in the settings.",
    ),
]
Period = Annotated[
    str | None,
    typer.Option(metavar="YYYY-MM"),
    Text("月份。默认：最近一个月。", "The month. Default: the latest."),
]
Out = Annotated[
    Path,
    typer.Option(metavar="FILE"),
    Text("要写入的文件：.csv、.xlsx 或 .parquet。", "The file to write: .csv, .xlsx or .parquet."),
]
Segments = Annotated[
    str | None,
    typer.Option(metavar="N|auto"),
    Text("客群数。默认：5。", "How many segments. Default: 5."),
]
Method = Annotated[
    str | None,
    typer.Option(metavar="NAME"),
    Text(
        "分群方法，antseg methods 可列出全部。默认：gcbp-pcbp。",
        "Default: gcbp-pcbp. `antseg methods` lists them.",
    ),
]
Metric = Annotated[
    str | None,
    typer.Option(metavar="NAME"),
    Text("距离的度量，用于可选度量的方法。", "The distance, for methods that take one."),
]
Parameters = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="KEY=VALUE"),
    Text("方法的一个参数。", "A parameter of the method."),
]
Seed = Annotated[
    int | None,
    typer.Option(metavar="N"),
    Text("随机种子，相同则结果相同。默认：0。", "The same seed gives the same result. Default: 0."),
]


def segment_settings(parameters: list[str] | None = None, **options: Any) -> SegmentSettings:
    """Settings holding only the options that were given, so that `model_fields_set` names those."""
    from segmentation.settings import choose

    if parameters:
        options["parameters"] = dict(map(_parameter, parameters))
    return choose(**options)


def _parameter(pair: str) -> tuple[str, bool | int | float | str]:
    key, equals, value = pair.partition("=")
    if not equals:
        raise UserError(
            Text(f"--param 应写成 名称=值，而不是“{pair}”。", f"--param takes KEY=VALUE, not '{pair}'.")
        )
    for number in (int, float):
        try:
            return key, number(value)
        except ValueError:
            continue
    return key, {"true": True, "false": False}.get(value.lower(), value)
