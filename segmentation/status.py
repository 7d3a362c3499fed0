"""New and closed accounts. No model places them: each kind has a fixed number among the segments."""

from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

NEW, CLOSED = 998, 999  # beyond any model's numbers, and the same in every home
NEW_MONTHS = 3


def counted(segments: ArrayLike) -> np.ndarray:
    """Which accounts count as customers."""
    return np.asarray(segments) != CLOSED


def status(customers: pd.DataFrame) -> np.ndarray:
    """new, open or closed. It reads the flag, because format 1 kept closed accounts in their segments."""
    kind = np.where(customers["closed"], 2, customers["segment"].to_numpy() == NEW)
    return np.array(["open", "new", "closed"], object)[kind]


def is_new(opened: pd.Series, closing: date) -> np.ndarray:
    """Which accounts are under NEW_MONTHS old at the end of the day `closing`."""
    first_day = pd.Timestamp(closing) + pd.Timedelta(days=1) - pd.DateOffset(months=NEW_MONTHS)
    return np.asarray(opened, "datetime64[D]") >= first_day.to_datetime64()


def fixed_numbers(customers: pd.DataFrame) -> np.ndarray:
    """NEW or CLOSED, and 0 for the established accounts, which a model places."""
    numbers = np.zeros(len(customers), np.int16)
    for column, number in (("new", NEW), ("closed", CLOSED)):
        if column in customers:
            numbers[customers[column].to_numpy(bool)] = number
    return numbers


def set_apart(placed: pd.DataFrame, fixed: np.ndarray) -> pd.DataFrame:
    """What a model made of the customers, overruled by their `fixed_numbers`."""
    apart = fixed > 0
    return placed.assign(
        segment=np.where(apart, fixed, placed["segment"]),
        runner_up=np.where(apart, fixed, placed["runner_up"]),
        clarity=np.where(apart, 1, placed["clarity"]),
        unusual=placed["unusual"].to_numpy() & ~apart,
    )
