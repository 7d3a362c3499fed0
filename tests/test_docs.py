"""The manual's commands and Python examples work as printed, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest
import typer.main

import antseg as library
from antseg.cli import app
from etl.files.writing import write_table
from etl.simulation import simulate_branch
from tests.books import book
from tests.places import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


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


@pytest.mark.large
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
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


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_command_and_option_is_in_the_reference():
    sections = dict(
        re.findall(
            r"^## (\w+)\n(.*?)(?=^## |\Z)", (ROOT / "docs/commands.md").read_text("utf-8"), re.S | re.M
        )
    )
    for command_name, command in typer.main.get_command(app).commands.items():
        options = [o.secondary_opts[0] if o.secondary_opts else o.opts[0] for o in command.params]
        wanted = {option for option in options if option.startswith("--")} - {"--home"}
        assert wanted <= set(re.findall(r"--[\w-]+", sections[command_name])), command_name
        assert f"antseg {command_name}" in command.example
