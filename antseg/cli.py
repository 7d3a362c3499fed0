"""The `antseg` command."""

import atexit
import gc
import io
import os
import re
import sys
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperGroup

from antseg import console
from antseg.commands import calls, dashboard, demo, explore, monthly, report, simulate, sources
from etl.locations import fit_to_show, sqlite_file
from segmentation.text import Text, UserError


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Typer repeats an argument that it did not expect, and that may be a URL with its password."""
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            for argument in sorted(_arguments(), key=len, reverse=True):
                for value in (argument, argument.partition("=")[2]):
                    if (shown := fit_to_show(value)) != value and not sqlite_file(value):
                        error.message = error.message.replace(value, shown).replace(repr(value), shown)
            raise


app = typer.Typer(
    cls=Commands,
    help="Customer segments for a brokerage, from the counter system's tables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can show local values, passwords among them
)
for commands in (demo, sources, monthly, report, calls, dashboard, explore, simulate):
    app.add_typer(commands.app)


STOPPED = Text("已中止，没有留下写了一半的内容。", "Stopped. Nothing was left half written.")
NO_MEMORY = Text(
    "内存不足，没有写入任何内容。请关闭其他程序后重试。",
    "This computer ran out of memory, and nothing was written. Close other programs and try again.",
)
INTERRUPTED = 130  # Typer's exit code after Ctrl-C


def _arguments() -> list[str]:
    """What Windows's shells leave undone: cmd keeps the single quotes round a URL, and none expands ~.

    Left to itself there, Typer would also expand ${PASSWORD}, without quoting the symbols in it.
    """
    unquoted = (re.sub(r"^'(.+://.+)'$", r"\1", argument) for argument in sys.argv[1:])
    return [
        str(Path(word).expanduser()) if word.startswith(("~/", f"~{os.sep}")) else word for word in unquoted
    ]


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
        app(_arguments())
    except (UserError, MemoryError) as error:
        for problem in error.problems if isinstance(error, UserError) else [NO_MEMORY]:
            console.err.print(console.worded(problem), style="red", soft_wrap=True)
        sys.exit(1)
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            console.err.print(console.worded(STOPPED))
        raise
