"""The `antseg` command."""

import atexit
import gc
import io
import sys

import typer

from antseg import console
from antseg.commands import dashboard, demo, explore, monthly, report, simulate, sources
from segmentation.text import Text, UserError

app = typer.Typer(
    help="Customer segments for a brokerage, from the counter system's tables.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can show local values, passwords among them
)
for commands in (demo, sources, monthly, report, dashboard, explore, simulate):
    app.add_typer(commands.app)


STOPPED = Text("已中止，没有留下写了一半的内容。", "Stopped. Nothing was left half written.")
NO_MEMORY = Text(
    "内存不足，没有写入任何内容。请关闭其他程序后重试。",
    "This computer ran out of memory, and nothing was written. Close other programs and try again.",
)
INTERRUPTED = 130  # Typer's exit code after Ctrl-C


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
        app()
    except (UserError, MemoryError) as error:
        for problem in error.problems if isinstance(error, UserError) else [NO_MEMORY]:
            console.err.print(console.worded(problem), style="red", soft_wrap=True)
        sys.exit(1)
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            console.err.print(console.worded(STOPPED))
        raise
