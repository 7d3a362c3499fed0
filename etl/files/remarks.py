"""The rows of a report that are not data: totals, counts and notes, and the units that they may state."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from etl.files import cells

# Arrow runs these patterns too, so they keep to what RE2 and Python read alike.
_SUM = "[合总小][ 　]*计"
_ANY_SUM = f"(?:{_SUM}|累计|汇总)"
_SCOPE = r"^[\[【*]*(?:[本当][页月日年期]|全部|总)?"
_END = r"[\]】]?(?:$|[ :：(（])"
_LARGE_UNIT = "(?:[十百千]?万|千|亿)(?:元|美元|港元|港币)"

# This one is a total in whichever column it stands.
PLAIN_TOTAL = re.compile(rf"{_SCOPE}{_SUM}[\]】]? ?(?:[(（].*[)）])?[:：]?$")
TOTAL = re.compile(
    f"{_SCOPE}(?:{_ANY_SUM}|共计|承[前上]页|[过转][次下]页){_END}|^(?i:(?:grand |sub-? ?|page )?totals? ?:?)$"
)
NAMED_TOTAL = re.compile(rf"^.{{1,20}}(?:{_ANY_SUM}| Total| Subtotal)(?:[:：]|[(（].*[)）])?$")
COUNT = re.compile(
    r"(?:共有?|计|已选择)[ :：(（]*(\d[\d,]*) ?[条行笔]|(?:记录总?|总[笔条行])数[:： ]+(\d[\d,]*)"
    r"|^\(?(\d+) (?:rows?|records?|行)"
)
LABEL = re.compile(r"^[^\d:：]{1,14}[:：]$")
NOTE = re.compile(
    r"^[^\d:：]{1,14}[:：]|^[*#※]+ ?[^*#\d]|^[-=_+|*]{4,}$|^```|^以下空白|^(?:说明|备注|注|续表?)$"
    r"|^[(（]?[元股笔次][)）]?$"
    r"|^第? ?\d+ ?[页/].*页|^第 ?\d+ ?页|^Page \d|^共计? ?\d+ ?户"
    f"|{_LARGE_UNIT}|{COUNT.pattern}"
)
SENTENCE = re.compile(r"[一-鿿].*[，。；]|[一-鿿]{8}|[A-Za-z]{2,} [A-Za-z]{2,} [A-Za-z\d]{2,}")
FIGURE = re.compile(r"[-+(]?[¥￥$]?\d[\d.,:/\- ]*[%)]?|[-+]?\.\d+|[-+]?[\d.]+[eE][-+]?\d+")
_REMARK = "|".join(pattern.pattern for pattern in (TOTAL, NAMED_TOTAL, NOTE, SENTENCE))
_PLAIN_REMARK = re.compile(rb"[:=*`]|[oO][tT][aA][lL]|---")

# 50万元以上 is an amount, not a unit.
_UNIT = re.compile(
    rf"(?<![\d一二两三四五六七八九十百千万每])(?<!\d ){_LARGE_UNIT}(?!及?以[上下内])"
    r"|(?<=单位[:为])(?:[十百千]?万|千|亿|百元|[角分](?!\w))(?![股份手张户笔])|(?<=\()(?:[十百千]?万|千|亿)(?=\))"
    r"|\bin (?:\w+ )?(?:thousands|millions)\b|(?:rmb|cny|¥) ?(?:['’]000|thousands?|millions?)",
    re.IGNORECASE,
)
_SIMPLIFIED = str.maketrans("單萬億為", "单万亿为")
UNIT_IN_HEADER = re.compile(rf"[(\[【/_,-]?(?:单位:?)?(?:人民币)?(?<!\d){_LARGE_UNIT}(?:人民币)?[)\]】]?$")


class Remark(NamedTuple):
    row: int
    cells: dict[int, str]  # the filled ones, by position
    is_total: bool
    text: str


def large_unit(text: str) -> str:
    """The unit other than yuan that a title, header, name or note states, or ""."""
    text = unicodedata.normalize("NFKC", text).translate(_SIMPLIFIED)
    undated = re.sub(r"(?<!\d)(19|20)\d{2,6}([-/.]\d\d?){0,2}", "_", text)  # a date is no amount
    found = _UNIT.search(re.sub(": +", ":", undated))
    return found[0] if found else ""


def stated_total(text: str, header: str) -> str:
    """The figure in a sentence such as 佣金合计：1,932.30元, or ""."""
    found = re.search(
        rf"(?<!\w){re.escape(header)}(?:{_SUM}|总额) ?[:：] ?(-?[\d,.]*\d)(?![\d,.]*[万千亿])", text
    )
    return found[1] if found else ""


def stated_count(text: str) -> int | None:
    found = COUNT.search(text)
    return int("".join(found.groups("")).replace(",", "")) if found else None


def remark_in(row: int, texts: Mapping[int, str], key: int, titles: Collection[str]) -> Remark | None:
    """What a row is, if it is no data. `key` is the position of a column that data always fills."""
    filled = {position: text for position, text in sorted(texts.items()) if text}
    first = next(iter(filled.values()), "")
    if (
        any(PLAIN_TOTAL.search(text) for text in filled.values())
        or TOTAL.search(first)
        or NAMED_TOTAL.search(filled.get(key, first))
    ):
        return Remark(row, filled, True, " ".join(filled.values()))
    is_note = all(NOTE.search(text) or text in titles for text in filled.values())
    is_note = is_note or (len(filled) == 1 and bool(SENTENCE.search(first)))
    is_labelled = LABEL.search(first) and not FIGURE.fullmatch(filled.get(key, "") if len(filled) > 2 else "")
    return Remark(row, filled, False, " ".join(filled.values())) if is_note or is_labelled else None


def may_open_a_remark(column: pa.Array, titles: Sequence[str]) -> cells.Mask:
    """Which of a first column's cells are worth a closer look. A column of digits costs one glance."""
    if pa.types.is_dictionary(column.type) and not column.null_count:
        return cells.spread(may_open_a_remark(column.dictionary, titles), column)
    if not pa.types.is_string(column.type):
        return np.zeros(len(column), bool)
    data = cells.byte_view(column)
    highest = data.max(initial=0)
    if highest <= ord("9"):  # only a ruled line is possible
        is_ruled = data.size and (data[0] == ord("-") or b"----" in data[:256].tobytes())
        return cells.matches(column, "^-+$") if is_ruled else np.zeros(len(column), bool)
    text = cells.as_text(column)
    if cells.is_plain(text) and not _PLAIN_REMARK.search(data.tobytes()):  # codes such as A0001
        return _is_in(text, titles)
    return cells.matches(text, _REMARK) | _is_in(text, titles)


def _is_in(text: pa.Array, words: Sequence[str]) -> cells.Mask:
    return cells.mask(pc.is_in(text, pa.array(words, pa.string()))) if words else np.zeros(len(text), bool)


def holds(column: pa.Array, pattern: str) -> cells.Mask:
    """Which cells match a pattern that only Chinese can match."""
    if pa.types.is_dictionary(column.type) and not column.null_count:
        return cells.spread(cells.matches(cells.as_text(column.dictionary), pattern), column)
    if not pa.types.is_string(column.type) or cells.byte_view(column).max(initial=0) < 128:
        return np.zeros(len(column), bool)
    return holds(pc.dictionary_encode(column, null_encoding="encode"), pattern)


def with_labels_first(columns: list[pa.Array]) -> list[pa.Array]:
    """Copy a 合计, count or unit into its row's first cell, which is read whichever columns are wanted."""
    pattern = f"{PLAIN_TOTAL.pattern}|{COUNT.pattern}|{_LARGE_UNIT}|单位[:：]"
    found = np.any([holds(column, pattern) for column in columns[1:]], axis=0)
    if not found.any():
        return columns
    labels = []
    for row in zip(*(cells.as_text(column.filter(found)).to_pylist() for column in columns), strict=True):
        words = [text for text in row if text and not FIGURE.fullmatch(text)]
        if total := next(filter(PLAIN_TOTAL.search, words), None):
            labels.append(" ".join(dict.fromkeys([total, *words])))
        else:
            is_note = all(NOTE.search(text) for text in row if text)
            labels.append(" ".join(words) if is_note else row[0])
    return [pc.replace_with_mask(cells.as_text(columns[0]), found, pa.array(labels)), *columns[1:]]
