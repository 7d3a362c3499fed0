"""Whether the page is as narrow as a phone's, so that a chart can be laid out for it."""

import streamlit as st

NARROW_BELOW = 900  # pixels
_MEASURING = """
export default function ({ data, setStateValue }) {
    let narrow = data.narrow
    const observer = new ResizeObserver(([{ contentRect }]) => {
        if (narrow !== contentRect.width < data.below) setStateValue("narrow", (narrow = !narrow))
    })
    observer.observe(document.body)
    return () => observer.disconnect()
}
"""


def measure() -> None:
    mount = st.components.v2.component("antseg_width", js=_MEASURING)
    mount(key="width", data={"narrow": is_narrow(), "below": NARROW_BELOW}, on_narrow_change=lambda: None)


def is_narrow() -> bool:
    return bool(st.session_state.get("width", {}).get("narrow"))
