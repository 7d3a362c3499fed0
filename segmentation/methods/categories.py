"""Text columns as codes that a measure can compare."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from segmentation.cluster.measures import Kind
from segmentation.text import Text, UserError

UNSEEN = -1.0  # matches no fitted level


class Category(BaseModel, frozen=True, extra="forbid"):
    """One column and its levels. An empty cell is missing."""

    name: str
    scale: Literal["nominal", "ordinal", "flag"]
    levels: list[str]

    @classmethod
    def of(cls, column: pd.Series) -> Category:
        """An ordered categorical is ordinal, a boolean is a flag, and anything else is nominal."""
        name = str(column.name)
        if column.dtype in ("bool", "boolean"):
            return cls(name=name, scale="flag", levels=["False", "True"])
        if column.dtype == "category" and column.cat.ordered:
            return cls(name=name, scale="ordinal", levels=list(map(str, column.cat.categories)))
        return cls(name=name, scale="nominal", levels=sorted(set(map(str, column.dropna().unique())) - {""}))

    @property
    def kind(self) -> Kind:
        return "number" if self.scale == "ordinal" else self.scale

    def codes(self, column: pd.Series) -> np.ndarray:
        known = {"": np.nan} | {level: float(code) for code, level in enumerate(self.levels)}
        unseen = UNSEEN if self.scale == "nominal" else np.nan  # a new level has no rank
        places, values = column.factorize()
        # factorize gives nulls the place -1, which is the last entry.
        return np.array([*(known.get(str(value), unseen) for value in values), np.nan])[places]


def encode(X: np.ndarray, categories: pd.DataFrame | None, columns: list[Category]) -> np.ndarray:
    """X with the codes of `columns` appended."""
    if not columns:
        return X
    absent = [column.name for column in columns if categories is None or column.name not in categories]
    if categories is None or absent:
        raise UserError(
            Text(
                "模型用到了这些列，但数据中没有：{names}。请补上后再试。",
                "The model uses columns that the data lacks: {names}. Add them and try again.",
            ).format(names=", ".join(absent))
        )
    return np.column_stack([X, *(column.codes(categories[column.name]) for column in columns)])
