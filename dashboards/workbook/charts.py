"""Native Excel charts. Each draws on cells of the workbook, in the segments' own colours."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.chart import Chart

from dashboards import theme
from dashboards.workbook.sheet import SheetWriter
from dashboards.workbook.styles import FONTS, WHITE
from segmentation.text import Language

LABELLED = 0.055  # a smaller share of a bar has no room for its figure
# Axes in 万 and 亿 for Chinese readers, and in thousands and millions for English ones.
_AMOUNTS = {
    "zh": '[>=100000000]0\\.00,,"亿";[>=10000]0\\.0,"万";#,##0',
    "en": '[>=1000000]#,##0.0,,"m";[>=10000]#,##0,"k";#,##0',
}


class Block(NamedTuple):
    """Rows of a sheet that are named in its first column, and then have a column for each of `segments`."""

    sheet: SheetWriter
    header_row: int
    rows: range
    segments: list[int]


def share_bars(block: Block, book: Workbook) -> Chart:
    """One bar for each row, divided among the segments."""
    chart, lang = _chart(book, block, "bar", "percent_stacked"), block.sheet.lang
    for colour, series in _series(block):
        narrow = [{"delete": True} if (share or 0) < LABELLED else None for share in series["values_data"]]
        labels = {"value": True, "custom": narrow, "num_format": "0.0%", "font": _font(lang, WHITE, True)}
        chart.add_series(series | {"fill": {"color": colour}, "gap": 45, "data_labels": labels})
    chart.set_y_axis(_axis(lang) | {"reverse": True})
    chart.set_x_axis({"visible": False, "major_gridlines": {"visible": False}})
    return chart


def columns(block: Block, book: Workbook) -> Chart:
    """The block's second column alone, with the last row marked."""
    chart = _chart(book, block, "column")
    points = [*[None] * (len(block.rows) - 1), {"fill": {"color": theme.ACCENT}}]
    chart.add_series(_column(block, 2) | {"fill": {"color": theme.OUTSIDE}, "points": points, "gap": 60})
    chart.set_legend({"none": True})
    return chart


def lines(block: Block, book: Workbook) -> Chart:
    chart = _chart(book, block, "line")
    for colour, series in _series(block):
        chart.add_series(series | {"line": {"color": colour, "width": 2}})
    return chart


def _series(block: Block) -> Iterator[tuple[str, dict[str, Any]]]:
    for column, segment in enumerate(block.segments, 2):
        yield theme.colour(segment), _column(block, column)


def _column(block: Block, column: int) -> dict[str, Any]:
    """The cells' values go into the chart too, since previews and PowerPoint draw from those."""

    def cells(part: str, rows: range, column: int) -> dict[str, Any]:
        reference = [block.sheet.name, rows[0] - 1, column - 1, rows[-1] - 1, column - 1]
        values = [block.sheet.value(row, column) for row in rows]
        return {part: reference[:3] if part == "name" else reference, f"{part}_data": values}

    name = cells("name", range(block.header_row, block.header_row + 1), column)
    return name | cells("categories", block.rows, 1) | cells("values", block.rows, column)


def _chart(book: Workbook, block: Block, kind: str, subtype: str | None = None) -> Chart:
    chart, lang = book.add_chart({"type": kind} | ({"subtype": subtype} if subtype else {})), block.sheet.lang
    grid = {"visible": True, "line": {"color": theme.RULE}}
    if kind != "bar":
        chart.set_x_axis(_axis(lang))
        chart.set_y_axis(
            _axis(lang) | {"line": {"none": True}, "major_gridlines": grid, "num_format": _AMOUNTS[lang]}
        )
    chart.set_title({"none": True})
    chart.set_legend({"position": "bottom", "font": _font(lang, theme.INK)})
    chart.set_chartarea({"border": {"none": True}})
    return chart


def _axis(lang: Language) -> dict[str, Any]:
    return {"num_font": _font(lang, theme.MUTED), "line": {"color": theme.RULE}, "major_tick_mark": "none"}


def _font(lang: Language, colour: str, bold: bool = False) -> dict[str, Any]:
    return {"name": FONTS[lang], "size": 9, "color": colour, "bold": bold}
