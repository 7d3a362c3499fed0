"""The settings file, and `antseg init`."""

import contextlib
import json
import re
import shutil
from collections import defaultdict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from etl.ledger.setup.inspection import inspect_source
from etl.ledger.setup.series import Series, table_changes
from etl.ledger.sources.names import tables_named
from etl.monthly.preview import preview
from etl.settings import Settings, load_settings, settings_text, update_settings
from segmentation.text import UserError
from tests import hundsun
from tests.etl.ledger.branches import golden_answer, save, written_answer

NAMES = {"khzj": "fund", "tgk": "stock", "zjbd": "fund_jour", "khqsfy": "fare", "wtsbk": "entrust"}
CLASSES = {"101": "deposit", "102": "withdrawal", "103": "deposit", "104": "withdrawal"}


@pytest.fixture
def other_firm(tables, tmp_path):
    """The golden branch under other names and codes, without its table of summary codes or rates."""
    del tables["zydm"], tables["hl"]
    codes = {
        "bz": {"RMB": "0", "USD": "1", "HKD": "2"},
        "wtlb": {"买入": "1", "卖出": "2", "撤单": "3", "配号": "4", "融券回购": "5"},
    }
    renamed = {}
    for name, table in tables.items():
        ours = name.rstrip("0123456789")
        table = table.replace(codes).rename(columns={"khh": "kehu", "fsje": "jine"})
        renamed[name.replace(ours, NAMES.get(ours, ours))] = table
    return save(renamed, tmp_path / "exports")


def settle(antseg, source, home, answer):
    """Answer each "?" until init has no more, and return how many rounds that took."""
    path = home / "settings.toml"
    for rounds in range(6):
        said, written = antseg("init", source, "--home", home), path.read_text("utf-8")
        assert antseg("init", source, "--home", home) == said
        assert path.read_text("utf-8") == written
        if "antseg run" in said.out:
            return rounds
        lines = written.splitlines()
        for at, line in enumerate(lines):
            if heading := re.match(r"\[(\w+)", line):
                section = heading[1]
            elif blank := re.match(r'"?(\w+)"? = .*?"\?"', line):
                lines[at] = line.replace('"?"', json.dumps(answer(section, blank[1])), 1)
        path.write_text("\n".join(lines), "utf-8-sig")
    raise AssertionError(said.out)


@pytest.mark.large
@pytest.mark.parametrize("lang", ["zh", "en"])
def test_a_branch_under_hundsuns_names_gives_the_same_figures(antseg, tmp_path, monkeypatch, lang):
    monkeypatch.setenv("ANTSEG_LANG", lang)
    ours, home = tmp_path / "ours", tmp_path / "home"
    assert antseg("simulate", ours, "--customers", 300, "--months", 3).code == 0
    theirs = shutil.make_archive(tmp_path / "theirs", "zip", hundsun.as_hundsun(ours, tmp_path / "theirs"))
    answers = {
        "tables": hundsun.NAMES | {"ignore": []},
        "columns": hundsun.OWN_COLUMNS,
        "headers": hundsun.OWN_HEADERS,
        "summaries": defaultdict(lambda: "other", hundsun.OWN_CLASSES),
    }
    assert settle(antseg, theirs, home, lambda section, key: answers[section][key]) <= 3
    expected = preview(ours, tmp_path / "no home").customers
    assert preview(theirs, home).customers.equals(expected)
    ran = antseg("run", theirs, "--home", home, "--segments", 3)
    assert f"{expected['jjgx'].sum():,.2f}" in ran.out
    assert f"{expected['zczz2'].sum():,.2f}" in ran.out


def test_each_new_file_of_unknown_name_gets_a_blank_of_its_own(antseg, tables, tmp_path):
    folder, home = save(tables, tmp_path / "exports"), tmp_path / "home"
    for name, answer in (("extract", ["extract"]), ("sample", "sample")):
        save({name: tables["zjbd2004"]}, folder)
        assert settle(antseg, folder, home, lambda section, key, answer=answer: answer) == 1
    assert load_settings(home).tables == {"ignore": ["extract", "sample"]}
    assert "extract.csv, sample.csv — not read" in antseg("init", folder, "--home", home).out


def test_init_points_out_a_name_that_only_resembles_a_tables(antseg, tables, tmp_path):
    renamed = {name.replace("tgk", "stock").replace("zqbd", "stock_jour"): t for name, t in tables.items()}
    update_settings(tmp_path / "home", {"tables": {"tgk": "stock"}})
    antseg("init", save(renamed, tmp_path / "exports"), "--home", tmp_path / "home")
    assert 'What is "stock_jour"' in settings_text(tmp_path / "home")


SERIES = ["stock", "stock_jour", "zjbd", "east/fund", "west/fund", "交割单", "khqsfy"]
ANSWERS = [["tgk"], ["zqbd"], ["khzj"], ["zjbd"], ["khqsfy"], ["ignore"], ["zjbd", "khqsfy", "wtsbk"]]


@given(
    st.lists(st.fixed_dictionaries(dict.fromkeys(SERIES, st.sampled_from(ANSWERS))), min_size=1, max_size=3)
)
def test_every_series_becomes_what_it_was_last_said_to_be(rounds):
    chosen = Settings()
    for answers in rounds:
        series = [Series(name=name, files=[], tables=tables_named(name, chosen, True)) for name in SERIES]
        series[5].tables = [] if series[5].tables == ["交割单"] else series[5].tables
        merged = chosen.tables | table_changes(series, answers, chosen)
        chosen = Settings(tables={table: names for table, names in merged.items() if names})
        for name, wanted in answers.items():
            assert set(tables_named(f"{name}202512", chosen, True)) == set(wanted)


def test_a_firm_with_its_own_names_is_mapped_by_filling_in_the_blanks(other_firm, antseg, tmp_path):
    home = tmp_path / "home"
    answers = {
        "tables": defaultdict(str, NAMES),
        "columns": defaultdict(lambda: "?", {"khh": "kehu", "fsje": "jine"}),
        "summaries": defaultdict(lambda: "other", CLASSES),
        "order_kinds": defaultdict(lambda: "other", {"1": "trade", "2": "trade"}),
        "currencies": {"0": "RMB", "1": "?", "2": "?"},
        "rates": {"0": "?", "1": "8.28", "2": "1.06"},
    }
    assert settle(antseg, other_firm, home, lambda section, key: answers[section][key]) == 3
    assert antseg("etl", "source1", "--home", home, "--out", tmp_path / "out.csv").code == 0
    assert written_answer(tmp_path / "out.csv") == golden_answer()


def test_findings_say_what_is_missing(other_firm):
    findings = inspect_source(other_firm, Settings(tables=NAMES))
    cash = next(table for table in findings.tables if table.table == "zjbd")
    assert [column.column for column in cash.columns if column.needed] == ["khh", "fsje", "srje", "fcje"]
    assert "jine" in cash.headers
    assert findings.open_questions == 8


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_init_keeps_what_the_user_wrote(antseg, golden, tmp_path, monkeypatch, lang):
    monkeypatch.setenv("ANTSEG_LANG", lang)
    path = tmp_path / "settings.toml"
    path.write_text('# mine\nmemory = "1GB"\n[summaries]\n"302" = "deposit"  # why\n', "utf-8")
    antseg("init", golden / "tables", "--home", tmp_path)
    first = path.read_text("utf-8")
    antseg("init", golden / "tables", "--home", tmp_path)
    assert path.read_text("utf-8") == first
    assert first.startswith("# mine")
    assert '"302" = "deposit"  # why' in first
    assert load_settings(tmp_path).summaries == {"302": "deposit"}


def test_updates_merge_and_keep_comments(tmp_path):
    (tmp_path / "settings.toml").write_text('[rates]\nUSD = 8.28  # ours\nHKD = "?"\nEUR = 9\n', "utf-8")
    update_settings(tmp_path, {"rates": {"HKD": 1.06, "EUR": None}, "columns": {"zjbd": {"khh": "客户"}}})
    before = (tmp_path / "settings.toml").read_text("utf-8")
    assert "# ours" in before
    assert {name: str(rate) for name, rate in load_settings(tmp_path).rates.items()} == {
        "USD": "8.28",
        "HKD": "1.06",
    }
    with pytest.raises(UserError, match=r"summaries\.101"):
        update_settings(tmp_path, {"summaries": {"101": "deposits"}})
    assert (tmp_path / "settings.toml").read_text("utf-8") == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('memroy = "2GB"', "no setting memroy"),
        ('memory = "lots"', "2GB"),
        ("[rates]\nUSD = 0", "rates.USD"),
        ("[rates]\nUSD = nan", "rates.USD"),
        ('[sources]\na = "D:\\data"', "single ones"),
        ('[sources]\na = ["postgresql://me:hunter2@db/x"]', "sources.a"),
    ],
)
def test_mistakes(tmp_path, text, message):
    (tmp_path / "settings.toml").write_text(text, "utf-8")
    with pytest.raises(UserError, match=message) as error:
        load_settings(tmp_path)
    assert "hunter2" not in str(error.value)


KEYS = st.sampled_from(
    [*Settings.model_fields, "zjbd", "khh", "segments", "commission", '"101"', "USD", "seed"]
)
VALUES = st.sampled_from(
    ['"?"', '"2GB"', "0", "-1", "1e999", "nan", "true", "[]", "[[1]]", "{}", '""', "2004-01-02"]
)
LINES = (
    st.builds("[{}]".format, KEYS)
    | st.builds("{}.{} = {}".format, KEYS, KEYS, VALUES)
    | st.builds("{} = {}".format, KEYS, VALUES)
)


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(max_size=60) | st.lists(LINES, max_size=4).map(lambda lines: "\n".join(lines).encode()))
def test_any_settings_file_loads_or_is_explained(tmp_path, content):
    (tmp_path / "settings.toml").write_bytes(content)
    with contextlib.suppress(UserError):
        assert all(rate > 0 for rate in load_settings(tmp_path).rates.values())
