"""Every method that `--method` can name, and what each can take."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from segmentation.cluster import measures
from segmentation.text import Text

DEFAULT = "gcbp-pcbp"

# Not offered as parameters: those that come from the other settings, and those of use only from Python.
MANAGED = ("task", "n_clusters", "k_range", "preset", "random_state", "metric", "measure", "init", "n_frames")

# The fitted attributes that hold an estimator's prototypes and, unless each is a cluster, their labels.
CENTRES = ("cluster_centers_",)
OBJECTS = ("objects_", "object_labels_")


@dataclass(frozen=True)
class Method:
    title: Text
    # "module:name", within `segmentation`, of an estimator or of a function from a Task to what it Found.
    # A string, so that a method's libraries load only when it is used.
    target: str
    fixed: Mapping[str, Any] = field(default_factory=dict)  # arguments that make the target this method
    prototypes: tuple[str, ...] = ()  # by default, the sample with the estimator's labels
    metrics: tuple[str, ...] = ("euclidean",)
    max_rows: int | None = 3000  # more rows than this are sampled; None: it takes them all, with weights
    repeats: bool = True  # whether its sample may hold a heavy row several times
    finds_number: bool = False  # it chooses the number of segments unless the user does
    searches: bool = False  # it has its own rule for "auto"
    orders_rows: bool = False  # its result is free of row order as it stands
    categorical: bool = False  # it works on text columns and not on numbers
    needs: str | None = None  # a module from the extra "methods"

    @property
    def installed(self) -> bool:
        return not self.needs or find_spec(self.needs) is not None

    def under(self, metric: str) -> Method:
        """Condensing takes means. So ants that accept any metric get, instead, a sample's dissimilarities."""
        if metric == "euclidean" or self.max_rows or self.metrics != measures.NAMES:
            return self
        return replace(self, fixed={"metric": "precomputed"}, prototypes=(), max_rows=1000, repeats=False)

    def load(self) -> Callable[..., Any]:
        return resolve_name(f"segmentation.{self.target}")

    def parameters(self) -> dict[str, inspect.Parameter]:
        """What `--param` can set. This imports the method."""
        arguments = inspect.signature(self.load()).parameters
        return {name: value for name, value in arguments.items() if name not in (*MANAGED, *self.fixed)}


def _ants(zh: str, en: str, target: str, **traits: Any) -> Method:
    """These condense the rows themselves."""
    usual: dict[str, Any] = {
        "prototypes": OBJECTS,
        "max_rows": None,
        "orders_rows": True,
        "finds_number": True,
    }
    return Method(Text(zh, en), target, **usual | traits)


def _linkage(zh: str, en: str, target: str = "methods.libraries:hierarchical", **traits: Any) -> Method:
    title = Text(f"层次聚类：{zh}", f"Hierarchical: {en}")
    return Method(title, target, metrics=traits.pop("metrics", measures.NAMES), **traits)


def _by_density(zh: str, en: str, target: str, **traits: Any) -> Method:
    """A repeated row would pass for a dense place."""
    return Method(Text(zh, en), target, finds_number=True, repeats=False, **traits)


_WITH_MEANS = ("euclidean", "mahalanobis")  # the linkages that reason about centres need such a space
_FLEXIBLE = "cluster:FlexibleLinkage"

METHODS: dict[str, Method] = {
    DEFAULT: _ants(
        "GCBP→PCBP 组合蚁群聚类（默认）",
        "GCBP→PCBP, the combined ant method (default)",
        "methods.default:gcbp_pcbp",
        finds_number=False,
        searches=True,
    ),
    "gcbp": _ants(
        "GCBP 信息素网格聚类", "GCBP: ants sort on a grid, by pheromone", "cluster:GCBP", searches=True
    ),
    "pcbp": _ants(
        "PCBP 信息素划分聚类",
        "PCBP: partitioning by pheromone",
        "cluster:PCBP",
        prototypes=CENTRES,
        finds_number=False,
    ),
    "basic": _ants("蚁群聚类基本模型（Deneubourg）", "Deneubourg's basic ant model", "cluster:BasicAnts"),
    "lf": _ants("LF 蚁群聚类", "Lumer and Faieta's ants", "cluster:LumerFaieta"),
    "csi": _ants(
        "CSI 群体智能聚类", "CSI: swarm clustering on a plane", "cluster:CSI", metrics=measures.NAMES
    ),
    "csim": _ants(
        "CSIM：先 CSI，后 k 均值",
        "CSIM: CSI, then k-means",
        "cluster:CSIM",
        prototypes=CENTRES,
        metrics=("euclidean", "cosine"),
    ),
    "antclust": _ants(
        "AntClust 蚂蚁化学识别聚类", "AntClust: nests by odour", "cluster:AntClust", metrics=measures.NAMES
    ),
    "km-antclust": _ants(
        "KM-AntClust：带中心的 AntClust", "KM-AntClust: nests with centres", "cluster:KMAntClust"
    ),
    "igka": _ants(
        "IGKA 改进的遗传 k 均值",
        "IGKA: genetic k-means",
        "cluster:IGKA",
        prototypes=CENTRES,
        finds_number=False,
    ),
    "k-means": Method(Text("k 均值", "k-means"), "methods.libraries:k_means", max_rows=None),
    "k-medoids": Method(
        Text("k 中心点（PAM）", "k-medoids (PAM)"),
        "methods.libraries:k_medoids",
        metrics=measures.NAMES,
        needs="kmedoids",
    ),
    "fuzzy-c-means": Method(
        Text("模糊 c 均值", "Fuzzy c-means"), "cluster:FuzzyCMeans", prototypes=CENTRES, max_rows=20_000
    ),
    "single": _linkage("最短距离法", "single linkage", fixed={"linkage": "single"}),
    "complete": _linkage("最长距离法", "complete linkage", fixed={"linkage": "complete"}),
    "average": _linkage("类平均法", "average linkage", fixed={"linkage": "average"}),
    "weighted": _linkage("加权平均法", "weighted linkage", fixed={"linkage": "weighted"}),
    "median": _linkage("中间距离法", "median linkage", fixed={"linkage": "median"}, metrics=_WITH_MEANS),
    "centroid": _linkage("重心法", "centroid linkage", fixed={"linkage": "centroid"}, metrics=_WITH_MEANS),
    "ward": _linkage("离差平方和法（Ward）", "Ward's method", fixed={"linkage": "ward"}, metrics=_WITH_MEANS),
    "flexible": _linkage("可变法", "flexible linkage", _FLEXIBLE, fixed={"mean": "equal"}),
    "flexible-average": _linkage("可变类平均法", "flexible average", _FLEXIBLE, fixed={"mean": "by-size"}),
    "birch": Method(
        Text("BIRCH 聚类特征树", "BIRCH: a tree of summaries"), "methods.libraries:birch", max_rows=20_000
    ),
    "cure": Method(
        Text("CURE 代表点聚类", "CURE: scattered representatives"),
        "cluster:CURE",
        prototypes=("prototypes_", "prototype_labels_"),
        metrics=measures.DISTANCES,
    ),
    "dbscan": _by_density(
        "DBSCAN 密度聚类",
        "DBSCAN: connected dense regions",
        "methods.libraries:dbscan",
        metrics=measures.NAMES,
    ),
    "optics": _by_density(
        "OPTICS 密度排序聚类",
        "OPTICS: valleys of density",
        "methods.libraries:optics",
        metrics=measures.NAMES,
    ),
    "sting": _by_density("STING 网格聚类", "STING: dense cells of a grid", "cluster:STING"),
    "mixture": Method(
        Text("贝叶斯混合模型（对应 AutoClass）", "Bayesian mixture, in AutoClass's role"),
        "methods.libraries:mixture",
        finds_number=True,
    ),
    "som": Method(
        Text("自组织映射", "Self-organising map"),
        "methods.libraries:self_organising_map",
        max_rows=20_000,
        needs="minisom",
    ),
    "rock": _by_density(
        "ROCK 公共近邻聚类", "ROCK: shared neighbours", "cluster:ROCK", metrics=("mixed",), categorical=True
    ),
    "cobweb": Method(
        Text("COBWEB 概念聚类", "COBWEB: a tree of concepts"),
        "cluster:COBWEB",
        metrics=("mixed",),
        max_rows=2000,
        finds_number=True,
        categorical=True,
    ),
}
