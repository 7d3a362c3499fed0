"""Pieces that several pages use.

Streamlit reads labels, captions and alerts as Markdown, so those get only our own words. Anything that comes
from the data goes through Markup, which escapes it, or into a widget's options, which are plain text.
"""

import re
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

import streamlit as st
from markupsafe import Markup
from plotly.graph_objects import Figure
from streamlit.delta_generator import DeltaGenerator

from dashboards import theme
from dashboards.app import link
from dashboards.app.language import say, tr
from etl.report import Report
from segmentation.text import Text


def apply_style(sheet: Path) -> None:
    colours = {"ink": theme.INK, "muted": theme.MUTED, "accent": theme.ACCENT}
    colours |= {"paper": theme.PAPER, "rule": theme.RULE}
    # Streamlit's own few words are in English only; the style sheet puts these in their place.
    words = {
        "choose-files": tr("选择文件", "Choose files"),
        "drop-files": tr("或把文件拖到这里", "or drop them here"),
        "no-results": tr("没有匹配项", "No match"),
        "offline": tr(
            "看板已停止或网络已断开。恢复后本页会自动重连。",
            "The dashboard is out of reach. This page will reconnect when it is back.",
        ),
    }
    variables = [*(f"--{k}:{v}" for k, v in colours.items()), *(f'--{k}:"{v}"' for k, v in words.items())]
    st.html(f"<style>:root{{{';'.join(variables)}}}{sheet.read_text(encoding='utf-8')}</style>")


def label(words: Text) -> str:
    """A widget's label that has the user's words in it, which Markdown must leave alone."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", say(words))


def heading(title: Text, *about: Text) -> None:
    st.html(Markup('<div class="heading"><h1>{}</h1><p>{}</p></div>').format(say(title), _sentences(about)))


def subheading(title: Text | str) -> None:
    st.html(Markup('<h2 class="subheading">{}</h2>').format(say(title)))


def paragraph(*sentences: Text) -> None:
    st.html(Markup('<p class="words">{}</p>').format(_sentences(sentences)))


def note(*sentences: Text) -> None:
    st.html(Markup('<p class="note">{}</p>').format(_sentences(sentences)))


def notice(*lines: Text, tone: Literal["info", "good", "attention", "error"] = "info") -> None:
    body = Markup().join(Markup("<p>{}</p>").format(say(line)) for line in lines)
    role = "alert" if tone == "error" else "status"
    st.html(Markup('<div class="notice {}" role="{}">{}</div>').format(tone, role, body))


def empty_state(title: Text, words: Text) -> DeltaGenerator:
    box = st.container(key="empty", horizontal_alignment="center")
    box.html(Markup('<div class="empty"><h2>{}</h2><p>{}</p></div>').format(say(title), say(words)))
    return box


def nobody_here() -> None:
    empty_state(
        Text("没有符合条件的客户", "No customers match"),
        Text("请在左侧减少筛选条件，或换一个月份。", "Remove a filter on the left, or choose another month."),
    )


def card(title: Text, about: Text | None = None, key: str = "") -> DeltaGenerator:
    box = st.container(border=True, height="stretch", key=f"card-{key or title.en}")
    hint = Markup("<p>{}</p>").format(say(about)) if about else ""
    box.html(Markup('<div class="card-title"><h3>{}</h3>{}</div>').format(say(title), hint))
    return box


def badge(number: int, name: Text | str) -> Markup:
    """A segment's name behind its number, in its colour."""
    return Markup('<span class="segment"><i style="background:{}">{}</i>{}</span>').format(
        theme.colour(number), theme.prefix(number).strip() if number else "", say(name)
    )


def flag(words: Text | str) -> Markup:
    """A warning beside a customer; nothing where there are no words."""
    return Markup('<span class="flag">{}</span>').format(say(words)) if say(words) else Markup()


def sections(key: str, titles: Mapping[str, Text]) -> tuple[str, DeltaGenerator]:
    """Tabs of which only the open one is drawn: its name, and its container."""
    labels = {name: say(title) for name, title in titles.items()}
    tabs: dict[str, Any] = {}

    def draw(own_key: str, start: str) -> str:
        drawn = st.tabs(list(labels.values()), default=labels[start], key=own_key, on_change="rerun")
        tabs.update(zip(labels, drawn, strict=True))
        return next(name for name, tab in tabs.items() if tab.open)

    name = _remembered(key, labels, draw, "tab")
    return name, tabs[name]


def choose(name: Text, options: Mapping[str, Text], key: str, linked: str | None = None, **more: Any) -> str:
    """A row of buttons, of which one is down."""
    titles = {option: label(title) for option, title in options.items()}

    def draw(own_key: str, start: str) -> str:
        look: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True} | more
        return st.segmented_control(
            say(name), list(titles), default=start, format_func=titles.__getitem__, key=own_key, **look
        )

    return _remembered(key, titles, draw, linked)


def pick[Option](
    label: str,
    titles: Mapping[Option, str],
    key: str,
    default: Option | None = None,
    remember: bool = True,
    linked: str | None = None,
    **more: Any,
) -> Option:
    """A drop-down list, whose titles may come from the data."""
    options = list(titles)

    def draw(own_key: str, start: Option) -> Option:
        index = options.index(start)
        return st.selectbox(label, options, index, format_func=titles.__getitem__, key=own_key, **more)

    return _remembered(key, titles, draw, linked, default, remember)


def segment_titles(report: Report) -> dict[int, str]:
    """For a drop-down list."""
    return {number: theme.prefix(number) + say(own.name) for number, own in report.segments.items()}


def forget(*keys: str) -> None:
    for key in keys:
        st.session_state.get("choices", {}).pop(key, None)


def _remembered[Option](
    key: str,
    titles: Mapping[Option, str],
    draw: Callable[[str, Option], Any],
    linked: str | None,
    default: Option | None = None,
    remember: bool = True,
) -> Option:
    """A choice outlives a change of page, of language or of a segment's name; a widget would lose it.

    A default is no choice, and is not kept. `linked` is the choice's name in the page's address.
    """
    choices, widgets = (st.session_state.setdefault(name, {}) for name in ("choices", "widgets"))
    if linked and (asked := link.asked(linked, titles)) is not None:
        choices[key] = asked
    own_key = f"{key}~{zlib.crc32(repr(titles).encode())}"
    if own_key not in st.session_state or own_key not in widgets:
        wanted = (choices.get(key, default) if remember else default, default, next(iter(titles)))
        widgets[own_key] = [next(option for option in wanted if option in titles)] * 2
    start, last = widgets[own_key]  # a widget whose default changed would drop the next click
    chosen = draw(own_key, start)
    if chosen not in titles:  # a browser can send any value, and this may be the name of a source
        chosen = start
    if chosen != last:
        choices[key] = widgets[own_key][1] = chosen
    if linked and key in choices and chosen == choices[key]:
        link.show(linked, chosen)
    return chosen


def chart(figure: Figure, key: str) -> None:
    st.plotly_chart(figure, theme=None, key=key, config={"displayModeBar": False, "showTips": False})


def _sentences(sentences: tuple[Text, ...]) -> str:
    return tr("", " ").join(map(say, sentences))
