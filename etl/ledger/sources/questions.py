"""Columns and files that antseg does not know, and that may change a figure. Each is asked about once."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from etl.files import cells
from etl.files.problems import shown
from etl.files.sheet import header_key
from etl.ledger import glossary
from etl.ledger.schema import COLUMNS, TABLES, usual_headers
from etl.ledger.sources.engines import Engines
from etl.ledger.sources.inventory import SourceItem
from etl.ledger.sources.parts import TablePart, lacking, match_columns
from etl.ledger.vocabulary import usual_currency
from etl.settings import Settings
from segmentation.text import Text, UserError, joined, same

SAMPLES = 4
FEW = 8  # distinct values of a code or a flag
MISSED_IN_SILENCE = ("khjbzl", "zqbd", "hl")  # without these a run goes on, and its figures differ
HARMLESS = frozenset(
    [*map(header_key, glossary.HARMLESS_HEADERS.split()), *(key for c in COLUMNS for key in usual_headers(c))]
)

ABOUT_A_COLUMN = Text(
    "{name} 有一列“{header}”（如 {samples}），antseg 不认识它，而这张表没有{absent}。{guess}"
    '请在设置的 [headers.{table}] 下写明它是哪一列，如 "{header}" = "{example}"；'
    '若与此无关，写 "{header}" = "ignore"。',
    '{name} has a column "{header}" (such as {samples}) that antseg does not know, '
    "and the table lacks {absent}. "
    '{guess}Under [headers.{table}] in the settings say which it is, as in "{header}" = "{example}", '
    'or put "{header}" = "ignore".',
)
ABOUT_A_FILE = Text(
    "{name} 不是 antseg 认识的表名{why}。若它是其中一张表，请在设置的 [tables] 下写 {table} = {own}；"
    '若不需要，写 ignore = ["{series}"]。',
    "{name} has no name that antseg knows{why}. If it is one of the tables, "
    "put {table} = {own} under [tables] "
    'in the settings. If it is not needed, put ignore = ["{series}"] there.',
)
GUESS = Text("它像是 {column}。", "It looks like {column}. ")
LOOKS_LIKE = Text(
    "，但它的列像是 {table}（{meaning}）", ", yet its columns are like those of {table} ({meaning})"
)
BESIDE = Text("，而数据源中没有 {tables}", ", and the source lacks {tables}")


class ColumnQuestion(BaseModel):
    table: str
    name: str  # of a file or table that has it
    header: str
    samples: list[str]
    candidates: list[str]  # our columns that it may be
    suggestion: str | None

    @property
    def text(self) -> Text:
        absent = joined(
            same(f"{column} (") + COLUMNS[column].meaning + same(")") for column in self.candidates
        )
        return ABOUT_A_COLUMN.format(
            name=self.name,
            header=shown(self.header),
            samples=", ".join(self.samples) or "-",
            absent=absent,
            guess=GUESS.format(column=self.suggestion) if self.suggestion else "",
            table=self.table,
            example=self.suggestion or self.candidates[0],
        )


class FileQuestion(BaseModel):
    name: str
    series: str  # what the settings call it
    candidates: list[str]  # tables that the source lacks
    suggestion: str | None

    @property
    def text(self) -> Text:
        table = self.suggestion or (self.candidates or ["zjbd"])[0]
        why = BESIDE.format(tables=", ".join(self.candidates)) if self.candidates else same("")
        if self.suggestion:
            why = LOOKS_LIKE.format(table=table, meaning=TABLES[table].meaning)
        series = shown(self.series)
        own = f'"{series}"' if table in self.candidates else f'["{table}", "{series}"]'
        return ABOUT_A_FILE.format(name=self.name, why=why, table=table, own=own, series=series)


def column_questions(part: TablePart, settings: Settings, engines: Engines) -> Iterator[ColumnQuestion]:
    """A currency that its values give away is taken without asking, and goes into `part`."""
    table, headers = part.table, part.sheet.headers
    own = [settings.columns.get(t, {}) for t in ({table, "zjbd"} if part.item.stands_in else {table})]
    answered = [h for t in (TABLES if part.item.stands_in else [table]) for h in settings.headers.get(t, {})]
    known = HARMLESS | {
        *map(header_key, answered),
        *(header_key(h) for columns in own for h in columns.values()),
    }
    unknown = [at for at, header in enumerate(headers) if header and header_key(header) not in known]
    absent = [column for column in _absent(part) if not any(column in columns for columns in own)]
    # A debt may come in more columns than one.
    more_debt = table == "khzj" and "fz" in part.positions and "fz" not in own[0]
    if not unknown or not (absent or more_debt):
        return
    sample, is_whole = engines.sample(part, unknown)
    for at, column in zip(unknown, sample, strict=True):
        words = column.filter(pa.array(~cells.is_nothing(column)))
        distinct = words.unique().to_pylist()
        if "bz" in absent and distinct and len(distinct) <= FEW and all(map(usual_currency, distinct)):
            part.positions["bz"], part.by_values["bz"] = at, headers[at]
            absent.remove("bz")
            continue
        hinted = [
            c for c in [*absent, *["fz"] * more_debt] if re.search(COLUMNS[c].hint, header_key(headers[at]))
        ]
        if "mdr" in absent and any(re.search("勿扰|免打扰|拒绝|不接受", word) for word in distinct):
            hinted.append("mdr")
        # Values that are all alike in the first rows say nothing of the later ones.
        silent = column.unique().to_pylist()[1:] == [] and not is_whole
        fitting = [c for c in absent if silent or _may_be(c, words, len(column))]
        if more_debt and hinted == ["fz"]:
            hinted = [debt for debt in ("rqfz", "lxfz") if debt not in part.positions][:1] or hinted
        if (hinted and (distinct or not is_whole)) or fitting:
            yield ColumnQuestion(
                table=table,
                name=part.sheet.name,
                header=headers[at],
                samples=list(map(shown, distinct[:SAMPLES])),
                candidates=list(dict.fromkeys([*hinted, *fitting])),
                suggestion=hinted[0] if hinted else None,
            )


def _absent(part: TablePart) -> list[str]:
    has = part.positions.keys()
    needless = {"jydw"} if "zxsz" in has else {"xhrq"} if "khzt" in has else set()
    absent = [column for column in TABLES[part.table].watched.split() if column not in {*has, *needless}]
    is_side = "wtlb" in has and header_key(part.header("wtlb")) in usual_headers("mmfx")
    return absent + ["wtsx"] * (is_side and not {"wtsx", "ywmc"} & has)  # a side is not a kind


def _may_be(column: str, words: pa.Array, rows: int) -> bool:
    """Whether these filled cells, of so many rows, could be that column's and could change a figure."""
    distinct = len(words.unique())
    varies = 1 < distinct + (len(words) < rows) <= FEW
    numbers, bad = cells.parse_amounts(words)
    if column == "fz":
        return bool(len(words) and not bad.any() and (numbers >= 0).all() and numbers.any())
    if column == "wth":
        return distinct > 1 and bool(cells.matches(words, r"^[\w-]*\d[\w-]*$").all())
    if column == "czlsh":  # or a mark of reversal: a few rows differ from the rest
        usual = max([rows - len(words), *words.value_counts().field("counts").to_pylist()])
        return rows > usual > 0.8 * rows
    if column == "xhrq":
        days, no_date = cells.parse_dates(words)
        return varies or (not no_date.any() and 0 < len(days) - days.null_count < rows)
    is_short = bool(np.all(cells.matches(words, "^.{1,8}$")))
    return varies and is_short


def file_questions(
    items: Sequence[SourceItem], missing: Sequence[str], settings: Settings
) -> list[FileQuestion]:
    """About items of unknown name: all if a table is `missing`, and otherwise those that look like ours."""
    absent = [table for table in missing if table in MISSED_IN_SILENCE and table not in settings.tables]
    questions = {}
    for item in items:
        if item.series in questions or not (absent or item.file):
            continue
        suggestion, is_table = _looks_like(item, missing, settings)
        if (suggestion and item.file) or (is_table and absent) or is_table is None:
            questions[item.series] = FileQuestion(
                name=item.name, series=item.series or item.stem, candidates=absent, suggestion=suggestion
            )
    return list(questions.values())


def _looks_like(
    item: SourceItem, missing: Sequence[str], settings: Settings
) -> tuple[str | None, bool | None]:
    """Our table whose columns it has, and whether it is a table at all: None if that cannot be told."""
    try:
        headers = max((sheet.headers for sheet in item.open()), key=len, default=[])
    except UserError:
        is_text = item.file and item.file.ending in (".txt", ".log", ".db", ".sqlite", ".sqlite3")
        return None, False if is_text or not item.file else None
    if {"zczz1", "zczz2"} <= set(map(header_key, headers)):  # a khxfzl, such as our own output
        return None, False
    fitting = {}
    for table in TABLES:
        columns = [*match_columns(table, headers, settings), *["rq"] * bool(item.span)]
        # Any table with a customer's number would do for the list, so that takes more.
        if not lacking(table, columns, settings) and (
            table != "khjbzl" or {"khrq", "xhrq", "mdr"} & {*columns}
        ):
            fitting[table] = (table in missing, len(columns))
    return max(fitting, key=fitting.__getitem__, default=None), sum(map(bool, headers)) > 1
