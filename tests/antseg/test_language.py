"""Help, usage errors and refused settings, in both languages."""

import re

import pytest
import typer.main

from antseg.cli import app
from etl.settings import save_settings
from segmentation.methods import check_settings
from segmentation.settings import choose
from segmentation.text import UserError

COMMANDS = typer.main.get_command(app).commands
CHINESE = re.compile("[一-鿿]")


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_every_line_of_help_has_both_languages(antseg, command, monkeypatch):
    monkeypatch.setattr("antseg.console.out.width", 400)
    english, chinese = antseg(*command, "--help"), antseg(*command, "--help", "--lang", "zh")
    assert english.code == chinese.code == 0
    assert "--lang zh|en" in english.out
    assert not CHINESE.search(english.out)
    for en, zh in zip(english.out.splitlines(), chinese.out.splitlines(), strict=True):
        assert CHINESE.search(zh) or not en.strip()


@pytest.mark.parametrize("words", ["--lang zh runs", "runs --lang=zh", "runs --lang en --lang zh"])
def test_the_language_may_stand_anywhere(antseg, tmp_path, words):
    result = antseg(*words.split(), "--home", tmp_path)
    assert CHINESE.search(result.out + result.err)


@pytest.mark.parametrize(("words", "lang"), [([], None), (["--lang", "zh"], "zh")])
def test_only_a_language_that_was_asked_for_overrides_the_browsers(antseg, monkeypatch, words, lang):
    served = []
    monkeypatch.setattr("dashboards.app.launch.serve", lambda home, port, lang, *_, **__: served.append(lang))
    antseg("dashboard", *words)
    assert served == [lang]


@pytest.mark.parametrize(
    ("words", "english", "chinese"),
    [
        ("run", "SOURCE is missing.", "缺少 SOURCE。"),
        ("report", "--out FILE is missing.", "缺少 --out FILE。"),
        ("--", "Missing command.", "缺少命令。"),
        ("reprot", "Did you mean 'report'?", "没有 'reprot' 这个命令。是不是要用 'report'？"),
        ("runs --hom", "No such option: --hom", "没有 --hom 这个选项。是不是要用 --home？"),
        ("runs --home", "requires an argument", "--home 后面缺少它的值。"),
        ("run x --refit=1", "does not take a value", "--refit 后面不带值。"),
        ("runs a b", "extra argument(s) (a b)", "多出了参数：a b。"),
        ("rename one", "SEGMENT is not valid. Expected: a whole number.", "SEGMENT 的值不对，应为：整数。"),
        ("demo --port 0", "Expected: a number no less than 1.", "--port 的值不对，应为：不小于 1 的数。"),
        ("run x --preset y", "one of 'business', 'thesis'.", "应为：'business', 'thesis' 之一。"),
        ("runs --lang fr", "Expected: zh or en.", "--lang 的值不对，应为：zh 或 en。"),
        ("runs --lang", "Expected: zh or en.", "应为：zh 或 en。"),
    ],
)
def test_usage_errors(antseg, monkeypatch, words, english, chinese):
    for lang, message in (("en", english), ("zh", chinese)):
        monkeypatch.setenv("ANTSEG_LANG", lang)
        result = antseg(*words.split())
        assert result.code == 2
        assert message in result.err


@pytest.mark.parametrize(
    "words",
    [["runs"], [], ["--lang", "zh", "runs"], ["runs", "--lang"], ["rename"], ["run", "x", "--preset"]],
)
def test_a_misplaced_url_does_not_show_its_password(antseg, words):
    result = antseg(*words, "nosuch://me:s3cret@db/counter")
    assert result.code == 2
    assert "s3cret" not in result.out + result.err


@pytest.mark.parametrize(
    ("toml", "chinese"),
    [
        ("memory = 2", "memory 的值不对，应为：加引号的文字"),
        ('memory = "1MB"', 'memory 的值不对，应为："256MB", "2GB", "16GB" …'),
        ("ledger = 1", "ledger 的值不对，应为：由“键 = 值”组成的小节"),
        ('ledger.allow_gaps = "x"', "ledger.allow_gaps 的值不对，应为：true 或 false"),
        ('ledger.date_order = "x"', "应为：'ymd'、'dmy' 或 'mdy'"),
        ("tables.zjbd = 1", "tables.zjbd 的值不对，应为：加引号的文字，或 写在 [ ] 里的列表"),
        ("rates.USD = 700", "rates.USD 的值不对，应为：小于 50 的数"),
        ("calls.loss_rate = nan", "calls.loss_rate 的值不对，应为：数字"),
        ("segments.segments = 1", "segments.segments 的值不对，应为：不小于 2 的数，或 'auto'"),
        ("segments.attribute_weights.x = 1", " 之一"),
        ("[[dashboard.users]]", "dashboard.users.0.email 的值不对，应为：一个值（此项必填）"),
        ('[[dashboard.users]]\nemail = "x"', "应为：邮箱地址"),
        ("\nmemory = 2GB", "第 2 行第 11 列写法有误"),
    ],
)
def test_a_refused_setting(tmp_path, toml, chinese):
    with pytest.raises(UserError) as refusal:
        save_settings(tmp_path, toml)
    assert chinese in refusal.value.problems[0]("zh")
    assert not CHINESE.search(refusal.value.problems[0]("en").replace(str(tmp_path), ""))


@pytest.mark.parametrize(
    ("options", "chinese"),
    [
        ({"seed": -1}, "seed 不能取“-1”，应为：不小于 0 的数。"),
        ({"method": "dbscan", "parameters": {"eps": -1}}, "参数 eps 不能取 -1，应为：大于 0 的数。"),
    ],
)
def test_a_refused_option_or_parameter(options, chinese):
    with pytest.raises(UserError) as refusal:
        check_settings(choose(**options))
    assert chinese in refusal.value.message("zh")
