"""Which of a source's tables holds each extra column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from etl.files.problems import Problems, shown
from etl.files.sheet import Sheet, header_key
from etl.khxfzl import RESERVED
from etl.ledger.sources.inventory import IGNORED, SourceItem
from etl.ledger.sources.names import span_in
from etl.ledger.sources.parts import match_columns
from etl.ledger.window import some
from etl.settings import Settings
from segmentation.attributes import further_figures
from segmentation.text import Text, UserError

OUR_HEADERS = frozenset(["zczz2", "期末资产", "closingassets"])

TAKEN = Text(
    "[extra.{name}]：这个名称已被 antseg 或另一个附加列使用，请换一个。",
    "[extra.{name}]: that name is one of antseg's own, or another extra column's. Choose another.",
)
NOT_FOUND = Text(
    "[extra.{name}] 所指的“{column}”列不在{where}中。{headers}请补上这一列，或从设置中删去 [extra.{name}]。",
    '[extra.{name}] names the column "{column}", which is not in {where}.{headers} '
    "Supply it, or take [extra.{name}] out of the settings.",
)
ANY_TABLE = Text(
    "客户资料或其他带客户号的表", "the customer list, nor in another table with customer numbers"
)
HAS = Text("{table} 的列有：{headers}。", " {table} has: {headers}.")
SEVERAL = Text(
    '{tables} 都有“{column}”列。请在 [extra.{name}] 下写明用哪一张，如 table = "{first}"。',
    'The column "{column}" is in each of {tables}. Under [extra.{name}] say which to use, '
    'as in table = "{first}".',
)


@dataclass(frozen=True, eq=False)
class Keyed:
    """A table with a row for each customer, perhaps in several sheets."""

    sheets: Sequence[tuple[Sheet, int]]  # each with the place of its customer numbers
    is_list: bool = False  # the customer list or a ready file, whose own reader has judged its rows

    @property
    def name(self) -> str:
        return some((sheet.name for sheet, _ in self.sheets), 3)


def check_names(settings: Settings) -> None:
    folded = [name.casefold() for name in settings.extra]
    taken = [
        name
        for name, own in zip(settings.extra, folded, strict=True)
        if own in RESERVED or further_figures([own]) or folded.count(own) > 1
    ]
    if taken:
        raise UserError(*(TAKEN.format(name=name) for name in taken))


def place_in(sheet: Sheet, name: str, settings: Settings) -> int | None:
    """A khxfzl that we exported has the column under its name."""
    keys = list(map(header_key, sheet.headers))
    wanted = map(header_key, [settings.extra[name].column, *[name] * bool(OUR_HEADERS.intersection(keys))])
    return next((keys.index(key) for key in wanted if key in keys), None)


def keyed_sheets(items: Iterable[SourceItem], settings: Settings) -> list[tuple[Sheet, int]]:
    """Those that can be opened, and have customer numbers under a header that any of our tables uses."""
    found = []
    for item in items:
        with Problems().gathering():
            for sheet in item.open():
                places = (match_columns(t, sheet.headers, settings).get("khh") for t in ("khjbzl", "khzj"))
                found += [(sheet, at) for at in places if at is not None][:1]
    return found


def further_tables(items: Sequence[SourceItem], settings: Settings) -> dict[str, list[SourceItem]]:
    """The items, of any day, for each extra column that the customer list does not have."""
    lists = keyed_sheets(
        [item for item in items if item.table == "khjbzl"][-1:] if settings.extra else [], settings
    )
    found = {}
    for name, extra in settings.extra.items():

        def has_it(sheets: list[tuple[Sheet, int]], name: str = name) -> bool:
            return any(place_in(sheet, name, settings) is not None for sheet, _ in sheets)

        if extra.table == "khjbzl" or (not extra.table and has_it(lists)):
            continue
        series: dict[str, list[SourceItem]] = {}
        for item in items:
            names = map(header_key, (item.series, item.series.rpartition("/")[2], item.stem, item.name))
            if (
                header_key(extra.table) in names
                if extra.table
                else not item.table and item.set_aside in (None, IGNORED)
            ):
                series.setdefault(item.series, []).append(item)
        fitting = {
            own: group
            for own, group in series.items()
            if extra.table or has_it(keyed_sheets(group, settings))
        }
        if len(fitting) > 1 and not extra.table:
            about = {"tables": some(fitting), "first": min(fitting), "column": shown(extra.column)}
            raise UserError(SEVERAL.format(name=name, **about))
        if fitting:
            found[name] = [item for group in fitting.values() for item in group]
    return found


def tables_of(
    settings: Settings, listed: Keyed, further: dict[str, list[SourceItem]], closing: date
) -> dict[str, Keyed]:
    """Of a further table's dated versions, the last by the closing is taken, or else the first after it."""
    tables: dict[tuple[str, ...], Keyed] = {}
    found = {
        name: listed if own.table in (None, "khjbzl") else Keyed([]) for name, own in settings.extra.items()
    }
    for name, items in further.items():
        ends = {item: span.last for item in items if (span := span_in(item.stem))}
        days = sorted(set(ends.values()))
        known = [day for day in days if f"{day:%Y-%m}" <= f"{closing:%Y-%m}"]
        chosen = [item for item in items if item not in ends or ends[item] == (known or days[:1])[-1]]
        sheets = keyed_sheets(chosen, settings)
        sheets = [own for own in sheets if place_in(own[0], name, settings) is not None] or sheets
        found[name] = tables.setdefault(tuple(sheet.name for sheet, _ in sheets), Keyed(sheets))
    return found


def not_found(name: str, settings: Settings, sheet: Sheet | None) -> Text:
    extra = settings.extra[name]
    has = HAS.format(table=sheet.name, headers=some(map(shown, sheet.headers))) if sheet else ""
    where = Text(f" {shown(extra.table)} ", shown(extra.table)) if extra.table else ANY_TABLE
    return NOT_FOUND.format(name=name, column=shown(extra.column), where=where, headers=has)
