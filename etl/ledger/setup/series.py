"""A source's files or tables by their names without dates, and the [tables] that says what each is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from pydantic import BaseModel

from etl.files.formats import tab_names
from etl.files.problems import Problems
from etl.files.sheet import Sheet
from etl.ledger.months.supply import OUR_OWN, Supply
from etl.ledger.sources.inventory import IGNORED, NO_TABLE, SourceItem
from etl.ledger.sources.names import series_of
from etl.settings import IGNORE, Settings
from segmentation.text import Text

UNKNOWN = Text("未读取：名称不认识", "not read: antseg does not know the name")
MOST_OPENED = 100  # to show their headers; a database may have thousands of other tables


class Series(BaseModel):
    name: str  # as [tables] would have it
    files: list[str]
    tables: list[str]  # ours that it is read as, or IGNORE
    is_asked: bool = False  # no run starts until the user says what it is
    remark: Text | None = None  # where it is none of our tables, yet may change a figure
    suggestion: str | None = None
    headers: list[str] = []  # of one that is not read


def find_series(supply: Supply) -> list[Series]:
    groups: dict[str, list[SourceItem]] = {}
    questions = {question.name: question for question in supply.file_questions}
    for item in supply.items:
        for each in _tabs(item, supply.settings) if item.set_aside not in (NO_TABLE, OUR_OWN) else ():
            groups.setdefault(_name(each), []).append(each)
    found, opened = [], 0
    for name, items in groups.items():
        tables = [IGNORE if item.set_aside == IGNORED else item.table for item in items]
        asked = [questions[item.name] for item in items if item.name in questions]
        series = Series(
            name=name,
            files=list(dict.fromkeys(item.name for item in items)),
            tables=list(dict.fromkeys(filter(None, tables))),
            is_asked=bool(asked),
            remark=asked[0].text if asked and asked[0].holds else None,
            suggestion=asked[0].suggestion if asked and items[0] in supply.items else None,
        )
        if not series.tables and (asked or items[-1].file) and (opened := opened + 1) <= MOST_OPENED:
            with Problems().gathering():
                headers = max((sheet.headers for sheet in items[-1].open()), key=len, default=[])
                series.headers = list(filter(None, headers))
        found.append(series)
    return found


def _tabs(item: SourceItem, settings: Settings) -> list[SourceItem]:
    """A workbook of which no name is known may have another table on each sheet."""
    tabs = []
    if item.file and item.name == item.file.name and not (item.table or item.set_aside):
        tabs = tab_names(item.file, settings.encoding)

    def sheets(tab: str) -> list[Sheet]:
        return [sheet for sheet in item.open() if sheet.tab == tab]

    if len({series_of(tab).rstrip("0123456789") for tab in tabs}) < 2:
        return [item]
    return [replace(item, stem=tab, open=partial(sheets, tab)) for tab in tabs]


def _name(item: SourceItem) -> str:
    """Without the zip that it came in, which may be called otherwise next month."""
    return (
        re.sub(r"^(.*\.)?zip/", "", item.series or item.stem, flags=re.IGNORECASE).strip("-_. /") or item.stem
    )


def _last_part(name: str) -> str:
    return name.rpartition("/")[2].strip("-_. ")


def unread_names(supply: Supply) -> list[tuple[Text, list[str]]]:
    reasons: dict[Text, list[str]] = {}
    for item in supply.items:
        if item.set_aside or not item.table:
            reasons.setdefault(item.set_aside or UNKNOWN, []).append(item.name)
    return list(reasons.items())


def own_names(settings: Settings, table: str) -> list[str]:
    names = settings.tables.get(table, [])
    return list(filter(None, [names] if isinstance(names, str) else names))


def table_changes(
    series: Sequence[Series], answers: Mapping[str, Sequence[str]], settings: Settings
) -> dict[str, str | list[str] | None]:
    """The changes to [tables] after which each series in `answers` is those tables, and the rest as it was.

    A table that is given names loses its usual ones, so every series of it must then be named, and a
    statement must be named for each of its tables. Names that this source lacks stay, for other months.
    """
    before = {each.name: set(each.tables) for each in series}
    wanted = before | {name: set(tables) for name, tables in answers.items()}
    touched = {t for name in wanted if wanted[name] != before[name] for t in wanted[name] | before[name]}
    while more := {t for tables in wanted.values() if tables & touched for t in tables} - touched:
        touched |= more

    def written(name: str) -> str:
        """Without its folder, where that decides nothing."""
        short = _last_part(name)
        alike = all(wanted[other] == wanted[name] for other in wanted if _last_part(other) == short)
        return short if alike and not re.fullmatch(r"(part)?[\W\d_]*(part.*)?", short) else name

    here = {form.casefold() for name in wanted for form in (name, _last_part(name))}
    changes: dict[str, str | list[str] | None] = {}
    for table in sorted(touched):
        names = [name for name in own_names(settings, table) if name.casefold() not in here]
        names = list(dict.fromkeys([*names, *(written(name) for name in wanted if table in wanted[name])]))
        changes[table] = names[0] if len(names) == 1 and table != IGNORE else names or None
    return changes
