"""Splitting a segment, and its kept sub-segments."""

from functools import partial

import streamlit as st

from dashboards.app import parts, tables
from dashboards.app.jobs import Job, follow
from dashboards.app.language import tr
from dashboards.app.state import View, cached
from dashboards.app.views import changing
from dashboards.review import subsegments
from dashboards.review.tables import Table
from etl.report import Report
from etl.store import Store
from segmentation.text import Text

ABOUT = Text(
    "在本客群内部再聚类一次，份数由数据决定。保留之前什么都不会改变；保留之后每月都会归类，并可用于筛选和名单。",
    "Clusters this segment alone, and finds the number of parts. Nothing changes unless you keep them. "
    "Kept, they are scored each month, and serve in filters and lists.",
)


def show(view: View, number: int) -> None:
    report = view.report
    if number in report.own.splits:
        tables.draw(report, cached(_kept, report, number))
    if not changing.is_offered(view):
        return
    from etl.monthly.redrawing import keep_split, try_split

    store, key = Store(report.store.home), f"split_{number}_{report.run.id}"
    if changing.is_busy():
        return
    job = st.session_state.get(key)
    with parts.card(Text("细分本客群", "Split this segment"), ABOUT), st.container(horizontal=True):
        if st.button(tr("细分", "Split it"), key="split", disabled=bool(job and job.running)):
            st.session_state[key] = Job(partial(try_split, store, number), Text("正在聚类…", "Clustering..."))
            st.rerun()
        if number in report.own.splits and st.button(tr("不再保留", "Drop the kept ones"), key="drop_split"):
            changing.start(view, partial(keep_split, store, number, None), f"split {number}: -")
    if job and follow(job, "split"):
        tables.draw(report, subsegments.tables(report, number, job.result), "tried_")
        if st.button(tr("保留这些子客群", "Keep these sub-segments"), type="primary", key="keep_split"):
            changing.start(view, partial(keep_split, store, number, job.result), f"split {number}")


def _kept(report: Report, number: int) -> list[Table]:
    return subsegments.tables(report, number, report.own.splits[number])
