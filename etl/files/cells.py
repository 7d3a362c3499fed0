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
NOT_KNOWN = ("n/a", "na", "<na>", "nan")  # of NOTHING, those that cannot be taken for zero
_BLANKS = " \t\r\n\0\x0b\x0c\xa0\u3000\u200b\u200e\u200f\u202c\u202d\ufeff"
_GROUPED = {
    "point": r"^[+-]?(([1-9]\d{0,2}([, ']\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?$",
    "comma": r"^[+-]?(([1-9]\d{0,2}([. ']\d{3})+|\d+)(,\d*)?|,\d+)([eE][+-]?\d{1,3})?$",
}
_CURRENCY = r"HK\$|US\$|RMB|CNY|USD|HKD|人民币|美元|港元|港币|[¥$€£]"
_YES = (
    "是 y yes t true .t. on √ ✓ ✔ ☑ 真 有 对 开启 已开启 已开通 已设置 已登记 "
    "免打扰 勿扰 勿打扰 请勿打扰 不打扰 拒绝联系 禁止联系 不联系 不可联系 禁呼 dnc"
)
_NO = (
    "否 n no f false .f. off × ✗ ☐ 假 不是 正常 未开启 未开通 未设置 未登记 "
    "非免打扰 可联系 可以联系 允许联系 可打扰"
)
_TIME = r"(?:[ T][\d:. ]*)?"
_COMPACT_DATE = re.compile(rf"(\d{{4}})(\d\d)(\d\d)(?:\.0+|\d{{6}}|{_TIME})", re.ASCII)
_SEPARATED_DATE = re.compile(rf"(\d{{4}}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?: ?日)?{_TIME}", re.ASCII)
# What systems write for a day that has not come: their first or last day, or the start of Unix time.
FIRST_DAY, LAST_DAY = date(1901, 1, 2), date(2098, 12, 31)
UNIX_START = (date(1969, 12, 31), date(1970, 1, 1))
_NO_DATE = re.compile(
    r"[0\-/.: ]*|9{8}(\.0+)?|9999[-/.]99[-/.]99|(0001|1753|1800)[-/.]?0?1[-/.]?0?1|1900[-/.]?0?[01][-/.]?0?0"
    r"|-1|25569|2958465"  # the last two are Excel's day numbers
)
_EXCEL_EPOCH = date(1899, 12, 30)


def byte_view(column: pa.Array) -> NDArray[np.uint8]:
    """A text column's bytes. One look at them spares a clean column all the tidying below."""
    data = column.buffers()[2]
    if not len(column) or data is None:
        return np.empty(0, np.uint8)
    ends = _ends(column)
    return np.frombuffer(data, np.uint8, ends[-1])[ends[0] :]


def _ends(column: pa.Array) -> NDArray[np.int32]:
    if not len(column):
        return np.zeros(1, np.int32)
    return np.frombuffer(column.buffers()[1], np.int32, len(column) + 1, column.offset * 4)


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
        return spread(is_empty(column.dictionary), column)
    if not pa.types.is_string(column.type) or column.null_count:
        return mask(column.is_null()) if _is_typed(column) else is_empty(as_text(column))
    ends = _ends(column)
    return np.asarray(ends[1:] == ends[:-1])


def is_empty_or(column: pa.Array, word: str) -> Mask:
    """Which cells are blank or hold this word."""
    if _is_typed(column):
        return is_empty(column)
    if pa.types.is_dictionary(column.type) and not column.null_count:
        return spread(is_empty_or(column.dictionary, word), column)
    text = as_text(column)
    is_possible = word and byte_view(text).max(initial=0) >= max(word.encode())
    return is_empty(text) | mask(pc.equal(text, word)) if is_possible else is_empty(text)


def spread(flags: Mask, column: pa.Array) -> Mask:
    """From the flags of a dictionary-encoded column's distinct values to those of its cells."""
    return flags[column.indices.to_numpy()] if flags.any() else np.zeros(len(column), bool)


def is_nothing(column: pa.Array) -> Mask:
    """Which cells are empty or hold a word for none, such as NULL or a dash."""
    if _is_typed(column):
        return mask(column.is_null(nan_is_null=True))
    if pa.types.is_dictionary(column.type) and not column.null_count:
        return spread(is_nothing(column.dictionary), column)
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
        column = as_text(column.dictionary).take(column.indices)
        return column.fill_null("") if column.null_count else column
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


def unwrapped(column: pa.Array) -> pa.Array:
    """Cells without the ="000001" or '000001 that keeps Excel from reinterpreting them."""
    data = byte_view(column)
    if not data.size or (data.min() > ord("'")):
        return column
    column = as_text(column)
    if (data == ord('"')).any():
        # Arrow leaves the quotes on a cell that has a blank before them.
        padded = (data[:-1] == ord(" ")) & (data[1:] == ord('"'))
        for opening in ('="', '"') if padded.any() else ('="',):
            wrapped = pc.and_(pc.starts_with(column, opening), pc.ends_with(column, '"'))
            inside = pc.binary_slice(column.view(pa.binary()), len(opening), -1).view(pa.string())
            column = as_text(pc.if_else(wrapped, inside, column))
    if (data == ord("'")).any():
        column = pc.replace_substring_regex(column, r"^'([-=+@'\d])", r"\1")
    return column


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
    """The numbers, NaN where a cell holds nothing or is unreadable, and which cells are unreadable."""
    if pa.types.is_float64(column.type) or pa.types.is_integer(column.type):
        numbers = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return np.where(np.isinf(numbers), np.nan, numbers), np.isinf(numbers)
    if pa.types.is_dictionary(column.type) and not column.null_count:
        numbers, bad = parse_amounts(column.dictionary, mark)
        return numbers[column.indices.to_numpy()], spread(bad, column)
    if _is_typed(column):
        mark = "point"
    text = as_text(column)
    empty = is_empty(text)
    filled = pc.if_else(pa.array(empty), None, text) if empty.any() else text
    try:
        parsed = filled.cast(pa.float64()) if mark == "point" else _written_amounts(filled, mark)
    except pa.ArrowInvalid:
        parsed = _written_amounts(filled, mark)
    numbers = parsed.to_numpy(zero_copy_only=False)
    bad = ~(np.isfinite(numbers) | empty)
    if not bad.any():
        return numbers, bad
    return np.where(bad, np.nan, numbers), bad & ~is_nothing(text)


def written_currencies(column: pa.Array) -> pa.Array | None:
    """USD or HKD for each amount that is written with that currency, and "" for the rest. None if none is."""
    if _is_typed(column):
        return None
    text = as_text(column)
    data = byte_view(text)
    if not data.size or (data.min() > ord("$") and data.max() <= ord("9")):
        return None
    text = pc.utf8_normalize(text, "NFKC")
    named = np.select([matches(text, r"HK[D$]|港[元币]"), matches(text, r"USD|\$|美元")], ["HKD", "USD"], "")
    return pa.array(named, pa.string()) if (named != "").any() else None


def _written_amounts(text: pa.Array, mark: DecimalMark) -> pa.Array:
    """Amounts with separators, a currency sign, brackets or a minus behind; null if anything else."""
    data = byte_view(text)
    if data.size and (data.min() < ord("+") or data.max() > ord("9")):
        text = pc.replace_substring_regex(text, r"\p{No}", "?")  # a footnote's ² or ① is not a digit
        text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), "[−–]", "-")
        text = pc.replace_substring_regex(text, rf"^([-+(]?) ?(?:{_CURRENCY}) ?", r"\1")
        text = pc.replace_substring_regex(text, rf" ?(?:元|{_CURRENCY})(\)?)$", r"\1")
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
    """The days, null where a cell means "no date" or is unreadable, and which cells are unreadable."""
    if pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        return _real_days(column.cast(pa.date32())), np.zeros(len(column), bool)
    encoded = each_distinct(column, as_text)
    # Without the time of day, a year has few distinct values.
    distinct = pc.dictionary_encode(
        pc.replace_substring_regex(encoded.dictionary, r"[ T]+([上下]午 ?)?\d\d?:\d\d.*$", "")
    )
    written = distinct.dictionary.to_pylist()
    days = [parse_date(text, order) for text in written]
    bad = np.array(
        [day is None and not is_no_date(text) for day, text in zip(days, written, strict=True)], bool
    )
    places = distinct.indices.to_numpy()
    real = _real_days(pa.array(days, pa.date32())).take(places)
    return real.take(encoded.indices), spread(bad[places], encoded)


def _real_days(days: pa.Array) -> pa.Array:
    ends = pc.min_max(days.view(pa.int32())).as_py()
    if ends["min"] is None or (ends["min"] > 0 and ends["max"] <= (LAST_DAY - UNIX_START[1]).days):
        return days
    is_real = pc.and_(pc.greater_equal(days, FIRST_DAY), pc.less_equal(days, LAST_DAY))
    return pc.if_else(pc.and_not(is_real, pc.is_in(days, pa.array(UNIX_START))), days, None)


def is_no_date(text: str) -> bool:
    return text.lower() in NOTHING or bool(_NO_DATE.fullmatch(text))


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
    """Which cells say yes, and which say neither yes nor no. A cell that holds nothing says no."""
    distinct = each_distinct(column, as_text)
    # A code may come with its meaning, as in 1-是 and 是(1). The meaning decides.
    words = pc.utf8_lower(pc.utf8_normalize(distinct.dictionary, "NFKC"))
    words = pc.replace_substring_regex(words, r"^\d ?[-:.、 ] ?(\pL+)$|^(\pL+) ?\(\d\)$", r"\1\2")
    numbers, _ = parse_amounts(words)
    yes = (numbers == 1) | mask(pc.is_in(words, pa.array([*_YES.split(), "do not contact", "do not call"])))
    no = (numbers == 0) | mask(pc.is_in(words, pa.array([*_NO.split(), *NOTHING])))
    return spread(yes, distinct), spread(~(yes | no), distinct)


def _is_typed(column: pa.Array) -> bool:
    return bool(pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type))


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKC", text)
