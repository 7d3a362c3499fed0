import pandas as pd
import pytest

from etl.khxfzl import COLUMNS
from etl.periods import parse_periods
from etl.report import Report
from etl.store import Store
from segmentation.metrics import matched_f
from segmentation.service.calls import FORECAST_COLUMNS
from segmentation.text import UserError
from tests.books import KINDS, book

pytestmark = pytest.mark.large


def read(path):
    return pd.read_csv(path, dtype={"khh": str})


def test_a_ready_file_gets_the_five_types_and_keeps_its_columns(antseg, ready, tmp_path):
    result = antseg("run", ready(), "--home", tmp_path / "home", "--out", tmp_path / "out.csv")
    assert result.code == 0, result.err
    out, report = read(tmp_path / "out.csv"), Report(Store(tmp_path / "home"))
    assert list(out) == [
        *COLUMNS,
        "yyb",
        "khjl",
        "segment",
        "segment_name",
        "status",
        "revenue",
        *FORECAST_COLUMNS,
        "mdr",
        "closed",
    ]
    assert out["khh"].tolist() == book()["khh"].tolist()
    assert matched_f(book()["kind"], out["segment"]) > 0.95
    assert [identity.type for identity in report.segments.values()] == list(KINDS)
    assert f"{book()['jjgx'].sum():,.2f}" in result.out
    assert "Large, active, winning" in result.out
    assert report.choices("yyb") == ["东区", "西区"]


def test_the_golden_branch_runs_with_its_totals(antseg, golden, tmp_path):
    result = antseg(
        "run", golden / "tables", "--home", tmp_path, "--out", tmp_path / "out.csv", "--lang", "zh"
    )
    out = read(tmp_path / "out.csv")
    pd.testing.assert_frame_equal(out[list(COLUMNS)], read(golden / "khxfzl.csv"))
    assert list(out)[len(COLUMNS) :] == [
        "segment",
        "segment_name",
        "status",
        "revenue",
        *FORECAST_COLUMNS,
        "mdr",
        "closed",
    ]
    assert "2004年12月" in result.out
    assert "1,991.82" in result.out


def test_a_rerun_on_shuffled_rows_gives_the_same_file(antseg, ready, tmp_path):
    for name, frame in (("a", book()), ("b", book().sample(frac=1, random_state=0))):
        antseg("run", ready(frame), "--home", tmp_path / name, "--out", tmp_path / f"{name}.csv")
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda frame: frame.head(3), [], ["3", "5"]),
        (lambda frame: frame.drop(columns="jjgx"), [], ["jjgx"]),
        (
            lambda frame: frame.astype({"jjgx": str}).assign(
                jjgx=lambda f: f["jjgx"].mask(f.index == 7, "12x")
            ),
            [],
            ["12x", "9"],
        ),
        (lambda frame: frame, ["--segments", "1"], ["from 2 to 100"]),
        (lambda frame: frame, ["--method", "ants"], ["gcbp-pcbp"]),
        (lambda frame: frame, ["--period", "2025-13"], ["not a month"]),
        (lambda frame: frame, ["--period", "2025-01..2025-02"], ["one month"]),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(antseg, ready, tmp_path, change, options, words):
    home, out = tmp_path / "home", tmp_path / "out.csv"
    result = antseg("run", ready(change(book())), "--home", home, "--out", out, *options)
    assert result.code == 1
    assert all(word in result.err for word in words), result.err
    assert not out.exists()
    assert not list(home.glob("runs/*"))
    assert Store(home).runs() == []


def test_a_range_is_stored_in_order_with_one_model(quarter):
    runs = quarter.runs()
    assert [(run.period, run.model_id) for run in runs] == [("2025-10", 1), ("2025-11", 1), ("2025-12", 1)]
    assert all(run.years == 1 for run in runs)


def test_a_short_window_is_said_to_be_short(antseg, branch, store):
    result = antseg("run", branch, "--home", store.home, "--period", "2025-03")
    assert "not twelve months" in result.out
    assert Report(store).run.period == "2025-12"


def test_a_range_with_a_month_that_fails_stores_none(antseg, branch, store):
    assert antseg("run", branch, "--home", store.home, "--period", "2024-01..2025-12").code == 1
    assert len(store.runs()) == len(list(store.home.glob("runs/*"))) == 3


def test_a_rerun_supersedes_and_the_past_report_stands(antseg, branch, store):
    before = Report(store)
    antseg("run", branch, "--home", store.home, "--refit", "--segments", "4")
    antseg("rename", next(iter(Report(store).segments)), "Gold", "--home", store.home)
    assert len(Report(store).model.numbers) == 4
    again = Report(store, run=before.run.id)
    pd.testing.assert_frame_equal(again.table, before.table)
    pd.testing.assert_frame_equal(again.calls(), before.calls())
    assert again.segments == before.segments
    listing = antseg("runs", "--home", store.home).out
    assert (listing.count("superseded"), listing.count("current")) == (1, 3)


@pytest.mark.parametrize(
    "option", [("--segments", "6"), ("--seed", "9"), ("--preset", "thesis"), ("--method", "k-means")]
)
def test_options_that_contradict_the_model_are_refused(antseg, branch, store, option):
    result = antseg("run", branch, "--home", store.home, *option)
    assert result.code == 1
    assert "--refit" in result.err
    assert len(store.runs()) == 3


@pytest.mark.parametrize(
    "lines", ["[segments.attribute_weights]\nprofit = 2", '[ledger]\ncommission = "net"']
)
def test_settings_that_contradict_the_model_are_refused(antseg, branch, store, lines):
    (store.home / "settings.toml").write_text(lines)
    assert "--refit" in antseg("run", branch, "--home", store.home).err


def test_a_refit_inherits_what_was_chosen(antseg, ready, tmp_path):
    antseg("run", ready(), "--home", tmp_path, "--segments", "4")
    assert antseg("run", ready(), "--home", tmp_path, "--segments", "4").code == 0
    antseg("run", ready(book(1)), "--home", tmp_path, "--refit")
    assert [run.model_id for run in Store(tmp_path).runs()] == [1, 1, 2]
    assert len(Report(Store(tmp_path)).segments) == 4


def test_a_refit_keeps_numbers_names_and_edits(antseg, ready, tmp_path):
    first = book()
    second = first.copy()
    changed = second.index % 10 == 0
    second[changed] = book(1)[changed]
    antseg("run", ready(first), "--home", tmp_path, "--period", "2025-01", "--out", tmp_path / "1.csv")
    antseg("rename", "3", "Savers", "--home", tmp_path)
    antseg(
        "run",
        ready(second),
        "--home",
        tmp_path,
        "--period",
        "2025-02",
        "--refit",
        "--seed",
        "5",
        "--out",
        tmp_path / "2.csv",
    )
    before, after = (read(tmp_path / name)[~changed] for name in ("1.csv", "2.csv"))
    assert (before["segment"] == after["segment"]).mean() >= 0.98
    assert set(after["segment_name"]) == set(before["segment_name"]) - {"Steady savers"} | {"Savers"}


def test_a_retired_number_is_never_used_again(antseg, ready, tmp_path):
    outputs = [
        antseg("run", ready(), "--home", tmp_path, "--refit", "--segments", count).out for count in (5, 4, 5)
    ]
    assert "merges the former" in outputs[1]
    assert "split into" in outputs[2]
    assert max(Report(Store(tmp_path)).segments) == 6


def test_a_refit_is_advised_only_after_large_drift(antseg, ready, tmp_path):
    def month(frame, period):
        return antseg("run", ready(frame), "--home", tmp_path, "--period", period).out

    month(book(), "2025-01")
    assert "--refit" not in month(book(1), "2025-02")
    assert "--refit" in month(book(1).assign(jycs=lambda frame: frame["jycs"] * 4), "2025-03")


@pytest.mark.parametrize(
    "options",
    [
        ("--segments", "auto"),
        ("--preset", "thesis"),
        ("--method", "ward"),
        ("--method", "average", "--metric", "mixed"),
    ],
)
def test_scoring_agrees_with_the_run(antseg, ready, tmp_path, options):
    result = antseg("run", ready(), "--home", tmp_path, "--out", tmp_path / "run.csv", *options)
    assert result.code == 0, result.err
    antseg(
        "score", ready(book().iloc[::50], "new.csv"), "--home", tmp_path, "--out", tmp_path / "new-out.csv"
    )
    run, scored = read(tmp_path / "run.csv").iloc[::50], read(tmp_path / "new-out.csv")
    assert scored["segment_name"].tolist() == run["segment_name"].tolist()
    assert scored["clarity"].between(0, 1).all()
    assert len(Store(tmp_path).runs()) == 1


def test_scoring_needs_a_run(antseg, ready, tmp_path):
    result = antseg("score", ready(), "--home", tmp_path / "none", "--out", tmp_path / "out.csv")
    assert (result.code, "no runs" in result.err) == (1, True)
    assert not (tmp_path / "none").exists()


def test_periods_as_people_write_them():
    assert parse_periods("2024年11月..202502") == ["2024-11", "2024-12", "2025-01", "2025-02"]
    assert parse_periods("2025/3") == ["2025-03"]
    for wrong in ("20251", "2025-03..2025-01", "1000-01..2999-01", "../x"):
        with pytest.raises(UserError):
            parse_periods(wrong)
