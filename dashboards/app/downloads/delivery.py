"""Answering a download button."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from dashboards.app.access import activity
from dashboards.app.access.visitors import Stranger, identify
from dashboards.app.downloads.orders import Order, write
from dashboards.app.site import Site
from dashboards.app.state import open_store
from segmentation.text import UserError

PATH = "/download"
LARGEST_ORDER = 2**20
REFUSED = 403  # the button shows such an answer's words


async def deliver(site: Site, request: Request) -> Response:
    try:
        if not 0 < int(request.headers.get("content-length", 0)) <= LARGEST_ORDER:
            return Response(status_code=400)
        order = Order.model_validate_json(await request.body())
    except ValidationError:
        return Response(status_code=400)
    try:
        return await run_in_threadpool(_answer, site, request.cookies, order)
    except UserError as error:
        return PlainTextResponse(error.message(order.lang), REFUSED)


def _answer(site: Site, cookies: Mapping[str, str], order: Order) -> Response:
    visitor = identify(site, cookies)
    with tempfile.TemporaryDirectory() as folder:
        try:
            if isinstance(visitor, Stranger):
                raise UserError(visitor.reason)
            path = write(order, visitor, open_store(site.home), Path(folder))
        except UserError:
            if visitor.email:
                activity.record(site.home, visitor.email, "export_refused", order.kind)
            raise
        if identify(site, cookies) != visitor:  # a long list takes a minute to write
            return _answer(site, cookies, order)
        activity.record(site.home, visitor.email, "export", path.name)
        headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(path.name)}"}
        return Response(
            path.read_bytes(), 200, headers | {"Cache-Control": "no-store"}, "application/octet-stream"
        )
