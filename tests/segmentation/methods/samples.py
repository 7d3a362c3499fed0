"""Seeded tables for the tests of the methods."""

import numpy as np
import pandas as pd

from segmentation.methods import METHODS

NUMERIC = [name for name, method in METHODS.items() if not method.categorical]
CATEGORICAL = [name for name, method in METHODS.items() if method.categorical]


def blobs(rows=240, seed=0):
    """Three far-apart groups in four columns, which differ in direction as well as in place."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(rows) % 3
    return 12 * np.eye(3, 4)[truth] - 3 + rng.normal(size=(rows, 4)), truth


def answers(rows=240, seed=0):
    """Three groups that give their own answer to each of ten questions, nine times in ten."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(rows) % 3
    codes = np.where(rng.random((rows, 10)) < 0.9, truth[:, None], rng.integers(4, size=(rows, 10)))
    return pd.DataFrame(np.array(["甲", "乙", "丙", ""])[codes]).add_prefix("q"), truth


def suited(method, rows=240):
    """X, categories and the truth, of the kind that the method works on."""
    if METHODS[method].categorical:
        return np.empty((rows, 0)), *answers(rows)
    X, truth = blobs(rows)
    return X, None, truth
