"""The calls that were made. They are the user's data: only ever added to, and tied to no run or model."""

from collections.abc import Iterable
from datetime import date, datetime

import pandas as pd
import sqlalchemy as sa
from pydantic import BaseModel

from etl.periods import UNDATED
from etl.store import catalogue
from segmentation.text import Text

LONGEST_NOTE = 1000
RESULTS = {
    "reached": Text("已联系", "Reached"),
    "staying": Text("会留下", "Staying"),
    "leaving": Text("要离开", "Leaving"),
    "no_answer": Text("未接通", "No answer"),
    "do_not_contact": Text("勿再联系", "Do not call again"),
    "not_called": Text("未拨打", "Not called"),  # which takes back a mistaken entry
}
SPOKEN_TO = ("reached", "staying", "leaving", "do_not_contact")
CONTACT_COLUMNS = ["period", "khh", "day", "result", "note", "author", "recorded"]


class Contact(BaseModel, frozen=True):
    period: str  # of the list
    khh: str
    result: str  # a key of RESULTS
    day: date | None = None
    note: str = ""


def insert_contacts(
    connection: sa.Connection, contacts: Iterable[Contact], author: str, imported: bool
) -> int:
    """Add those that are news, and count them.

    A form that is sent twice repeats the latest entry. A sheet that is imported again may repeat any, and
    must not undo a correction made since.
    """
    rows, c = [contact.model_dump(mode="json") for contact in contacts], catalogue.contacts.c
    fields = list(Contact.model_fields)
    query = sa.select(*(c[field] for field in fields)).where(c.period.in_({row["period"] for row in rows}))
    stored = [tuple(row) for row in connection.execute(query.order_by(c.id))]
    known = set(stored if imported else {entry[:2]: entry for entry in stored}.values())
    new = [entry for entry in dict.fromkeys(tuple(row.values()) for row in rows) if entry not in known]
    signed = {"author": author, "recorded": datetime.now().astimezone().isoformat(timespec="seconds")}
    if new:
        values = [dict(zip(fields, entry, strict=True)) | signed for entry in new]
        connection.execute(catalogue.contacts.insert(), values)
    return len(new)


def standing(contacts: pd.DataFrame) -> pd.DataFrame:
    """The entry that counts for each customer and list: the latest, but an unanswered call undoes no talk."""
    backwards = contacts.iloc[::-1]
    taken_back = (
        backwards["result"].eq("not_called").groupby([backwards["period"], backwards["khh"]]).cummax()
    )
    kept = backwards[~taken_back]
    answered_first = kept.iloc[kept["result"].eq("no_answer").to_numpy().argsort(kind="stable")]
    return answered_first.drop_duplicates(["period", "khh"]).sort_index()


def resting(contacts: pd.DataFrame, period: str, months: int) -> pd.Series:
    """Those who were spoken to for one of the lists of the `months` before `period`."""
    if period == UNDATED:
        return contacts["khh"].iloc[:0]
    calls = standing(contacts)
    recent = (calls["period"] >= str(pd.Period(period) - months)) & (calls["period"] < period)
    return calls.loc[recent & calls["result"].isin(SPOKEN_TO), "khh"].drop_duplicates()


def refusing(contacts: pd.DataFrame) -> pd.Series:
    """Those who asked not to be called again, until that entry is corrected."""
    calls = standing(contacts)
    return calls.loc[calls["result"] == "do_not_contact", "khh"].drop_duplicates()
