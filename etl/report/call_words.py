"""A call's reasons and action in words, for the page, the workbook, the call sheets and the CRM."""

import pandas as pd

from etl.report.calls import reasons_of
from etl.report.report import Report
from etl.store.contacts import RESULTS
from segmentation.service.reasons import ALERTS, APPROACHES, REASONS
from segmentation.text import Language, Text, joined

ALERT = Text("警报：已", "Alert: ")


def worded(calls: pd.DataFrame, report: Report, lang: Language) -> pd.DataFrame:
    """Calls, their outcomes or contacts, with `contact` in words, and a call's `reason` and `action`."""
    results = {"": ""} | {key: text(lang) for key, text in RESULTS.items()}
    calls = calls.assign(contact=calls["contact"].map(results).astype(str))
    if "call_reason" not in calls:
        return calls
    approaches, reasons, actions = _approaches(report), [], []
    for said, segment, nearest in zip(reasons_of(calls), calls["segment"], calls["runner_up"], strict=True):
        target = Text("“{name}”", "'{name}'").format(name=report.names[nearest])
        words = joined((REASONS[key].explain(figure, target) for key, figure in said), Text("；", ". "))
        reasons.append((ALERT + words if said[0][0] in ALERTS else words)(lang))
        actions.append(
            joined([REASONS[said[0][0]].action, *approaches.get(segment, [])], Text("。", ". "))(lang)
        )
    words_of = {"reason": reasons, "action": actions}
    return calls.assign(**{name: pd.Series(own, calls.index, str) for name, own in words_of.items()})


def _approaches(report: Report) -> dict[int, list[Text]]:
    """How to treat each segment: the user's own strategy where they wrote one."""
    approaches = {}
    for number, identity in report.segments.items():
        if identity.strategy != report.run.month.identities[number].strategy:
            approaches[number] = [identity.strategy]
        elif identity.type in APPROACHES:
            approaches[number] = [APPROACHES[identity.type]]
    return approaches
