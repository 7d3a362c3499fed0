"""One segment against the whole book, and the map of customers."""

from collections.abc import Mapping
from itertools import pairwise

import pandas as pd
from plotly.graph_objects import Figure

from dashboards.charts.frame import Names, axis, figure, hover, label, legend, plain, texts
from dashboards.theme import OUTSIDE, colour
from dashboards.wording import WHOLE_BOOK_NAME
from etl.report.chart_data import CustomerMap
from segmentation.attributes import ATTRIBUTES, Attribute, attribute
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.text import Language, Text, joined, same


def standing(deviations: Mapping[str, float], number: int, lang: Language) -> Figure:
    """How far the segment's mean lies from the book's, on each attribute."""
    reach = 1.3 * max(1, *map(abs, deviations.values()))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": list(deviations.values()),
        "y": [plain(attribute(name).title(lang)) for name in deviations],
        "marker": {"color": colour(number)},
        "text": [f"{deviation:+.2f}" for deviation in deviations.values()],
        "textposition": "outside",
        "hoverinfo": "skip",
    }
    title = Text("低于 ← 全体平均 → 高于（标准差）", "Below ← the book's mean → above (standard deviations)")
    return figure(
        [bars],
        110 + 30 * len(deviations),
        xaxis=axis(title(lang), range=[-reach, reach], zerolinecolor=OUTSIDE, zerolinewidth=2),
        yaxis=axis(autorange="reversed", showgrid=False, tickfont={"size": 13}, ticklabelstandoff=8),
        bargap=0.4,
    )


def distribution(shares: pd.DataFrame, shown: Attribute, number: int, names: Names, lang: Language) -> Figure:
    bands = band_labels(shown, lang)
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": bands,
            "y": shares[column].tolist(),
            "marker": {"color": colour(column)},
            **hover(f"{name}<br>{text}" for text in texts(shares[column], "share", lang)),
        }
        for column, name in ((number, label(number, names, lang)), (WHOLE_BOOK, WHOLE_BOOK_NAME(lang)))
    ]
    unit = (
        Text("（元）", " (¥)")
        if shown.unit == "yuan"
        else Text("（次）" * (shown.unit == "count" and shown.is_flow), "")
    )
    return figure(
        traces,
        300,
        xaxis=axis(plain((shown.title + unit)(lang)), type="category", showgrid=False),
        yaxis=axis(Text("客户占比", "Share of customers")(lang), tickformat=".0%"),
        bargap=0.3,
        **legend(),
    )


def band_labels(shown: Attribute, lang: Language) -> list[str]:
    def short(edge: float) -> str:
        if shown.unit in ("share", "fee"):
            return f"{100 * edge:g}%"
        units = ((1e4, "万"),) if lang == "zh" else ((1e6, "m"), (1e3, "k"))
        size, unit = next(((size, unit) for size, unit in units if abs(edge) >= size), (1, ""))
        return f"{edge / size:g}{unit}"

    edges = shown.bands
    if shown.unit == "count":
        between = [f"{low}–{high - 1}" if high - low > 1 else str(low) for low, high in pairwise(edges)]
        return ["0", *between, f"≥ {edges[-1]}"]
    between = [Text("{}～{}", "{} to {}")(lang).format(*map(short, pair)) for pair in pairwise(edges)]
    return [plain(f"< {short(edges[0])}"), *between, f"≥ {short(edges[-1])}"]


def customer_map(drawn: CustomerMap, chosen: int, names: Names, lang: Language) -> Figure:
    traces = []
    for number, points in drawn.points.groupby("segment"):
        amounts = (texts(points[column], "money", lang) for column in ("zczz2", "jjgx"))
        assets, commission = (ATTRIBUTES[name].title(lang) for name in ("assets", "commission"))
        traces.append(
            {
                "type": "scatter",  # not WebGL, which office PCs and remote desktops often lack
                "mode": "markers",
                "name": label(number, names, lang),
                "x": points["across"].round(3).tolist(),
                "y": points["up"].round(3).tolist(),
                "marker": {"color": colour(number), "size": 6, "opacity": 0.9 if number == chosen else 0.5},
                **hover(
                    f"{plain(khh)}<br>{assets} {held}<br>{commission} {paid}"
                    for khh, held, paid in zip(points["khh"], *amounts, strict=True)
                ),
            }
        )
    leading = Text("主要反映{attributes} →", "Mostly {attributes} →")
    across, up = (
        leading.format(
            attributes=joined(same(plain(attribute(name).title(lang).lower())) for name in attributes)
        )
        for attributes in drawn.axes
    )
    bare = {"showticklabels": False, "zeroline": False}
    return figure(traces, 440, xaxis=axis(across(lang), **bare), yaxis=axis(up(lang), **bare), **legend())
