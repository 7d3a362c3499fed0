"""Who must not be called. A past month's list is still used, so this goes by what is known today."""

import pandas as pd

from etl.periods import UNDATED
from etl.store import Run, Store
from etl.store.contacts import refusing
from segmentation.matching import positions
from segmentation.text import Text, same

STATUSES = {
    "": same(""),
    "closed": Text("已销户", "Closed"),
    "do_not_contact": Text("免打扰", "Do not contact"),
}


def statuses(store: Store, run: Run) -> pd.DataFrame:
    """khh and status, a key of STATUSES, of each customer of `run` who has one."""
    numbers = {"do_not_contact": _do_not_contact(store, run), "closed": _closed(store, run)}
    marked = pd.concat(pd.DataFrame({"khh": own, "status": status}) for status, own in numbers.items())
    return marked.drop_duplicates("khh", ignore_index=True)


def _do_not_contact(store: Store, run: Run) -> pd.Series:
    flagged = [refusing(store.contacts())]
    for month in [run, *reversed(store.months().values())]:
        customers = store.customers(month, ["khh", "mdr"])
        flagged.append(customers.loc[customers["mdr"], "khh"])
        if len(flagged) > 2 and month.period != UNDATED and _says(month, customers["mdr"]):
            break
    return pd.concat(flagged)


def _closed(store: Store, run: Run) -> pd.Series:
    """The last month that has an account decides: a closed one drops out of later months altogether."""
    later = [month for period, month in store.months().items() if run.period < period != UNDATED]
    closed = pd.Series([], dtype=str)
    for month in [run, *later]:
        if _says(month, store.customers(month, ["closed"])["closed"]):
            customers = store.customers(month, ["khh", "closed"])
            gone = closed[positions(closed, customers["khh"]) < 0]
            closed = pd.concat([gone, customers.loc[customers["closed"], "khh"]])
    return closed


def _says(run: Run, flags: pd.Series) -> bool:
    """A ready file that flags nobody may simply lack the column."""
    return bool(run.window or flags.any())
