"""The terminal: its language, and printing that treats users' text as text."""

import locale
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

from segmentation.text import Language, Text

# A log file has no width to keep within.
out = Console(markup=False, highlight=False, emoji=False, width=None if os.isatty(1) else 400)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

WROTE = Text("已写入 {path}", "Wrote {path}")


def language() -> Language:
    """ANTSEG_LANG if it is set, otherwise the system's language."""
    name = os.environ.get("ANTSEG_LANG") or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def speak(lang: Language | None) -> None:
    """Let --lang decide for the rest of the command, its errors included."""
    if lang:
        os.environ["ANTSEG_LANG"] = lang


def worded(value: Text | str) -> str:
    """In the terminal's language, and without the control characters that would let data steer it."""
    return re.sub(
        r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", value(language()) if isinstance(value, Text) else value
    )


def say(*lines: Text | str) -> None:
    for line in lines:
        out.print(worded(line), soft_wrap=True)


def show_table(headers: Sequence[Text | str], rows: Sequence[Sequence[Text | str]], left: int = 1) -> None:
    """Print a table whose first `left` columns are words and the rest figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    cells = [[worded(cell) for cell in row] for row in rows]
    for position, header in enumerate(headers):
        if position < left:
            table.add_column(worded(header), overflow="fold")
        else:  # a header may wrap, but a figure never
            widest = max((cell_len(row[position]) for row in cells), default=0)
            table.add_column(worded(header), justify="right", min_width=widest, overflow="fold")
    for row in cells:
        table.add_row(*row)
    out.print(table, crop=False)


@contextmanager
def progress() -> Iterator[Callable[[Text], None]]:
    """Yield a function that announces each step as it begins."""
    with err.status("", spinner="line") as status:

        def step(text: Text) -> None:
            err.print(worded(text))
            status.update("")

        yield step
