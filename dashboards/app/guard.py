"""What every request passes through before Streamlit sees it."""

from starlette.datastructures import URL, Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dashboards.app.site import is_loopback

RESPONSE_HEADERS = {
    # The browser itself then refuses to load anything from, or send anything to, another host.
    "Content-Security-Policy": "default-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Answers only under the dashboard's own names, and only to its own pages.

    Streamlit checks the Host of sockets alone, trusts pages from any other port of this computer, and asks
    a service on the internet for its own address whenever a page from elsewhere calls.
    """

    def __init__(self, app: ASGIApp, origin: str | None) -> None:
        self.app, self.origin = app, origin

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(RESPONSE_HEADERS)
                # Behind a proxy only the public address says that the browser uses HTTPS.
                if self.origin and self.origin.startswith("https:"):
                    message["headers"] = [
                        (name, value + b"; Secure" if name == b"set-cookie" else value)
                        for name, value in headers.raw
                    ]
            await send(message)

        if scope["type"] == "lifespan" or self.admits(Headers(scope=scope)):
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse("地址不符 Wrong address", 403)(scope, receive, send)

    def admits(self, headers: Headers) -> bool:
        host = headers.get("host", "")
        try:
            name = URL(f"//{host}").hostname or ""
        except ValueError:
            return False
        known = is_loopback(name) or (self.origin is not None and name == URL(self.origin).hostname)
        return known and headers.get("origin") in (None, self.origin, f"http://{host}", f"https://{host}")
