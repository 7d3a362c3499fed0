import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.stores"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
os.environ["ANTSEG_LANG"] = "en"


@dataclass
class Result:
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def golden():
    return Path(__file__).parent / "data" / "golden"


@pytest.fixture(scope="session")
def missing():
    """Call this when a server or browser is not installed: a skip for a user, a failure in CI."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture
def antseg(monkeypatch, capsys):
    """Run the command in this process: antseg("etl", folder, "--out", file)."""
    from antseg.cli import main

    def run(*arguments):
        monkeypatch.setenv("ANTSEG_LANG", os.environ["ANTSEG_LANG"])  # so that --lang is undone afterwards
        monkeypatch.setattr(sys, "argv", ["antseg", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run
