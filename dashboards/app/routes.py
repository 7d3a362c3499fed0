"""The addresses that the dashboard answers itself: downloads, and signing in and out."""

import secrets
from functools import partial

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from dashboards.app.access.oidc import SignIn
from dashboards.app.access.visitors import Stranger, identify
from dashboards.app.downloads import delivery
from dashboards.app.site import Site

TIME_TO_SIGN_IN = 3600


class Routes:
    """Stands before Streamlit, whose own session cookie would otherwise take in a sign-in's state."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self.streamlit, self.site = app, site
        routes = [Route(delivery.PATH, partial(delivery.deliver, site), methods=["POST"])]
        routes += SignIn(site).routes if site.origin else []
        state = Middleware(SessionMiddleware, secrets.token_hex(32), "antseg_signing_in", TIME_TO_SIGN_IN)
        self.own, self.paths = Starlette(routes=routes, middleware=[state]), {route.path for route in routes}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.streamlit
        if scope["type"] == "http" and scope["path"] in self.paths:
            app = self.own
        elif scope.get("method") == "PUT":  # an upload
            visitor = await run_in_threadpool(identify, self.site, Request(scope).cookies)
            if isinstance(visitor, Stranger):
                app = PlainTextResponse(visitor.reason.en, 403)
        await app(scope, receive, send)
