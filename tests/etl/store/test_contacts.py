import pandas as pd
import pytest

from etl.store.contacts import refusing, resting, standing


def entries(*results, period="2025-03"):
    return pd.DataFrame({"period": period, "khh": "1", "result": list(results)}, dtype=str)


@pytest.mark.parametrize(
    ("results", "counts"),
    [
        ([], []),
        (["no_answer", "staying", "leaving"], ["leaving"]),
        (["reached", "no_answer"], ["reached"]),
        (["reached", "not_called"], []),
        (["reached", "not_called", "no_answer"], ["no_answer"]),
    ],
)
def test_which_entry_counts(results, counts):
    assert standing(entries(*results))["result"].tolist() == counts


def test_a_rest_lasts_so_many_lists_and_a_refusal_outlasts_it():
    months = ["2024-12", "2025-01", "2025-02", "2025-03", "undated"]
    called = entries("do_not_contact", period="2024-12")
    assert [len(resting(called, month, 2)) for month in months] == [0, 1, 1, 0, 0]
    assert refusing(called).tolist() == ["1"]
