"""The segments side by side."""

from itertools import pairwise
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure

from dashboards.charts.frame import (
    NARROW,
    WIDE,
    Names,
    axis,
    figure,
    hover,
    label,
    legend,
    scale,
    texts,
    translucent,
)
from dashboards.theme import colour
from dashboards.wording import SEGMENT_COLUMNS
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.text import Language, Text

ROOM_FOR_LABELS = {False: 1.42, True: 1.75}  # by whether the chart is narrow
RULER = 70  # pixels


def _measures(table: pd.DataFrame) -> list[str]:
    return ["customers", "assets", "revenue" if "revenue" in table else "commission"]


def segment_bars(table: pd.DataFrame, names: Names, lang: Language, narrow: bool = False) -> Figure:
    """Customers, assets and commission of each segment, in three panels: one below another if `narrow`."""
    segments, measures = table.drop(WHOLE_BOOK), _measures(table)
    labels = [label(number, names, lang, room=NARROW if narrow else WIDE) for number in segments.index]
    rows = axis(
        type="category", autorange="reversed", showgrid=False, ticklabelstandoff=8, tickfont={"size": 13}
    )
    height = RULER + 38 * len(segments)
    traces = []
    axes: dict[str, Any] = {"yaxis": rows}
    for panel, measure in enumerate(measures):
        column, suffix = SEGMENT_COLUMNS[measure], panel + 1 if panel else ""
        size, ruler = scale(column.title(lang), segments[measure], column.kind, lang)
        values = segments[measure] / size
        written = texts(segments[measure], column.kind, lang)
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "x": values.tolist(),
                "y": labels,
                "xaxis": f"x{suffix}",
                "yaxis": f"y{suffix}" if narrow else "y",
                "marker": {"color": [colour(number) for number in segments.index]},
                "text": written,
                "textposition": "outside",
                "cliponaxis": False,
                "hoverinfo": "skip",
            }
        )
        room = ROOM_FOR_LABELS[narrow]
        ruler["range"] = [room * min(values.min(), 0), room * max(values.max(), 0) or 1]
        if narrow:
            top, share = 1 - panel / len(measures), (1 - RULER / height) / len(measures)
            axes[f"xaxis{suffix}"] = ruler | {"anchor": f"y{suffix}", "nticks": 3}
            axes[f"yaxis{suffix}"] = rows | {"anchor": f"x{suffix}", "domain": [top - share, top]}
        else:
            axes[f"xaxis{suffix}"] = ruler | {"domain": [panel * 0.345, panel * 0.345 + 0.31]}
    return figure(traces, height * (len(measures) if narrow else 1), bargap=0.35, **axes)


def shares(table: pd.DataFrame, names: Names, lang: Language, narrow: bool = False) -> Figure:
    """Each segment's share of customers, joined by a band to its shares of assets and of commission."""
    measures = _measures(table)
    columns = [f"{measure}_share" for measure in measures]
    parts = table.drop(WHOLE_BOOK)[columns].fillna(0).clip(lower=0)
    ends, half = parts.cumsum(), 0.27
    starts = ends - parts
    traces = []
    for number in parts.index:
        name, own = label(number, names, lang, room=WIDE), parts.loc[number]
        written = texts(table.loc[number, columns], "share", lang)
        for row, (upper, lower) in enumerate(pairwise(columns)):
            corners = [(starts, upper), (ends, upper), (ends, lower), (starts, lower)]
            traces.append(
                {
                    "type": "scatter",
                    "x": [edge.loc[number, column] for edge, column in corners],
                    "y": [row + half] * 2 + [row + 1 - half] * 2,
                    "mode": "none",
                    "fill": "toself",
                    "fillcolor": translucent(colour(number), 0.22),
                    "hoverinfo": "skip",
                    "showlegend": False,
                }
            )
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": name,
                "x": own.tolist(),
                "y": list(range(len(columns))),
                "width": 2 * half,
                "marker": {"color": colour(number)},
                "text": [
                    text if share >= (0.2 if narrow else 0.05) else ""
                    for text, share in zip(written, own, strict=True)
                ],
                "textposition": "inside",
                "insidetextanchor": "middle",
                "textangle": 0,
                "textfont": {"color": "white"},
                **hover(f"{name}<br>{text}" for text in written),
            }
        )
    titles = [SEGMENT_COLUMNS[measure].title(lang) for measure in measures]
    return figure(
        traces,
        270 + 20 * len(parts) * narrow,  # where the legend takes a line for each
        barmode="stack",
        xaxis=axis(
            Text("累计占比", "Cumulative share")(lang), tickformat=".0%", showgrid=False, range=[0, 1]
        ),
        yaxis=axis(
            tickvals=list(range(len(columns))),
            ticktext=titles,
            range=[len(columns) - 0.65, -0.35],
            showgrid=False,
            zeroline=False,
            ticklabelstandoff=8,
            tickfont={"size": 13},
        ),
        margin={"l": 8, "r": 22, "t": 36, "b": 8},
        **legend(itemclick=False, itemdoubleclick=False),
    )
