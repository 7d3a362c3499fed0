"""The language of this browser's session."""

import streamlit as st

from segmentation.text import Language, Text

NAMES: dict[Language, str] = {"zh": "中文", "en": "English"}


def choose_language(default: Language | None) -> None:
    browser = "zh" if (st.context.locale or "").lower().startswith("zh") else "en"
    st.segmented_control(
        "语言 Language",
        list(NAMES),
        default=default or browser,
        required=True,
        format_func=NAMES.__getitem__,
        key="lang",
        bind="query-params",
        label_visibility="collapsed",
        width="stretch",
    )


def language() -> Language:
    return st.session_state.get("lang") or "en"


def say(text: Text | str) -> str:
    return text(language()) if isinstance(text, Text) else text


def tr(zh: str, en: str) -> str:
    return say(Text(zh, en))
