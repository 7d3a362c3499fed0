"""What was wrong with a command line. Typer says it in English, and its kinds of error are private."""

import re
from collections.abc import Sequence

import typer
from typer.core import TyperArgument, TyperOption

from antseg.help import written
from etl.locations import fit_to_show, sqlite_file
from segmentation.expected import ONE_OF, expected
from segmentation.text import Text

BAD_VALUE = Text("{name} 的值不对，应为：{reason}。", "{name} is not valid. Expected: {reason}.")
MISSING = Text("缺少 {name}。", "{name} is missing.")
SEE_HELP = Text("加上 --help 可查看用法。", "Add --help to see what it takes.")
# Typer's sentences. One that a later version words differently stays in English.
IN_CHINESE = {
    r"No such option: (\S+)": r"没有 \1 这个选项。",
    r" \(Possible options: (.+)\)": r"是不是要用 \1？",
    r"No such command ('.*?')\.": r"没有 \1 这个命令。",
    r" Did you mean (.+)\?": r"是不是要用 \1？",
    r"Missing command\.": "缺少命令。",
    r"Option '(\S+)' requires an argument\.": r"\1 后面缺少它的值。",
    r"Option '(\S+)' does not take a value\.": r"\1 后面不带值。",
    r"Got unexpected extra argument\(s\) \((.*)\)": r"多出了参数：\1。含空格的路径请加英文双引号。",
}


def mistake(error: typer.TyperException, arguments: Sequence[str]) -> Text:
    text = _worded(error)
    return Text(_without_passwords(text.zh, arguments), _without_passwords(text.en, arguments))


def _worded(error: typer.TyperException) -> Text:
    from pydantic import ValidationError

    if isinstance(error, typer.BadParameter) and isinstance(error.param, TyperArgument | TyperOption):
        name = written(error.param)
        if choices := re.search(r".* is not one of (.+)\.$", error.message):
            return BAD_VALUE.format(name=name.split()[0], reason=ONE_OF.format(names=choices[1]))
        if isinstance(error.__cause__, ValidationError):
            return BAD_VALUE.format(name=name.split()[0], reason=expected(error.__cause__.errors()))
        if not error.message:
            return MISSING.format(name=name)
    chinese = english = error.format_message()
    for pattern, translation in IN_CHINESE.items():
        chinese = re.sub(pattern, translation, chinese)
    return Text(chinese, english)


def _without_passwords(message: str, arguments: Sequence[str]) -> str:
    """Typer repeats an argument that it did not expect, and that may be a URL with its password."""
    for argument in sorted(arguments, key=len, reverse=True):
        for value in (argument, argument.partition("=")[2]):
            if (shown := fit_to_show(value)) != value and not sqlite_file(value):
                message = message.replace(value, shown).replace(repr(value), repr(shown))
    return message
