"""Commands for any table: cluster, compare, and the list of methods."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from antseg import console
from antseg.commands import options
from segmentation.text import Text, UserError

if TYPE_CHECKING:
    from segmentation.explore.preparation import Request

app = typer.Typer()

NOT_A_PAIR = Text("{option} 应写成 列名=值，而不是“{text}”。", "{option} takes COLUMN=VALUE, not '{text}'.")

NO_ENCODING = Text(
    "没有“{name}”这种编码。请用 utf-8、gb18030、utf-16 等。",
    "There is no encoding '{name}'. Try utf-8, gb18030 or utf-16.",
)

File = Annotated[Path, typer.Argument(help="A table with one row a customer: CSV, Excel, Parquet or DBF.")]
Columns = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="The columns to use. Default: the quantities, without identifiers."),
]
Value = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="Columns that say what a row is worth; such rows weigh more."),
]
Scaling = Annotated[
    Literal["business", "zscore", "minmax", "decimal", "mad"] | None,
    typer.Option(help="Default: business, which takes logarithms of skewed amounts."),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Of a text or DBF file, such as gb18030. Default: detected."),
]
MIXED = "For --metric mixed, rock and cobweb"
Categories = Annotated[
    str | None, typer.Option(metavar="A,B", help="Columns of numbers that are codes.", rich_help_panel=MIXED)
]
Ordinals = Annotated[
    list[str] | None,
    typer.Option(
        "--ordinal", metavar="COLUMN=LOW,...,HIGH", help="A column of ranks.", rich_help_panel=MIXED
    ),
]
Flags = Annotated[
    list[str] | None,
    typer.Option(
        "--flag",
        metavar="COLUMN=VALUE",
        help="A column in which only sharing this value makes rows alike.",
        rich_help_panel=MIXED,
    ),
]


@app.command()
def cluster(
    file: File,
    out: Annotated[
        Path | None, typer.Option(help="Write the table with a segment column: .csv, .xlsx or .parquet.")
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
    lang: options.Lang = None,
) -> None:
    """Segment any customer table, and describe the segments in its own units.

    Example: antseg cluster cards.csv --value PURCHASES --out segments.xlsx
    """
    console.speak(lang)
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


@app.command()
def compare(
    file: File,
    labels: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Known classes, to score each method against.")
    ] = None,
    methods: Annotated[
        str | None,
        typer.Option("--methods", "--method", metavar="A,B|all", help="Default: one of each family."),
    ] = None,
    columns: Columns = None,
    value: Value = None,
    segments: options.Segments = None,
    metric: options.Metric = None,
    parameters: options.Parameters = None,
    scaling: Scaling = None,
    seed: options.Seed = None,
    out: Annotated[Path | None, typer.Option(help="Write the figures: .csv, .xlsx or .parquet.")] = None,
    categories: Categories = None,
    ordinals: Ordinals = None,
    flags: Flags = None,
    encoding: Encoding = None,
    lang: options.Lang = None,
) -> None:
    """Run several methods on the same table and show how each did.

    Example: antseg compare khxfzl.csv --methods gcbp-pcbp,k-means,ward
    """
    console.speak(lang)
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


@app.command()
def methods(
    name: Annotated[str | None, typer.Argument(help="A method, to see its metrics and parameters.")] = None,
    lang: options.Lang = None,
) -> None:
    """List the clustering methods, or describe one.

    Example: antseg methods dbscan
    """
    console.speak(lang)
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
) -> "Request":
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
