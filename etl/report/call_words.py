"""A call's reasons and action in words, for the page, the workbook, the call sheets and the CRM."""

import re

import pandas as pd

from etl.report.calls import reasons_of
from etl.report.report import Report
from etl.store import Run
from etl.store.contacts import RESULTS
from segmentation.service.reasons import ALERTS, APPROACHES, REASONS
from segmentation.text import Language, Text, joined, same

ALERT = Text("警报：已", "Alert: ")
ABOUT_PRODUCTS = "产品|基金|理财|配置|product|fund|allocation"  # the user's own words count too


def worded(calls: pd.DataFrame, report: Report, lang: Language, run: Run | None = None) -> pd.DataFrame:
    """Calls, their outcomes or contacts, with `contact` in words, and a call's `reason` and `action`.

    `run` made the calls, if it is not the report's own.
    """
    results = {"": ""} | {key: text(lang) for key, text in RESULTS.items()}
    calls = calls.assign(contact=calls["contact"].map(results).astype(str))
    if "call_reason" not in calls:
        return calls
    own, approaches, reasons, actions = (run or report.run).month.own, _approaches(report), [], []
    risk = next((name for name, extra in own.extras.items() if extra.risk_level and name in calls), None)
    levels = calls[risk] if risk else [""] * len(calls)
    for said, segment, nearest, level in zip(
        reasons_of(calls), calls["segment"], calls["runner_up"], levels, strict=True
    ):
        target, first_step = report.names[nearest], REASONS[said[0][0]].action
        if said[0][0] == "own_list":
            name, listed = list(own.lists.items())[int(said[0][1])]
            target, first_step = same(name), same(listed.action) if listed.action else first_step
        quoted = Text("“{name}”", "'{name}'").format(name=target)
        words = joined(
            (REASONS[key].explain(figure, quoted, own.has_revenue) for key, figure in said), Text("；", ". ")
        )
        reasons.append((ALERT + words if said[0][0] in ALERTS else words)(lang))
        steps = [first_step, *approaches.get(segment, [])]
        if risk and (
            said[0][0] == "own_list" or any(re.search(ABOUT_PRODUCTS, step.zh + step.en) for step in steps)
        ):
            steps.append(_risk(level))
        actions.append(joined(steps, Text("。", ". "))(lang))
    words_of = {"reason": reasons, "action": actions}
    return calls.assign(**{name: pd.Series(own, calls.index, str) for name, own in words_of.items()})


def _risk(level: str | float) -> Text:
    if level == "" or pd.isna(level):
        return Text(
            "风险等级未知，介绍产品前须先测评",
            "Risk level not known: assess it before presenting any product",
        )
    return Text("风险等级：{level}", "Risk level: {level}").format(
        level=level if isinstance(level, str) else f"{level:g}"
    )


def _approaches(report: Report) -> dict[int, list[Text]]:
    """How to treat each segment: the user's own strategy where they wrote one."""
    approaches = {}
    for number, identity in report.segments.items():
        if identity.strategy != report.run.month.identities[number].strategy:
            approaches[number] = [identity.strategy]
        elif identity.type in APPROACHES:
            approaches[number] = [APPROACHES[identity.type]]
    return approaches
