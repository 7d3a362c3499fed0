"""What became of the customers on a list, and what difference calling made."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from segmentation.matching import positions
from segmentation.revenue import revenue
from segmentation.service.months import QUARTER, Months, total
from segmentation.service.reasons import call_list
from segmentation.status import NEW
from segmentation.text import Text

HORIZONS = (1, 3, 6)  # months
LEAST_COMPARED = 20  # customers on each side
EFFECT_COLUMNS = ["given", "held_out", "left", "left_low", "left_high", "change", "change_low", "change_high"]
_Z = NormalDist().inv_cdf(0.975)

OUTCOMES = {
    "left": Text("已销户或不在本范围", "Closed, or no longer here"),
    "drained": Text("资产又减少一半以上", "Assets fell by more than half"),
    "listed": Text("仍在名单上", "Still on the list"),
    "moved_up": Text("升入更高价值客群", "Moved to a more valuable segment"),
    "moved_down": Text("降入较低价值客群", "Moved to a less valuable segment"),
    "cleared": Text("仍是客户，本月未列入", "Still a customer, and not listed this month"),
}


def median_revenue(table: pd.DataFrame, segments: pd.Series) -> np.ndarray:
    """NaN for new accounts, which are no segment to move to or from."""
    medians = table.get("revenue_median", table["commission_median"])
    return medians.drop(NEW, errors="ignore").reindex(segments.to_numpy()).to_numpy()


def outcomes(listed: pd.DataFrame, now: pd.DataFrame, table: pd.DataFrame, then: pd.Series) -> pd.DataFrame:
    """Last month's calls with segment_now (0 if gone), assets_now and outcome, a key of OUTCOMES.

    `then` is where this month's model puts them on last month's figures: a refit alone moves nobody.
    """
    later = _later(listed, now)
    segment = later["segment"].fillna(0).astype(int)
    rise = median_revenue(table, segment) - median_revenue(table, then)
    cases = {
        "left": later["closed"].ne(False),
        "drained": later["zczz2"] < listed["zczz2"] / 2,
        "listed": call_list(later["call_reason"]) == call_list(listed["call_reason"]),
        "moved_up": rise > 0,
        "moved_down": rise < 0,
    }
    outcome = np.select(list(cases.values()), list(cases), "cleared")
    return listed.assign(segment_now=segment, assets_now=later["zczz2"], outcome=outcome)


def _later(listed: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    return now.reset_index(drop=True).reindex(positions(listed["khh"], now["khh"])).set_axis(listed.index)


def looking_back(months: Months) -> dict[str, np.ndarray]:
    """For each of HORIZONS within the months: who has left since, and what they paid over their usual.

    A run stores these for everybody, so that any earlier list can be followed up from two runs' files.
    """
    columns = {}
    for span in HORIZONS:
        if (then := months.latest - span) >= 0:
            # One quiet month is not leaving.
            columns[f"left_{span}"] = (months.drained if span < QUARTER else months.left)(then, span)
            columns[f"change_{span}"] = total(months.revenue, months.latest, span) - span * months.usual(then)
    return columns


def followed(listed: pd.DataFrame, now: pd.DataFrame, span: int, years: float) -> pd.DataFrame:
    """A list with `left` and `change` (of revenue), from the customers of `span` months later.

    Without `looking_back`'s columns, only a closing or a halving of assets shows, and no change is known.
    """
    later = _later(listed, now)
    closed = later["closed"].ne(False)
    if f"left_{span}" not in now:
        return listed.assign(left=closed | (later["zczz2"] < listed["zczz2"] / 2), change=np.nan)
    change = (
        later[f"change_{span}"]
        .astype(float)
        .fillna(pd.Series(-revenue(listed) / years * span / 12, listed.index))
    )
    return listed.assign(left=closed | later[f"left_{span}"].eq(True), change=change.round(2))


def effect(customers: pd.DataFrame) -> dict[str, float] | None:
    """Those given to managers less those `held_out`, with 95% intervals. None where there are too few.

    All who were given count, reached or not: managers reach the customers who are easiest to keep.
    """
    given, held = customers[~customers["held_out"]], customers[customers["held_out"]]
    if min(len(given), len(held)) < LEAST_COMPARED:
        return None
    left = _difference_of_shares(given["left"], held["left"])
    change = _difference_of_means(given["change"].dropna(), held["change"].dropna())
    return dict(zip(EFFECT_COLUMNS, (len(given), len(held), *left, *change), strict=True))


def _difference_of_shares(one: pd.Series, other: pd.Series) -> tuple[float, float, float]:
    """Newcombe's interval, which holds for small groups and rare events."""

    def wilson(flags: pd.Series) -> tuple[float, float]:
        """How far the interval reaches below the share, and above it."""
        n, p = len(flags), flags.mean()
        centre = (n * p + _Z**2 / 2) / (n + _Z**2)
        half = _Z * np.sqrt(n * p * (1 - p) + _Z**2 / 4) / (n + _Z**2)
        return p - centre + half, centre + half - p

    gap, (below, above), (other_below, other_above) = one.mean() - other.mean(), wilson(one), wilson(other)
    return gap, gap - np.hypot(below, other_above), gap + np.hypot(above, other_below)


def _difference_of_means(one: pd.Series, other: pd.Series) -> tuple[float, float, float]:
    """With the variance of both together: a small holdout seldom holds one of the few who pay very much."""
    if min(len(one), len(other)) < LEAST_COMPARED:
        return np.nan, np.nan, np.nan
    gap = one.mean() - other.mean()
    half = _Z * pd.concat([one, other]).std() * np.sqrt(1 / len(one) + 1 / len(other))
    return gap, gap - half, gap + half
