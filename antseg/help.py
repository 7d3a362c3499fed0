"""The pages of --help. Typer's own have one language.

A command is described by `described`, and an option or argument by a Text in its annotation.
"""

import inspect
from collections.abc import Iterable
from typing import Any

from rich.padding import Padding
from rich.table import Table
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from antseg import console
from segmentation.text import Text, same

ABOUT = Text(
    "根据柜台系统的数据表，为证券公司做客户细分。",
    "Customer segments for a brokerage, from the counter system's tables.",
)
USAGE = Text("用法：antseg {words} [选项]", "Usage: antseg {words} [OPTIONS]")
OPTIONS = Text("选项", "Options")
OF_EVERY_COMMAND = [
    (
        "--lang zh|en",
        Text(
            "中文或英文。默认：ANTSEG_LANG，其次是系统语言。",
            "Chinese or English. Default: ANTSEG_LANG, or else the system's language.",
        ),
    ),
    ("--help", Text("显示本说明。", "Show this page.")),
]


class Command(TyperCommand):
    about: Text
    example: str

    def format_help(self, ctx: Any, formatter: Any) -> None:
        arguments = [p for p in self.params if isinstance(p, TyperArgument)]
        options = [p for p in self.params if isinstance(p, TyperOption)]
        words = [ctx.info_name, *(written(p) if p.required else f"[{written(p)}]" for p in arguments)]
        console.say(USAGE.format(words=" ".join(words)), "", self.about)
        if arguments:
            _section(Text("参数", "Arguments"), [(written(p), self._help(p)) for p in arguments])
        _section(OPTIONS, [*((written(p), self._help(p)) for p in options), *OF_EVERY_COMMAND])
        console.say("", Text("示例：", "Example: ") + same(self.example))

    def _help(self, parameter: TyperArgument | TyperOption) -> Text:
        assert self.callback
        annotation = inspect.signature(self.callback).parameters[parameter.name].annotation
        [text] = [note for note in annotation.__metadata__ if isinstance(note, Text)]
        if parameter.required and isinstance(parameter, TyperOption):
            return text + Text("必填。", " Required.")
        if parameter.default is None or isinstance(parameter.default, bool):
            return text
        return text + Text("默认：{value}。", " Default: {value}.").format(value=parameter.default)


class Commands(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        console.say(USAGE.format(words=Text("命令", "COMMAND")), "", ABOUT)
        rows = [(name, c.about) for name, c in self.commands.items() if isinstance(c, Command)]
        _section(Text("命令", "Commands"), rows)
        _section(OPTIONS, OF_EVERY_COMMAND)


def described(zh: str, en: str, example: str) -> type[Command]:
    return type("Command", (Command,), {"about": Text(zh, en), "example": example})


def written(parameter: TyperArgument | TyperOption) -> str:
    """As a user types it. Of a switch that is on by default, that is the form that turns it off."""
    value = parameter.metavar or parameter.name.upper()
    if isinstance(parameter, TyperArgument):
        return value
    name = (parameter.secondary_opts or parameter.opts)[0]
    return name if parameter.is_flag else f"{name} {value}"


def _section(title: Text, rows: Iterable[tuple[str, Text]]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold cyan", no_wrap=True)
    table.add_column(overflow="fold")  # Chinese has no spaces to break at
    for name, text in rows:
        table.add_row(name, console.worded(text))
    console.say("", title)
    console.out.print(Padding(table, (0, 0, 0, 2), expand=False))
