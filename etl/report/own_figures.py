"""Each segment's revenue by kind and extra columns, and the figures of its sub-segments."""

import numpy as np
import pandas as pd

from etl.report.report import Report
from segmentation.describe.profiles import WHOLE_BOOK, profile, ratio, totals
from segmentation.results import with_assumed_results
from segmentation.revenue import BY_KIND
from segmentation.splitting import Split
from segmentation.status import CLOSED, counted


def revenue_by_kind(report: Report) -> pd.DataFrame:
    """For each row of the report's table: commission, each kind of other revenue, and revenue."""
    kinds = [BY_KIND + kind for kind in report.own.kinds]
    customers, found = report.customers(["segment", *kinds]), report.table[["commission"]].copy()
    for kind in kinds:
        sums = totals(customers["segment"].to_numpy(), customers[kind], CLOSED + 1)
        sums[WHOLE_BOOK] = sums.sum().round(2)
        found[kind] = sums[found.index]
    return found.assign(revenue=report.table["revenue"])


def shares(report: Report, name: str) -> pd.DataFrame:
    """The share of each segment's customers, and of WHOLE_BOOK's (columns), in each of a column's groups."""
    cut = report.cut(name)
    counts = cut[[number for number in report.segments if number != CLOSED]].copy()
    counts[WHOLE_BOOK] = cut["customers"]
    counts = counts[counts[WHOLE_BOOK] > 0]
    return pd.DataFrame(ratio(counts, counts.sum()), counts.index, counts.columns)


def medians(report: Report, name: str) -> pd.Series:
    """Of an extra number, where it is known: for each segment and WHOLE_BOOK."""
    customers = report.customers(["segment", name])
    values, segment = customers[name].to_numpy(), customers["segment"].to_numpy()
    is_known = counted(segment) & ~np.isnan(values)
    parts = {n: values[is_known & (segment == n)] for n in report.segments} | {WHOLE_BOOK: values[is_known]}
    return pd.Series({number: np.median(own) if len(own) else np.nan for number, own in parts.items()})


def parts(report: Report, number: int, split: Split) -> pd.DataFrame:
    """A `profile` of a segment: a row for each of a split's parts, and "" for them all."""
    run, further = report.run, report.run.month.further
    inside = report.store.customers(run, ["segment"])["segment"].to_numpy() == number
    if run.month.own.splits.get(number) == split:
        customers = report.customers([*run.month.profile_columns, "subsegment"], where=inside)
        keys = customers["subsegment"]
    else:
        customers = report.customers(run.month.profile_columns, where=inside)
        customers = with_assumed_results(customers, run.years, run.month.market)
        keys = split.place(customers, run.years)
    places = pd.Index(split.parts).get_indexer(keys) + 1
    table = profile(customers.assign(segment=places), list(range(1, len(split.parts) + 1)), further)
    return table.set_axis([*split.parts, ""])
