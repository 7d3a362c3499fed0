"""Withdrawing a month, or one of its runs."""

import streamlit as st

from dashboards.app import parts
from dashboards.app.access import activity
from dashboards.app.access.visitors import Visitor
from dashboards.app.language import say, tr
from dashboards.app.state import show_month
from etl.monthly.withdrawal import outcome, withdraw
from etl.periods import period_label
from etl.store import Store
from segmentation.text import Text

ABOUT = Text(
    "误存的月份或运行撤回后，不再出现在任何报表和趋势中，只留在运行记录里。已导出或发布的内容不变。",
    "A month or run that was stored by mistake leaves every report and trend, and stays only in the list of "
    "runs. What was exported or published is not changed.",
)


def offer(store: Store, visitor: Visitor) -> None:
    with parts.card(Text("撤回", "Withdraw"), ABOUT):
        months: dict[str | None, str] = {None: tr("请选择", "Choose")}
        months |= {month: say(period_label(month)) for month in reversed(store.months())}
        choices = st.container(horizontal=True)
        with choices:
            period = parts.pick(tr("月份", "Month"), months, "withdraw_month", remember=False, width=240)
        if period is None:
            return
        numbers = [run.id for run in reversed(store.runs()) if run.period == period]
        runs: dict[int | None, str] = {None: tr("该月全部运行", "All of the month's")}
        runs |= {number: tr(f"只撤回 {number} 号", f"Only run {number}") for number in numbers}
        with choices:
            run_id = parts.pick(tr("运行", "Runs"), runs, "withdraw_run", remember=False, width=240)
        chosen = ", ".join(map(str, [run_id] if run_id else numbers))
        # The key drops the tick when the choice changes, or another run joins it.
        is_sure = st.checkbox(
            tr(
                f"我确认撤回{months[period]}的 {chosen} 号运行。要恢复只能重新运行。",
                f"Withdraw run {chosen} of {months[period]}. Only running the month again brings it back.",
            ),
            key=f"withdraw_sure~{chosen}",
        )
        if (
            st.button(tr("撤回", "Withdraw"), type="primary", disabled=not is_sure, key="withdraw")
            and is_sure
        ):
            gone = withdraw(store, period, run_id)
            activity.record(store.home, visitor.email, "withdraw", f"{period} ({chosen})")
            st.session_state["withdrawn"] = outcome(store, gone)
            for about_stored_months in ("run", "source", "trial"):
                st.session_state.pop(about_stored_months, None)
            if left := list(store.months()):
                show_month(period if period in left else left[-1])
            st.rerun()


def tell() -> None:
    """Once, on the page that follows a withdrawal."""
    if words := st.session_state.pop("withdrawn", None):
        parts.notice(words, tone="good")
