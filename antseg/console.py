"""The terminal: its language, and printing that treats users' text as text."""

import locale
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table

from segmentation.text import Language, Text

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def language() -> Language:
    """ANTSEG_LANG if it is set, otherwise the system's language."""
    name = os.environ.get("ANTSEG_LANG") or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def worded(value: Text | str) -> str:
    return value(language()) if isinstance(value, Text) else value


def say(*lines: Text | str) -> None:
    for line in lines:
        out.print(worded(line), soft_wrap=True)


def show_table(headers: Sequence[Text | str], rows: Sequence[Sequence[Text | str]], left: int = 1) -> None:
    """Print a table whose first `left` columns are words and the rest figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for position, header in enumerate(headers):
        table.add_column(worded(header), justify="left" if position < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(worded, row))
    # A log file has no width, and a folded figure is hard to read.
    out.print(table, width=None if out.is_terminal else 400, crop=False)


@contextmanager
def progress() -> Iterator[Callable[[Text], None]]:
    """Yield a function that announces each step as it begins."""
    with err.status("", spinner="line") as status:

        def step(text: Text) -> None:
            err.print(worded(text))
            status.update("")

        yield step
