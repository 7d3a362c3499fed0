"""What a value should have been. Pydantic says it in English only, but names the kind of each mistake."""

from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING

from segmentation.text import Text, joined

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

ONE_OF = Text("{names} 之一", "one of {names}")
BOUNDS = {"gt", "ge", "lt", "le", "min_length", "max_length"}
# By the mistake's type, or else by its first word: int_parsing, int_type and int_from_float are all "int".
EXPECTED = {
    "greater_than": Text("大于 {gt} 的数", "a number greater than {gt}"),
    "greater_than_equal": Text("不小于 {ge} 的数", "a number no less than {ge}"),
    "less_than": Text("小于 {lt} 的数", "a number less than {lt}"),
    "less_than_equal": Text("不大于 {le} 的数", "a number no greater than {le}"),
    "string_too_short": Text("非空的文字", "text that is not empty"),
    "missing": Text("一个值（此项必填）", "a value, since it is required"),
    "int": Text("整数", "a whole number"),
    **dict.fromkeys(("float", "decimal", "finite"), Text("数字", "a number")),
    "bool": Text("true 或 false", "true or false"),
    "string": Text("加引号的文字", "text in quotes"),
    "too_short": Text("至少 {min_length} 项", "at least {min_length}"),
    "too_long": Text("至多 {max_length} 项", "at most {max_length}"),
    "string_too_long": Text("至多 {max_length} 个字", "at most {max_length} characters"),
    "tuple": Text('形如 ["age", ">=", 60] 的条件', 'a condition such as ["age", ">=", 60]'),
    "list": Text("写在 [ ] 里的列表", "a list in [ ]"),
    **dict.fromkeys(("dict", "model"), Text("由“键 = 值”组成的小节", "a section of key = value lines")),
}


def expected(mistakes: Iterable[ErrorDetails]) -> Text:
    """For the mistakes of one value. It has several where it may be of several kinds."""
    return joined(dict.fromkeys(map(_expected, mistakes)), Text("，或 ", ", or "))


def _expected(mistake: ErrorDetails) -> Text:
    kind, context = mistake["type"], mistake.get("ctx", {})
    if kind == "value_error" and isinstance(ours := context["error"].args[0], Text):
        return ours  # our validators raise ValueError(Text(…))
    if kind == "literal_error":
        choices = context["expected"]
        return Text(choices.replace(", ", "、").replace(" or ", " 或 "), choices)
    other = Text("别的值（{reason}）", "another value ({reason})")
    wording = EXPECTED.get(kind) or EXPECTED.get(kind.partition("_")[0], other)
    bounds = {key: f"{Decimal(str(context[key])).normalize():f}" for key in BOUNDS & context.keys()}
    return wording.format(reason=mistake["msg"], **bounds)
