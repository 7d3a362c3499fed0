"""The ants at work, and the evidence behind the model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from dashboards.charts.frame import DIVERGING, WIDE, Names, axis, figure, hover, label, legend, plain
from dashboards.theme import ACCENT, INK, MUTED, OUTSIDE, PAPER, RULE, colour
from segmentation.attributes import attribute
from segmentation.methods import AttributeGroups
from segmentation.text import Language, Text

if TYPE_CHECKING:
    from segmentation.cluster.gcbp import History

FRAME_MILLISECONDS = 220
ROUND = Text("轮次", "Round")
EVIDENCE = {
    "gain": (Text("误差平方和的降幅", "Fall in the sum of squares"), ".0%"),
    "border": (Text("最近两群的间隔（标准差）", "Gap between the closest two (s.d.)"), ".1f"),
    "score": (Text("得分", "Score"), ".2f"),
}


def ants(history: History, segments: np.ndarray, names: Names, lang: Language) -> Figure:
    """The grid as the ants left it, and a frame for each earlier moment."""
    side, numbers = history.pheromone.shape[1], np.unique(segments)
    strong = np.quantile(history.pheromone[-1], 0.99) or 1
    scent = np.rint(100 * np.sqrt(np.minimum(history.pheromone / strong, 1))).astype(np.uint8)

    def at(frame: int) -> list[dict[str, Any]]:
        groups = [*(history.places[frame, segments == number] for number in numbers), history.ants[frame]]
        spots = [{"type": "scatter", "x": g[:, 1].tolist(), "y": g[:, 0].tolist()} for g in groups]
        return [{"type": "heatmap", "z": scent[frame]}, *spots]

    title = {"text": Text("信息素", "Pheromone")(lang) + "<br> ", "side": "top", "font": {"size": 13}}
    ends = {"tickvals": [0, 100], "ticktext": [Text("弱", "weak")(lang), Text("强", "strong")(lang)]}
    key = {"title": title, "thickness": 10, "len": 0.35, "y": 0, "yanchor": "bottom", "outlinewidth": 0}
    looks: list[dict[str, Any]] = [
        {"colorscale": [[0, "#FFFFFF"], [1, "#E3C878"]], "zmin": 0, "zmax": 100, "colorbar": key | ends},
        *({"name": label(n, names, lang, WIDE), "marker": {"color": colour(n), "size": 8}} for n in numbers),
        {"name": Text("蚂蚁", "Ants")(lang), "marker": {"color": INK, "size": 9, "symbol": "x"}},
    ]
    traces = [
        trace | look | {"hoverinfo": "skip"} | ({"mode": "markers"} if "marker" in look else {})
        for trace, look in zip(at(-1), looks, strict=True)
    ]
    rounds = [f"{number:,}" for number in history.rounds]
    edge: dict[str, Any] = {"range": [-1, side], "showgrid": False, "zeroline": False, "constrain": "domain"}
    edge |= {"showticklabels": False, "showline": True, "mirror": True, "linecolor": RULE}
    return figure(
        traces,
        620,
        frames=[{"name": name, "data": at(frame)} for frame, name in enumerate(rounds)],
        xaxis=axis(**edge),
        yaxis=axis(
            Text(f"{side} × {side} 网格，对边相连", f"{side} × {side} cells; edges wrap")(lang), **edge
        )
        | {"scaleanchor": "x"},
        showlegend=True,
        legend={"x": 1.02, "y": 1, "itemsizing": "constant"},
        margin={"l": 8, "r": 12, "t": 8, "b": 100},
        **_controls(rounds, lang),
    )


def _controls(rounds: list[str], lang: Language) -> dict[str, Any]:
    def go(frames: Sequence[str | None], milliseconds: int) -> dict[str, Any]:
        pace = {"frame": {"duration": milliseconds, "redraw": True}, "transition": {"duration": 0}}
        return {"method": "animate", "args": [frames, pace | {"mode": "immediate"}]}

    buttons = [
        go(rounds, FRAME_MILLISECONDS) | {"label": Text("从头播放", "Play")(lang)},
        go([None], 0) | {"label": Text("暂停", "Pause")(lang)},
    ]
    menu = {"type": "buttons", "direction": "left", "showactive": False, "buttons": buttons}
    menu |= {"x": 0, "xanchor": "left", "y": 0, "yanchor": "top", "pad": {"t": 8}, "bordercolor": RULE}
    slider = {
        "steps": [go([name], 0) | {"label": name} for name in rounds],
        "active": len(rounds) - 1,
        "currentvalue": {"prefix": ROUND(lang) + " ", "font": {"color": MUTED}, "xanchor": "right"},
        "x": 0,
        "len": 1,
        "pad": {"t": 22},
        "bgcolor": PAPER,
        "bordercolor": OUTSIDE,
        "tickcolor": RULE,
        "font": {"size": 11, "color": MUTED},
    }
    return {"updatemenus": [menu], "sliders": [slider]}


def global_fit(history: History, lang: Language) -> Figure:
    line = {"type": "scatter", "mode": "lines", "line": {"color": ACCENT, "width": 2.5}, "hoverinfo": "skip"}
    return figure(
        [line | {"x": history.rounds.tolist(), "y": history.global_fit.tolist()}],
        260,
        xaxis=axis(ROUND(lang), showgrid=False, tickformat=",d", nticks=4),
        yaxis=axis(Text("全局适应度", "Global fit")(lang), rangemode="tozero"),
    )


def representatives(table: pd.DataFrame, names: Names, lang: Language) -> Figure:
    """A column for each representative, under a square in its segment's colour."""
    places = np.arange(1, len(table) + 1)
    attributes = table.columns.drop("segment")
    values = table[attributes].to_numpy().T.round(2)
    reach = float(np.quantile(np.abs(values), 0.98)) or 1
    heat = _heat(values, reach, Text("标准化值", "Standardised value")(lang))
    heat |= {
        "x": places.tolist(),
        "y": [plain(attribute(a).title(lang)) for a in attributes],
        "hoverinfo": "y+z",
    }
    strips = [
        {
            "type": "bar",
            "name": label(number, names, lang),
            "x": places[own.index].tolist(),
            "y": [1] * len(own),
            "yaxis": "y2",
            "marker": {"color": colour(number)},
            **hover([label(number, names, lang)] * len(own)),
        }
        for number, own in table.groupby("segment")
    ]
    order = Text("代表点，按蚁群周游的顺序排列", "Representatives, in the order of the ants' tour")
    return figure(
        [heat, *strips],
        380,
        xaxis=axis(order(lang), showgrid=False, showticklabels=False),
        yaxis=axis(domain=[0, 0.9], autorange="reversed", showgrid=False, ticklabelstandoff=6),
        yaxis2=axis(domain=[0.92, 0.98], visible=False, range=[0, 1]),
        barmode="overlay",
        bargap=0.06,
        **legend(),
    )


def evidence(rows: Sequence[Mapping[str, Any]], measure: str, used: int, lang: Language) -> Figure:
    """One of EVIDENCE for each number of segments. The number in use is marked."""
    (title, form), counts = EVIDENCE[measure], [row["k"] for row in rows]
    bars = {
        "type": "bar",
        "x": counts,
        "y": [row[measure] for row in rows],
        "marker": {"color": [ACCENT if count == used else OUTSIDE for count in counts]},
        **hover(f"{row['k']}: {row[measure]:{form}}" for row in rows),
    }
    return figure(
        [bars],
        290,
        xaxis=axis(
            Text("客群数（深色为现用）", "Segments (dark: in use)")(lang),
            showgrid=False,
            dtick=1 if len(counts) < 20 else 5,
        ),
        yaxis=axis(title(lang), tickformat=form),
    )


def correlation(groups: AttributeGroups, lang: Language) -> Figure:
    titles = [groups.names[column](lang) for column in groups.order]
    values = groups.correlation[np.ix_(groups.order, groups.order)].round(2) + 0.0
    heat = _heat(values, 1, Text("相关系数", "Correlation")(lang))
    heat |= {"x": titles, "y": titles, "texttemplate": "%{z:.2f}", "hoverinfo": "skip"}
    yaxis = axis(autorange="reversed", showgrid=False, ticklabelstandoff=6)
    return figure([heat], 330, xaxis=axis(showgrid=False), yaxis=yaxis)


def _heat(values: np.ndarray, reach: float, title: str) -> dict[str, Any]:
    key = {
        "title": {"text": title, "side": "right", "font": {"size": 12}},
        "thickness": 10,
        "outlinewidth": 0,
    }
    colours = {"colorscale": DIVERGING, "zmin": -reach, "zmax": reach, "colorbar": key}
    return {"type": "heatmap", "z": values.tolist(), "xgap": 1, "ygap": 1} | colours
