"""What a cell means. Each parser takes a whole column and marks the cells that it cannot read."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from segmentation.text import Text

Mask = NDArray[np.bool_]
DecimalMark = Literal["point", "comma", "unknown"]

NOT_A_NUMBER = Text(
    "不是可以确定读出的数字。请写成 1234.50 的形式。",
    "cannot be read as a number for certain. Write it like 1234.50.",
)
NOT_A_DATE = Text(
    "不是可以确定读出的日期。请写成 2004-01-31 的形式；若年份写在最后，"
    '请在设置的 [ledger] 下写 date_order = "dmy" 或 "mdy"。',
    "cannot be read as a date for certain. Write it like 2004-01-31; if the year comes last, "
    'set date_order = "dmy" or "mdy" under [ledger].',
)
EMPTY = Text("是空的。请补上，或删去这一行。", "is empty. Fill it in, or remove the row.")
LOST_DIGITS = Text(
    "已被 Excel 当作数字，丢失了位数。请重新导出，并把这一列设为文本。",
    "lost digits when Excel took it for a number. Export it again with this column as text.",
)
NOT_A_FLAG = Text("应为 1 或 0（是或否）。", "must be 1 or 0 (yes or no).")

DASHES = ("-", "--", "---", "—", "——", "–", "－", "−", "/")
# In lower case. Excel's #N/A is not among them: it is a formula that failed.
NOTHING = (
    "",
    *DASHES,
    "null",
    "(null)",
    "<null>",
    "[null]",
    ".null.",
    r"\n",
    "n/a",
    "na",
    "<na>",
    "nan",
    "nat",
    "none",
    "nil",
    "无",
    "空",
    "(空)",
)
_BLANKS = " \t\r\n\0\x0b\x0c\xa0\u3000\u200b\u200e\u200f\u202c\u202d\ufeff"
_GROUPED = {
    "point": r"^[+-]?(([1-9]\d{0,2}([, ']\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?$",
    "comma": r"^[+-]?(([1-9]\d{0,2}([. ']\d{3})+|\d+)(,\d*)?|,\d+)([eE][+-]?\d{1,3})?$",
}
_YES, _NO = ("是", "y", "yes", "t", "true", "√"), ("", "否", "n", "no", "f", "false")
_TIME = r"(?:[ T][\d:. ]*)?"
_COMPACT_DATE = re.compile(rf"(\d{{4}})(\d\d)(\d\d)(?:\.0+|\d{{6}}|{_TIME})", re.ASCII)
_SEPARATED_DATE = re.compile(rf"(\d{{4}}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?: ?日)?{_TIME}", re.ASCII)
_EXCEL_EPOCH = date(1899, 12, 30)


def byte_view(column: pa.Array) -> NDArray[np.uint8]:
    """A text column's bytes. One look at them spares a clean column all the tidying below."""
    _, offsets, data = column.buffers()
    if not len(column) or data is None:
        return np.empty(0, np.uint8)
    ends = np.frombuffer(offsets, np.int32, len(column) + 1, column.offset * 4)
    return np.frombuffer(data, np.uint8, ends[-1])[ends[0] :]


def is_plain(column: pa.Array) -> bool:
    """Whether it is all ASCII, without blanks, quotes or control characters."""
    data = byte_view(column)
    return not data.size or bool(data.min() > ord("'") and data.max() < 128)


def mask(flags: pa.Array) -> Mask:
    return np.asarray(flags.to_numpy(zero_copy_only=False), dtype=bool)


def matches(column: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(column, pattern))


def is_empty(column: pa.Array) -> Mask:
    if pa.types.is_dictionary(column.type) and not column.null_count:
        return is_empty(column.dictionary)[column.indices.to_numpy()]
    if not pa.types.is_string(column.type) or column.null_count:
        return mask(column.is_null()) if _is_typed(column) else is_empty(as_text(column))
    return np.asarray(pc.binary_length(column).to_numpy() == 0)


def is_nothing(column: pa.Array) -> Mask:
    """Which cells are empty or hold a word for none, such as NULL or a dash."""
    if _is_typed(column):
        return mask(column.is_null(nan_is_null=True))
    if pa.types.is_dictionary(column.type) and not column.null_count:
        return is_nothing(column.dictionary)[column.indices.to_numpy()]
    text = as_text(column)
    return is_empty(text) if _is_digits(text) else mask(pc.is_in(pc.ascii_lower(text), pa.array(NOTHING)))


def _is_digits(text: pa.Array) -> bool:
    data = byte_view(text)
    return not data.size or bool(data.min() >= ord("0") and data.max() <= ord("9"))


def each_distinct(column: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply `change` to the distinct values only: a million rows hold few dates and codes."""
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    return pa.DictionaryArray.from_arrays(encoded.indices, change(encoded.dictionary), safe=False)


def as_text(column: pa.Array) -> pa.Array:
    """Any column as trimmed strings, "" when empty."""
    if pa.types.is_dictionary(column.type):
        return (
            as_text(as_text(column.dictionary).take(column.indices))
            if column.null_count
            else (as_text(column.dictionary).take(column.indices))
        )
    if pa.types.is_floating(column.type):
        whole = pc.and_(pc.equal(column, pc.floor(column)), pc.less(pc.abs(column), 1e15))
        digits = pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string())
        column = pc.if_else(pc.is_nan(column), "", pc.coalesce(digits, column.cast(pa.string())))
    elif pa.types.is_timestamp(column.type):
        column = pc.replace_substring_regex(column.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", "")
    column = column.cast(pa.string())
    if column.null_count:
        column = column.fill_null("")
    return column if is_plain(column) else pc.utf8_trim(column, _BLANKS)


def as_words(column: pa.Array) -> pa.Array:
    """Text in which the same word is the same bytes, however its accents were stored."""
    column = as_text(column)
    return column if is_plain(column) else pc.utf8_normalize(column, "NFC")


def decimal_mark(cells: Iterable[str], default: DecimalMark) -> DecimalMark:
    """What a sample of a file's cells shows: 12,5 and 1.234,50 can only have a decimal comma."""
    numbers = [cell for cell in cells if len(cell) < 40 and ("," in cell or "." in cell)]
    point, comma = ({n for n in numbers if re.match(_GROUPED[mark], _ascii(n))} for mark in _GROUPED)
    if point - comma:
        return "point"
    return "comma" if comma - point else default


def parse_amounts(column: pa.Array, mark: DecimalMark = "point") -> tuple[NDArray[np.float64], Mask]:
    """The numbers, NaN where a cell is empty or unreadable, and which cells are unreadable."""
    if pa.types.is_float64(column.type) or pa.types.is_integer(column.type):
        numbers = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return np.where(np.isinf(numbers), np.nan, numbers), np.isinf(numbers)
    if _is_typed(column):
        mark = "point"
    text = as_text(column)
    empty = is_empty(text)
    if empty.any():
        text = pc.if_else(pa.array(empty), None, text)
    try:
        parsed = text.cast(pa.float64()) if mark == "point" else _written_amounts(text, mark)
    except pa.ArrowInvalid:
        parsed = _written_amounts(text, mark)
    numbers = parsed.to_numpy(zero_copy_only=False)
    bad = ~(np.isfinite(numbers) | empty)
    return (np.where(bad, np.nan, numbers) if bad.any() else numbers), bad


def _written_amounts(text: pa.Array, mark: DecimalMark) -> pa.Array:
    """Amounts with separators, a currency sign, brackets or a minus behind; null if anything else."""
    data = byte_view(text)
    if data.size and (data.min() < ord("+") or data.max() > ord("9")):
        text = pc.replace_substring_regex(text, r"\p{No}", "?")  # a footnote's ² or ① is not a digit
        text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), "[−–]", "-")
        text = pc.replace_substring_regex(text, r"^([-+(]?) ?(?:HK\$|US\$|RMB|CNY|[¥$€£]) ?", r"\1")
        text = pc.replace_substring_regex(text, r" ?[元€](\)?)$", r"\1")
        text = pc.replace_substring_regex(text, r"^\((.*)\)$", r"-\1")
    if pc.any(pc.ends_with(text, "-")).as_py():
        text = pc.replace_substring_regex(text, "^(.*)-$", r"-\1")

    def read(mark: str) -> pa.Array:
        digits = pc.if_else(pc.match_substring_regex(text, _GROUPED[mark]), text, None)
        for old, new in ((" ", ""), ("'", ""), ("," if mark == "point" else ".", ""), (",", ".")):
            if (byte_view(digits) == ord(old)).any():
                digits = pc.replace_substring(digits, old, new)
        return digits.cast(pa.float64())

    if mark != "unknown":
        return read(mark)
    point, comma = read("point"), read("comma")
    return pc.if_else(pc.not_equal(point, comma).fill_null(False), None, pc.coalesce(point, comma))


def parse_dates(column: pa.Array, order: str = "ymd") -> tuple[pa.Array, Mask]:
    """The days, null where a cell is empty or unreadable, and which cells are unreadable."""
    if pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        return column.cast(pa.date32()), np.zeros(len(column), bool)
    encoded = each_distinct(column, as_text)
    # Without the time of day, a year has few distinct values.
    distinct = pc.dictionary_encode(
        pc.replace_substring_regex(encoded.dictionary, r"[ T]+([上下]午 ?)?\d\d?:\d\d.*$", "")
    )
    written = distinct.dictionary.to_pylist()
    days = [parse_date(text, order) for text in written]
    bad = np.array([day is None and not is_no_date(text) for day, text in zip(days, written, strict=True)])
    indices = distinct.indices.take(encoded.indices)
    marked = bad[indices.to_numpy()] if bad.any() else np.zeros(len(column), bool)
    return pa.array(days, pa.date32()).take(indices), marked


def is_no_date(text: str) -> bool:
    """Counter systems write 0, 00000000 or the first day of year 1 for a date that has not come."""
    return not text.removeprefix("0001-01-01").strip("0-/. ")


@lru_cache(maxsize=65536)
def parse_date(text: str, order: str = "ymd") -> date | None:
    text = _ascii(text).strip()
    try:
        if found := _COMPACT_DATE.fullmatch(text) or _SEPARATED_DATE.fullmatch(text):
            year, month, day = map(int, found.groups())
        elif order != "ymd" and (found := re.fullmatch(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}){_TIME}", text)):
            parts = dict(zip(order, map(int, found.groups()), strict=True))
            year, month, day = parts["y"], parts["m"], parts["d"]
        elif re.fullmatch(r"[3-6]\d{4}(\.\d+)?", text, re.A):  # Excel's day numbers, 1982 to 2091
            return _EXCEL_EPOCH + timedelta(int(text[:5]))
        else:
            return None
        return date(year, month, day) if year >= 1899 else None
    except ValueError:
        return None


def parse_identifiers(column: pa.Array) -> tuple[pa.Array, Mask]:
    """Identifiers as text, 600519.0 as 600519, and which cells have lost digits, as 1.23E+17 has."""
    text = as_text(column)
    data = byte_view(text)
    if not data.size or (data.min() >= ord("0") and data.max() < 128):
        return text, np.zeros(len(text), bool)
    if data.max() >= 128:
        text = pc.utf8_normalize(text, "NFKC")
    return without_point_zero(text), matches(text, r"^\d([.,]\d+[eE][+-]?|[eE]\+)\d+$")


def without_point_zero(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, r"^(\d+)\.0+$", r"\1")


def parse_flags(column: pa.Array) -> tuple[Mask, Mask]:
    """Which cells say yes, and which say neither yes nor no. An empty cell says no."""
    words = pc.utf8_lower(as_text(column))
    distinct = pc.dictionary_encode(words)
    numbers, _ = parse_amounts(distinct.dictionary)
    yes = (numbers == 1) | mask(pc.is_in(distinct.dictionary, pa.array(_YES)))
    no = (numbers == 0) | mask(pc.is_in(distinct.dictionary, pa.array(_NO)))
    return yes[distinct.indices.to_numpy()], ~(yes | no)[distinct.indices.to_numpy()]


def _is_typed(column: pa.Array) -> bool:
    return bool(pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type))


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKC", text)
