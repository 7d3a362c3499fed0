"""A khxfzl that another system has made already."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl.files import cells
from etl.files.frames import column_in, complain, read_table, unread_notes
from etl.files.problems import Problems, shown
from etl.files.sheet import Sheet, header_key
from etl.khxfzl import COLUMNS, COUNTS, DETAILS, MONEY, RECENT, Check, Khxfzl
from etl.ledger.extras.finding import Keyed, place_in
from etl.ledger.schema import LARGEST, usual_headers
from etl.ledger.sources.inventory import file_items
from etl.ledger.sources.parsing import BLANK_AS_ZEROS, TOO_LARGE
from etl.ledger.vocabulary import Vocabulary
from etl.periods import UNDATED, parse_period
from etl.settings import Settings
from segmentation.attributes import ATTRIBUTES
from segmentation.revenue import BY_KIND, OTHER_KIND, with_ratios
from segmentation.text import Text, UserError, joined

# Beyond the ledgers' own. The first gives the column's title, and the English ones are the dashboard's.
_WRITTEN = {
    "khh": "客户号, Customer no.",
    "zczz1": "期初资产总值, 期初资产, 期初总资产, 年初资产总值, 年初资产, 资产总值1, Opening assets",
    "zczz2": "期末资产总值, 期末资产, 期末总资产, 年末资产总值, 年末资产, 资产总值2, Closing assets",
    "jycs": "交易次数, 成交笔数, 交易笔数, Trades",
    "jjgx": "佣金贡献, jygx, 交易贡献, 经济贡献, 经纪贡献, 佣金, Commission",
    "cqcs": "存取次数, 存取款次数, 资金存取次数, Transfers",
    "cqce": "存取差额, 存取款差额, 资金存取差额, 净存入, 净入金, Net deposits",
    "ndyk": "年度盈亏, 盈亏, 年盈亏, Profit",
    "khzl": "客户种类, Customer type",
    "jyfs": "交易方式, 委托方式, 主要交易方式, Channel",
    "khxm": "客户姓名, Name",
    "yyb": "营业部, Branch",
    "khjl": "客户经理, Account manager",
    "zqce": "证券净转入, Securities moved in",
    "mdr": "免打扰, 免打扰标识, 免打扰标记, 免打扰客户, "
    "勿扰, 请勿打扰, 拒绝联系, Do not contact, Do not call, DNC",
    "closed": "已销户, 是否销户, 是否已销户, 销户, 销户标志, 销户标识, 销户标记",
    # Two other ways to say that an account is closed.
    "xhrq": "销户日期, 销户时间",
    "status": "账户状态, 客户状态, 状态, khzt, zhzt",
}
_IN_LEDGERS = ("khh", "khzl", "khxm", "yyb", "khjl", "mdr", "xhrq")
_FURTHER = ("revenue", "products", "turnover", "recency")  # as our own exports name them
HEADERS = {
    column: [
        column,
        *(usual_headers(column) if column in _IN_LEDGERS else []),
        *map(header_key, written.split(",")),
    ]
    for column, written in _WRITTEN.items()
} | {column: [column] for column in (*RECENT, *_FURTHER)}
NEEDED = ("khh", "zczz1", *(attribute.column for attribute in ATTRIBUTES.values()))
STATUSES = {
    "open": "正常 有效 在用 休眠 冻结 挂失 不合格 未销户 open active normal dormant frozen",
    "closed": "销户 已销户 注销 已注销 closed",
    "mdr": "免打扰 donotcontact",
}
# A header that may keep a customer off the call lists.
_MAY_FLAG = {
    "mdr": re.compile(
        "扰|[拒勿禁免不可允许].{0,2}(访|呼|联系|联络|营销)"
        "|黑名单"
        "|mdr|dnc|dnd|do_?not|no_?c(all|ontact)|opt.?out"
    ),
    "closed": re.compile("销户|注销|[户号]状态|status|closed|clos(e|ing)_?da|^xh(rq|bz)"),
}

NO_COLUMNS = Text(
    "{name} 不是完整的客户细分资料（khxfzl）：缺少 {missing} 列。它的列有：{headers}。"
    "如果这是柜台的一张表，请把各张表一起提供。",
    "{name} is not a whole khxfzl: it lacks {missing}. It has: {headers}. "
    "If it is one of the counter's tables, give all the tables together.",
)
MAY_BE_A_FLAG = Text(
    "{name} 的“{header}”列像是{meaning}。如果是，请把它改名为 {column}（1 为是，0 为否）；"
    "如果不是，请删去这一列。",
    '{name} has a column "{header}" that may {meaning}. If it does, rename it {column}, with 1 for yes and '
    "0 for no. If it does not, remove it.",
)
_MEANINGS = {
    "mdr": Text("免打扰标志", "say who must not be contacted"),
    "closed": Text("销户标志", "say which accounts are closed"),
}
NOT_A_STATUS = Text(
    "不是认得的账户状态。请写“正常”或“销户”，或者另加 closed 列（1 为已销户，0 为否）。",
    'is not a known status. Write "open" or "closed", or add a column named closed, with 1 or 0.',
)
FOREIGN = Text("不是人民币。请先折算成元。", "is not in yuan. Convert it first.")
NO_CUSTOMERS = Text(
    "{name} 只有表头，没有客户。请重新导出。", "{name} has a header but no customers. Export it again."
)
REPEATED = Text(
    "出现了不止一次。每位客户只能有一行。",
    "stands more than once. A customer must have one row.",
)
NOT_A_COUNT = Text("应为不小于零的整数。", "must be a whole number, zero or more.")


class ReadyFile:
    def __init__(self, path: Path, settings: Settings) -> None:
        self.name = str(path)
        self.snapshots: list[date] = []
        self.journals: list[str] = []
        self.customer_digits = settings.ledger.customer_digits
        self._path, self._settings = path, settings

    def extra_tables(self) -> dict[str, Keyed]:
        """The file's own rows, or else its other sheets."""
        sheets: dict[bool, list[tuple[Sheet, int]]] = {True: [], False: []}
        for sheet in (
            sheet
            for item in file_items(self._path, self._settings)
            if item.file and item.file.is_table
            for sheet in item.open()
        ):
            if khh := _headers_of(sheet.headers).get("khh"):
                sheets[is_khxfzl(sheet.headers)].append((sheet, sheet.headers.index(khh)))
        own, found = Keyed(sheets[True], is_list=True), {}
        for name in self._settings.extra:
            ours, others = (
                [s for s in sheets[k] if place_in(s[0], name, self._settings) is not None] for k in sheets
            )
            found[name] = Keyed(others) if others and not ours else own
        return found

    def build(
        self,
        period: str | None = None,
        *,
        opening: date | None = None,
        closing: date | None = None,
        journals: Sequence[str] | None = None,
    ) -> Khxfzl:
        """The file holds one window, whichever is asked for."""
        period = period if period in (None, UNDATED) else parse_period(str(period))
        known = frozenset(key for keys in HEADERS.values() for key in keys)
        frame = read_table(self._path, known, self._settings.encoding, figure_positions)
        customers = customers_of(frame, self._path.name, self._settings, period=period)
        _check_flag_headers(list(frame), self._path.name)
        summary = Text(
            f"读入现成的客户细分资料 {len(customers):,} 行。没有明细账，因此未做核对。",
            f"A ready khxfzl of {len(customers):,} rows was read. There are no ledgers to reconcile it with.",
        )
        check = Check(
            name="rows",
            title=Text("输入行", "Input rows"),
            status="ok",
            summary=joined([summary, *unread_notes(frame)], Text("", " ")),
        )
        unused = tuple(header for header in frame if header not in _headers_of(list(frame)).values())
        return Khxfzl(customers, None, None, [check], self.name, unused=unused)


def is_khxfzl(headers: Sequence[str]) -> bool:
    return _headers_of(headers).keys() >= set(NEEDED)


def figure_positions(headers: list[str]) -> tuple[list[int], list[int]]:
    """Where a khxfzl has columns that add up, and where it has money. Any other table has neither."""
    found = _headers_of(headers) if is_khxfzl(headers) else {}
    money, counts = ([headers.index(found[c]) for c in group if c in found] for group in (MONEY, COUNTS))
    return money + counts, money


def _headers_of(headers: Sequence[str]) -> dict[str, str]:
    written = {header_key(header): header for header in headers}
    return {c: written[key] for c, keys in HEADERS.items() for key in reversed(keys) if key in written}


def _check_flag_headers(headers: list[str], name: str) -> None:
    """Missing such a column would put customers on call lists who must not be there."""
    found = _headers_of(headers)
    has = {"mdr": "mdr" in found, "closed": bool(found.keys() & {"closed", "xhrq", "status"})}
    problems = [
        MAY_BE_A_FLAG.format(name=name, header=shown(header), meaning=_MEANINGS[column], column=column)
        for column, pattern in _MAY_FLAG.items()
        for header in headers
        if not has[column] and header not in found.values() and pattern.search(header_key(header))
    ]
    if problems:
        raise UserError(*problems)


def customers_of(
    frame: pd.DataFrame, name: str, settings: Settings, sort: bool = True, period: str | None = None
) -> pd.DataFrame:
    """`Khxfzl.customers` from what `read_table` gave. Unless sorted, they keep the file's order.

    An account with a closing day is closed, unless that day is after the `period`.
    """
    found = _headers_of(list(frame))
    if missing := [f"{c} ({_WRITTEN[c].partition(',')[0]})" for c in NEEDED if c not in found]:
        headers = ", ".join(map(shown, frame.columns))
        raise UserError(NO_COLUMNS.format(name=name, missing=", ".join(missing), headers=headers))
    if frame.empty:
        raise UserError(NO_CUSTOMERS.format(name=name))
    problems = Problems()
    reader = _Columns(frame, found, name, problems, period)
    wanted = [*COLUMNS, *DETAILS, *(RECENT if found.keys() >= set(RECENT) else ())]
    columns = {column: reader.read(column, settings) for column in (*wanted, *filter(found.get, _FURTHER))}
    problems.stop_if_any()
    if "revenue" in columns and (other := (columns.pop("revenue") - columns["jjgx"]).round(2)).any():
        columns[BY_KIND + OTHER_KIND] = other
    customers = pa.table(columns)
    return with_ratios((customers.sort_by("khh") if sort else customers).to_pandas())


def _statuses(words: pa.Array) -> pa.Array:
    """The key in STATUSES of each wording, with or without its code (3-销户), or "" if it has none."""
    meanings = {word: key for key, listed in STATUSES.items() for word in listed.split()} | {"": "open"}
    bare = (re.sub(r"^\d[-:.]?(?=\D)|\(\d\)$", "", header_key(word)) for word in words.to_pylist())
    return pa.array([meanings.get(word, "") for word in bare], pa.string())


class _Columns:
    def __init__(
        self, frame: pd.DataFrame, found: dict[str, str], name: str, problems: Problems, period: str | None
    ) -> None:
        self.frame, self.found, self.name, self.problems = frame, found, name, problems
        self.last_month = np.datetime64(period if period and period != UNDATED else "9999-12", "M")

    def read(self, column: str, settings: Settings) -> pa.Array | np.ndarray:
        if column in (*COUNTS, *MONEY, *_FURTHER):
            return self._numbers(column) if column in self.found else np.zeros(len(self.frame))
        if column in ("mdr", "closed"):
            return self._flag(column, settings.ledger.date_order)
        text = self._text(column)
        if column == "khh":
            return self._customer_numbers(text, settings.ledger.customer_digits)
        wordings = Vocabulary(settings, {})
        if rename := {"khzl": wordings.customer_type, "jyfs": wordings.channel}.get(column):
            return cells.each_distinct(
                text, lambda words: pa.array(map(rename, words.to_pylist()))
            ).dictionary_decode()
        return text

    def _text(self, column: str, blank: str = "") -> pa.Array:
        """A NULL or a dash becomes `blank`."""
        if column not in self.found:
            return pa.repeat("", len(self.frame))
        text = column_in(self.frame, self.found[column]).cast(pa.string())
        none = cells.is_nothing(text) & ~cells.is_empty(text)
        if none.any():
            none &= ~cells.mask(pc.is_in(pc.ascii_lower(text), pa.array(cells.NOT_KNOWN)))
        return pc.if_else(none, blank, text) if none.any() else text

    def _flag(self, column: str, date_order: str) -> cells.Mask:
        """Yes if any of the file's columns says so."""
        yes, bad = cells.parse_flags(self._text(column))
        self._complain(column, bad, cells.NOT_A_FLAG)
        if column == "closed" and "xhrq" in self.found:
            days, bad = cells.parse_dates(self._text("xhrq"), date_order)
            self._complain("xhrq", bad, cells.NOT_A_DATE)
            yes = yes | (days.to_numpy(zero_copy_only=False) < self.last_month + np.timedelta64(1, "M"))
        if "status" in self.found:
            statuses = cells.each_distinct(self._text("status"), _statuses)
            said = cells.spread(cells.mask(pc.equal(statuses.dictionary, column)), statuses)
            if column == "closed" and not self.found.keys() & {"closed", "xhrq"}:
                self._complain("status", cells.is_empty(statuses), NOT_A_STATUS)
            yes = yes | said
        return yes

    def _complain(self, column: str, bad: cells.Mask, advice: Text) -> None:
        complain(self.problems, self.frame, self.name, self.found.get(column, column), bad, advice)

    def _numbers(self, column: str) -> np.ndarray:
        text = self._text(column, blank="0")
        numbers, bad = cells.parse_amounts(text, self.frame.attrs.get("decimal_mark", "point"))
        self._complain(column, bad, cells.NOT_A_NUMBER)
        self._complain(column, np.isnan(numbers) & ~bad, cells.EMPTY)
        if (currencies := cells.written_currencies(text)) is not None:
            self._complain(column, ~cells.is_empty(currencies), FOREIGN)
        numbers = np.nan_to_num(numbers)
        huge = np.abs(numbers) >= LARGEST["amount"]
        self._complain(column, huge, TOO_LARGE)
        numbers = np.where(huge, 0, numbers)
        if column not in COUNTS:
            return numbers.round(2) + 0.0  # adding zero turns -0.0 into 0.0
        self._complain(column, (numbers < 0) | (numbers != numbers.round()), NOT_A_COUNT)
        return numbers.astype(np.int64)

    def _customer_numbers(self, text: pa.Array, digits: int | None) -> pa.Array:
        numbers, lost = cells.parse_identifiers(text)
        empty = cells.is_empty(numbers)
        self._complain("khh", lost, cells.LOST_DIGITS)
        self._complain("khh", empty, cells.EMPTY)
        self._complain("khh", cells.is_empty(pc.ascii_ltrim(numbers, "0")) & ~empty, BLANK_AS_ZEROS)
        if digits:
            numbers = pc.if_else(pc.ascii_is_decimal(numbers), pc.ascii_lpad(numbers, digits, "0"), numbers)
        if pc.count_distinct(numbers).as_py() < len(numbers):
            self._complain(
                "khh", numbers.to_pandas().duplicated(keep=False).to_numpy() & ~empty & ~lost, REPEATED
            )
        return numbers
