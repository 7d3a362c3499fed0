"""A khxfzl that another system has made already."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from etl.files import cells
from etl.files.frames import column_in, complain, parse_numbers, read_table
from etl.files.problems import Problems, shown
from etl.files.sheet import header_key
from etl.khxfzl import COLUMNS, COUNTS, DETAILS, MONEY, RECENT, Check, Khxfzl
from etl.ledger.schema import LARGEST, usual_headers
from etl.ledger.sources.parsing import BLANK_AS_ZEROS, TOO_LARGE
from etl.ledger.vocabulary import Vocabulary
from etl.settings import Settings
from segmentation.text import Text, UserError

HEADERS = {
    column: [column, *map(header_key, headers.split())]
    for column, headers in {
        "zczz1": "期初资产总值 期初资产 期初总资产 年初资产总值 年初资产 资产总值1",
        "zczz2": "期末资产总值 期末资产 期末总资产 年末资产总值 年末资产 资产总值2",
        "jycs": "交易次数 成交笔数 交易笔数",
        "jjgx": "jygx 佣金贡献 交易贡献 经济贡献 经纪贡献 佣金",
        "cqcs": "存取次数 存取款次数 资金存取次数",
        "cqce": "存取差额 存取款差额 资金存取差额 净存入 净入金",
        "ndyk": "年度盈亏 盈亏 年盈亏",
        "jyfs": "交易方式 委托方式 主要交易方式",
        "closed": "已销户",
        "zqce": "证券净转入",
        **dict.fromkeys(RECENT, ""),
    }.items()
} | {column: usual_headers(column) for column in ("khh", "khzl", "khxm", "yyb", "khjl", "mdr")}
NEEDED = COLUMNS[:8]

NO_COLUMNS = Text(
    "{name} 不是完整的客户细分资料（khxfzl）：缺少 {missing} 列。它的列有：{headers}。"
    "如果这是柜台的一张表，请改为给出所在的文件夹。",
    "{name} is not a whole khxfzl: it lacks {missing}. It has: {headers}. "
    "If it is one of the counter's tables, give its folder instead.",
)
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
        self._path, self._settings = path, settings

    def build(
        self,
        period: str | None = None,
        *,
        opening: date | None = None,
        closing: date | None = None,
        journals: Sequence[str] | None = None,
    ) -> Khxfzl:
        """The file holds one window, whichever is asked for."""
        frame = read_table(self._path, frozenset(key for keys in HEADERS.values() for key in keys))
        customers = customers_of(frame, self._path.name, self._settings)
        check = Check(
            name="rows",
            title=Text("输入行", "Input rows"),
            status="ok",
            summary=Text(
                f"读入现成的客户细分资料 {len(customers):,} 行。没有明细账，因此未做核对。",
                f"A ready khxfzl of {len(customers):,} rows was read. "
                "There are no ledgers to reconcile it with.",
            ),
        )
        return Khxfzl(customers, None, None, [check], self.name)


def is_khxfzl(frame: pd.DataFrame) -> bool:
    return _headers_of(frame).keys() >= set(NEEDED)


def _headers_of(frame: pd.DataFrame) -> dict[str, str]:
    written = {header_key(header): header for header in frame.columns}
    return {c: written[key] for c, keys in HEADERS.items() for key in reversed(keys) if key in written}


def customers_of(frame: pd.DataFrame, name: str, settings: Settings, sort: bool = True) -> pd.DataFrame:
    """`Khxfzl.customers` from what `read_table` gave. Unless sorted, they keep the file's order."""
    found = _headers_of(frame)
    if missing := [column for column in NEEDED if column not in found]:
        headers = ", ".join(map(shown, frame.columns))
        raise UserError(NO_COLUMNS.format(name=name, missing=", ".join(missing), headers=headers))
    if frame.empty:
        raise UserError(NO_CUSTOMERS.format(name=name))
    problems = Problems()
    reader = _Columns(frame, found, name, problems)
    wanted = [*COLUMNS, *DETAILS, *(RECENT if found.keys() >= set(RECENT) else ())]
    customers = pa.table({column: reader.read(column, settings) for column in wanted})
    problems.stop_if_any()
    return (customers.sort_by("khh") if sort else customers).to_pandas()


class _Columns:
    def __init__(self, frame: pd.DataFrame, found: dict[str, str], name: str, problems: Problems) -> None:
        self.frame, self.found, self.name, self.problems = frame, found, name, problems

    def read(self, column: str, settings: Settings) -> pa.Array | np.ndarray:
        if column in (*COUNTS, *MONEY):
            return self._numbers(column) if column in self.found else np.zeros(len(self.frame))
        text = (
            column_in(self.frame, self.found[column])
            if column in self.found
            else pa.repeat("", len(self.frame))
        )
        if column == "khh":
            return self._customer_numbers(text, settings.ledger.customer_digits)
        if column in ("mdr", "closed"):
            yes, bad = cells.parse_flags(text)
            self._complain(column, bad, cells.NOT_A_FLAG)
            return yes
        wordings = Vocabulary(settings, {})
        if rename := {"khzl": wordings.customer_type, "jyfs": wordings.channel}.get(column):
            return cells.each_distinct(
                text, lambda words: pa.array(map(rename, words.to_pylist()))
            ).dictionary_decode()
        return text

    def _complain(self, column: str, bad: cells.Mask, advice: Text) -> None:
        complain(self.problems, self.frame, self.name, self.found.get(column, column), bad, advice)

    def _numbers(self, column: str) -> np.ndarray:
        numbers = np.zeros(len(self.frame))
        with self.problems.gathering():
            numbers = parse_numbers(self.frame, [self.found[column]], self.name).to_numpy()[:, 0]
        huge = np.abs(numbers) >= LARGEST["amount"]
        self._complain(column, huge, TOO_LARGE)
        numbers = np.where(huge, 0, numbers)
        if column in MONEY:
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
