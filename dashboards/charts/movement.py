"""Customers moving between segments, and the segments over the months."""

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from dashboards.charts.frame import (
    Names,
    figure,
    hover,
    label,
    legend,
    months,
    plain,
    scale,
    texts,
    translucent,
)
from dashboards.theme import INK, MUTED, colour
from dashboards.wording import JOINED, LEFT, SEGMENT_COLUMNS
from segmentation.movement import OUTSIDE
from segmentation.profiles import WHOLE_BOOK
from segmentation.text import Language, Text


def sankey(
    flows: pd.DataFrame, before: Names, after: Names, titles: tuple[Text, Text], lang: Language
) -> Figure:
    """`titles` stand over the earlier and the later side, on each of which segments keep their order."""
    nodes: dict[tuple[str, int], int] = {}
    labels, across, down = [], [], []
    for side, names, outside, x in (("source", before, JOINED, 0.001), ("target", after, LEFT, 0.999)):
        sizes = flows.groupby(side)["customers"].sum()
        sizes = sizes[sorted(sizes.index, key=lambda number: (number == OUTSIDE, number))]
        for number, count in sizes.items():
            nodes[side, number] = len(nodes)
            name = plain(outside(lang)) if number == OUTSIDE else label(number, names, lang)
            labels.append(f"{name} · {count:,}")
        room = sizes / sizes.sum() + 0.3 / len(sizes)
        across += [x] * len(sizes)
        down += ((room.cumsum() - room / 2) / room.sum()).tolist()
    source, target = ([nodes[side, number] for number in flows[side]] for side in ("source", "target"))
    most = max(flows["source"].nunique(), flows["target"].nunique())
    height = max(420, 40 * most)
    trace = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": ",d",
        "textfont": {"color": INK, "size": 13, "shadow": "none"},
        "node": {
            "label": labels,
            "color": [colour(number) for _, number in nodes],
            "x": across,
            "y": down,
            "pad": 0.23 * (height - 50) / max(most - 1, 1),
            "thickness": 14,
            "line": {"width": 0},
            "hoverinfo": "none",
        },
        "link": {
            "source": source,
            "target": target,
            "value": flows["customers"].tolist(),
            "color": [translucent(colour(number), 0.3) for number in flows["source"]],
            "customdata": [
                " → ".join(labels[node].rpartition(" · ")[0] for node in ends)
                for ends in np.column_stack([source, target])
            ],
            "hovertemplate": "%{customdata}<br>%{value}<extra></extra>",
        },
    }
    above = {"y": 1, "yanchor": "bottom", "yshift": 8, "showarrow": False, "font": {"color": MUTED}}
    headings = [
        above | {"text": title(lang), "x": x, "xanchor": anchor, "xref": "paper", "yref": "paper"}
        for title, x, anchor in zip(titles, (0, 1), ("left", "right"), strict=True)
    ]
    return figure([trace], height, annotations=headings, margin={"l": 8, "r": 8, "t": 32, "b": 18})


def trend(history: pd.DataFrame, measure: str, names: Names, lang: Language) -> Figure:
    """A line for each segment of `Report.trend`."""
    column, periods = SEGMENT_COLUMNS[measure], history["period"].unique().tolist()
    segments = history[history["segment"] != WHOLE_BOOK]
    size, ruler = scale(column.title(lang), segments[measure], column.kind, lang)
    traces = []
    for number, own in segments.groupby("segment"):
        name, written = label(number, names, lang), texts(own[measure], column.kind, lang)
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": name,
                "x": own["period"].tolist(),
                "y": (own[measure] / size).tolist(),
                "line": {"color": colour(number), "width": 2.5},
                "marker": {"size": 6},
                **hover(f"{name}<br>{p}: {text}" for p, text in zip(own["period"], written, strict=True)),
            }
        )
    order = {"categoryorder": "array", "categoryarray": periods}
    return figure(traces, 380, xaxis=months(periods, lang) | order, yaxis=ruler, **legend())
