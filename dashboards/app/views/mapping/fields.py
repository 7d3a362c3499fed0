"""The form's fields. Each shows one setting as it stands, and notes a change to it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from dashboards.app import parts
from dashboards.app.language import say, tr
from etl.settings import Settings
from segmentation.text import Text

NAMES_SHOWN = 3
AT_ONCE = 120  # lines of one kind
WIDTH = 340

TITLES = {
    "tables": Text("文件和表", "Files and tables"),
    "columns": Text("{table} 的列", "Columns of {table}"),
    "headers": Text("{table} 中不认识的列", "Unknown columns of {table}"),
    "summaries": Text("摘要代码", "Summary codes"),
    "order_kinds": Text("委托类别", "Order kinds"),
    "currencies": Text("币种代码", "Currency codes"),
    "rates": Text("汇率", "Exchange rates"),
    "units": Text("数量单位", "Units of quantity"),
    "channels": Text("委托方式的名称", "Names of channels"),
    "customer_types": Text("客户种类的名称", "Names of customer types"),
    "ledger": Text("读取方式", "How the source is read"),
}
NO_COLUMN = Text("没有这一列", "There is none")

Changes = dict[str, Any]
Place = tuple[str, ...]  # a setting's sections, and its key


@dataclass
class Form:
    settings: Settings
    everything: bool  # or else only the open questions
    changes: Changes = field(default_factory=dict)

    def own(self, place: Place) -> Any:
        """The setting's value, or None."""
        value: Any = self.settings
        for key in place:
            value = value.get(key) if isinstance(value, dict) else value and getattr(value, key)
        return value

    def set(self, place: Place, value: object) -> None:
        """None takes the setting out."""
        if value != self.own(place):
            section = self.changes
            for name in place[:-1]:
                section = section.setdefault(name, {})
            section[place[-1]] = value

    def select(
        self,
        place: Place,
        titles: Mapping[Any, Text | str],
        found: Text | str | None = None,
        label: str = "",
        has_default: bool = False,
    ) -> None:
        """`found` is what antseg takes by itself. Without a `label` the field ends a `line`."""
        own = self.own(place)
        words = {value: say(title) for value, title in titles.items()}
        if own is not None:
            words = words if has_default else {None: tr("自动", "Automatic")} | words
        elif found:
            words = {None: tr(f"自动：{say(found)}", f"Automatic: {say(found)}")} | words
        else:
            words = {None: tr("请选择", "Choose")} | words
        words.setdefault(own, str(own))
        chosen = st.selectbox(
            options=list(words),
            index=list(words).index(own),
            format_func=words.__getitem__,
            **self._look(place, label),
        )
        if chosen in words:  # a browser can send any value
            self.set(place, chosen)

    def write(self, place: Place, found: str | None = None, label: str = "", is_number: bool = False) -> None:
        """The settings refuse what does not fit."""
        own = "" if self.own(place) is None else str(self.own(place))
        typed = st.text_input(value=own, max_chars=200, placeholder=found, **self._look(place, label)).strip()
        if typed != own:
            self.set(place, _as_number(typed) if is_number else typed or None)

    def _look(self, place: Place, label: str) -> dict[str, Any]:
        look: dict[str, Any] = {"label": label, "key": f"{'.'.join(place)}~{self.own(place)!r}"}
        if not label:
            look |= {"label": tr("含义", "Meaning"), "label_visibility": "collapsed", "width": WIDTH}
        return look


def _as_number(typed: str) -> int | float | str | None:
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", typed):
        return float(typed) if "." in typed else int(typed)
    return typed or None


def line(name: str, about: Text | str = "") -> DeltaGenerator:
    """Words from the data, with room for a field after them."""
    row = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    row.html(
        Markup('<p class="words"><b>{}</b>&emsp;{}</p>').format(name or tr("（空白）", "(empty)"), say(about))
    )
    return row


def section(name: str, lines: int, *notes: Text, table: str = "") -> None:
    """The heading above so many lines, if there are any."""
    if lines > AT_ONCE:
        more = lines - AT_ONCE
        notes += (
            Text(
                f"另有 {more} 项；待定的会在保存后列出。",
                f"{more} more; any that are open show once you save.",
            ),
        )
    if lines:
        parts.subheading(TITLES[name].format(table=table))
    if lines and notes:
        parts.note(*notes)


def some(names: list[str], most: int = NAMES_SHOWN) -> str:
    more = tr(f" 等 {len(names)} 个", f" and {len(names) - most} more")
    return ", ".join(names[:most]) + more * (len(names) > most)
