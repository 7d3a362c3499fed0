"""Clustering estimators: arrays in, labels out.

Each is imported when first named, so that a plain function here costs no import of scikit-learn.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "GCBP": "estimators",
    "PCBP": "estimators",
    "CombinedClustering": "estimators",
    "BasicAnts": "papers.basic",
    "LumerFaieta": "papers.lf",
    "CSI": "papers.csi",
    "CSIM": "papers.csim",
    "AntClust": "papers.antclust",
    "KMAntClust": "papers.km_antclust",
    "IGKA": "papers.igka",
    "COBWEB": "classical.cobweb",
    "CURE": "classical.cure",
    "FlexibleLinkage": "classical.flexible",
    "FuzzyCMeans": "classical.fuzzy",
    "ROCK": "classical.rock",
    "STING": "classical.sting",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
