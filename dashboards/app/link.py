"""A page's own choices in its address, so that a link or a reload shows the same view.

Streamlit can bind a widget to the address, but it writes the widget's label there, which changes with the
language and with a segment's name.
"""

import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st

NAMES = ("tab", "segment", "since", "flow", "list", "sort", "order")
_WRITING = """
export default function ({ data }) {
    const address = new URL(location.href)
    for (const [name, value] of Object.entries(data.choices))
        value === null ? address.searchParams.delete(name) : address.searchParams.set(name, value)
    history.replaceState(history.state, "", address)
}
"""


@dataclass
class Link:
    page: str
    asked: dict[str, str]  # by the address with which the page was opened, and not yet taken up
    shown: dict[str, str] = field(default_factory=dict)
    unmet: list[str] = field(default_factory=list)


@contextmanager
def following(page: str) -> Iterator[Link]:
    """Around the drawing of a page."""
    if (earlier := st.session_state.get("link")) and earlier.page == page:
        asked = earlier.asked
    else:
        asked = {name: st.query_params[name] for name in NAMES if name in st.query_params}
    link = st.session_state["link"] = Link(page, asked)
    yield link
    choices = dict.fromkeys(NAMES) | link.asked | link.shown
    mount = st.components.v2.component("antseg_link", js=_WRITING)
    # Streamlit rewrites the address too, so the data differs each time to make the script run again.
    mount(key="address", data={"choices": choices, "run": secrets.token_hex(4)})


def asked[Option](name: str, options: Collection[Option]) -> Option | None:
    """The option that the address asks for. It is given once."""
    link = st.session_state["link"]
    if (value := link.asked.pop(name, None)) is None:
        return None
    found = next((option for option in options if str(option) == value), None)
    if found is None:
        link.unmet.append(f"{name}={value}")
    return found


def show(name: str, option: object) -> None:
    st.session_state["link"].shown[name] = str(option)
