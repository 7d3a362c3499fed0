"""Logistic and Poisson regression with a ridge. SciPy fits them: scikit-learn takes a second to import."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Family = Literal["logistic", "poisson"]
# Features are logarithms and shares. Scaled up, one that has hardly varied would escape the ridge.
LEAST_SPREAD = 0.25


@dataclass(frozen=True)
class Regression:
    family: Family
    intercept: float
    slopes: np.ndarray
    centre: np.ndarray
    low: np.ndarray  # no feature is taken beyond the range that was seen
    high: np.ndarray
    ceiling: float = np.inf  # nor any score

    def pushes(self, X: np.ndarray) -> np.ndarray:
        """What each feature adds to each row's score, against an average row."""
        return (X.clip(self.low, self.high) - self.centre) * self.slopes

    def predict(self, X: np.ndarray) -> np.ndarray:
        score = np.einsum("ij,j->i", X.clip(self.low, self.high), self.slopes) - self.centre @ self.slopes
        return _mean(self.family, np.minimum(self.intercept + score.astype(float), self.ceiling))


def regress(family: Family, X: np.ndarray, y: np.ndarray, weights: np.ndarray, ridge: float) -> Regression:
    """`ridge` is counted in rows: uneven weights leave fewer rows' worth of evidence against it."""
    from scipy.optimize import minimize

    if not len(y):
        nothing = np.zeros(X.shape[1], np.float32)
        return Regression(family, -np.inf, nothing, nothing, nothing, nothing)
    weights = weights / weights.sum()
    centre, low, high = X.mean(axis=0, dtype=float), X.min(axis=0), X.max(axis=0)
    spread = np.maximum(X.std(axis=0, dtype=float), LEAST_SPREAD)
    Z = np.column_stack([np.ones(len(X)), (X - centre) / spread])
    penalty = np.r_[1e-3, np.full(X.shape[1], ridge)] * (weights @ weights)

    def loss(slopes: np.ndarray) -> tuple[float, np.ndarray]:
        score = Z @ slopes
        mean = _mean(family, score)
        cost = (np.logaddexp(0, score) if family == "logistic" else mean) - y * score
        return weights @ cost + penalty @ slopes**2 / 2, (weights * (mean - y)) @ Z + penalty * slopes

    def curvature(slopes: np.ndarray) -> np.ndarray:
        mean = _mean(family, Z @ slopes)
        rooted = Z * np.sqrt(weights * (mean * (1 - mean) if family == "logistic" else mean))[:, None]
        return rooted.T @ rooted + np.diag(penalty)

    start, average = np.zeros(Z.shape[1]), max(weights @ y, 1e-4)
    start[0] = np.log(average / (max(1 - average, 1e-4) if family == "logistic" else 1))
    best = minimize(loss, start, jac=True, hess=curvature, method="trust-exact", options={"gtol": 1e-4}).x
    slopes = (best[1:] / spread).astype(np.float32)
    return Regression(family, float(best[0]), slopes, centre, low, high, float((Z @ best).max()))


def _mean(family: Family, score: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(score / 2)) / 2 if family == "logistic" else np.exp(score.clip(None, 30))
