"""Signing in and out through an OpenID Connect provider.

Streamlit's own sign-in lives wholly in a cookie, which the server cannot revoke and a download cannot check.
"""

import logging
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from dashboards.app.access import activity, sessions
from dashboards.app.site import CALLBACK, Site
from segmentation.text import Text

SIGN_IN, SIGN_OUT = "/signin", "/signout"
FAILED = "sign_in_failed"  # in the address, with a key of FAILURES
FAILURES = {
    "denied": Text(
        "登录被取消，或登录服务拒绝了这个账号。",
        "Sign-in was cancelled, or the service refused this account.",
    ),
    "expired": Text(
        "这次登录已过期，或浏览器没有保存 Cookie。请再试一次。",
        "That sign-in has expired, or the browser kept no cookie. Try again.",
    ),
    "no_address": Text(
        "登录服务没有提供经过验证的邮箱地址。请联系管理员。",
        "The sign-in service gave no verified email address. Tell the administrator.",
    ),
    "provider": Text(
        "无法连接登录服务，或它不接受看板的设置。请联系管理员：详情见启动看板的窗口。",
        "The sign-in service is out of reach, or does not accept the dashboard's settings. "
        "Tell the administrator: the window that started the dashboard has the details.",
    ),
}
_REFUSALS = {"access_denied": "denied", "mismatching_state": "expired"}

log = logging.getLogger(__name__)


class SignIn:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.routes = [
            Route(SIGN_IN, self.begin),
            Route(CALLBACK, self.finish),
            Route(SIGN_OUT, self.sign_out, methods=["POST"]),
        ]
        self._id_tokens: dict[str, str] = {}  # some providers sign out only with one; never stored

    async def begin(self, request: Request) -> Response:
        page = URL(request.headers.get("referer", "/")).remove_query_params(FAILED)
        request.session["page"] = f"/{page.path.lstrip('/')}?{page.query}".rstrip("?")
        try:
            return await self._client().authorize_redirect(request, self.site.auth()["redirect_uri"])
        except Exception as error:
            return self._failed(request, error)

    async def finish(self, request: Request) -> Response:
        if not request.query_params.keys() & {"code", "error"}:  # back from signing out
            return self._back(request)
        try:
            token = await self._client().authorize_access_token(request)
            claims = token.get("userinfo", {})
            email = claims.get("email")
            if not (email and isinstance(email, str)) or claims.get("email_verified") in (False, "false"):
                return self._back(request, "no_address")
            await run_in_threadpool(activity.record, self.site.home, email.lower(), "sign_in")
            cookie = await run_in_threadpool(sessions.begin, self.site, email)
        except Exception as error:
            return self._failed(request, error)
        self._id_tokens[email.lower()] = token["id_token"]
        response = self._back(request)
        response.set_cookie(sessions.COOKIE, cookie, sessions.LIFETIME, httponly=True)
        return response

    async def sign_out(self, request: Request) -> Response:
        response = self._back(request)
        token = request.cookies.get(sessions.COOKIE, "")
        if email := await run_in_threadpool(sessions.email_of, self.site, token):
            await run_in_threadpool(sessions.end_all, self.site, email)
            await run_in_threadpool(activity.record, self.site.home, email.lower(), "sign_out")
            try:
                response = await self._leave_provider(self._id_tokens.pop(email.lower(), None)) or response
            except Exception as error:
                log.warning("Signing out at the provider failed: %r", error)
        response.delete_cookie(sessions.COOKIE)
        return response

    async def _leave_provider(self, id_token: str | None) -> Response | None:
        client, auth = self._client(), self.site.auth()
        if not (await client.load_server_metadata()).get("end_session_endpoint"):
            return None
        leaving = await client.create_logout_url(auth["redirect_uri"], id_token, client_id=auth["client_id"])
        return RedirectResponse(leaving["url"], 303)

    def _client(self) -> Any:
        from authlib.integrations.starlette_client import OAuth  # slow, and most dashboards have no sign-in

        auth = self.site.auth()
        asked = {"scope": "openid email profile", "prompt": "select_account", "code_challenge_method": "S256"}
        return OAuth().register(
            "provider",
            **{key: auth[key] for key in ("client_id", "client_secret", "server_metadata_url")},
            client_kwargs=asked | auth.get("client_kwargs", {}),
        )

    def _failed(self, request: Request, error: Exception) -> Response:
        """The network, the provider and its tokens each have errors of their own, and all end here."""
        log.warning("Sign-in failed: %r", error)
        return self._back(request, _REFUSALS.get(getattr(error, "error", ""), "provider"))

    def _back(self, request: Request, failure: str | None = None) -> Response:
        """To the page on which sign-in began, always under our own address."""
        page = URL(f"{self.site.origin}{request.session.pop('page', '/')}")
        return RedirectResponse(page.include_query_params(**{FAILED: failure}) if failure else page, 303)
