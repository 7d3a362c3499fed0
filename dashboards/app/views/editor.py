"""Giving a segment one's own name and strategy, while others may be doing the same."""

import streamlit as st

from dashboards.app import parts
from dashboards.app.access import activity
from dashboards.app.language import language, say, tr
from dashboards.app.state import View
from etl.store import Edit
from etl.store.edits import LONGEST, Overtaken, edit_segment
from segmentation.text import Text, UserError, same

RESTORED = {"name": "", "strategy": ""}
ALSO_ERASED = Text(
    "恢复也会删去为英文写的下列文字：", "Restoring also erases these words, which were written for Chinese:"
)


def show(view: View, number: int) -> None:
    identity, lang, state = view.report.segments[number], language(), st.session_state
    name_key, strategy_key = f"name_{number}_{lang}", f"strategy_{number}_{lang}"
    if name_key not in state:  # the form has just opened; later changes by others leave it as it is
        state[name_key], state[strategy_key] = say(identity.name), say(identity.strategy)
        state["seen"], state["unsaved"] = identity, None
    with st.form(f"edit_{number}_{lang}", border=False):
        name = st.text_input(tr("名称", "Name"), max_chars=LONGEST["name"], key=name_key)
        strategy = st.text_area(tr("策略", "Strategy"), max_chars=LONGEST["strategy"], key=strategy_key)
        with st.container(horizontal=True):
            save = st.form_submit_button(tr("保存", "Save"), type="primary", key="save_segment")
            restore = st.form_submit_button(
                tr("恢复自动生成的文字", "Restore the measured wording"), key="restore"
            )
    if save or restore:  # an emptied field is restored too
        state["unsaved"] = {"name": name.strip(), "strategy": strategy.strip()} if save else RESTORED
    if (wanted := state["unsaved"]) is None:
        return
    if erased := _in_other_language(view, number, [field for field, words in wanted.items() if not words]):
        parts.notice(ALSO_ERASED, *erased, tone="attention")
        if not st.button(tr("两种语言都恢复", "Restore both languages"), key="restore_both"):
            return
    state["unsaved"] = None
    _store(view, number, wanted)


def _in_other_language(view: View, number: int, fields: list[str]) -> list[Text]:
    edit = view.report.store.edits().get(number, Edit())
    written = (item for field in fields for item in getattr(edit, field).items())
    return [same(words) for lang, words in written if lang != language()]


def _store(view: View, number: int, wanted: dict[str, str]) -> None:
    store, state = view.report.store, st.session_state
    try:
        stored = edit_segment(
            store, number, language(), wanted["name"], wanted["strategy"], seen=state["seen"]
        )
    except UserError as error:
        if isinstance(error, Overtaken):  # they have now seen the other's change to what they changed
            seen, now = state["seen"], view.report.segments[number]
            changed = [field for field, words in wanted.items() if words != say(getattr(seen, field))]
            state["seen"] = seen.model_copy(update={field: getattr(now, field) for field in changed})
        parts.notice(*error.problems, tone="error")
        return
    activity.record(
        store.home, view.visitor.email, "edit", f"{number} {say(stored.name)}: {say(stored.strategy)}"
    )
    state["saves"] = state.get("saves", 0) + 1
    st.rerun()
