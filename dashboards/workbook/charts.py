"""Native Excel charts. Each draws on cells of the workbook, in the segments' own colours."""

from typing import Any, NamedTuple

from openpyxl.chart import BarChart, LineChart, Reference, Series
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.data_source import AxDataSource, StrRef
from openpyxl.chart.label import DataLabel, DataLabelList
from openpyxl.chart.series import SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import CharacterProperties, Font, Paragraph, ParagraphProperties

from dashboards import theme
from dashboards.workbook.styles import FONTS, WHITE, rgb
from segmentation.text import Language

LABELLED = 0.055  # a smaller share of a bar has no room for its figure
# Axes in 万 and 亿 for Chinese readers, and in thousands and millions for English ones.
_AMOUNTS = {
    "zh": '[>=100000000]0\\.00,,"亿";[>=10000]0\\.0,"万";#,##0',
    "en": '[>=1000000]#,##0.0,,"m";[>=10000]#,##0,"k";#,##0',
}


class Block(NamedTuple):
    """Cells with a column for each of `segments`, and the cells that name its rows and its columns."""

    values: Reference
    categories: Reference
    header_row: int
    segments: list[int]


def share_bars(block: Block, lang: Language) -> BarChart:
    """One bar for each row, divided among the segments."""
    chart = BarChart(barDir="bar", grouping="percentStacked", overlap=100, gapWidth=45)
    values = block.values
    columns = values.worksheet.iter_cols(values.min_col, values.max_col, values.min_row, values.max_row, True)
    hidden = dict.fromkeys(
        ("showLegendKey", "showCatName", "showSerName", "showPercent", "showBubbleSize"), False
    )
    for (segment, series), shares in zip(_fill(chart, block, lang), columns, strict=True):
        series.graphicalProperties = GraphicalProperties(solidFill=rgb(theme.colour(segment)))
        narrow = [
            DataLabel(bar, showVal=False, **hidden) for bar, s in enumerate(shares) if (s or 0) < LABELLED
        ]
        series.dLbls = DataLabelList(narrow, showVal=True, txPr=_lettering(lang, WHITE, bold=True), **hidden)
    chart.x_axis.scaling.orientation = "maxMin"
    chart.y_axis.delete, chart.y_axis.majorGridlines = True, None
    return chart


def stacked_columns(block: Block, lang: Language) -> BarChart:
    chart = BarChart(barDir="col", grouping="stacked", overlap=100, gapWidth=60)
    for segment, series in _fill(chart, block, lang):
        series.graphicalProperties = GraphicalProperties(solidFill=rgb(theme.colour(segment)))
    return chart


def lines(block: Block, lang: Language) -> LineChart:
    chart = LineChart()
    for segment, series in _fill(chart, block, lang):
        series.graphicalProperties = _stroke(theme.colour(segment), points=2)
        series.marker.symbol, series.smooth = "none", False
    return chart


def _fill(chart: Any, block: Block, lang: Language) -> list[tuple[int, Any]]:
    values = block.values
    for column in range(values.min_col, values.max_col + 1):
        series = Series(Reference(values.worksheet, column, values.min_row, column, values.max_row))
        series.tx = SeriesLabel(StrRef(str(Reference(values.worksheet, column, block.header_row))))
        series.cat = AxDataSource(strRef=StrRef(str(block.categories)))
        chart.series.append(series)
    for axis in (chart.x_axis, chart.y_axis):
        axis.delete, axis.majorTickMark, axis.txPr = False, "none", _lettering(lang, theme.MUTED)
    chart.x_axis.spPr = _stroke(theme.RULE)
    chart.y_axis.spPr = GraphicalProperties(ln=LineProperties(noFill=True))
    chart.y_axis.majorGridlines = ChartLines(_stroke(theme.RULE))
    chart.y_axis.number_format = _AMOUNTS[lang]
    chart.y_axis.numFmt.sourceLinked = False
    chart.legend.position, chart.legend.overlay, chart.legend.txPr = "b", False, _lettering(lang, theme.INK)
    chart.graphical_properties = GraphicalProperties(solidFill=rgb(WHITE), ln=LineProperties(noFill=True))
    chart.roundedCorners = False
    return list(zip(block.segments, chart.series, strict=True))


def _stroke(colour: str, points: float = 0.75) -> GraphicalProperties:
    return GraphicalProperties(ln=LineProperties(solidFill=rgb(colour), w=int(points * 12_700)))


def _lettering(lang: Language, colour: str, bold: bool = False) -> RichText:
    font = Font(FONTS[lang])
    letters = CharacterProperties(sz=900, b=bold, solidFill=rgb(colour), latin=font, ea=font)
    return RichText(p=[Paragraph(pPr=ParagraphProperties(defRPr=letters), r=[], endParaRPr=letters)])
