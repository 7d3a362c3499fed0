"""Who is looking, and what they may see and do."""

from dataclasses import dataclass

import streamlit as st

from dashboards.app import parts
from dashboards.app.language import tr
from dashboards.app.site import Site
from etl.report import Rights
from etl.settings import load_settings
from segmentation.text import Text, UserError

WELCOME = Text("客户细分看板", "Customer segments")
BROKEN_LIST = Text(
    "暂时无法登录：设置文件有误。请联系管理员。",
    "Nobody can sign in at present: the settings file has a mistake. Tell the administrator.",
)
NOT_LISTED = Text(
    "{email} 不在允许使用看板的名单中。请联系管理员，或换一个账号登录。",
    "{email} is not on the list of users. Ask the administrator, or sign in with another account.",
)
NO_ADDRESS = Text(
    "登录服务没有提供经过验证的邮箱地址。请联系管理员。",
    "The sign-in service gave no verified email address. Tell the administrator.",
)


@dataclass(frozen=True)
class Visitor:
    email: str | None
    is_analyst: bool
    rights: Rights


OWNER = Visitor(email=None, is_analyst=True, rights=Rights())


def admit(site: Site) -> Visitor | None:
    """The visitor; or None, having shown them the door. The list is read anew at every click."""
    if site.origin is None:
        return OWNER
    if not st.user.get("is_logged_in"):
        with parts.empty_state(WELCOME, Text("请用公司账号登录。", "Sign in with your company account.")):
            st.button(tr("登录", "Sign in"), on_click=st.login, type="primary", key="sign_in")
        return None
    email = st.user.get("email")
    if not isinstance(email, str) or st.user.get("email_verified") in (False, "false"):
        return _turn_away(NO_ADDRESS)
    try:
        user = load_settings(site.home).dashboard.user(email)
    except UserError:  # its words are for the administrator, and could name other users
        return _turn_away(BROKEN_LIST)
    if user is None:
        return _turn_away(NOT_LISTED.format(email=email))
    analyst = user.role == "analyst"
    return Visitor(email, analyst, Rights(user.branch, names=analyst or user.names))


def sign_out_button() -> None:
    st.button(tr("退出登录", "Sign out"), on_click=st.logout, icon=":material/logout:", key="sign_out")


def _turn_away(reason: Text) -> Visitor | None:
    with parts.empty_state(WELCOME, reason):
        sign_out_button()
    return None
