"""A table's rows from one place, with our columns matched to its headers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from etl.files.problems import Problems, shown
from etl.files.remarks import large_unit
from etl.files.sheet import NOT_YUAN, Sheet, header_key
from etl.ledger.schema import COLUMNS, DEBTS, SNAPSHOTS, TABLES, usual_headers
from etl.ledger.sources.inventory import SourceItem
from etl.ledger.sources.names import STATEMENTS
from etl.settings import IGNORE, Settings
from segmentation.text import Text, UserError

NO_COLUMN = Text(
    "{name} 缺少 {column} 列（{meaning}）。它的列有：{headers}。若列名不同，"
    '请在设置的 [columns.{table}] 下写 {first} = "列名"。',
    "{name} has no column {column} ({meaning}). It has: {headers}. If the column has another name, "
    'put {first} = "its name" under [columns.{table}] in the settings.',
)
NO_DAY = Text(
    "也可以把日期写在表名里，如 {table}20041231。", " Or put the day in its name, as in {table}20041231."
)
NO_MAPPED_COLUMN = Text(
    "{name} 没有设置中 [columns.{table}] {column} 所指的“{header}”列。它的列有：{headers}。",
    '{name} has no column "{header}", which {column} under [columns.{table}] names. It has: {headers}.',
)
UNKNOWN_KEY = Text(
    "设置的 [{section}] 中不能写 {key}，可用的有：{known}。",
    "[{section}] in the settings cannot have {key}. It can have: {known}.",
)

_UNUSED = ("yhs", "ghf", "cjje", "zqdm", "wtsl")  # the settings may name these, though no figure needs them
_VAGUE = ("交易类别", "操作", "说明", "备注")  # a summary only where there is no code
_MARGIN_LOAN = ("融资负债", "融资余额")  # one part of a debt; other headers give the whole


@dataclass(eq=False)
class TablePart:
    item: SourceItem
    table: str
    sheet: Sheet
    positions: dict[str, int]
    number: int = 0
    day: date | None = None  # of all its rows, where only its name gives one
    problems: Problems = field(default_factory=Problems)
    missing: list[str] = field(default_factory=list)  # columns that it cannot be read without
    usable: bool = False
    by_values: dict[str, str] = field(default_factory=dict)  # ours -> a header that its values gave away
    spare: frozenset[str] = frozenset()  # columns that khxfzl does not need, whose bad cells are unknown
    compared: dict[str, list[int]] = field(default_factory=dict)  # other columns, read to tell repeats

    def header(self, column: str) -> str:
        return self.sheet.headers[self.positions[column]] if column in self.positions else column

    def must_be_filled(self, column: str) -> bool:
        on_some_rows = self.item.stands_in and column in ("yj", "jyj")
        return COLUMNS[column].filled and not on_some_rows and (self.table, column) != ("hl", "rq")


def check_names(settings: Settings) -> None:
    """Refuse settings that speak of a table or column that we do not have."""

    def sections() -> Iterator[tuple[str, Sequence[str], Sequence[str], Sequence[str]]]:
        yield "tables", list(settings.tables), [*TABLES, IGNORE], STATEMENTS
        yield "columns", list(settings.columns), list(TABLES), ()
        yield "headers", list(settings.headers), list(TABLES), ()
        for table, spec in TABLES.items():
            yield f"columns.{table}", list(settings.columns.get(table, {})), spec.columns, _UNUSED
            yield (
                f"headers.{table}",
                list(settings.headers.get(table, {}).values()),
                [*spec.columns, IGNORE],
                (),
            )

    problems = [
        UNKNOWN_KEY.format(section=section, key=shown(key), known=", ".join(known))
        for section, keys, known, tolerated in sections()
        for key in keys
        if key not in (*known, *tolerated)
    ]
    if problems:
        raise UserError(*problems)


def match_columns(
    table: str, headers: Sequence[str], settings: Settings, by_values: Mapping[str, str] | None = None
) -> dict[str, int]:
    """Our columns' positions. In the settings, a header of "" switches a column off."""
    keys = [header_key(header) for header in headers]
    own = settings.columns.get(table, {})
    answers = {header_key(header): column for header, column in settings.headers.get(table, {}).items()}
    taken = {*map(header_key, own.values()), *answers}
    positions = {}
    for column in TABLES[table].columns:
        if own.get(column) == "":
            continue
        usual = [*usual_headers(column), header_key((by_values or {}).get(column, column))]
        if column == "zymc" and table == "zjbd" and "zydm" in positions:
            usual = [header for header in usual if header not in _VAGUE]
        wanted = [header_key(own[column])] if column in own else []
        wanted += [header for header, answer in answers.items() if answer == column]
        wanted += [header for header in usual if header not in taken]
        if header := next((header for header in wanted if header in keys), None):
            positions[column] = keys.index(header)
    return positions


def columns_read(
    table: str,
    headers: Sequence[str],
    settings: Settings,
    codes_known: bool,
    stands_in: bool,
    by_values: Mapping[str, str] | None = None,
) -> dict[str, int]:
    """The matched columns, and of two ways to give a figure only one, under the name that the SQL knows."""
    found = match_columns(table, headers, settings, by_values)

    def drop(*columns: str) -> None:
        for column in columns:
            found.pop(column, None)

    if table == "zjbd":
        if "zymc" in found and not ("zydm" in found and codes_known):
            found["zydm"] = found["zymc"]
        drop("zymc", *(("srje", "fcje") if "fsje" in found else ()))
    if stands_in and table != "zjbd":  # it is the cash journal too, whose settings then hold for it
        cash = columns_read("zjbd", headers, settings, codes_known, False, by_values)
        found = {column: cash[column] for column in ("khh", "rq", "bz") if column in cash} | found
        if table == "wtsbk" and "zydm" in cash and cash["zydm"] not in found.values():
            found.setdefault("ywmc", cash["zydm"])
    if "mmfx" in found and "wtlb" not in found:
        found["wtlb"] = found.pop("mmfx")
    if "fz" in found and is_whole_debt(headers[found["fz"]]):
        drop(*(part for part in DEBTS[1:] if part in found and is_usual(headers[found[part]], part)))
    # Beside a closing day, a status is read only if its values have shown that it can be.
    if "xhrq" in found and "khzt" not in (by_values or {}):
        drop("khzt")
    return found


def is_usual(header: str, column: str) -> bool:
    return header_key(header) in usual_headers(column)


def is_whole_debt(header: str) -> bool:
    return is_usual(header, "fz") and header_key(header) not in _MARGIN_LOAN


def parts_of(item: SourceItem, settings: Settings, codes_known: bool) -> list[TablePart]:
    """One for each sheet. A workbook's cover and notes, which have none of our columns, are passed over."""
    assert item.table
    parts = [
        TablePart(
            item,
            item.table,
            sheet,
            columns_read(item.table, sheet.headers, settings, codes_known, item.stands_in),
        )
        for sheet in item.open()
    ]
    parts = [part for part in parts if len(part.positions) > 1 or "khh" in part.positions] or parts[:1]
    for part in parts:
        _check_columns(part, settings)
        part.usable = not part.problems
        part.spare = frozenset({"cjje", "yj" if settings.ledger.commission == "net" else "jyj"})
    return parts


def lacking(table: str, columns: Sequence[str], settings: Settings) -> list[list[list[str]]]:
    """The table's needs, each with its ways, that these columns do not meet."""
    choices = TABLES[table].choices
    if table == "khqsfy":
        choices = [*choices[:-1], [["jyj" if settings.ledger.commission == "net" else "yj"]]]
    return [ways for ways in choices if not any(set(way) <= set(columns) for way in ways)]


def _check_columns(part: TablePart, settings: Settings) -> None:
    table, span, spec = part.table, part.item.span, TABLES[part.table]
    about = {"name": part.sheet.name, "table": table, "headers": ", ".join(map(shown, part.sheet.headers))}
    if "rq" not in part.positions and span and "rq" in spec.columns:
        month_end = table in (*SNAPSHOTS, "hl") and (span.last - span.first).days < 31
        part.day = span.last if month_end else part.item.day
    for ways in lacking(table, [*part.positions, *(["rq"] if part.day else [])], settings):
        first = ways[0][0]
        part.missing.append(first)
        column = " / ".join(" + ".join(way) for way in ways)
        message = NO_COLUMN + NO_DAY if first == "rq" else NO_COLUMN
        part.problems.add(message.format(column=column, first=first, meaning=COLUMNS[first].meaning, **about))
    for column in part.positions if not part.item.file else ():  # a file's are checked as it is read
        if COLUMNS[column].money and (unit := large_unit(part.header(column))):
            part.problems.add(
                NOT_YUAN.format(name=part.sheet.name, unit=unit, note=shown(part.header(column)))
            )
    matched = match_columns(table, part.sheet.headers, settings)
    for column, header in settings.columns.get(table, {}).items():
        if header and column in f"{spec.watched} {spec.optional}".split() and column not in matched:
            part.problems.add(NO_MAPPED_COLUMN.format(column=column, header=shown(header), **about))
