"""The month in a few sentences. A rule that has nothing to say of the review's figures is silent."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from etl.periods import period_label
from etl.report.spans import window_label
from segmentation.describe.profiles import WHOLE_BOOK
from segmentation.status import CLOSED, NEW_MONTHS
from segmentation.text import Text, joined, same, signed_yuan, yuan

if TYPE_CHECKING:
    from etl.report.review import Review

MOST = 5
LARGE_OUTFLOW = 0.25  # of a customer's assets
NOTABLE = 0.25  # a second cause is named if it is this large beside the first
GREATEST_GROWTH = 3  # beyond this, the earlier amount says more than a percentage
_SPACE = Text("", " ")


@dataclass(frozen=True)
class Finding:
    topic: str
    text: Text
    action: Text | None = None

    @property
    def sentences(self) -> Text:
        return self.text + _SPACE + self.action if self.action else self.text


def findings(review: Review, names: bool) -> list[Finding]:
    """The first MOST that the rules give. The last rules need no history, so every source has some."""
    rules = (
        lambda: _commission(review),
        lambda: _assets(review) or _assets_by_segment(review),
        lambda: _customer(review, names),
        lambda: _unit(review),
        lambda: _accounts(review),
        lambda: _concentration(review),
        lambda: _window(review),
        lambda: _mix(review),
    )
    found: list[Finding] = []
    for rule in rules if review.report.choices("yyb") else ():
        if len(found) < MOST and (finding := rule()):
            found.append(finding)
    return found


def _commission(review: Review) -> Finding | None:
    if not (spans := review.spans):
        return None
    parts = [
        Text("{month}佣金 {paid}", "Commission in {month} was {paid}").format(
            month=spans["month"].label, paid=yuan(review.of("month")["commission"])
        )
    ]
    for since in ("previous", "last_year"):
        if (growth := review.growth("commission", since)) < GREATEST_GROWTH:
            against = Text("较{month}{change}", "{change} on {month}")
            parts.append(against.format(month=spans[since].label, change=_percent(growth)))
        elif since in spans:
            against = Text("{month}为 {paid}", "against {paid} in {month}")
            parts.append(against.format(month=spans[since].label, paid=yuan(review.of(since)["commission"])))
    text = joined(parts, Text("，", ", ")) + Text("。", ".")
    bridge = review.commission_bridge()
    if bridge is not None and (steps := bridge.iloc[1:-1]).any():
        sizes = steps.abs().sort_values(ascending=False, kind="stable")
        causes = [_cause(review, step, steps[step]) for step in sizes.index[sizes >= NOTABLE * sizes.iloc[0]]]
        text += Text("与{month}相比，{causes}。", " Against {month}, {causes}.").format(
            month=spans["previous"].label, causes=joined(causes, Text("；", "; "))
        )
    if review.report.own.has_revenue:
        month, growth = review.of("month"), review.growth("revenue")
        text += Text(
            "加上其他收入 {other}，创收共 {all}{change}。",
            " With {other} of other revenue, revenue was {all}{change}.",
        ).format(
            other=yuan(month["other_revenue"]),
            all=yuan(month["revenue"]),
            change=Text("，环比", ", ") + _percent(growth) if growth < GREATEST_GROWTH else "",
        )
    return Finding("commission", text)


def _cause(review: Review, step: str, amount: float) -> Text:
    before, after = (review.of(span)["trading_days"] for span in ("previous", "month"))
    more = amount > 0
    causes = {
        "trading_days": Text(
            f"交易日由 {before:.0f} 天变为 {after:.0f} 天",
            f"having {after:.0f} trading days, not {before:.0f},",
        ),
        "turnover": Text("日均成交金额", "higher daily turnover" if more else "lower daily turnover"),
        "trades": Text("日均交易笔数", "more trades a day" if more else "fewer trades a day"),
        "rate": Text("平均佣金率", "a higher average rate" if more else "a lower average rate"),
        "per_trade": Text("每笔佣金", "more paid for each trade" if more else "less paid for each trade"),
    }
    direction = same("") if step == "trading_days" else Text("上升" if more else "下降", "")
    effect = Text("，带来 {amount}", " added {amount}") if more else Text("，减少 {amount}", " cost {amount}")
    return causes[step] + direction + effect.format(amount=yuan(abs(amount)))


def _assets(review: Review) -> Finding | None:
    if (bridge := review.asset_bridge) is None:
        return None
    market, brought = bridge["market"], review.of("month")["net_new_money"]
    gained = Text("市场盈亏（含红利、利息和费用）{amount}", "the market, with income and fees, {verb} {size}")
    causes = [
        gained.format(
            amount=signed_yuan(market), verb="gave" if market >= 0 else "took", size=yuan(abs(market))
        ),
        _brought(brought),
    ]
    if abs(brought) > abs(market):
        causes.reverse()
    if "reassigned" in bridge:
        crossed = Text(
            "调入、调出本范围的客户 {amount}", "customers who entered or left this selection made {amount}"
        )
        causes.append(crossed.format(amount=signed_yuan(bridge["reassigned"])))
    text = Text("当月资产{change}：{causes}。", "In the month, assets {change}: {causes}.")
    change = _from_to(bridge["before"], bridge["after"])
    return Finding("assets", text.format(change=change, causes=joined(causes, Text("；", "; "))))


def _assets_by_segment(review: Review) -> Finding | None:
    previous, split = review.report.previous, review.segment_changes.get("assets")
    if previous is None or split is None:
        return None
    segments = split.drop(WHOLE_BOOK)
    change = segments["after"] - segments["before"]
    number = change.abs().idxmax()
    text = Text("与{month}相比，资产{change}。", "Since {month}, assets {change}.").format(
        month=period_label(previous.period), change=_from_to(*split.loc[WHOLE_BOOK, ["before", "after"]])
    )
    if change[number]:
        text += Text(
            "“{name}”变动最大（{amount}），其中留在本客群的客户 {same}，其余来自客户的进出。",
            " '{name}' moved most ({amount}): {same} from the same customers, and the rest from those who "
            "came or went.",
        ).format(
            name=review.report.names[number],
            amount=signed_yuan(change[number]),
            same=signed_yuan(segments.loc[number, "same"]),
        )
    return Finding("assets", text)


def _customer(review: Review, names: bool) -> Finding | None:
    """The largest outflow and, if that customer has gone, the largest that can still be asked about."""
    if (customer := review.largest_outflow(LARGE_OUTFLOW, names)) is None:
        return None
    text = _outflow(customer)
    if customer["segment"] == CLOSED:
        if (customer := review.largest_outflow(LARGE_OUTFLOW, names, still_here=True)) is None:
            return Finding("customer", text)
        text += _SPACE + _outflow(customer)
    if customer["status"] == "closed":
        return Finding("customer", text + Text("该账户后来已销户。", " The account has closed since."))
    if customer["status"]:
        return Finding("customer", text + Text("该客户要求勿扰。", " They have asked not to be called."))
    return Finding("customer", text, Text("请客户经理了解转出的原因。", "Have their manager ask why."))


def _outflow(customer: pd.Series) -> Text:
    details = joined(same(customer[column]) for column in ("khxm", "yyb", "khjl") if customer[column])
    result = Text("，资产{change}。", "; their assets {change}.")
    if customer["segment"] == CLOSED:
        result = Text("，并已销户。", " and closed the account.")
    return (
        Text("客户 {khh}{details}净转出 {amount}", "Customer {khh}{details} took out a net {amount}") + result
    ).format(
        khh=customer["khh"],
        details=Text("（{d}）", " ({d})").format(d=details) if details.en else Text(" ", ""),
        amount=yuan(-customer["net_new_money"]),
        change=_from_to(customer["assets_before"], customer["assets"]),
    )


def _unit(review: Review) -> Finding | None:
    """Branches or, within one branch, managers."""
    if (by := _level(review)) is None or (units := review.units(by)) is None:
        return None
    sentences, action = [], None
    if "commission_before" in units:
        change = (units["commission"] - units["commission_before"]).round(2)
        if change[most := change.abs().idxmax()]:
            moved = Text("{name}的佣金变动最大（{amount}）。", "Commission moved most {name} ({amount}).")
            sentences.append(
                moved.format(name=_where(by, units.loc[most, by]), amount=signed_yuan(change[most]))
            )
    worst = units.loc[units["net_new_money"].idxmin()]
    if worst["net_new_money"] < 0:
        lost = Text("{name}净流出最多（{amount}）。", "The largest net outflow was {name} ({amount}).")
        sentences.append(lost.format(name=_where(by, worst[by]), amount=yuan(-worst["net_new_money"])))
        if "assets_before" in units:
            action = Text(
                "请排查其中资产下降最多的客户。", "Review the customers there whose assets fell most."
            )
    return Finding("unit", joined(sentences, _SPACE), action) if sentences else None


def _accounts(review: Review) -> Finding | None:
    if (cohorts := review.cohorts) is None:
        return None
    opened, closed = (review.of("month")[event] for event in ("opened", "closed"))
    recent = cohorts.tail(NEW_MONTHS).sum()
    if not (recent["opened"] or closed > 0):
        return None
    text = Text(f"当月开户 {opened:,.0f} 户", f"Accounts opened in the month: {opened:,.0f}")
    if not np.isnan(closed):
        text += Text(f"，销户 {closed:,.0f} 户", f"; closed: {closed:,.0f}")
    text += Text("。", ".")
    if not (idle := recent["opened"] - recent["traded"]):
        return Finding("accounts", text)
    count = min(NEW_MONTHS, len(cohorts))
    text += Text(
        f"最近 {count} 个月新开的 {recent['opened']:,.0f} 户中，{idle:,.0f} 户尚未交易。",
        f" Of the {recent['opened']:,.0f} opened since the start of {cohorts.index[-count]}, "
        f"{idle:,.0f} {'has' if idle == 1 else 'have'} not traded yet.",
    )
    return Finding("accounts", text, Text("请跟进这些新客户。", "Help them to get started."))


def _concentration(review: Review) -> Finding | None:
    report = review.report
    value = report.value
    means = report.table.drop([WHOLE_BOOK, CLOSED], errors="ignore")[f"{value}_mean"].dropna()
    if means.empty or not report.table.loc[WHOLE_BOOK, value] > 0:
        return None
    row = report.table.loc[number := means.idxmax()]
    text = report.valued(
        Text(
            "“{name}”占客户数的 {customers:.1%}，贡献了{window}佣金的 {paid:.1%}。",
            "'{name}' is {customers:.1%} of the customers, and paid {paid:.1%} of the commission of the "
            "{window}.",
        )
    ).format(
        name=report.names[number],
        customers=row["customers_share"],
        paid=row[f"{value}_share"],
        window=window_label(report.run),
    )
    return Finding("concentration", text)


def _window(review: Review) -> Finding:
    whole = review.report.table.loc[WHOLE_BOOK]
    text = Text(
        "{window}，客户支付佣金 {paid}，净存入 {deposited}，盈亏 {profit}。",
        "Over the {window}, customers paid {paid} in commission; their net deposits were {deposited}, "
        "and their profit {profit}.",
    ).format(
        window=window_label(review.report.run),
        paid=yuan(whole["commission"]),
        deposited=signed_yuan(whole["net_deposits"]),
        profit=signed_yuan(whole["profit"]),
    )
    return Finding("window", text)


def _mix(review: Review) -> Finding | None:
    if (by := _level(review)) is None:
        return None
    worst = review.against_mix(by).iloc[0]
    if worst["gap"] >= 0:
        return None
    text = Text(
        "{name}{window}的佣金比其客群结构应有的少 {gap}，差距最大",
        "Commission of the {window} is furthest below what the mix of segments would give {name}, by {gap}",
    ).format(name=_where(by, worst[by]), window=window_label(review.report.run), gap=yuan(-worst["gap"]))
    if -worst["gap"] <= worst["chance"]:
        return Finding("mix", text + Text("，但仍在偶然波动的范围内。", ", which chance could explain."))
    return Finding(
        "mix", text + Text("。", "."), Text("请查看其佣金率和交易情况。", "Look at rates and trading there.")
    )


def _level(review: Review) -> str | None:
    return next((by for by in ("yyb", "khjl") if len(review.report.choices(by)) > 1), None)


def _where(by: str, name: str) -> Text:
    if by == "yyb":
        return Text(name, f"at {name}") if name else Text("未填营业部的客户", "where no branch is given")
    return (
        Text(f"{name}名下", f"under {name}")
        if name
        else Text("没有客户经理的客户", "where there is no manager")
    )


def _brought(amount: float) -> Text:
    inward = Text("客户净转入 {amount}", "customers brought in a net {amount}")
    outward = Text("客户净转出 {amount}", "customers took out a net {amount}")
    return (inward if amount >= 0 else outward).format(amount=yuan(abs(amount)))


def _from_to(before: float, after: float) -> Text:
    if before == after:
        return Text("仍为 {after}", "stayed at {after}").format(after=yuan(after))
    rose = Text("由 {before}增至 {after}", "rose from {before} to {after}")
    fell = Text("由 {before}降至 {after}", "fell from {before} to {after}")
    return (rose if after > before else fell).format(before=yuan(before), after=yuan(after))


def _percent(growth: float) -> Text:
    if not (size := round(abs(growth), 3)):
        return Text("持平", "flat")
    return (
        Text(f"增长 {size:.1%}", f"up {size:.1%}")
        if growth > 0
        else Text(f"下降 {size:.1%}", f"down {size:.1%}")
    )
