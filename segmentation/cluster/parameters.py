"""Range checks for an estimator's parameters. Each returns the one type that kernels are compiled for."""

from numbers import Integral, Real
from typing import Any


def check_count(value: Any, name: str, least: int = 1, most: int = 10**9) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise ValueError(f"{name} must be a whole number from {least:,} to {most:,}, got {value!r}.")
    return int(value)


def check_number(value: Any, name: str, least: float, most: float) -> float:
    if not (isinstance(value, Real) and least <= float(value) <= most):
        raise ValueError(f"{name} must be a number from {least:g} to {most:g}, got {value!r}.")
    return float(value)


def check_flag(value: Any, name: str) -> bool:
    if value not in (True, False):
        raise ValueError(f"{name} must be true or false, got {value!r}.")
    return bool(value)


def check_n_clusters(n_clusters: int, rows: int) -> None:
    if not 1 <= n_clusters <= rows:
        raise ValueError(f"n_clusters={n_clusters} must be between 1 and n_samples={rows}")
