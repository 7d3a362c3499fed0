"""What the call lists of a month need from the store and the book."""

import pandas as pd

from etl.history import History
from etl.khxfzl import Khxfzl
from etl.periods import UNDATED
from etl.store import Store
from etl.store.contacts import refusing, resting
from segmentation.service.calls import Background
from segmentation.service.gathering import gather
from segmentation.service.months import Months
from segmentation.service.outlook import MONTHS_READ
from segmentation.settings import CallSettings


def background(khxfzl: Khxfzl, period: str, store: Store, settings: CallSettings) -> Background:
    contacts = store.contacts()
    # Only earlier lists' calls count, so that running a month again gives the list that was worked from.
    earlier = contacts[contacts["period"] < period]
    return Background(
        months=read_months(khxfzl.history, khxfzl.customers)[0] if khxfzl.history else None,
        last_month=None if khxfzl.window else _last_months_trades(store, period),
        resting=pd.concat([resting(earlier, period, settings.rest_months), refusing(earlier)]),
    )


def read_months(
    history: History, accounts: pd.DataFrame, most: int = MONTHS_READ
) -> tuple[Months | None, pd.Series]:
    """See `gather`. None where the history is one snapshot and nothing more."""
    ends = {key: month.closing for key, month in list(history.months.items())[-most - 1 :]}
    if len(ends) < 2:
        return None, accounts["khh"]
    return gather(ends, history.read, accounts)


def _last_months_trades(store: Store, period: str) -> pd.DataFrame | None:
    """A ready file says nothing of recent weeks, so a fall in trading shows only against the month before."""
    earlier = [run for month, run in store.months().items() if month < period != UNDATED]
    if not earlier:
        return None
    trades = store.customers(earlier[-1], ["khh", "jycs"])
    return trades.assign(yearly_trades=trades["jycs"] / earlier[-1].years)
