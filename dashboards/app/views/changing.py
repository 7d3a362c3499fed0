"""Storing the latest month again with other tiers, lists or sub-segments, while the page waits."""

from collections.abc import Callable

import streamlit as st

from dashboards.app import parts
from dashboards.app.access import activity
from dashboards.app.jobs import Job, follow
from dashboards.app.state import View
from etl.report import Report
from segmentation.text import Text

SAVED = Text(
    "已保存。本月已按此更新，以后每月沿用。",
    "Saved. This month is brought up to date, and later months will follow.",
)


def is_offered(view: View) -> bool:
    """A change is to the whole book's latest month, so that is what the analyst must be looking at."""
    visitor = view.visitor
    return (
        visitor.is_analyst
        and visitor.rights.branch is None
        and view.report.run == Report(view.report.store).run
    )


def start(view: View, change: Callable[[], object], what: str) -> None:
    activity.record(view.report.store.home, view.visitor.email, "own", what)
    st.session_state["changing"] = Job(change, Text("正在保存…", "Storing..."))
    st.rerun()


def is_busy() -> bool:
    """Show how the last change is going or, once, how it went."""
    if (job := st.session_state.get("changing")) is None:
        return False
    running = job.running
    if follow(job, "changing"):
        parts.notice(SAVED, tone="good")
    if not running:
        del st.session_state["changing"]
    return bool(running)
