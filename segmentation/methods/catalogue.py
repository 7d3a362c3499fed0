"""Every method that `--method` can name, and what each can take."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from segmentation.cluster import measures
from segmentation.text import Text

DEFAULT = "gcbp-pcbp"

# Arguments that the registry fills in from the other settings, so they are not offered as parameters.
MANAGED = ("task", "n_clusters", "random_state", "metric")


@dataclass(frozen=True)
class Method:
    title: Text
    # "module:name" of a scikit-learn estimator, or of a function from a Task to what it Found.
    # A string, so that a method's libraries load only when it is used.
    target: str
    fixed: Mapping[str, Any] = field(default_factory=dict)  # arguments that make the target this method
    max_rows: int | None = 3000  # more rows than this are sampled; None: it takes them all, and weights
    metrics: tuple[str, ...] = ("euclidean",)
    finds_number: bool = False
    categorical: bool = False  # it works on text columns and not on numbers
    repeats: bool = True  # whether its sample may hold a heavy row several times
    needs: str | None = None  # a module from the extra "methods"

    def load(self) -> Callable[..., Any]:
        return resolve_name(self.target)

    def parameters(self) -> dict[str, inspect.Parameter]:
        """What `--param` can set. This imports the method."""
        arguments = inspect.signature(self.load()).parameters
        return {name: value for name, value in arguments.items() if name not in (*MANAGED, *self.fixed)}


def _linkage(zh: str, en: str, name: str, metrics: tuple[str, ...] = measures.NAMES) -> Method:
    title = Text(f"层次聚类：{zh}", f"Hierarchical: {en}")
    return Method(title, "segmentation.methods.classical:hierarchical", {"linkage": name}, metrics=metrics)


METHODS: dict[str, Method] = {
    DEFAULT: Method(
        Text("GCBP→PCBP 组合蚁群聚类（默认）", "GCBP→PCBP, the combined ant method (default)"),
        "segmentation.methods.classical:k_means",
        max_rows=None,
    ),
    "k-means": Method(Text("k 均值", "k-means"), "segmentation.methods.classical:k_means", max_rows=None),
    "k-medoids": Method(
        Text("k 中心点（PAM）", "k-medoids (PAM)"),
        "segmentation.methods.classical:k_medoids",
        metrics=measures.NAMES,
        needs="kmedoids",
    ),
    "single": _linkage("最短距离法", "single linkage", "single"),
    "complete": _linkage("最长距离法", "complete linkage", "complete"),
    "average": _linkage("类平均法", "average linkage", "average"),
    "weighted": _linkage("加权平均法", "weighted linkage", "weighted"),
    "median": _linkage("中间距离法", "median linkage", "median", ("euclidean", "mahalanobis")),
    "centroid": _linkage("重心法", "centroid linkage", "centroid", ("euclidean", "mahalanobis")),
    "ward": _linkage("离差平方和法（Ward）", "Ward's method", "ward", ("euclidean", "mahalanobis")),
    "birch": Method(
        Text("BIRCH 聚类特征树", "BIRCH"), "segmentation.methods.classical:birch", max_rows=20_000
    ),
    "dbscan": Method(
        Text("DBSCAN 密度聚类", "DBSCAN"),
        "segmentation.methods.classical:dbscan",
        metrics=measures.NAMES,
        finds_number=True,
        repeats=False,
    ),
    "optics": Method(
        Text("OPTICS 密度排序聚类", "OPTICS"),
        "segmentation.methods.classical:optics",
        metrics=measures.NAMES,
        finds_number=True,
        repeats=False,
    ),
    "mixture": Method(
        Text("贝叶斯混合模型（对应 AutoClass）", "Bayesian mixture, in AutoClass's role"),
        "segmentation.methods.classical:mixture",
        finds_number=True,
    ),
    "som": Method(
        Text("自组织映射", "Self-organising map"),
        "segmentation.methods.classical:self_organising_map",
        max_rows=20_000,
        needs="minisom",
    ),
}
