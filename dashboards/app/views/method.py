"""How the segments were found, and how other methods would do. All of it is about the whole book."""

from functools import partial

import streamlit as st

from dashboards import notes
from dashboards.app import parts, tables
from dashboards.app.jobs import Job, follow
from dashboards.app.language import language, say, tr
from dashboards.app.state import View, cached
from dashboards.charts import method as charts
from etl.report import Report, chart_data
from etl.store import Store
from segmentation.methods import METHODS
from segmentation.text import Text, joined, same

SECTIONS = {
    "ants": Text("蚂蚁如何聚类", "The ants at work"),
    "representatives": Text("代表点与属性", "Representatives and attributes"),
    "number": Text("分几个客群", "How many segments"),
    "compare": Text("方法比较", "Compare methods"),
}
FIRST_COMPARED = ("lf", "k-means", "ward")  # beside the one in use: other ants, and the two best known
WAIT = Text("正在计算，首次打开可能需要半分钟…", "Working. The first time, this can take half a minute...")


def show(view: View) -> None:
    report = view.unfiltered
    parts.heading(Text("方法", "Method"), view.whole_scope)
    section, tab = parts.sections("method_section", SECTIONS)
    with tab:
        {"ants": _ants, "representatives": _representatives, "number": _number, "compare": _compare}[section](
            report
        )
    parts.note(notes.origin(report), *report.model.notes, notes.drift(report.run))


def _ants(report: Report) -> None:
    lang = language()
    with st.spinner(say(WAIT)):
        history, segments = cached(chart_data.ants_at_work, report)
    left, right = st.columns([7, 3])
    about = Text(
        "本月客户浓缩成 {count} 个对象，由一个蚁群重新分拣。颜色是对象所属的客群，蚂蚁并不知道。",
        "This month's customers, condensed into {count} objects and sorted afresh by one colony. "
        "Colours are their segments, which the ants do not know.",
    ).format(count=len(segments))
    with left, parts.card(Text("网格上的蚁群（GCBP）", "Ants on the grid (GCBP)"), about):
        parts.chart(charts.ants(history, segments, report.names, lang), "ants")
    with right, parts.card(Text("发生了什么", "What happens")):
        for step in (
            Text("1. 对象随机撒在网格上。", "1. Objects are scattered at random."),
            Text(
                "2. 蚂蚁拾起与四邻不像的对象，放到相似的对象旁边，并顺着信息素走向已有的堆。",
                "2. An ant picks up an object that is unlike its neighbours and drops it among similar ones. "
                "Pheromone leads it to the heaps.",
            ),
            Text(
                "3. 各堆的中心成为代表点，PCBP 再把它们归并成客群。",
                "3. The heaps' centres become representatives, which PCBP gathers into segments.",
            ),
        ):
            parts.paragraph(step)
        parts.chart(charts.global_fit(history, lang), "global_fit")
        parts.note(
            Text(
                "对象与四邻越相似，全局适应度越高。",
                "Global fit rises as objects come to resemble their neighbours.",
            )
        )


def _representatives(report: Report) -> None:
    lang = language()
    with st.spinner(say(WAIT)):
        table, groups = (
            cached(chart_data.representatives, report),
            cached(chart_data.attribute_groups, report),
        )
    about = Text(
        "每列是一个代表点，上方色块是它所在的客群。蚂蚁找出一条经过所有代表点的短路线，使相似的排在一起。",
        "Each column is a representative, under its segment's colour. "
        "Ants found a short tour through them all, so that like stands beside like.",
    )
    if not report.model.representatives:
        about = Text(
            "这种方法没有代表点，图中每列是一个客群的中心。",
            "This method has none, so each column is a segment's centre.",
        )
    with parts.card(Text("代表点", "Representatives"), about):
        parts.chart(charts.representatives(table, report.names, lang), "representatives")
    with parts.card(Text("哪些属性说的是同一件事", "Which attributes say the same thing")):
        parts.paragraph(*groups.sentences)
        parts.chart(charts.correlation(groups, lang), "correlation")


def _number(report: Report) -> None:
    model = report.model
    with st.spinner(say(WAIT)):
        evidence = cached(chart_data.evidence, report)
    used = len(model.numbers)
    measures = [measure for measure in charts.EVIDENCE if evidence and measure in evidence[0]]
    about = Text(
        "如果再多分一个客群，误差不再明显下降，而且只是把一群相连的客户从中切开，这个客群数的得分就高。",
        "A number scores high when one more segment would gain little, and would only cut through a crowd.",
    )
    if measures == ["score"]:
        about = Text("得分是轮廓系数，越高越好。", "The score is the silhouette; higher is better.")
    with parts.card(Text("客群数的依据", "The evidence for the number"), about):
        best = next((row["k"] for row in evidence if row["chosen"]), None)
        if best is None:
            parts.notice(Text("客户太少，无从比较。", "There are too few customers to tell."))
        elif model.evidence:
            parts.notice(
                Text(f"{used} 个客群是据此自动选定的。", f"{used} segments were chosen from this evidence.")
            )
        else:
            parts.notice(
                Text(
                    f"现用 {used} 个客群。按默认方法在本月客户的样本上自动选择，结果是 {best} 个。",
                    f"{used} segments are in use. Left to choose on a sample of this month, "
                    f"the default method takes {best}.",
                )
            )
        for place, measure in zip(st.columns(len(measures) or 1), measures, strict=False):
            with place:
                parts.chart(charts.evidence(evidence, measure, used, language()), f"evidence_{measure}")
    with parts.card(Text("各客群是否可靠", "How far each segment can be trusted")):
        quality = model.quality
        rows = sorted(zip(model.numbers, quality.stability, quality.segment_separation, strict=True))
        tables.table(
            [
                Text("客群", "Segment"),
                Text("重抽样下的稳定性（1 为不变）", "Stability under resampling (1 unchanged)"),
                Text("分离度（0 为相连，1 为远离）", "Separation (0 touching, 1 far apart)"),
            ],
            (
                [
                    parts.badge(n, report.names[n]),
                    *(tables.Cell(f"{score:.2f}", "figure") for score in scores),
                ]
                for n, *scores in rows
            ),
        )


def _compare(report: Report) -> None:
    settings = report.model.settings
    offered = {
        name: say(method.title)
        for name, method in METHODS.items()
        if method.installed and (settings.categories or not method.categorical)
    }
    usual = dict.fromkeys([settings.method, *FIRST_COMPARED])
    about = Text(
        "各方法处理同一批客户（最多 {count:,} 位），缩放、权重和要求的客群数都相同。结果不会保存。",
        "Each method gets the same customers (up to {count:,}), scaling, weights and number of segments. "
        "Nothing is stored.",
    ).format(count=chart_data.SAMPLE)
    run, job = st.session_state.get("comparison", (None, None))
    with parts.card(Text("在本月客户上比较", "On this month's customers"), about):
        chosen = st.multiselect(
            tr("方法", "Methods"),
            list(offered),
            [name for name in usual if name in offered],
            format_func=offered.__getitem__,
            placeholder=tr("请选择", "Choose some"),
            select_all=False,
            wrap=True,
            key=f"compared_{language()}",
        )
        busy = job is not None and job.running
        if st.button(tr("开始比较", "Compare"), type="primary", disabled=busy or not chosen, key="compare"):
            call = partial(chart_data.compare, Store(report.store.home), report.run, chosen)
            st.session_state["comparison"] = report.run.id, Job(call)
            st.rerun()
        if job is None or not (busy or run == report.run.id) or not follow(job, "comparison"):
            return
        comparison = job.result
        rows = (
            [offered.get(name, same(name)), *(tables.Cell(f, "figure") for f in figures)]
            for name, *figures in comparison.rows
        )
        tables.table(comparison.headers, rows)
        for lines in (comparison.legend, comparison.notes):
            parts.note(joined(lines, same("\n")))
