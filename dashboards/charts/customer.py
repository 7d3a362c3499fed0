"""One customer's months, and the way from their opening to their closing assets."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from dashboards.charts.frame import Names, axis, figure, hover, label, legend, months, plain, scale, texts
from dashboards.theme import INK, MUTED, OUTSIDE, RULE, colour
from dashboards.wording import CUSTOMER_COLUMNS
from segmentation.text import Language, Text


def history(months_seen: pd.DataFrame, names: Names, lang: Language) -> Figure:
    """Closing assets month by month, in the colour of that month's segment."""
    size, ruler = scale(CUSTOMER_COLUMNS["zczz2"].title(lang), months_seen["zczz2"], "money", lang)
    traces = [
        {
            "type": "bar",
            "name": label(number, names, lang),
            "x": own["period"].tolist(),
            "y": (own["zczz2"] / size).tolist(),
            "marker": {"color": colour(number)},
            # A bar of nothing cannot be seen, so it gets its figure in its segment's colour.
            "text": ["" if assets else "0" for assets in own["zczz2"]],
            "textposition": "outside",
            "textfont": {"color": colour(number), "size": 16, "weight": 700},
            "constraintext": "none",
            "cliponaxis": False,
            **hover(texts(own["zczz2"], "money", lang)),
        }
        for number, own in months_seen.groupby("segment")
    ]
    if not months_seen["zczz2"].any():
        ruler |= {"range": [0, 1], "tickvals": [0]}
    periods = months_seen["period"].tolist()
    order = {"categoryorder": "array", "categoryarray": periods}
    gap = 0.3 if len(periods) > 3 else 0.7
    xaxis = months(periods, lang) | order
    return figure(traces, 300, xaxis=xaxis, yaxis=ruler, barmode="overlay", bargap=gap, **legend())


def bridge(steps: Sequence[tuple[Text, float]], lang: Language) -> Figure:
    """The first and last of `steps` are levels, and those between are changes."""
    amounts = np.array([amount for _, amount in steps])
    size, ruler = scale(Text("金额", "Amount")(lang), amounts[:-1].cumsum(), "money", lang)
    trace = {
        "type": "waterfall",
        "x": [plain(title(lang), 12) for title, _ in steps],
        "y": (amounts / size).tolist(),
        "measure": ["absolute", *["relative"] * (len(steps) - 2), "absolute"],
        "text": texts(amounts, "money", lang),
        "textposition": "outside",
        "textfont": {"size": 12},
        "cliponaxis": False,
        # Neither red nor green: they mean opposite things to a Chinese reader and to others.
        "increasing": {"marker": {"color": MUTED}},
        "decreasing": {"marker": {"color": OUTSIDE}},
        "totals": {"marker": {"color": INK}},
        "connector": {"line": {"color": RULE, "width": 1}},
        "hoverinfo": "skip",
    }
    margin = {"l": 8, "r": 12, "t": 28, "b": 8}
    return figure([trace], 300, xaxis=axis(tickangle=0, showgrid=False), yaxis=ruler, margin=margin)
