"""Bytes to text: the `encoding` setting or else chardet's answer, and then strict decoding."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from etl.files.problems import shown
from segmentation.text import Text, UserError

CANDIDATES = ("utf-8", "utf-8-sig", "gb18030", "utf-16")
SAMPLE_BYTES = 2**16
SAMPLE_WORDS = 12  # enough to tell, and so few that a damaged character is seldom among them

_ADVICE = Text(
    '请另存为“CSV UTF-8”，或指明编码：在设置中写 encoding = "gb18030" 等'
    "（cluster 和 compare 用 --encoding）。",
    'Save the file as "CSV UTF-8", or name its encoding: put encoding = "gb18030" or the like in the '
    "settings (--encoding for cluster and compare).",
)
NOT_DECODED = (
    Text(
        "{name} 第 {row} 行不是 {encoding} 编码的文本：可能有字符被截断，或文件用了别的编码。",
        "{name}, row {row}, is not text in {encoding}: a character is cut in half, "
        "or the encoding is another. ",
    )
    + _ADVICE
)
IN_DOUBT = (
    Text(
        "无法确定 {name} 的编码：按 GBK 读是“{gbk}”，按 UTF-8 读是“{utf8}”。",
        'The encoding of {name} is in doubt: it says "{gbk}" in GBK and "{utf8}" in UTF-8. ',
    )
    + _ADVICE
)
MARKED = Text(
    '{name} 自带 {marked} 编码的标记，而指定的是 encoding = "{encoding}"。'
    "请去掉这项设置，或把文件另存为该编码。",
    '{name} is marked as {marked}, but encoding = "{encoding}" is set. Remove the setting, or save the file '
    "in that encoding.",
)
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_WORD = re.compile(rb"[\x80-\xff][0-9@-\xff]*")


def encoding_of(chunks: Iterable[bytes], name: str, setting: str | None) -> str:
    """The codec's own name. A file is judged by its first words that are not ASCII, which may come late."""
    lines_above = 0
    for chunk in chunks:
        marked = next((encoding for mark, encoding in _MARKS.items() if chunk.startswith(mark)), "")
        if setting:
            if not codecs.lookup(setting).name.startswith(marked):
                raise UserError(MARKED.format(name=name, marked=marked.upper(), encoding=setting))
            break
        if marked:
            return marked
        if not chunk.isascii():
            return _detected(chunk, name, lines_above)
        lines_above += chunk.count(b"\n")
    return codecs.lookup(setting or "utf-8").name.removesuffix("-sig")


def decoded(chunks: Iterable[bytes], name: str, encoding: str, lines_above: int = 0) -> Iterator[str]:
    decoder, lines = codecs.getincrementaldecoder(encoding)(), lines_above
    try:
        for chunk in chunks:
            yield (text := decoder.decode(chunk))
            lines += text.count("\n")
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            lines += error.object[: error.start].count(b"\n")
        raise not_decoded(name, lines + 1, encoding) from None


def decodes(content: bytes, encoding: str) -> bool:
    try:
        content.decode(encoding)
    except UnicodeError:
        return False
    return True


def not_decoded(name: str, row: int, encoding: str) -> UserError:
    return UserError(NOT_DECODED.format(name=name, row=row, encoding=encoding.upper()))


@lru_cache(maxsize=64)  # a table's files mostly start with the same words
def _chardet_says(sample: bytes) -> str:
    import chardet

    answer = chardet.detect(sample, include_encodings=CANDIDATES, no_match_encoding="gb18030")
    return codecs.lookup(answer["encoding"] or "gb18030").name.removesuffix("-sig")


def _detected(chunk: bytes, name: str, lines_above: int) -> str:
    start = next(_WORD.finditer(chunk)).start()
    found = _WORD.findall(chunk, start, chunk.find(b"\n", start + SAMPLE_BYTES) % (len(chunk) + 1))
    words = list(dict.fromkeys(found))[:SAMPLE_WORDS]
    encoding = _chardet_says(b" ".join(sorted(words)))

    # A few words can be valid in both encodings. Where the answer would give nonsense, ask.
    readings = {word: word.decode() for word in words if decodes(word, "utf-8")}
    chinese = [word for word, text in readings.items() if re.match("[\u4e00-\u9fff]{2}", text)]
    if encoding != "utf-8" and 3 * len(chinese) > len(words) > len(readings):
        damaged = next(word for word in words if word not in readings)
        raise not_decoded(name, lines_above + chunk.count(b"\n", 0, chunk.find(damaged)) + 1, "utf-8")
    if encoding == "utf-8" and not chinese and all(decodes(word, "gb2312") for word in words):
        for word, text in readings.items():
            is_accent = chunk[: chunk.find(word)][-1:].isalpha() or re.match("[À-ɏ]+[a-z]", text)
            if re.match("[\u0100-\u07ff]|[\x80-\xff][\x80-\u07ff]", text) and not is_accent:
                raise UserError(IN_DOUBT.format(name=name, gbk=word.decode("gb2312"), utf8=shown(text)))
    return encoding
