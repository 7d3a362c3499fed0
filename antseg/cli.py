"""The `antseg` command."""

import argparse
import atexit
import gc
import io
import os
import re
import sys
from pathlib import Path
from typing import get_args

import typer

from antseg import console, usage
from antseg.commands import calls, dashboard, demo, explore, monthly, own, report, simulate, sources
from antseg.help import Commands
from segmentation.text import Language, Text, UserError

app = typer.Typer(
    cls=Commands,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can show local values, passwords among them
)
for commands in (demo, sources, monthly, report, calls, own, dashboard, explore, simulate):
    app.add_typer(commands.app)


STOPPED = Text("已中止，没有留下写了一半的内容。", "Stopped. Nothing was left half written.")
NO_MEMORY = Text(
    "内存不足，没有写入任何内容。请关闭其他程序后重试。",
    "This computer ran out of memory, and nothing was written. Close other programs and try again.",
)
NO_LANGUAGE = usage.BAD_VALUE.format(name="--lang", reason=Text("zh 或 en", "zh or en"))
INTERRUPTED = 130  # Typer's exit code after Ctrl-C


def _arguments() -> list[str]:
    """What Windows's shells leave undone: cmd keeps the single quotes round a URL, and none expands ~.

    Left to itself there, Typer would also expand ${PASSWORD}, without quoting the symbols in it.
    """
    unquoted = (re.sub(r"^'(.+://.+)'$", r"\1", argument) for argument in sys.argv[1:])
    return [
        str(Path(word).expanduser()) if word.startswith(("~/", f"~{os.sep}")) else word for word in unquoted
    ]


def _run(arguments: list[str]) -> int:
    """The exit code. --lang is taken out first, so that it also words the help and Typer's refusals."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--lang", nargs="?", const="")
    chosen, rest = parser.parse_known_args(arguments)
    if chosen.lang not in (None, *get_args(Language)):
        _complain(NO_LANGUAGE)
        return typer.BadParameter.exit_code
    console.speak(chosen.lang)
    try:
        # The dashboard reads `obj`: only a language that was asked for overrides each browser's.
        return app(rest or ["--help"], standalone_mode=False, obj=chosen.lang) or 0
    except typer.TyperException as error:
        _complain(usage.mistake(error, rest))
        console.err.print(console.worded(usage.SEE_HELP))
        return error.exit_code


def _complain(*problems: Text) -> None:
    for problem in problems:
        console.err.print(console.worded(problem), style="red", soft_wrap=True)


def main() -> None:
    # Importing the libraries makes a million objects that live to the end. Searching them for garbage,
    # again and again and once more at exit, would take a fifth of a small run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # A GBK console has no ¥, and a Western one no Chinese. Neither is a reason to fail.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        code = _run(_arguments())
    except (UserError, MemoryError) as error:
        _complain(*(error.problems if isinstance(error, UserError) else [NO_MEMORY]))
        code = 1
    if code == INTERRUPTED:
        console.err.print(console.worded(STOPPED))
    sys.exit(code)
