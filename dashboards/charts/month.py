"""The month's own figures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from dashboards.charts.frame import axis, figure, hover, months, plain, scale, texts
from dashboards.theme import ACCENT, MUTED, OUTSIDE
from dashboards.wording import Column, written
from segmentation.text import Language, Text

ROOM_FOR_LABELS = 0.45  # of the bars' reach


def steps(bridge: Sequence[tuple[Text, float]], lang: Language) -> Figure:
    """A bridge's steps as bars from zero, and their sum. Beside its levels they would be too small to see."""
    (_, first), *changes, (_, last) = bridge
    rows = [*changes, (Text("合计变动", "In all"), round(last - first, 2))]
    amounts = np.array([amount for _, amount in rows])
    size, ruler = scale(Text("变动", "Change")(lang), amounts, "money", lang)
    low, high = min(amounts.min(), 0) / size, max(amounts.max(), 0) / size
    room = ROOM_FOR_LABELS * (high - low) or 1
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": [plain(title(lang), 22) for title, _ in rows],
        "x": (amounts / size).tolist(),
        # Neither red nor green: they mean opposite things to a Chinese reader and to others.
        "marker": {"color": [*(MUTED if amount > 0 else OUTSIDE for amount in amounts[:-1]), ACCENT]},
        "text": texts(amounts, "money_change", lang),
        "textposition": "outside",
        "cliponaxis": False,
        **hover(f"{amount:+,.2f}" for amount in amounts),
    }
    ruler["range"] = [low - room * (low < 0), high + room]
    names = axis(type="category", autorange="reversed", showgrid=False, tickfont={"size": 13})
    return figure([trace], 270, xaxis=ruler, yaxis=names, bargap=0.35)


def by_month(values: pd.Series, column: Column, lang: Language) -> Figure:
    """A bar for each month, the last one marked."""
    size, ruler = scale(column.title(lang), values, column.kind, lang)
    trace = {
        "type": "bar",
        "x": values.index.tolist(),
        "y": (values / size).tolist(),
        "marker": {"color": [*[OUTSIDE] * (len(values) - 1), ACCENT]},
        **hover(f"{month}<br>{written(value, column.kind)(lang)}" for month, value in values.items()),
    }
    return figure([trace], 240, xaxis=months(values.index.tolist(), lang), yaxis=ruler, bargap=0.35)
