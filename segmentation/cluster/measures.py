"""How unlike two rows are: distances, one minus a similarity coefficient, and the mixed-type measure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

# Under "mixed". An ordinal column is a number, its rank. Two rows that both lack a flag are no more alike
# for that (the papers' asymmetric binary); a symmetric binary column is nominal.
Kind = Literal["number", "nominal", "flag"]

DISTANCES = ("euclidean", "manhattan", "chebyshev", "minkowski", "mahalanobis")
ANGLES = ("cosine", "correlation")
# These assume values between 0 and 1, so each column is first mapped there.
UNIT_COEFFICIENTS = (
    "dot-product",
    "max-min",
    "mean-min",
    "geometric-min",
    "abs-exponent",
    "abs-reciprocal",
    "abs-subtraction",
)
NAMES = (*DISTANCES, *ANGLES, *UNIT_COEFFICIENTS, "exponential", "mixed")

FEW_ROWS = 128  # up to here plain numpy is quicker than importing SciPy


@dataclass(frozen=True)
class Measure:
    """A dissimilarity and the constants that it takes from the data. All of it is plain JSON data."""

    name: str = "euclidean"
    p: float = 3.0  # Minkowski's exponent
    low: tuple[float, ...] = ()
    span: tuple[float, ...] = ()
    kinds: tuple[Kind, ...] = ()
    whitening: tuple[tuple[float, ...], ...] = ()
    constant: float = 1.0  # the lecture's M

    @classmethod
    def fit(cls, name: str, X: np.ndarray, kinds: Sequence[Kind] = (), p: float = 3.0) -> Measure:
        """Take the constants from X, of shape (rows, columns). Only "mixed" allows NaN, for missing."""
        if name not in NAMES:
            raise ValueError(f"measure must be one of {NAMES}, got {name!r}")
        if name == "mahalanobis":
            variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(X, rowvar=False)))
            # A column that repeats others adds an axis without variance, and nothing to the distance.
            real = variances > 1e-10 * variances.max()
            whitening = axes[:, real] / np.sqrt(variances[real])
            return cls(name, whitening=tuple(map(tuple, whitening.tolist())))
        if name in (*DISTANCES, *ANGLES):
            return cls(name, p)

        low = np.nan_to_num(np.fmin.reduce(X))
        span = X.std(axis=0, ddof=1) if name == "exponential" else np.fmax.reduce(X) - low
        span = np.where(span > 0, span, 1.0)
        if name == "mixed":
            kinds = tuple(kinds) or ("number",) * X.shape[1]
            codes = np.array(kinds) != "number"
            low[codes], span[codes] = 0.0, 1.0
        measure = cls(name, low=tuple(low.tolist()), span=tuple(span.tolist()), kinds=tuple(kinds))
        if name in ("dot-product", "abs-reciprocal"):
            return replace(measure, constant=_bound(name, np.unique(measure._mapped(X), axis=0)))
        return measure

    def between(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """Dissimilarities of shape (len(A), len(B)). Each depends on its own two rows alone."""
        A, B = self._mapped(A), self._mapped(B)
        if self.name == "mixed":
            from segmentation.cluster.kernels.mixed import mixed_dissimilarities

            return mixed_dissimilarities(A, np.ascontiguousarray(B.T), np.array(self.kinds) == "flag")
        if self.name in ("euclidean", "mahalanobis") and len(A) <= FEW_ROWS:
            return np.sqrt(_summed(lambda a, b: (a - b) ** 2, A, B))

        from scipy.spatial.distance import cdist

        if self.name == "minkowski":
            return cdist(A, B, "minkowski", p=self.p)
        if self.name in DISTANCES:
            scipy_name = {"manhattan": "cityblock", "mahalanobis": "euclidean"}.get(self.name, self.name)
            return cdist(A, B, scipy_name)
        gaps = cdist(A, B, "cityblock")
        with np.errstate(divide="ignore", invalid="ignore"):
            unlike = cdist(A, B, self.name) if self.name in ANGLES else 1 - self._similarity(A, B, gaps)
        # Equal rows are wholly alike; otherwise 0/0, as for a row of zeros, means nothing in common.
        return np.where(gaps == 0, 0.0, np.nan_to_num(np.maximum(unlike, 0), nan=1.0))

    def _mapped(self, X: np.ndarray) -> np.ndarray:
        X = np.asarray(X, dtype=float)
        if self.whitening:
            # Not a matrix product: BLAS rounds a row differently according to its position.
            return np.einsum("ij,jk->ik", X, np.array(self.whitening))
        if not self.span:
            return X
        X = (X - self.low) / self.span
        return np.ascontiguousarray(X.clip(0, 1) if self.name in UNIT_COEFFICIENTS else X)

    def _similarity(self, A: np.ndarray, B: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """The lecture's coefficients, given the sums of absolute differences."""
        totals = A.sum(axis=1)[:, None] + B.sum(axis=1)
        minima = (totals - gaps) / 2
        match self.name:
            case "dot-product":
                return _summed(np.multiply, A, B) / self.constant
            case "max-min":
                return minima / (totals - minima)
            case "mean-min":
                return 2 * minima / totals
            case "geometric-min":
                roots = _summed(np.multiply, np.sqrt(A), np.sqrt(B))
                return np.where(roots > 0, minima / roots, 0)
            case "abs-exponent":
                return np.exp(-gaps)
            case "abs-reciprocal":
                return self.constant / gaps
            case "abs-subtraction":
                return 1 - gaps / A.shape[1]
            case _:
                return _summed(lambda a, b: np.exp(-((a - b) ** 2)), A, B) / A.shape[1]


def _summed(term: Callable[[np.ndarray, np.ndarray], np.ndarray], A: np.ndarray, B: np.ndarray) -> np.ndarray:
    total = np.zeros((len(A), len(B)))
    for a, b in zip(A.T, np.ascontiguousarray(B.T), strict=True):
        total += term(a[:, None], b)
    return total


def _bound(name: str, distinct: np.ndarray) -> float:
    """The M that makes the most similar pair of different rows score 1."""
    from scipy.spatial.distance import pdist

    if len(distinct) < 2:
        return 1.0
    if name == "abs-reciprocal":
        return float(pdist(distinct, "cityblock").min())
    return float(np.triu(distinct @ distinct.T, 1).max()) or 1.0
