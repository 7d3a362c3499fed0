"""The firm's own view as tables: revenue by kind, tiers, extra columns and lists."""

from collections.abc import Iterable

from dashboards import theme
from dashboards.review.headlines import dated
from dashboards.review.tables import Entry, Figure, Segment, Table, listed
from dashboards.wording import SEGMENT_COLUMNS, UNKNOWN, WHOLE_BOOK_NAME, Column, column_named
from etl.report import Report, own_figures, own_lists
from etl.report.filters import OWN_TITLES
from etl.report.spans import window_label
from segmentation.attributes import attribute, plain_number
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.settings import Condition
from segmentation.status import CLOSED
from segmentation.text import Text, joined, same, yuan

MOST_GROUPS = 12  # of one column, in a profile
COMMONEST = 3
NO_TIER = Text("未达最低等级", "Below every tier")
UNDERRATED = Text("被等级低估的客户", "Customers whom the tiers underrate")
SIGNS = {
    "=": Text("是", "is"),
    "!=": Text("不是", "is not"),
    "<": same("<"),
    "<=": same("≤"),
    ">": same(">"),
    ">=": same("≥"),
    "in": Text("属于", "is one of"),
    "not in": Text("不属于", "is none of"),
}


def revenue(report: Report) -> list[Table]:
    if not report.own.has_revenue:
        return []
    found = own_figures.revenue_by_kind(report)
    columns = {name: Column(attribute(name).title, "money") for name in found}
    columns |= {name: SEGMENT_COLUMNS[name] for name in ("revenue_share", "revenue_mean")}
    found = found.join(report.table[["revenue_share", "revenue_mean"]]).reset_index()
    title = dated(Text("各客群的创收构成", "Each segment's revenue, by kind"), window_label(report.run))
    return [listed("revenue", title, None, found, columns, total=True)]


def tiers(report: Report) -> list[Table]:
    """Crossed with the segments."""
    if not report.own.tiers:
        return []
    cut, value = report.cut("tier"), report.value
    figures = ["customers", "customers_share", "assets_share", value, f"{value}_share"]
    numbers = [number for number in report.segments if number != CLOSED]
    blank = NO_TIER + Text("或已销户", ", or closed")
    sizes: list[list[Entry]] = []
    crossed: list[list[Entry]] = []
    for name, row in cut.iloc[::-1].sort_index(key=lambda names: names == "", kind="stable").iterrows():
        tier = report.own.tiers.get(name)
        title = same(name) if tier else blank if row["customers"] else Text("已销户", "Closed accounts")
        least = Figure(tier.least if tier else float("nan"), "money")
        sizes.append([title, least, *(Figure(row[f], SEGMENT_COLUMNS[f].kind) for f in figures)])
        if row["customers"]:
            crossed.append(
                [title if tier else NO_TIER, *(Figure(row[number], "count") for number in numbers)]
            )
    whole = report.table.loc[WHOLE_BOOK]
    sizes.append([WHOLE_BOOK_NAME, same(""), *(Figure(whole[f], SEGMENT_COLUMNS[f].kind) for f in figures)])
    headers = [
        OWN_TITLES["tier"],
        Text("资产不低于", "Assets from"),
        *(SEGMENT_COLUMNS[f].title for f in figures),
    ]
    names = [same(theme.prefix(number)) + report.names[number] for number in numbers]
    return [
        Table(
            "tiers",
            dated(Text("客户等级", "Tiers"), window_label(report.run)),
            None,
            headers,
            sizes,
            total=True,
        ),
        Table(
            "tiers_by_segment",
            Text("各等级在各客群的客户数", "Each tier's customers, by segment"),
            None,
            [OWN_TITLES["tier"], *names],
            crossed,
        ),
    ]


def about_underrated(report: Report) -> Text:
    words = Text(
        "他们贡献的佣金不低于更高一档客户的中位数。各档的中位数（按全部客户）：",
        "Each pays at least the median commission of a higher tier. The medians, over the whole book: ",
    )
    medians = (
        same(f"{name} ") + yuan(tier.typical_revenue)
        for name, tier in report.own.tiers.items()
        if tier.typical_revenue is not None
    )
    return report.valued(words) + joined(medians) + Text("。", ".")


def profiles(report: Report) -> list[Table]:
    """Every segment, by each extra column."""
    found = []
    for name in (name for name in report.groups if name in report.own.extras):
        shares = own_figures.shares(report, name)
        if is_cut := len(shares) > MOST_GROUPS:
            shares = shares.nlargest(MOST_GROUPS, WHOLE_BOOK)
        rows: list[list[Entry]] = [
            [Segment(number), *(Figure(s, "share") for s in shares[number])] for number in shares
        ]
        headers = [Text("客群", "Segment"), *(same(group) if group else UNKNOWN for group in shares.index)]
        if name in report.own.numbers:
            medians = own_figures.medians(report, name)
            headers.append(Text("中位数", "Median"))
            rows = [
                [*row, Figure(medians[number], "plain")] for row, number in zip(rows, shares, strict=True)
            ]
        about = (
            Text(f"只列出最常见的 {MOST_GROUPS} 个值。", f"The {MOST_GROUPS} commonest values.")
            if is_cut
            else None
        )
        found.append(Table(f"profile_{name}", same(name), about, headers, rows, total=True))
    return found


def profile_of(report: Report, number: int) -> list[Table]:
    """One segment's commonest groups of each own column, beside the book's shares of them."""
    rows: list[list[Entry]] = []
    for name in (name for name in report.groups if name != "subsegment"):
        shares = own_figures.shares(report, name)
        shares = shares[shares[number] > 0].nlargest(COMMONEST, number)
        said = Text("{group}：{own:.0%}（全体 {book:.0%}）", "{group}: {own:.0%} ({book:.0%} of all)")
        cells = [
            said.format(group=group or UNKNOWN, own=row[number], book=row[WHOLE_BOOK])
            for group, row in shares.iterrows()
        ]
        medians = same("")
        if name in report.own.numbers:
            own, book = map(attribute(name).figure, own_figures.medians(report, name)[[number, WHOLE_BOOK]])
            medians = Text("{own}（全体 {book}）", "{own} ({book} for all)").format(own=own, book=book)
        rows.append([column_named(name).title, medians, *cells, *[same("")] * (COMMONEST - len(cells))])
    headers = [
        same(""),
        Text("中位数", "Median"),
        Text("最常见", "Commonest"),
        Text("其次", "Next"),
        same(""),
    ]
    return (
        [Table("own_profile", Text("本公司的属性", "By your own columns"), None, headers, rows)]
        if rows
        else []
    )


def lists(report: Report) -> list[Table]:
    if not report.own.lists:
        return []
    totals, value = own_lists.totals(report), report.value
    columns = {
        "customers": SEGMENT_COLUMNS["customers"],
        "fresh": Column(Text("较上月新增", "New since last month"), "count"),
        **{name: SEGMENT_COLUMNS[name] for name in ("assets", value)},
    }
    rows: list[list[Entry]] = [
        [
            same(name),
            conditions(own.where),
            *(Figure(totals.loc[name, key], column.kind) for key, column in columns.items()),
            Text("是", "Yes") if own.calls else Text("否", "No"),
        ]
        for name, own in report.own.lists.items()
    ]
    headers = [
        Text("名单", "List"),
        Text("条件", "Conditions"),
        *(c.title for c in columns.values()),
        Text("加入回访名单", "Added to the calls"),
    ]
    return [Table("lists", Text("自定义名单", "Your own lists"), None, headers, rows, is_prose=True)]


def conditions(where: Iterable[Condition]) -> Text:
    def said(value: float | str) -> Text:
        return (
            (same(value) if value else UNKNOWN) if isinstance(value, str) else same(plain_number(value, ","))
        )

    each = (
        joined(
            [
                column_named(field).title,
                SIGNS[sign],
                joined(map(said, value if isinstance(value, list) else [value])),
            ],
            same(" "),
        )
        for field, sign, value in where
    )
    return joined(each, Text("，且 ", " and "))
