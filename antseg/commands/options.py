"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from antseg.api import HOME
from segmentation.text import Language, Text, UserError

if TYPE_CHECKING:
    from segmentation.settings import SegmentSettings

DEFAULT_HOME = Path(HOME)

Home = Annotated[Path, typer.Option(envvar="ANTSEG_HOME", help="Where settings and runs are kept.")]
Source = Annotated[
    str, typer.Argument(help="A folder, a workbook, a database URL, or a source named in the settings.")
]
Period = Annotated[str | None, typer.Option(metavar="YYYY-MM", help="The month. Default: the latest.")]
Lang = Annotated[Language | None, typer.Option(help="Default: the system's language.")]
Out = Annotated[Path, typer.Option(help="The file to write: .csv, .xlsx or .parquet.")]
Segments = Annotated[str | None, typer.Option(metavar="N|auto", help="How many segments. Default: 5.")]
Method = Annotated[str | None, typer.Option(help="Default: gcbp-pcbp. `antseg methods` lists them.")]
Metric = Annotated[str | None, typer.Option(help="The distance, for methods that take one.")]
Parameters = Annotated[
    list[str] | None, typer.Option("--param", metavar="KEY=VALUE", help="A parameter of the method.")
]
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same result. Default: 0.")]


def segment_settings(parameters: list[str] | None = None, **options: Any) -> "SegmentSettings":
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
