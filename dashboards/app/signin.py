"""The door, and the account in the sidebar."""

import streamlit as st
from markupsafe import Markup

from dashboards.app import parts
from dashboards.app.access.oidc import FAILED, FAILURES, SIGN_IN, SIGN_OUT
from dashboards.app.access.visitors import Visitor, identify
from dashboards.app.language import tr
from dashboards.app.site import Site
from segmentation.text import Text

WELCOME = Text("客户细分看板", "Customer segments")
RECHECK_SECONDS = 10


def admit(site: Site) -> Visitor | None:
    """The visitor; or None, having shown them the door."""
    visitor = identify(site, st.context.cookies)
    earlier = st.session_state.get("admitted")
    if earlier and earlier[1].email != visitor.email:  # a tab keeps nothing of one person's for the next
        for key in st.session_state.keys() - {"lang"}:
            del st.session_state[key]
    st.session_state["admitted"] = site, visitor
    if isinstance(visitor, Visitor):
        return visitor
    with parts.empty_state(WELCOME, visitor.reason):
        if failure := FAILURES.get(st.query_params.get(FAILED, "")):
            parts.notice(failure, tone="error")
        if visitor.email:
            _sign_out_button()
        else:
            link = Markup('<p class="door"><a class="button primary" href="{}{}">{}</a></p>')
            st.html(link.format(site.origin, SIGN_IN, tr("登录", "Sign in")))
    return None


def recheck() -> None:
    """A fragment runs without the rest of the page, so it must begin with this."""
    site, admitted = st.session_state["admitted"]
    if identify(site, st.context.cookies) != admitted:
        st.rerun()


def account(visitor: Visitor) -> None:
    role = tr("分析员", "Analyst") if visitor.is_analyst else tr("只读", "Viewer")
    about = " · ".join(filter(None, [role, visitor.rights.branch]))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="account"):
        st.html(Markup('<p class="note" title="{0}">{0}<br>{1}</p>').format(visitor.email, about))
        _sign_out_button()
    # A page left open is cleared when its reader signs out elsewhere, or loses a right.
    st.fragment(recheck, run_every=RECHECK_SECONDS)()


def _sign_out_button() -> None:
    form = Markup('<form class="door" method="post" action="{}"><button class="button">{}</button></form>')
    st.html(form.format(SIGN_OUT, tr("退出登录", "Sign out")), width="content")
