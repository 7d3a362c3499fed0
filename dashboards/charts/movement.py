"""Customers moving between segments, and the segments over the months."""

import pandas as pd
from plotly.graph_objects import Figure

from dashboards.charts.frame import (
    WIDE,
    Names,
    figure,
    hover,
    label,
    legend,
    months,
    scale,
    texts,
    translucent,
)
from dashboards.theme import MUTED, colour
from dashboards.wording import JOINED, LEFT, SEGMENT_COLUMNS
from segmentation.describe.movement import OUTSIDE
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.text import Language, Text

GAPS = 1.0  # the space between a side's nodes, as a share of their own height: room for two lines of label


def sankey(
    flows: pd.DataFrame,
    before: Names,
    after: Names,
    titles: tuple[Text, Text],
    lang: Language,
    narrow: bool = False,
) -> Figure:
    """`titles` stand over the earlier and the later side, on each of which segments keep their order.

    A `narrow` one names the segments beneath it, and only numbers them at its sides.
    """
    left, right = _side(flows, "source", before, JOINED, lang), _side(flows, "target", after, LEFT, lang)
    source = left.index.get_indexer(flows["source"])
    target = right.index.get_indexer(flows["target"]) + len(left)
    nodes, most = pd.concat([left, right]), max(len(left), len(right))
    height, labels = max(420, 50 + 72 * most), nodes["label"].tolist()
    trace = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": ",d",
        "node": {
            "color": [colour(number) for number in nodes.index],
            "x": [0.001] * len(left) + [0.999] * len(right),
            "y": nodes["down"].tolist(),
            "pad": GAPS / (1 + GAPS) * (height - 50) / most,
            "thickness": 14,
            "line": {"width": 0},
            "hoverinfo": "none",
        },
        "link": {
            "source": source.tolist(),
            "target": target.tolist(),
            "value": flows["customers"].tolist(),
            "color": [translucent(colour(number), 0.3) for number in flows["source"]],
            "customdata": [f"{labels[a]} → {labels[b]}" for a, b in zip(source, target, strict=True)],
            "hovertemplate": "%{customdata}<br>%{value}<extra></extra>",
        },
    }
    # Plotly would write a node's label across its flows, so the labels go in the margins.
    notes, margin = [], {"t": 32, "b": 18}
    for side, title, edge, x in ((left, titles[0], "l", 0), (right, titles[1], "r", 1)):
        beside = {"x": x, "xanchor": "left" if x else "right", "xshift": 12 if x else -12, "showarrow": False}
        beside |= {"xref": "paper", "yref": "paper", "yanchor": "middle"}
        words = side["brief"] + "<br>" if narrow else side["label"] + "  "
        lines = [f"{own}<b>{count:,}</b>" for own, count in zip(words, side["customers"], strict=True)]
        notes += [beside | {"text": line, "y": 1 - y} for line, y in zip(lines, side["down"], strict=True)]
        above = {"text": title(lang), "y": 1, "yshift": 20, "font": {"color": MUTED}}
        notes.append(beside | above | ({"xanchor": "center"} if narrow else {}))
        margin[edge] = 68 if narrow else max(130, 20 + max(map(_width, lines)))
    if narrow:
        named = nodes.loc[nodes.index != OUTSIDE, "label"].drop_duplicates().sort_index()
        key = "<br>".join(named)
        below = {"xref": "paper", "yref": "paper", "x": 0, "y": 0, "xshift": -60, "yshift": -16}
        notes.append(
            below | {"text": key, "xanchor": "left", "yanchor": "top", "align": "left", "showarrow": False}
        )
        room = 18 * len(key.split("<br>"))
        margin["b"], height = margin["b"] + room, height + room
    return figure([trace], height, annotations=notes, margin=margin)


def _side(flows: pd.DataFrame, end: str, names: Names, outside: Text, lang: Language) -> pd.DataFrame:
    """By segment: its customers, its label, and how far down its middle lies."""
    sizes = flows.groupby(end)["customers"].sum()
    sizes = sizes.loc[sorted(sizes.index, key=lambda number: (number == OUTSIDE, number))]
    room = sizes / sizes.sum() + GAPS / len(sizes)
    labels = [
        outside(lang) if number == OUTSIDE else label(number, names, lang, WIDE) for number in sizes.index
    ]
    brief = [outside(lang) if number == OUTSIDE else f"#{number}" for number in sizes.index]
    return sizes.to_frame().assign(label=labels, brief=brief, down=(room.cumsum() - room / 2) / room.sum())


def _width(words: str) -> int:
    """About how many pixels it takes."""
    return max(sum(6 if character.isascii() else 14 for character in line) for line in words.split("<br>"))


def trend(history: pd.DataFrame, measure: str, names: Names, lang: Language) -> Figure:
    """A line for each segment of `Report.trend`."""
    column, periods = SEGMENT_COLUMNS[measure], history["period"].unique().tolist()
    segments = history[history["segment"] != WHOLE_BOOK]
    size, ruler = scale(column.title(lang), segments[measure], column.kind, lang)
    traces = []
    for number, own in segments.groupby("segment"):
        name, written = label(number, names, lang, WIDE), texts(own[measure], column.kind, lang)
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
