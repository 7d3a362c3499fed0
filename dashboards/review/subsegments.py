"""A segment's sub-segments as tables, and whether they are real."""

import pandas as pd

from dashboards.review.tables import Entry, Figure, Table
from dashboards.wording import SEGMENT_COLUMNS
from etl.periods import period_label
from etl.report import Report, own_figures
from etl.report.filters import OWN_TITLES
from segmentation.attributes import attribute
from segmentation.splitting import STEADY, Part, Split
from segmentation.text import Text, joined, same


def verdict(split: Split) -> Text:
    real = [key for key, part in split.parts.items() if part.is_real]
    if not real:
        return Text(
            "没有发现真实的结构：这些客户连成一片，下面只是把他们切成几份。可以用来分工，但不是不同类型的客户。",
            "There is no real structure here: these customers form one crowd, and the parts below are "
            "slices of it. They may serve to share out work, but they are not different kinds of customer.",
        )
    text = Text(
        "{real} 是真实存在的群体：与其他部分之间有明显的间隔，且重抽样下稳定。",
        "Real groups, apart from the rest and stable under resampling: {real}.",
    )
    rest = Text("其余只是把连成一片的客户切开。", " The others are slices of one crowd.")
    return text.format(real=joined(map(same, real))) + (rest if len(real) < len(split.parts) else same(""))


def tables(report: Report, number: int, split: Split) -> list[Table]:
    table, value = own_figures.parts(report, number, split), report.value
    figures = [
        "customers",
        "customers_share",
        f"{value}_share",
        "assets_median",
        "trades_mean",
        f"{value}_mean",
    ]
    titles = {key: same(f"{key} ") + part.name for key, part in split.parts.items()}
    sizes: list[list[Entry]] = [
        [
            titles.get(key, Text("整个客群", "The whole segment")),
            *(Figure(row[f], SEGMENT_COLUMNS[f].kind) for f in figures),
        ]
        for key, row in table.iterrows()
    ]
    reasons: list[list[Entry]] = [
        [same(key), _traits(part, table.loc[key], table.loc[""]), _rule(part), _stability(part)]
        for key, part in split.parts.items()
    ]
    title = Text("“{name}”的子客群", "Sub-segments of '{name}'").format(name=report.names[number])
    about = Text(
        "名称、规则和稳定性是在{month}按全部客户测算的。稳定性是重抽样后与自身的平均重合度，1 为不变。",
        "Names, rules and stability were measured on the whole book in {month}. Stability is a part's mean "
        "overlap with itself over refits on resamples; 1 is unchanged.",
    ).format(month=period_label(split.period))
    headers = [
        OWN_TITLES["subsegment"],
        Text("中位数（整个客群）", "Medians (and the whole segment's)"),
        Text("近似规则", "A short rule"),
        Text("稳定性", "Stability"),
    ]
    return [
        Table(
            f"parts_{number}",
            title,
            verdict(split),
            [headers[0], *(SEGMENT_COLUMNS[f].title for f in figures)],
            sizes,
            total=True,
        ),
        Table(
            f"reasons_{number}",
            Text("它们有何不同", "What sets them apart"),
            about,
            headers,
            reasons,
            is_prose=True,
        ),
    ]


def _traits(part: Part, own: pd.Series, whole: pd.Series) -> Text:
    said = Text("{title} {own}（{whole}）", "{title} {own} ({whole})")
    traits = [
        said.format(
            title=(a := attribute(name)).title,
            own=a.figure(own[f"{name}_median"]),
            whole=a.figure(whole[f"{name}_median"]),
        )
        for name in list(part.leads)[:3]
        if f"{name}_median" in own
    ]
    return (
        joined(traits, Text("；", "; ")) if traits else Text("都接近整个客群", "All near the whole segment's")
    )


def _rule(part: Part) -> Text:
    fit = Text("（准确 {p:.0%}，覆盖 {r:.0%}）", " ({p:.0%} right, finds {r:.0%})")
    return part.rule.text + (
        fit.format(p=part.rule.precision, r=part.rule.recall) if part.rule.conditions else same("")
    )


def _stability(part: Part) -> Text:
    if part.stability < STEADY:
        words = Text("，不稳定", ", unstable")
    else:
        words = (
            Text("，自成一群", ", and apart")
            if part.is_apart
            else Text("，但与其他部分相连", ", but not apart")
        )
    return same(f"{part.stability:.2f}") + words
