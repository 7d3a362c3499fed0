"""Starting the dashboard's server."""

import gc
import logging
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dashboards import theme
from dashboards.app.site import Site, is_loopback, open_site
from dashboards.app.uploads import MAX_FILE_MB, sweep
from dashboards.charts import FONTS
from segmentation.text import Language, Text, UserError

CANNOT_LISTEN = Text(
    "无法使用 {host} 的 {port} 端口（{reason}）。如果看板已在运行，直接在浏览器中打开它；"
    "否则请用 --port 换一个端口。",
    "Cannot listen on port {port} of {host} ({reason}). If the dashboard is already running, open it in "
    "your browser; otherwise choose another port with --port.",
)

# Given as flags, these win over any config.toml and any STREAMLIT_ variable of the user's.
SAFETY = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "client.showSidebarNavigation": True,
    "global.developmentMode": False,
    "global.disableWidgetStateDuplicationWarning": True,
    "logger.level": "warning",
    "logger.enableRich": False,  # its tracebacks can show local values
    "logger.hideWelcomeMessage": True,
    "server.headless": True,  # no question at first run, and no writing outside the home folder
    "server.baseUrlPath": "",
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.enableStaticServing": False,
    "server.enableAgentApi": False,
    "server.scriptHealthCheckEnabled": False,
    "server.trustedUserHeaders": {},  # or a request could name its own user
    "server.fileWatcherType": "none",
    "server.maxUploadSize": MAX_FILE_MB,
    "secrets.files": [],  # with [auth] at hand, Streamlit would offer a second way to sign in
    "runner.postScriptGC": False,  # a full collection after every click holds up everybody's next one
}
THEME = {
    "theme.base": "light",
    "theme.primaryColor": theme.ACCENT,
    "theme.textColor": theme.INK,
    "theme.backgroundColor": "#FFFFFF",
    "theme.secondaryBackgroundColor": theme.PAPER,
    "theme.borderColor": theme.RULE,
    "theme.grayTextColor": theme.MUTED,
    "theme.grayBackgroundColor": theme.PAPER,
    "theme.font": FONTS,
    "theme.headingFont": FONTS,
    "theme.baseFontSize": 15,
    "theme.baseRadius": "6px",
    "theme.showWidgetBorder": True,
    "theme.metricValueFontSize": "1.9rem",
    "theme.metricValueFontWeight": 600,
    "theme.sidebar.backgroundColor": "#FFFFFF",
    "theme.sidebar.secondaryBackgroundColor": theme.PAPER,
    "theme.showSidebarBorder": True,
}


def serve(
    home: Path | str,
    port: int = 8501,
    lang: Language | None = None,
    open_browser: bool = True,
    host: str = "127.0.0.1",
    ready: Callable[[str], None] = print,
) -> None:
    """Serve the runs in `home` until Ctrl-C. `ready` is given the address once the server listens."""
    site = open_site(Path(home).resolve(), host, lang)
    _check_port(host, port)
    sweep(site.home)
    url = site.origin or f"http://{f'[{host}]' if ':' in host else host}:{port}"

    import streamlit as st
    from starlette.middleware import Middleware

    from dashboards.app.guard import Guard
    from dashboards.app.main import main, unexpected
    from dashboards.app.routes import Routes
    from dashboards.app.state import warm_up

    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[None]:
        ready(url)
        threading.Thread(target=warm_up, args=[site.home], daemon=True).start()
        if open_browser and is_loopback(host):
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        yield

    logging.getLogger("uvicorn.error").addFilter(lambda record: record.levelno >= logging.WARNING)
    app = st.App(
        partial(main, site),
        lifespan=lifespan,
        middleware=[Middleware(Guard, origin=site.origin), Middleware(Routes, site=site)],
        on_script_error=unexpected,
    )
    gc.freeze()  # the libraries' objects stay for good, and looking through them would stall a page
    with suppress(KeyboardInterrupt):
        app.run(config=streamlit_options(site, host, port))


def streamlit_options(site: Site, host: str, port: int) -> dict[str, Any]:
    public = [site.origin] if site.origin else []
    options = {
        "server.address": host,
        "server.port": port,
        "server.allowedHosts": ["localhost", "127.0.0.1", host, *(urlsplit(o).hostname for o in public)],
        "server.corsAllowedOrigins": public,
    }
    if not site.origin:  # a shared server may be given a certificate in Streamlit's own way
        options |= {"server.sslCertFile": "", "server.sslKeyFile": ""}
    return SAFETY | THEME | options


def _check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise UserError(CANNOT_LISTEN.format(host=host, port=port, reason=reason)) from None
