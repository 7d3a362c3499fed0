from datetime import date

import pytest

from etl.history import HistoryMonth
from etl.report.spans import label


@pytest.mark.parametrize(
    ("opening", "closing", "expected"),
    [
        ("2025-11-28", "2025-12-31", "2025-12"),
        ("2024-12-31", "2025-01-27", "2025-01"),  # the Spring Festival
        ("2025-11-28", "2025-12-15", "2025-11-29 to 2025-12-15"),
        ("2025-11-20", "2025-12-31", "2025-11-21 to 2025-12-31"),
        ("2025-12-15", "2025-12-31", "2025-12-16 to 2025-12-31"),
    ],
)
def test_only_a_whole_month_goes_by_its_name(opening, closing, expected):
    days = {"opening": date.fromisoformat(opening), "closing": date.fromisoformat(closing)}
    month = HistoryMonth.model_construct(**days)
    assert label({closing[:7]: month}, [closing[:7]]).en == expected
