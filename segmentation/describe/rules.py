"""A short rule in yuan and counts that picks out nearly the same customers as a segment."""

from collections.abc import Mapping

import numpy as np
from pydantic import BaseModel

from segmentation.attributes import attribute, round_quantiles
from segmentation.text import Text, joined, same

MAX_CONDITIONS = 3
WORTH_A_CONDITION = 0.01  # the gain in F below which a longer rule is not worth reading
SAMPLE_PER_SEGMENT = 3000
_ROUND = np.outer(10.0 ** np.arange(10), [1, 1.5, 2, 3, 4, 5, 6, 8]).ravel()
_WHOLE = _ROUND[_ROUND % 1 == 0]
_THRESHOLDS = {"count": _WHOLE, "yuan": np.concatenate([-_WHOLE[::-1], [0], _WHOLE])}

Bins = tuple[np.ndarray, np.ndarray]  # thresholds, and each value's place among them; unknown ones lie beyond


class Condition(BaseModel, frozen=True):
    attribute: str
    at_least: bool  # otherwise below
    threshold: float

    def test(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        """An unknown value meets no condition."""
        own = values[self.attribute]
        return own >= self.threshold if self.at_least else own < self.threshold

    @property
    def text(self) -> Text:
        own = attribute(self.attribute)
        return own.title + same(" ≥ " if self.at_least else " < ") + own.figure(self.threshold)


class Rule(BaseModel, frozen=True):
    conditions: list[Condition]
    precision: float  # of the customers whom the rule picks, the share in the segment
    recall: float  # of the segment, the share whom the rule picks

    @property
    def text(self) -> Text:
        if not self.conditions:
            return Text("没有简单的规则", "No short rule")
        return joined((condition.text for condition in self.conditions), Text("，且 ", " and "))


def find_rules(values: Mapping[str, np.ndarray], segment: np.ndarray) -> dict[int, Rule]:
    """Each segment's rule on the named figures, searched on a sample and then measured on every customer."""
    members = {
        int(number): np.flatnonzero(segment == number) for number in np.flatnonzero(np.bincount(segment))
    }
    # Every segment gets its own sample, so that a small one is seen as clearly as a large one.
    samples = [rows[:: -(-len(rows) // SAMPLE_PER_SEGMENT)] for rows in members.values()]
    sizes = [len(sample) for sample in samples]
    weights = np.repeat(np.array([len(rows) for rows in members.values()]) / sizes, sizes)
    sample = np.concatenate(samples)
    sampled = {name: column[sample] for name, column in values.items()}
    bins = {name: _binned(name, column) for name, column in sampled.items()}

    rules = {}
    for number, rows in members.items():
        conditions = _search(sampled, bins, weights, weights * (segment[sample] == number))
        picked = _picked(conditions, values)
        hits = picked[rows].sum()
        rules[number] = Rule(
            conditions=conditions, precision=hits / max(picked.sum(), 1), recall=hits / len(rows)
        )
    return rules


def _binned(name: str, values: np.ndarray) -> Bins:
    is_known = ~np.isnan(values)
    thresholds = _THRESHOLDS.get(attribute(name).unit)
    if thresholds is None:
        thresholds = round_quantiles(values[is_known], 40)
    return thresholds, np.where(is_known, np.searchsorted(thresholds, values, "right"), len(thresholds) + 1)


def _picked(conditions: list[Condition], values: Mapping[str, np.ndarray]) -> np.ndarray:
    picked = np.ones(len(next(iter(values.values()))), bool)
    for condition in conditions:
        picked &= condition.test(values)
    return picked


def _search(
    values: Mapping[str, np.ndarray], bins: Mapping[str, Bins], everyone: np.ndarray, inside: np.ndarray
) -> list[Condition]:
    members = inside.sum()

    def best_beside(others: list[Condition]) -> tuple[float, Condition]:
        picked = np.flatnonzero(_picked(others, values))
        weights = inside[picked], everyone[picked]
        candidates = []
        for name, (thresholds, places) in bins.items():
            hits, size = (np.bincount(places[picked], w, len(thresholds) + 2)[:-1].cumsum() for w in weights)
            for at_least, h, s in ((False, hits, size), (True, hits[-1] - hits, size[-1] - size)):
                scores = 2 * h[:-1] / (s[:-1] + members)
                ties = np.flatnonzero(scores == scores.max())
                candidates.append((scores.max(), name, at_least, thresholds[ties[len(ties) // 2]]))
        score, name, at_least, threshold = max(candidates, key=lambda candidate: candidate[0])
        return score, Condition(attribute=name, at_least=at_least, threshold=threshold)

    rule: list[Condition] = []
    reached = 0.0
    while len(rule) < MAX_CONDITIONS:
        longer = rule.copy()
        # Add a condition, then choose each again given the others: the first was chosen to stand alone.
        for position in (len(rule), *range(len(rule))):
            score, condition = best_beside(longer[:position] + longer[position + 1 :])
            longer[position : position + 1] = [condition]
        if score < reached + WORTH_A_CONDITION:
            break
        rule, reached = longer, score
    return rule
