"""Messages say what to write in the settings file. On the page they point to the form's field instead.

They name a setting in a few set phrases, and a test holds every message of the ETL to those.
"""

import re

from dashboards.app.views.mapping.fields import NO_COLUMN, TITLES
from dashboards.app.views.mapping.reading import LABELS
from etl.settings import IGNORE
from segmentation.text import Language, Text

EVERYTHING = Text("查看或修改全部对应关系", "Review or change the whole mapping")

_SECTION = rf"\[(?P<section>{'|'.join(TITLES)})(?:\.(?P<table>[\w{{}}]+))?\]"
_VALUE = r'(?:"[^"]*"|\[[^]]*\]|[\w{}]+)'
_ASSIGNMENT = rf'(?P<key>"[^"]*"|[\w{{}}]+) = (?P<value>{_VALUE})(?: (?:或|or) {_VALUE})?'
_ONE_SETTING = {
    "zh": [
        rf"在设置的 {_SECTION} 下写 {_ASSIGNMENT}(?:（不含日期）)?",
        rf"在设置中写 (?=encoding){_ASSIGNMENT} 等（[^）]*）",
    ],
    "en": [
        rf"\b(?:[Pp]ut|set) {_ASSIGNMENT}(?:, without a date,)? under {_SECTION}(?: in the settings)?",
        rf"put (?=encoding){_ASSIGNMENT} or the like in the settings \([^)]*\)",
    ],
}
_A_SECTION = {
    "zh": rf"设置(?:中|的(?= \S+ 下)) {_SECTION} 下?",
    "en": rf"(?<=[Uu]nder ){_SECTION}(?: in the settings)?",
}
# A sentence that still spells out what to write, or that brings in the lines to be copied.
_WITHIN = r"(?:(?!\. ).)*"  # an English sentence
_DICTATION = {
    "zh": r'[^。]*(?:加入设置文件|写 \S+ = |如 \S+ = ")[^。]*。',
    "en": rf"(?:^|(?<=\. )){_WITHIN}(?:lines to the settings|\b(?:[Pp]ut|as in) \S+ = ){_WITHIN}\.(?: |$)",
}
_LINE_TO_COPY = r' = "\?"  #'

IN_THE_FORM = Text("在本页的“{form}”中{action}", "{action} under “{form}” on this page")
SETTLE = Text("请在本页的表单中指定。", "Settle this in the form on this page. ")


def for_the_form(message: Text) -> Text:
    return Text(_reworded(message.zh, "zh"), _reworded(message.en, "en"))


def _reworded(words: str, lang: Language) -> str:
    def instruction(found: re.Match[str]) -> str:
        new = IN_THE_FORM.format(form=EVERYTHING, action=_action(found))(lang)
        return new[0].upper() + new[1:] if found[0][0].isupper() else new

    if heading := re.fullmatch(_SECTION, words):
        return _title(heading)(lang)
    for pattern in _ONE_SETTING[lang]:
        words = re.sub(pattern, instruction, words)
    words = re.sub(f"(?:{_DICTATION[lang]})+", SETTLE(lang), words)
    words = re.sub(_A_SECTION[lang], lambda found: _a_section(found)(lang), words)
    return re.sub(_LINE_TO_COPY, "", words).rstrip()


def _title(found: re.Match[str]) -> Text:
    return TITLES[found["section"]].format(table=found["table"])


def _a_section(found: re.Match[str]) -> Text:
    return Text("本页的“{title}”中", "“{title}” on this page").format(title=_title(found))


def _action(found: re.Match[str]) -> Text:
    key, value = found["key"], found["value"]
    if key in LABELS:
        field = {"field": LABELS[key], "value": value}
        if value == "true":
            return Text("勾选“{field}”", "tick “{field}”").format(**field)
        if value.startswith('"') and key != "confirmed":  # which is typed
            return Text("选择“{field}”", "choose “{field}”").format(**field)
        return Text("把“{field}”设为 {value}", "set “{field}” to {value}").format(**field)
    field = {"title": _title(found), "key": key, "value": value, "none": NO_COLUMN, "table": found["table"]}
    if found["section"] == "columns" and value == '""':
        return Text("把 {table} 的 {key} 设为“{none}”", "set {key} of {table} to “{none}”").format(**field)
    if key == IGNORE or value == f'"{IGNORE}"':
        return Text("选择忽略或不读取它", "choose to leave it out")
    if found["section"] == "currencies":
        return Text("把“{title}”中的空白设为 {value}", "set the empty one of “{title}” to {value}").format(
            **field
        )
    return Text("指定 {key}（见“{title}”）", "choose {key} in “{title}”").format(**field)
