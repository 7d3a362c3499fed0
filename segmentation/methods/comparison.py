"""Several methods on the same rows, judged by the same criteria."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from segmentation import metrics
from segmentation.methods.checks import find_method, parse_metric
from segmentation.methods.fitting import cluster_rows
from segmentation.methods.judging import judge, yardstick
from segmentation.methods.registry import METHODS
from segmentation.settings import SegmentSettings
from segmentation.text import Text, UserError, joined, same

# One of each family. Those that cannot take the metric or the columns are left out.
USUAL = (
    "gcbp-pcbp",
    "lf",
    "csim",
    "km-antclust",
    "igka",
    "k-means",
    "k-medoids",
    "ward",
    "average",
    "mixture",
)
WARM_UP_ROWS = 50_000  # enough to reach the code that only large tables run

RUNNING = Text("正在运行 {name}……", "Running {name}...")
BROKE = Text("{name} 运行出错：{reason}", "{name} failed: {reason}")
UNKNOWN_PARAMETER = Text(
    "所选的方法都没有参数“{key}”。可用的参数：{valid}。",
    "None of the chosen methods has the parameter '{key}'. Theirs are: {valid}.",
)


@dataclass(frozen=True)
class Criterion:
    header: Text
    form: str  # a format specification
    meaning: Text | None = None


CRITERIA = {
    "seconds": Criterion(Text("秒", "Seconds"), ".2f"),
    "segments": Criterion(Text("群数", "Segments"), ".0f"),
    "smallest": Criterion(Text("最小群", "Smallest"), ".1%"),
    "sum_of_squares": Criterion(
        Text("平方和", "Squares"),
        ",.1f",
        Text(
            "到各群中心的加权误差平方和。越小越紧凑，但只能在群数相同时比较",
            "the weighted sum of squares about the centres. Lower is tighter; "
            "compare only at equal numbers of segments",
        ),
    ),
    "xi": Criterion(
        same("xi"),
        ".2f",
        Text(
            "各群到中心的平均距离之和（ξ）。越小越好，但偏爱极小的群",
            "the segments' mean distances to their centres, summed. "
            "Lower is better, but it favours tiny segments",
        ),
    ),
    "within": Criterion(
        same("Jj"),
        ".2f",
        Text(
            "同一群内两行之间的平均平方距离。越小越好",
            "the mean squared distance between two rows of a segment. Lower is better",
        ),
    ),
    "between": Criterion(
        same("Jb"),
        ".2f",
        Text(
            "各群中心到总中心的平方距离，按人数加权。越大越好",
            "the centres' squared distance from the overall mean, by size. Higher is better",
        ),
    ),
    "silhouette": Criterion(
        Text("轮廓系数", "Silhouette"),
        ".2f",
        Text("1 表示各群相距很远，0 表示彼此相连", "1 when the segments lie far apart, 0 when they touch"),
    ),
    "stability": Criterion(
        Text("稳定性", "Stability"),
        ".2f",
        Text(
            "用八成的行重新分群后各群的重合程度。1 表示不变",
            "how far the segments come back when 80% of the rows are clustered again. 1 is unchanged",
        ),
    ),
    "f_measure": Criterion(
        same("F"),
        ".3f",
        Text(
            "与已知类别的吻合程度（F 值）。某一类占多数时会偏高",
            "the F-measure against the known classes. It flatters when one class dominates",
        ),
    ),
    "ari": Criterion(
        same("ARI"),
        ".3f",
        Text(
            "与已知类别的吻合程度。1 表示完全一致，0 表示与随机无异",
            "agreement with the known classes. 1 is the same partition, 0 is chance",
        ),
    ),
}


@dataclass(frozen=True)
class Outcome:
    method: str
    scores: dict[str, float] = field(default_factory=dict)  # by the keys of CRITERIA; empty if it failed
    notes: list[Text] = field(default_factory=list)  # how it worked, or why it could not


@dataclass(frozen=True)
class Comparison:
    outcomes: list[Outcome]
    criteria: list[str]  # keys of CRITERIA

    @property
    def headers(self) -> list[Text]:
        return [Text("方法", "Method"), *(CRITERIA[key].header for key in self.criteria)]

    @property
    def rows(self) -> list[list[str]]:
        """The figures as they are shown, under `headers`."""
        return [
            [
                o.method,
                *(format(o.scores[k], CRITERIA[k].form) if k in o.scores else "-" for k in self.criteria),
            ]
            for o in self.outcomes
        ]

    @property
    def notes(self) -> list[Text]:
        return [note for outcome in self.outcomes for note in outcome.notes]

    @property
    def legend(self) -> list[Text]:
        line = Text("{header}：{meaning}。", "{header}: {meaning}.")
        shown = (CRITERIA[key] for key in self.criteria)
        return [line.format(header=c.header, meaning=c.meaning) for c in shown if c.meaning]

    def frame(self) -> pd.DataFrame:
        """The figures unrounded, one row a method."""
        records = [{"method": outcome.method, **outcome.scores} for outcome in self.outcomes]
        return pd.DataFrame(records, columns=["method", *self.criteria])


def usual_methods(metric: str = "euclidean", has_categories: bool = False, every: bool = False) -> list[str]:
    """One method of each family, or `every` one, among those that can take the metric and the columns."""
    name = parse_metric(metric)[0]
    able = [n for n, method in METHODS.items() if name in method.metrics and method.installed]
    return [n for n in able if (has_categories if METHODS[n].categorical else every or n in USUAL)]


def compare_methods(
    X: np.ndarray,
    names: Sequence[str],
    settings: SegmentSettings,
    weights: np.ndarray | None = None,
    categories: pd.DataFrame | None = None,
    truth: np.ndarray | pd.Series | None = None,
    search: tuple[int, int] = (3, 10),
    progress: Callable[[Text], None] = lambda _: None,
) -> Comparison:
    """Run each method with `settings`. A parameter goes to the methods that have it.

    `truth` holds known classes; rows where it is empty count in no score. A method that fails gets no
    figures and a note, and the rest still run.
    """
    X = np.asarray(X, dtype=float)
    parameters = _share_out(settings, list(dict.fromkeys(names)))
    space = yardstick(X, categories)
    classes = None if truth is None else pd.Series(truth).replace("", None).factorize()[0]
    if classes is not None and classes.max() < 0:
        classes = None

    def run(own: SegmentSettings) -> Outcome:
        with suppress(UserError):  # imports and compiles, so that the time is the method's own
            few = slice(WARM_UP_ROWS)
            words = None if categories is None else categories.iloc[few]
            cluster_rows(X[few], own, None if weights is None else weights[few], words, search)
        start = time.perf_counter()
        clustering = cluster_rows(X, own, weights, categories, search)
        seconds = time.perf_counter() - start
        quality, labels = judge(clustering, X, own, weights, categories), clustering.labels
        sizes = np.bincount(labels)
        scores = {
            "seconds": seconds,
            "segments": len(sizes),
            "smallest": sizes.min() / len(labels),
            "sum_of_squares": metrics.sum_of_squares(space, labels, weights),
            "xi": metrics.xi(space, labels),
            "within": metrics.mean_pair_distance(space, labels),
            "between": metrics.separation(space, labels),
        }
        if len(sizes) > 1:  # a single segment is perfectly stable, and that is no merit
            scores |= {"silhouette": quality.separation, "stability": np.mean(quality.stability)}
        if classes is not None:
            pair = classes[classes >= 0], labels[classes >= 0]
            scores |= {"f_measure": metrics.f_measure(*pair), "ari": metrics.adjusted_rand(*pair)}
        return Outcome(own.method, {key: float(value) for key, value in scores.items()}, clustering.notes)

    outcomes = []
    for name, own_parameters in parameters.items():
        progress(RUNNING.format(name=name))
        try:
            outcomes.append(run(settings.model_copy(update={"method": name, "parameters": own_parameters})))
        except UserError as error:
            outcomes.append(Outcome(name, notes=list(error.problems)))
        except Exception as error:  # a fault in one library must not cost the user the other results
            outcomes.append(Outcome(name, notes=[BROKE.format(name=name, reason=repr(error))]))
    return Comparison(outcomes, [k for k in CRITERIA if classes is not None or k not in ("f_measure", "ari")])


def _share_out(settings: SegmentSettings, names: list[str]) -> dict[str, dict]:
    methods = {name: find_method(name) for name in names}
    parse_metric(settings.metric)
    known = {name: method.parameters() if settings.parameters else {} for name, method in methods.items()}
    valid = sorted({key for keys in known.values() for key in keys})
    for key in settings.parameters:
        if key not in valid:
            listed = joined(map(same, valid)) if valid else Text("无", "none")
            raise UserError(UNKNOWN_PARAMETER.format(key=key, valid=listed))
    return {name: {k: v for k, v in settings.parameters.items() if k in keys} for name, keys in known.items()}
