"""Refusing a method, metric, parameter or column that cannot be used, and naming those that can."""

import math
from collections.abc import Callable
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from segmentation.cluster import measures
from segmentation.expected import expected
from segmentation.methods.registry import METHODS, Method
from segmentation.settings import SegmentSettings
from segmentation.text import Text, UserError


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise UserError(
            Text(
                "没有名为“{name}”的方法。可选：{valid}。",
                "There is no method called '{name}'. Choose from: {valid}.",
            ).format(name=name, valid=", ".join(METHODS))
        )
    return METHODS[name]


def parse_metric(text: str) -> tuple[str, float]:
    """The metric's name and Minkowski's exponent, which is written as in minkowski:1.5."""
    name, colon, exponent = text.partition(":")
    try:
        p = float(exponent) if colon else measures.Measure.p
    except ValueError:
        p = math.nan
    if name not in measures.NAMES or (colon and name != "minkowski") or not 0.1 <= p <= 100:
        raise UserError(
            Text(
                "没有名为“{name}”的度量。可选：{valid}。明氏距离的指数（0.1 至 100）写作 minkowski:1.5。",
                "There is no metric called '{name}'. Choose from: {valid}. "
                "Minkowski's exponent, from 0.1 to 100, is written as in minkowski:1.5.",
            ).format(name=text, valid=", ".join(measures.NAMES))
        )
    return name, p


def check_settings(settings: SegmentSettings) -> dict[str, Any]:
    """Refuse what is wrong whatever the data, and return the parameters as the method takes them."""
    method, (metric, _) = find_method(settings.method), parse_metric(settings.metric)
    if not method.installed:
        raise UserError(
            Text(
                '方法 {name} 需要另行安装的 {module}。请运行：pip install "antseg[methods]"',
                'The method {name} needs the package {module}. Run: pip install "antseg[methods]"',
            ).format(name=settings.method, module=method.needs)
        )
    # A categorical method has a measure of its own, so the default metric is no conflict.
    if metric not in method.metrics and not (method.categorical and metric == "euclidean"):
        raise UserError(
            Text(
                "方法 {name} 不能使用度量 {metric}，只能用：{valid}。能用 {metric} 的方法：{able}。",
                "The method {name} cannot use the metric {metric}; it takes: {valid}. "
                "Methods that can use {metric}: {able}.",
            ).format(
                name=settings.method,
                metric=metric,
                valid=", ".join(method.metrics),
                able=_methods_that(lambda other: metric in other.metrics),
            )
        )
    return {key: _parameter(settings.method, key, value) for key, value in settings.parameters.items()}


def takes_categories(settings: SegmentSettings) -> bool:
    """Whether text columns can take part. Such a fit can also pass over empty cells."""
    return settings.metric == "mixed" or METHODS[settings.method].categorical


def check_columns(settings: SegmentSettings, numbers: int, categories: list[str]) -> None:
    """Refuse kinds of column that the method or the metric cannot use."""
    metric, problem = parse_metric(settings.metric)[0], None
    if METHODS[settings.method].categorical:
        if not categories:
            problem = Text(
                "方法 {name} 只能处理类别（文字）列，而所选的列中没有。请选择类别列，"
                "或改用能处理数值的方法：{numeric}。",
                "The method {name} works on category (text) columns, and none was chosen. "
                "Choose some, or use a method for numbers: {numeric}.",
            )
    elif categories and metric != "mixed":
        problem = Text(
            "{columns} 是类别（文字）列，{metric} 度量无法比较。"
            "请改用 mixed 度量并选择以下方法之一：{mixed}；或改用只处理类别的方法：{categorical}。",
            "The {metric} metric cannot compare the category (text) columns {columns}. Use the metric mixed "
            "with one of: {mixed}; or a method for categories alone: {categorical}.",
        )
    elif not numbers and not categories:
        problem = Text("没有可用于分群的列。", "There is no column to segment by.")
    elif numbers < {"cosine": 2, "correlation": 3}.get(metric, 0):
        problem = Text(
            "列数太少，不能用 {metric} 度量：cosine 至少要 2 列，correlation 要 3 列。请改用 euclidean。",
            "Too few columns for the {metric} metric: cosine needs 2 and correlation 3. Use euclidean.",
        )
    if problem:
        raise UserError(
            problem.format(
                name=settings.method,
                metric=metric,
                columns=", ".join(categories),
                numeric=_methods_that(lambda other: not other.categorical),
                mixed=_methods_that(lambda other: "mixed" in other.metrics and not other.categorical),
                categorical=_methods_that(lambda other: other.categorical),
            )
        )


def _parameter(method: str, key: str, value: object) -> object:
    known = METHODS[method].parameters()
    if key not in known:
        raise UserError(
            Text(
                "方法 {method} 没有参数“{key}”。可用的参数：{valid}。",
                "The method {method} has no parameter '{key}'. Its parameters: {valid}.",
            ).format(method=method, key=key, valid=", ".join(known) or Text("无", "none"))
        )
    annotation = known[key].annotation
    try:
        return TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False)).validate_python(value)
    except ValidationError as error:
        raise UserError(
            Text(
                "方法 {method} 的参数 {key} 不能取 {value}，应为：{reason}。",
                "The parameter {key} of {method} cannot be {value}. Expected: {reason}.",
            ).format(method=method, key=key, value=value, reason=expected(error.errors()))
        ) from None


def _methods_that(can: Callable[[Method], bool]) -> str:
    return ", ".join(name for name, method in METHODS.items() if can(method))
