"""Download buttons. Each carries its whole order, so it works as long as the page is open."""

from pathlib import Path
from typing import Any

import streamlit as st

from dashboards.app.downloads.delivery import PATH, REFUSED
from dashboards.app.downloads.orders import Order
from dashboards.app.language import language, tr
from dashboards.app.state import View

EXCEL_ROWS = 1_048_575
_SCRIPT = (Path(__file__).parents[1] / "assets" / "download.js").read_text(encoding="utf-8")


def order(kind: Any, view: View | None = None, **options: Any) -> Order:
    """With a `view`, for its month, filters and names."""
    if view:
        options |= {"period": view.report.run.period, "filters": view.report.filters, "names": view.names}
    return Order(kind=kind, lang=language(), **options)


def download(label: str, order: Order, key: str, primary: bool = False) -> None:
    data = {
        "label": label,
        "primary": primary,
        "order": order.model_dump_json(exclude_defaults=True),
        "path": PATH,
        "refused": REFUSED,
        "failed": tr(
            "下载失败。请确认看板仍在运行，然后重试。", "The download failed. Is the dashboard running?"
        ),
    }
    html = '<div class="download"><button type="button"></button><p role="alert"></p></div>'
    mount = st.components.v2.component("antseg_download", html=html, js=_SCRIPT, isolate_styles=False)
    mount(key=key, data=data, width="content")


def export(order: Order, count: int, key: str) -> None:
    """A table of `count` rows, for Excel or as CSV."""
    if count <= EXCEL_ROWS:
        download("Excel", order, f"{key}_xlsx")
    download("CSV", order.model_copy(update={"ending": "csv"}), f"{key}_csv")
