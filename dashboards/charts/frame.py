"""What all the charts share: their look, their axes, and labels that stay text."""

import html
import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from plotly.graph_objects import Figure

from dashboards import theme
from dashboards.charts import FONTS
from dashboards.wording import Kind, written
from segmentation.text import Language, Text

Names = Mapping[int, Text]
NARROW, WIDE = 16, 28  # the room for a name on a phone, and elsewhere
GRID = "#E9EDF2"
DIVERGING = [[0, "#4A5563"], [0.5, "#FAFAFA"], [1, "#9C2F3A"]]  # colours that no segment has


def figure(
    traces: Sequence[dict[str, Any]], height: int, frames: Sequence[dict[str, Any]] = (), **layout: Any
) -> Figure:
    """Plotly's own checks take longer than all the rest of a page, so the tests make them instead."""
    font = {"family": FONTS, "size": 13, "color": theme.INK}
    if layout.get("legend", {}).get("orientation") == "h":  # room for its further lines
        height += 10 * max(0, sum("name" in trace for trace in traces) - 5)
    base = {
        "template": {},
        "height": height,
        "font": font,
        "margin": {"l": 8, "r": 12, "t": 12, "b": 8},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "showlegend": False,
        "hoverlabel": {"font": font, "bgcolor": "white", "bordercolor": theme.RULE},
        "dragmode": False,
    }
    return Figure({"data": list(traces), "layout": base | layout, "frames": list(frames)}, _validate=False)


def legend(**options: Any) -> dict[str, Any]:
    """Layout for a legend above the chart."""
    place = {"orientation": "h", "x": 0, "xanchor": "left", "y": 1.02, "yanchor": "bottom"}
    return {
        "showlegend": True,
        "legend": place | {"traceorder": "normal", "itemsizing": "constant"} | options,
    }


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 8, "font": {"size": 12, "color": theme.MUTED}},
        "tickfont": {"size": 12},
        "ticks": "",
        "ticklabelstandoff": 5,
        "automargin": True,
        "fixedrange": True,
        "gridcolor": GRID,
        "zerolinecolor": theme.RULE,
    } | options


def scale(title: str, values: Iterable[float], kind: Kind, lang: Language) -> tuple[float, dict[str, Any]]:
    """What to divide `values` by, and an axis whose title names that unit: 万 and 亿 in Chinese."""
    largest = max((abs(value) for value in values if not math.isnan(value)), default=0)
    steps = ((1e8, "亿"), (1e4, "万")) if lang == "zh" else ((1e9, "bn"), (1e6, "m"))
    size, unit = next(((size, unit) for size, unit in steps if largest >= size), (1, ""))
    if kind == "money":
        unit = Text(f"{unit}元", f"¥{unit}")(lang)
    if unit:
        title = Text(f"{title}（{unit}）", f"{title} ({unit})")(lang)
    whole = {"dtick": 1} if kind == "count" and largest < 6 else {}
    return size, axis(title, tickformat=",~r", rangemode="tozero", nticks=5, **whole)


def plain(words: str, width: int | None = None) -> str:
    """Plotly reads tags in every label. With `width`, long ones are folded."""
    lines = textwrap.wrap(words, width) if width else [words]
    return "<br>".join(html.escape(line, quote=False) for line in lines)


def label(number: int, names: Names, lang: Language, room: int | None = None) -> str:
    """With `room`, in Latin letters to a line, a name takes two lines at most and is cut short after them."""
    name = names[number](lang)
    if room is None:
        return theme.prefix(number) + plain(name)
    width = room if name.isascii() else room // 2
    lines = textwrap.wrap(name, width)
    if len(lines) > 2:
        lines[1] = lines[1][: width - 1] + "…"
    return theme.prefix(number) + "<br>".join(map(plain, lines[:2]))


def texts(values: Iterable[float], kind: Kind, lang: Language) -> list[str]:
    return [written(value, kind)(lang) for value in values]


def hover(lines: Iterable[str]) -> dict[str, Any]:
    """Finished text for each point. A hovertemplate would read a name's %{...} as a field."""
    return {"hovertext": list(lines), "hoverinfo": "text"}


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def months(periods: Sequence[str], lang: Language) -> dict[str, Any]:
    """An axis of months, with at most seven of them named, the last among them."""
    named = list(periods)[::-1][:: math.ceil(len(periods) / 7)]
    return axis(Text("月份", "Month")(lang), type="category", tickvals=named, showgrid=False)
