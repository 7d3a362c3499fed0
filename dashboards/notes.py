"""Sentences about a run: what it covers, which model made it, and what needs attention."""

from etl.periods import UNDATED, period_label
from etl.report import Report
from etl.store import Run
from segmentation.attributes import attribute
from segmentation.describe.drift import LARGE_DRIFT
from segmentation.describe.movement import merges, splits
from segmentation.model import Model
from segmentation.text import Text, joined, same

DISCLAIMER = Text(
    "客群仅用于安排服务，不构成投资者适当性评级或投资建议。",
    "Segments guide service. They are neither a suitability rating nor investment advice.",
)
FOLLOWS_THE_MARKET = Text(
    "该模型由旧版本拟合，行情大涨大跌时客户会因此改变客群。用 --refit 重新聚类一次即可避免。",
    " An earlier version fitted it, so a rise or fall of the market moves customers between segments. "
    "One --refit would end that.",
)
_BASIS = {
    "gross": Text("佣金为毛佣金。", " Commission is gross."),
    "net": Text("佣金为净佣金。", " Commission is net."),
    None: Text("佣金口径以该文件为准。", " Commission is as the file gives it."),
}


def coverage(run: Run) -> Text:
    """The window, and the commission basis."""
    if run.window is None:
        text = Text(
            "数据来自现成的客户细分资料，按一年计。", "From a ready khxfzl file, taken to cover a year."
        )
    else:
        text = Text(
            "统计区间：{opening} 收盘至 {closing} 收盘",
            "From the close of {opening} to the close of {closing}",
        ).format(opening=run.window.opening, closing=run.window.closing)
        if run.years == 1:
            text += Text("（十二个月）。", " (twelve months).")
        else:
            days = run.window.days
            text += Text(
                f"（{days} 天，不是整十二个月；表中为区间实际数，划分客群时折算为一年）。",
                f" ({days} days, not twelve months: figures stand as they are, "
                "and are annualised only for segmenting).",
            )
    return text + _BASIS[run.commission_basis]


def origin(report: Report) -> Text:
    """Which model drew the segments."""
    model = report.model
    data = Text("未注明月份", "an undated file") if model.period == UNDATED else period_label(model.period)
    fitted = Text(
        "划分客群的模型是用{data}的数据拟合的（{method}，随机种子 {seed}）。",
        "Segments come from the model fitted on {data} ({method}, seed {seed}).",
    ).format(data=data, method=model.settings.method, seed=model.settings.seed)
    return fitted + FOLLOWS_THE_MARKET if model.predates_market else fitted


def quality(model: Model) -> Text:
    stability = sorted(zip(model.numbers, model.quality.stability, strict=True))
    return Text(
        "分离度 {separation:.2f}（0 为相连，1 为远离）。重抽样下各客群的稳定性（1 为不变）：{each}。",
        "Separation {separation:.2f} (0 touching, 1 far apart). "
        "Stability under resampling (1 unchanged): {each}.",
    ).format(
        separation=model.quality.separation,
        each=joined(Text(f"{n} 号 {value:.2f}", f"no. {n} {value:.2f}") for n, value in stability),
    )


def drift(run: Run) -> Text:
    worst, index = max(run.month.drift.items(), key=lambda item: item[1])
    if round(index, 2) == 0:
        return Text("相对拟合时没有漂移（PSI 0.00）。", "There is no drift since the fit (PSI 0.00).")
    text = Text(
        "相对拟合时的漂移（PSI）最大为 {index:.2f}，在{title}。",
        "Drift since the fit (PSI) is at most {index:.2f}, in {title}.",
    )
    if refit_advised(run):
        text += Text("漂移较大，建议用 --refit 重新聚类。", " That is large: cluster again with --refit.")
    title = Text("客群规模", "Segment sizes") if worst == "segments" else attribute(worst).title
    return text.format(index=index, title=Text(title.zh, title.en.lower()))


def refit_advised(run: Run) -> bool:
    return max(run.month.drift.values()) > LARGE_DRIFT


def lineage(model: Model) -> list[Text]:
    """What a refit did to the segments; nothing for a first model."""
    if not model.lineage:
        return []

    def numbers(segments: list[int] | set[int]) -> Text:
        return joined(same(str(number)) for number in sorted(segments))

    kept = sum(d.customers for d in model.lineage if d.old == d.new) / sum(d.customers for d in model.lineage)
    notes = [
        Text(
            f"重新聚类后，{kept:.1%} 的客户留在原客群。",
            f"The refit left {kept:.1%} of customers in their segment.",
        )
    ]
    split = Text("原客群 {one} 拆分为 {several}。", "Segment {one} split into {several}.")
    merge = Text("客群 {one} 由原客群 {several} 合并而成。", "Segment {one} merges the former {several}.")
    for sentence, groups in ((split, splits(model.lineage)), (merge, merges(model.lineage))):
        notes += [sentence.format(one=one, several=numbers(several)) for one, several in groups.items()]
    if retired := {d.old for d in model.lineage} - set(model.numbers):
        notes.append(
            Text("不再使用的客群编号：{n}。", "Numbers no longer in use: {n}.").format(n=numbers(retired))
        )
    return notes


def renamings(report: Report) -> list[Text]:
    """Segments whose figures no longer bear out last month's name."""
    before = report.segments_of(report.previous) if report.previous else {}
    sentence = Text(
        "客群 {number} 的特征有变化，名称由“{old}”改为“{new}”。",
        "Segment {number} was '{old}'; its figures now make it '{new}'.",
    )
    return [
        sentence.format(number=number, old=before[number].name, new=identity.name)
        for number, identity in report.segments.items()
        if number in before and before[number].name != identity.name
    ]
