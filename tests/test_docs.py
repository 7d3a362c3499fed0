"""The manual's commands and Python examples work as printed, its links lead somewhere,
and its Chinese pages keep in step with the English.
"""

import re
import shlex
import shutil

import pytest
import typer.main

import antseg as library
from antseg.cli import app
from etl.files.writing import write_table
from etl.settings import Settings
from etl.simulation import simulate_branch
from tests.books import book
from tests.places import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
CHINESE = [page for page in PAGES if page.parent.name == "zh"]
ENGLISH_ONLY = "From Python|Building the zip|How it is tested"  # sections for programmers
COMMANDS = typer.main.get_command(app).commands


def examples(page):
    found = []
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M):
        if kind == "python":
            found.append(block)
        elif kind == "sh":
            lines = block.replace("\\\n", "").splitlines()
            found += [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("antseg ")]
    return found


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The files that the examples speak of."""
    folder = tmp_path_factory.mktemp("desk")
    simulate_branch(str(folder / "exports"), customers=600, months=24)
    write_table(library.khxfzl(folder / "exports", folder), folder / "khxfzl.csv")
    library.run(folder / "exports", folder / "antseg-home", period="2025-10..2025-12")
    columns = {"khh": "CUST_ID", "zczz2": "BALANCE", "jjgx": "PURCHASES", "jycs": "PURCHASES_TRX"}
    columns |= {"zczz1": "PAYMENTS", "yyb": "REGION", "kind": "label"}
    book().iloc[::5][list(columns)].rename(columns=columns).to_csv(folder / "cards.csv", index=False)
    return folder


def pages_to_try():
    """A Chinese page's examples are an English page's, and are run once."""
    first = {}
    for page in PAGES:
        if examples(page) and page not in CHINESE:
            first.setdefault(repr(examples(page)), page)
    return list(first.values())


@pytest.mark.large
@pytest.mark.parametrize("page", pages_to_try(), ids=name)
def test_examples(page, desk, antseg, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    # Serving never returns. The browser tests start it for real.
    monkeypatch.setattr("dashboards.app.launch.serve", lambda *arguments, **options: None)
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(example, names)
        else:
            result = antseg(*example)
            assert result.code == 0, (example, result.err)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), path


def blocks(text):
    """Without their comments, which are translated."""
    return [re.sub(r" +# .*", "", block) for block in re.findall(r"^```.*?^```", text, re.S | re.M)]


def keywords(text):
    """The commands, options, settings and environment variables that a page names."""
    schema = Settings.model_json_schema()
    settings = {key for section in (schema, *schema["$defs"].values()) for key in section["properties"]}
    code = " | ".join(re.findall(r"```.*?```|`[^`]+`|^    antseg [^\n]*", text, re.S | re.M))
    named = re.findall(rf"antseg (?:{'|'.join(COMMANDS)})\b|--[a-z][a-z-]*|\b[A-Z]+_[A-Z_]+", code)
    return {*named, *settings.intersection(re.findall(r"\w+", code))}


@pytest.mark.parametrize("page", CHINESE, ids=name)
def test_a_chinese_page_is_in_step_with_the_english(page):
    chinese, english = page.read_text("utf-8"), (ROOT / "docs" / page.name).read_text("utf-8")
    english = re.sub(rf"^#+ ({ENGLISH_ONLY})\n.*?(?=^##|\Z)", "", english, flags=re.S | re.M)
    assert blocks(chinese) == blocks(english)
    assert keywords(english) - keywords(chinese) == set()
    # The reference has no Chinese page, so the others may borrow from it.
    assert keywords(chinese) - keywords(english) <= keywords((ROOT / "docs/commands.md").read_text("utf-8"))


def test_every_command_and_option_is_in_the_reference():
    sections = dict(
        re.findall(
            r"^## (\w+)\n(.*?)(?=^## |\Z)", (ROOT / "docs/commands.md").read_text("utf-8"), re.S | re.M
        )
    )
    for command_name, command in COMMANDS.items():
        options = [o.secondary_opts[0] if o.secondary_opts else o.opts[0] for o in command.params]
        wanted = {option for option in options if option.startswith("--")} - {"--home"}
        assert wanted <= set(re.findall(r"--[\w-]+", sections[command_name])), command_name
        assert f"antseg {command_name}" in command.example
