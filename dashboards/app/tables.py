"""Tables, as HTML. Unlike Streamlit's grid they wrap, show segments' colours, and add no English."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st
from markupsafe import Markup

from dashboards.app import parts
from dashboards.app.downloads import buttons
from dashboards.app.downloads.orders import Order
from dashboards.app.language import language, say, tr
from dashboards.review.tables import Customer, Entry, Figure, Segment, Table
from dashboards.wording import SEGMENT_COLUMNS, WHOLE_BOOK_NAME, Kind, customer_columns, in_words, written
from etl.report import Report
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.text import Text

PAGE = 20
WHO = ("khh", "khxm", "status", "yyb", "khjl")  # the columns with which a list of customers begins

_PICKING = """
export default function ({ data, parentElement, setTriggerValue }) {
    const holder = parentElement.querySelector("div")
    holder.innerHTML = data
    holder.onclick = (event) => {
        const button = event.target.closest("button[value]")
        if (button) setTriggerValue("picked", button.value)
    }
}
"""


@dataclass(frozen=True)
class Cell:
    content: Text | str  # Markup is kept; anything else is escaped
    look: str = ""  # a class of the style sheet
    style: str = ""


Row = Sequence[Cell | Text | str]


def figure(value: float, kind: Kind, exact: bool = False) -> Cell:
    """A short amount gives its exact one on hover."""
    if kind not in ("money", "money_change") or pd.isna(value):
        return Cell(written(value, kind), "figure")
    whole = f"{value:+,.2f}" if kind == "money_change" and value else f"{value:,.2f}"
    short = Markup('<span title="{}">{}</span>').format(whole, say(written(value, kind)))
    return Cell(whole if exact else short, "figure")


def link(content: str, value: str) -> Markup:
    """Something to click in a table that has `on_pick`."""
    return Markup('<button type="button" value="{}">{}</button>').format(value, content)


def table(
    headers: Row,
    rows: Iterable[Row],
    key: str = "",
    on_pick: Callable[[str], None] | None = None,
    look: str = "",
) -> None:
    """A heading is set as the cell beneath it is."""

    def line(tag: str, cells: Iterable[Cell]) -> Markup:
        one = Markup(f'<{tag} class="{{}}" style="{{}}">{{}}</{tag}>')
        return Markup("<tr>{}</tr>").format(
            Markup().join(one.format(c.look, c.style, say(c.content)) for c in cells)
        )

    body = [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in rows]
    looks = [cell.look for cell in body[0]] if body else [""] * len(headers)
    head = [h if isinstance(h, Cell) else Cell(h, below) for h, below in zip(headers, looks, strict=True)]
    html = Markup('<div class="table {}"><table><thead>{}</thead><tbody>{}</tbody></table></div>').format(
        look, line("th", head), Markup().join(line("td", row) for row in body)
    )
    if on_pick is None:
        st.html(html)
        return

    def picked() -> None:
        if (value := st.session_state[key].get("picked")) is not None:
            on_pick(str(value))

    mount = st.components.v2.component("antseg_table", html="<div></div>", js=_PICKING, isolate_styles=False)
    mount(key=key, data=str(html), on_picked_change=picked)


def draw(report: Report, found: Iterable[Table], prefix: str = "") -> None:
    def cell(entry: Entry, own: Table) -> Cell:
        if isinstance(entry, Figure):
            return figure(*entry, exact=own.is_bridge)  # so that it can be seen to add up
        if isinstance(entry, Customer):
            return Cell(link(entry.khh, entry.khh), "whole")
        if not isinstance(entry, Segment):
            return Cell(entry, "sentence" if own.is_prose else "whole")
        number = entry.number
        name = WHOLE_BOOK_NAME if number == WHOLE_BOOK else parts.badge(number, report.names[number])
        return Cell(name, "sentence")

    for own in found:
        rows = [[cell(entry, own) for entry in row] for row in own.rows]
        on_pick = open_customer if own.rows and isinstance(own.rows[0][0], Customer) else None
        with parts.card(own.title, own.about, prefix + own.key):
            table(
                own.headers,
                rows,
                prefix + own.key,
                on_pick,
                "totalled bridge" if own.is_bridge else "totalled" if own.total else "dense",
            )


def segment_table(figures: pd.DataFrame, names: Mapping[int, Text], columns: Iterable[str]) -> None:
    """A row for each segment of a profile, and one for all of them."""
    shown = {column: SEGMENT_COLUMNS[column] for column in columns if column in figures}
    rows = [
        [
            WHOLE_BOOK_NAME if number == WHOLE_BOOK else parts.badge(number, names[number]),
            *(figure(row[name], column.kind) for name, column in shown.items()),
        ]
        for number, row in figures.iterrows()
    ]
    table([Text("客群", "Segment"), *(column.title for column in shown.values())], rows, look="totalled")


def customer_table(listing: pd.DataFrame, report: Report, columns: Sequence[str], key: str = "") -> None:
    """With exact amounts, and the firm's own columns last. With a `key`, a click opens a customer."""

    def cell(column: str, row: Hashable) -> Cell:
        value, kind = worded.loc[row, column], known[column].kind
        if column == "khh" and key:
            return Cell(link(value, value), "whole")
        if column in ("segment", "segment_now"):
            return Cell(parts.badge(listing.loc[row, column], value), "sentence")
        if column == "status":
            return Cell(parts.flag(value), "whole")
        if kind == "text":
            return Cell(value, "sentence" if column in ("reason", "action", "outcome", "note") else "whole")
        return figure(value, kind, exact=True)

    worded, known = in_words(listing, report, language()), customer_columns(report)
    shown = [
        c for c in dict.fromkeys([*columns, *report.own.columns]) if c in worded and worded[c].ne("").any()
    ]
    rows = [[cell(column, row) for column in shown] for row in worded.index]
    table(
        [known[column].title for column in shown],
        rows,
        key,
        open_customer if key else None,
        look="dense",
    )


def open_customer(khh: str) -> None:
    st.session_state["customer"] = khh


def current_rows(key: str, query: Hashable) -> slice:
    """The rows of the page that `pager` shows. A new `query` starts at the first page."""
    if st.session_state.get(f"{key}_query") != query:
        st.session_state[f"{key}_query"], st.session_state[f"{key}_page"] = query, 1
    page = st.session_state.get(f"{key}_page", 1)
    return slice((page - 1) * PAGE, page * PAGE)


def pager(key: str, count: int, everything: Order) -> None:
    """The line beneath a list: how many there are, their pages, and all of them to download."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(tr(f"共 {count:,} 位客户", f"{count:,} customer{'' if count == 1 else 's'}"))
        if count > PAGE:
            st.pagination(math.ceil(count / PAGE), key=f"{key}_page", persist_state="session")
        buttons.export(everything, count, key)
