"""The one place that says who a request is from. Every click, download and upload asks it anew."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from dashboards.app.access import sessions
from dashboards.app.access.users import sound_users
from dashboards.app.site import Site
from etl.report import Rights
from etl.settings import load_settings
from segmentation.text import Text, UserError

SIGN_IN = Text("请用公司账号登录。", "Sign in with your company account.")
NOT_LISTED = Text(
    "{email} 不在允许使用看板的名单中。请联系管理员，或换一个账号登录。",
    "{email} is not on the list of users. Ask the administrator, or sign in with another account.",
)
MISTAKE = Text(
    "看板的设置有误，您暂时无法使用。请联系管理员：启动看板的窗口写明了错在哪里。",
    "A mistake in the dashboard's settings keeps you out. Tell the administrator: "
    "the window that started the dashboard says where it is.",
)


@dataclass(frozen=True)
class Visitor:
    email: str  # "" where there is no sign-in
    is_analyst: bool
    rights: Rights


@dataclass(frozen=True)
class Stranger:
    email: str  # "" unless they have signed in
    reason: Text


def identify(site: Site, cookies: Mapping[str, str]) -> Visitor | Stranger:
    if site.origin is None:
        return Visitor("", is_analyst=True, rights=Rights())
    try:
        email = sessions.email_of(site, cookies.get(sessions.COOKIE, ""))
        user = sound_users(site.home).user(email) if email else None
    except UserError as error:  # its words are for the administrator
        _log_once(error.problems)
        return Stranger("", MISTAKE)
    if email is None:
        return Stranger("", SIGN_IN)
    if user is None:
        return Stranger(email, MISTAKE if mistakes(site) else NOT_LISTED.format(email=email))
    analyst = user.role == "analyst"
    rights = Rights(user.branch, names=analyst or user.names, contacts=analyst or user.calls)
    return Visitor(user.email.lower(), analyst, rights)


def mistakes(site: Site) -> tuple[Text, ...]:
    """Those of the settings file, for analysts and the server's log."""
    try:
        load_settings(site.home)
    except UserError as error:
        _log_once(error.problems)
        return error.problems
    return ()


@lru_cache(maxsize=1)
def _log_once(problems: tuple[Text, ...]) -> None:
    for problem in problems:
        logging.getLogger(__name__).warning("%s\n%s", problem.zh, problem.en)
