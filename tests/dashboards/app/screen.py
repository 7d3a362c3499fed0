"""The dashboard under AppTest, read as a person would read it."""

import json

from lxml import html
from plotly.graph_objects import Figure
from streamlit.testing.v1 import AppTest

from dashboards.app import parts
from dashboards.app.site import Site


def _script(site):
    from dashboards.app.main import main

    main(site)


class Screen:
    def __init__(self, home, page="overview", lang="en", user=None, locale=None, url=None, **query):
        """With `user`, the claims of a sign-in, the site asks for one."""
        site = Site(home, lang, None if user is None else "http://127.0.0.1:8501")
        self.app = AppTest.from_function(_script, args=[site], default_timeout=300)
        self.app.user, self.app.context = user or {}, {"locale": locale} if locale else {}
        self.app.query_params.update(url or query)
        self.run()
        if page != "overview":
            self.open(page)

    def run(self):
        self.downloads = {}
        drawn = parts.download

        def download(label, name, write, key, primary=False):
            self.downloads[key] = name, write
            drawn(label, name, write, key, primary)

        parts.download = download  # AppTest cannot click these; the browser tests do
        try:
            self.app.run()
        finally:
            parts.download = drawn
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

    def save(self, key, folder):
        name, write = self.downloads[key]
        write(folder / name)
        return folder / name

    @property
    def markup(self):
        def walk(node):
            if node.type == "html":
                yield node.proto.body
            elif node.type == "bidi_component":
                yield json.loads(node.proto.json)
            for child in getattr(node, "children", {}).values():
                yield from walk(child)

        return html.fromstring(f"<div>{''.join(walk(self.app._tree))}</div>")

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

        def walk(node):
            yield str(getattr(node, "proto", ""))
            for child in getattr(node, "children", {}).values():
                yield from walk(child)

        return "\n".join([*walk(self.app._tree), self.text, *(c.to_json() for c in self.charts.values())])
