"""Columns and files that antseg does not know, and that may change a figure. Each is asked about once."""

import re
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from etl.files.problems import shown
from etl.files.sheet import header_key
from etl.ledger import glossary
from etl.ledger.schema import COLUMNS, DEBTS, SNAPSHOTS, TABLES, usual_headers
from etl.ledger.sources.engines import Engines
from etl.ledger.sources.inventory import SourceItem
from etl.ledger.sources.names import span_in, tables_named
from etl.ledger.sources.parts import TablePart, is_usual, is_whole_debt, lacking, match_columns
from etl.ledger.sources.samples import Sample
from etl.settings import Settings
from segmentation.text import Text, UserError, joined, same

SAMPLES = 4
SELDOM_TABLES = (".txt", ".log", ".db", ".sqlite", ".sqlite3")
MISSED_IN_SILENCE = ("khjbzl", "zqbd", "hl")  # without these a run goes on, and its figures differ
# Columns that firms also keep in a file of their own: our table, and what such a file's name or headers say.
KEPT_APART = {
    "mdr": ("khjbzl", f"{glossary.REFUSING}|黑名单|do.?not.?c"),
    "fz": ("khzj", "负债|融资余额|debt"),
}
VAGUE = frozenset(map(header_key, glossary.VAGUE_HEADERS.split()))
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
ABOUT_A_PIECE = Text(
    "{name} 的“{header}”列（如 {samples}）可能也是{meaning}，而 antseg 只读取“{beside}”列。请把两列合为一列；"
    '若与此无关，请在设置的 [headers.{table}] 下写 "{header}" = "ignore"。',
    '{name} has a column "{header}" (such as {samples}) that may belong with "{beside}" ({meaning}), '
    "and antseg "
    'reads only the latter. Merge the two, or put "{header}" = "ignore" under [headers.{table}] in the '
    "settings.",
)
ABOUT_A_FILE = Text(
    "{name} 不是 antseg 认识的表名{why}。若它是其中一张表，请在设置的 [tables] 下写 {table} = {own}；"
    '若不需要，写 ignore = ["{series}"]。',
    "{name} has no name that antseg knows{why}. If it is one of the tables, "
    "put {table} = {own} under [tables] "
    'in the settings. If it is not needed, put ignore = ["{series}"] there.',
)
ABOUT_A_LIST = Text(
    "{name} 像是记有客户的{meaning}，而 antseg 只从 {table} 的 {column} 列读取它。请把它并入该列；"
    '若已并入或不需要，请在设置的 [tables] 下写 ignore = ["{series}"]。',
    "{name} seems to say something of customers ({meaning}) that antseg reads only from the column {column} "
    "of {table}. Put it there. If it is there already, or not needed, "
    'put ignore = ["{series}"] under [tables] '
    "in the settings.",
)
NOT_IN_YUAN = Text(
    "{name} 的“{header}”列写明金额以{unit}计。请以元为单位重新导出。",
    '{name}, column "{header}", says that amounts are in {unit}. Export them in yuan.',
)
YES_REFUSES = Text(
    "mdr 的“是”表示不要联系；若这一列意思相反，请先把它反过来。",
    "In mdr, yes means do not call. If this column says the opposite, turn it round first. ",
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
    beside: str | None = None  # the header that already gives the first candidate

    @property
    def text(self) -> Text:
        absent = joined(
            same(f"{column} (") + COLUMNS[column].meaning + same(")") for column in self.candidates
        )
        return (ABOUT_A_PIECE if self.beside else ABOUT_A_COLUMN).format(
            beside=shown(self.beside or ""),
            meaning=COLUMNS[self.candidates[0]].meaning,
            name=self.name,
            header=shown(self.header),
            samples=", ".join(self.samples) or "-",
            absent=absent,
            guess=(GUESS.format(column=self.suggestion) if self.suggestion else same(""))
            + (YES_REFUSES if "mdr" in self.candidates else same("")),
            table=self.table,
            example=self.suggestion or self.candidates[0],
        )


class FileQuestion(BaseModel):
    name: str
    series: str  # what the settings call it
    candidates: list[str]  # tables that the source lacks
    suggestion: str | None
    holds: str | None = None  # a column of ours, of which it seems to be a separate list

    @property
    def text(self) -> Text:
        if self.holds:
            return ABOUT_A_LIST.format(
                name=self.name,
                meaning=COLUMNS[self.holds].meaning,
                column=self.holds,
                table=KEPT_APART[self.holds][0],
                series=shown(self.series),
            )
        table = self.suggestion or (self.candidates or ["zjbd"])[0]
        why = BESIDE.format(tables=", ".join(self.candidates)) if self.candidates else same("")
        if self.suggestion:
            why = LOOKS_LIKE.format(table=table, meaning=TABLES[table].meaning)
        series = shown(self.series)
        own = f'"{series}"' if table in self.candidates else f'["{table}", "{series}"]'
        return ABOUT_A_FILE.format(name=self.name, why=why, table=table, own=own, series=series)


def column_questions(part: TablePart, settings: Settings, engines: Engines) -> Iterator[ColumnQuestion]:
    """A column that its values give away is taken without asking, and goes into `part`."""
    table, headers = part.table, part.sheet.headers
    own = [settings.columns.get(t, {}) for t in ({table, "zjbd"} if part.item.stands_in else {table})]
    answered = [h for t in (TABLES if part.item.stands_in else [table]) for h in settings.headers.get(t, {})]
    settled = {*map(header_key, answered), *(header_key(h) for columns in own for h in columns.values())}
    settled |= {header_key(extra.column) for extra in settings.extra.values() if table == "khjbzl"}
    unread = {
        at: key
        for at, key in enumerate(map(header_key, headers))
        if key and key not in settled and at not in part.positions.values()
    }
    open_columns = [column for column in _open_columns(part) if not any(column in named for named in own)]
    doubtful = [
        at
        for at, key in unread.items()
        if "单位" in key
        or (open_columns and (key in VAGUE or key not in HARMLESS))
        or (table == "khjbzl" and (is_usual(key, "khzt") or is_usual(key, "mdr")))
    ]
    if not doubtful:
        return
    kinds = [part.positions["wtlb"]] if "wtsx" in open_columns else []
    columns, is_whole = engines.sample(part, [*doubtful, *kinds])
    if kinds and not (is_usual(part.header("wtlb"), "mmfx") or Sample("", columns[-1], is_whole).is_side):
        open_columns.remove("wtsx")
    for at, values in zip(doubtful, columns, strict=False):
        sample = Sample(unread[at], values, is_whole)
        if unit := sample.large_unit:
            part.problems.add(NOT_IN_YUAN.format(name=part.sheet.name, header=shown(headers[at]), unit=unit))
        elif column := next(
            (c for c in open_columns if c not in part.positions and sample.is_surely(c)), None
        ):
            part.positions[column], part.by_values[column] = at, headers[at]
            open_columns.remove(column)
        elif question := _question(part, headers[at], sample, open_columns):
            yield question


def _open_columns(part: TablePart) -> list[str]:
    """Ours that an unread column may be: those that the table lacks, and those that may come in pieces."""
    has = part.positions.keys()
    needless = {"jydw"} if "zxsz" in has else {"xhrq"} if "khzt" in has else set()
    columns = [column for column in TABLES[part.table].watched.split() if column not in {*has, *needless}]
    if part.table == "khjbzl":
        columns += ["khzt"] * ("khzt" not in has) + ["mdr"] * ("mdr" in has)
    if "fz" in has:
        columns += [debt for debt in DEBTS if debt not in has][:1] or ["fz"]
    return columns + ["wtsx"] * ("wtlb" in has and not {"wtsx", "ywmc"} & has)  # a side is not a kind


def _question(
    part: TablePart, header: str, sample: Sample, open_columns: Sequence[str]
) -> ColumnQuestion | None:
    has = part.positions.keys()
    # Where the table has the main column, it takes more than fitting values to suspect a further piece.
    further = {*has, *DEBTS[1:], *["khzt"] * ("xhrq" in has)}
    is_vague = sample.header in VAGUE
    hinted = [c for c in open_columns if sample.speaks_of(c) or _is_named_like(c, sample, part)]
    fitting = [c for c in open_columns if c not in further and not is_vague and sample.may_be(c)]
    if not (hinted and sample.may_matter) and not fitting:
        return None
    # A mark of reversal is no serial, consent is no refusal, and a remark must be made a column first.
    misleads = (
        is_vague or (hinted[:1] == ["czlsh"] and sample.is_flag) or re.search("接受|同意|允许", sample.header)
    )
    return ColumnQuestion(
        table=part.table,
        name=part.sheet.name,
        header=header,
        samples=list(map(shown, sample.distinct[:SAMPLES])),
        candidates=list(dict.fromkeys([*hinted, *fitting])),
        suggestion=hinted[0] if hinted and not misleads and hinted[0] not in has else None,
        beside=part.header(hinted[0]) if hinted and hinted[0] in has else None,
    )


def _is_named_like(column: str, sample: Sample, part: TablePart) -> bool:
    hint = COLUMNS["fz" if column in DEBTS else column].hint
    if column in DEBTS and "fz" in part.positions and not is_whole_debt(part.header("fz")):
        hint += "|息|费"
    if sample.header in VAGUE:
        return column == "wtsx" and sample.varies and bool(re.search(hint, sample.header))
    if column == "khzt" and "xhrq" in part.positions:
        return False
    return bool(re.search(hint, sample.header)) and (
        column != "mdr" or "mdr" not in part.positions or sample.is_flag
    )


def file_questions(
    items: Sequence[SourceItem], missing: Sequence[str], settings: Settings
) -> list[FileQuestion]:
    """About items of unknown name: all if a table is `missing`, and otherwise those that look like ours."""
    absent = [table for table in missing if table in MISSED_IN_SILENCE and table not in settings.tables]
    questions = {}
    for item in items:
        # A database has many tables that are not for us, but zjbd_sy may be a branch's.
        is_near = bool(item.file or tables_named(item.name, settings, loosely=True))
        if item.series in questions or not (absent or is_near):
            continue
        try:
            headers = max((sheet.headers for sheet in item.open()), key=len, default=[])
            is_doubtful = bool(absent) and sum(map(bool, headers)) > 1
        except UserError:
            headers = []
            is_doubtful = bool(item.file and item.file.ending not in SELDOM_TABLES)
        if {"zczz1", "zczz2"} <= set(map(header_key, headers)):  # a khxfzl, such as our own output
            continue
        suggestion = _looks_like(item, headers, missing, settings)
        holds = None if suggestion or not is_near else _kept_apart(item, headers)
        if is_doubtful or holds or (suggestion and is_near):
            questions[item.series] = FileQuestion(
                name=item.name,
                series=item.series or item.stem,
                candidates=absent,
                suggestion=suggestion,
                holds=holds,
            )
    return list(questions.values())


def _kept_apart(item: SourceItem, headers: Sequence[str]) -> str | None:
    if not any(is_usual(header, "khh") for header in headers):
        return None
    said = " ".join([item.stem, *headers]).casefold()
    return next((column for column, (_, words) in KEPT_APART.items() if re.search(words, said)), None)


def _looks_like(
    item: SourceItem, headers: Sequence[str], missing: Sequence[str], settings: Settings
) -> str | None:
    """Our table whose columns it has."""
    fitting, span = {}, span_in(item.stem)
    for table in (table for table, spec in TABLES.items() if re.search(spec.hint, item.stem.casefold())):
        columns = [*match_columns(table, headers, settings), *["rq"] * bool(span)]
        # Any table with a customer's number would do for the list, so that takes more.
        if not lacking(table, columns, settings) and (
            table != "khjbzl" or {"khrq", "xhrq", "mdr"} & {*columns}
        ):
            # A snapshot is named by its day, and a journal by its month or year.
            is_named_so = span is not None and (table in SNAPSHOTS) == (span.first == span.last)
            fitting[table] = (is_named_so, table in missing, len(columns))
    return max(fitting, key=fitting.__getitem__, default=None)
