"""The dashboard under AppTest, read as a person would read it."""

import json
from unittest import mock
from urllib.parse import unquote

import streamlit as st
from lxml import html
from plotly.graph_objects import Figure
from starlette.testclient import TestClient
from streamlit.testing.v1 import AppTest

from dashboards.app.access import sessions
from dashboards.app.routes import Routes
from dashboards.app.site import Site
from tests.dashboards.app.accounts import write_secrets


def _script(site):
    from dashboards.app.main import main

    main(site)


class Screen:
    def __init__(self, home, page="overview", lang="en", user=None, locale=None, url=None, **query):
        """With `user`, an email address that has signed in or "" for none, the site asks for sign-in."""
        self.site, self.cookies = Site(home, lang, None if user is None else "http://127.0.0.1:8501"), {}
        if user is not None and not (home / "secrets.toml").exists():
            write_secrets(home)
        if user:
            self.cookies[sessions.COOKIE] = sessions.begin(self.site, user)
        self.app = AppTest.from_function(_script, args=[self.site], default_timeout=300)
        self.app.context = {"locale": locale} if locale else {}
        self.app.query_params.update(url or query)
        self.run()
        if page != "overview":
            self.open(page)

    def run(self):
        with mock.patch.object(type(st.context), "cookies", self.cookies):  # AppTest has no cookies
            self.app.run()
        assert not self.app.exception, self.app.exception[0].stack_trace
        return self

    @property
    def pages(self):
        return list(self.app.session_state["pages"]) if "pages" in self.app.session_state else []

    def open(self, page):
        from streamlit.util import calc_hash

        self.app._page_hash = calc_hash(page)  # switch_page takes only pages that are files
        return self.run()

    def tab(self, label):
        state = self.app.session_state
        state[next(key for key in state.keys() if "_section~" in key)] = label  # noqa: SIM118
        return self.run()

    def widget(self, key):
        kinds = (
            "selectbox",
            "multiselect",
            "segmented_control",
            "toggle",
            "text_input",
            "number_input",
            "checkbox",
        )
        found = [w for kind in kinds for w in self.app.get(kind) if (w.key or "").split("~")[0] == key]
        assert len(found) == 1, f"{key}: {len(found)} widgets"
        return found[0]

    def set(self, **values):
        for key, value in values.items():
            self.widget(key).set_value(value)
        return self.run()

    def state(self, **values):
        """What a click in a table would do."""
        for key, value in values.items():
            self.app.session_state[key] = value
        return self.run()

    def click(self, key):
        self.app.button(key=key).click()
        return self.run()

    def wait(self, job):
        job.wait()
        return self.run()

    def _nodes(self):
        def walk(node):
            yield node
            for child in getattr(node, "children", {}).values():
                yield from walk(child)

        return walk(self.app._tree)

    def _components(self, name):
        """The data of each, by key."""
        found = (node.proto for node in self._nodes() if node.type == "bidi_component")
        return {c.id.rpartition("-")[2]: json.loads(c.json) for c in found if c.component_name == name}

    @property
    def downloads(self):
        return {key: data["order"] for key, data in self._components("antseg_download").items()}

    @property
    def link(self):
        """The page's own choices in its address."""
        return {k: v for k, v in self._components("antseg_link")["address"]["choices"].items() if v}

    def post(self, order):
        """What a download button does."""
        return TestClient(Routes(None, self.site), cookies=self.cookies).post("/download", content=order)

    def save(self, key, folder):
        answer = self.post(self.downloads[key])
        assert answer.status_code == 200, answer.text
        path = folder / unquote(answer.headers["Content-Disposition"].partition("''")[2])
        path.write_bytes(answer.content)
        return path

    @property
    def markup(self):
        def own(node):
            if node.type == "bidi_component" and node.proto.component_name == "antseg_table":
                return json.loads(node.proto.json)
            return node.proto.body if node.type == "html" else ""

        return html.fromstring(f"<div>{''.join(map(own, self._nodes()))}</div>")

    @property
    def text(self):
        return "\n".join(self.markup.xpath("//text()[not(parent::style)]"))

    def notices(self, tone=""):
        return [n.text_content() for n in self.markup.find_class("notice") if tone in n.get("class")]

    @property
    def metrics(self):
        return {metric.label: metric.value for metric in self.app.metric}

    @property
    def tables(self):
        """Each table, as a dict for each row."""
        return [
            [dict(zip(head, cells, strict=True)) for cells in body]
            for head, *body in (
                [[cell.text_content() for cell in row] for row in table.iter("tr")]
                for table in self.markup.iter("table")
            )
        ]

    @property
    def charts(self):
        """By key. Building them anew makes the checks that the dashboard skips."""
        return {
            chart.proto.id.rpartition("-")[2]: Figure(json.loads(chart.proto.spec))
            for chart in self.app.get("plotly_chart")
        }

    @property
    def everything(self):
        """All that is sent to the browser."""
        protos = (str(getattr(node, "proto", "")) for node in self._nodes())
        return "\n".join([*protos, self.text, *(chart.to_json() for chart in self.charts.values())])
