"""Everything that is wrong with an input, gathered into one report."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from segmentation.text import Text, UserError

EXAMPLES = 10  # of one mistake in one column; the rest are counted

NOT_FOUND = Text("找不到 {name}。请检查路径。", "{name} does not exist. Check the path.")
UNREADABLE = Text(
    "无法读取 {name}：{reason}。如果它正在别的程序中打开，请先关闭。",
    "{name} cannot be read: {reason}. If another program has it open, close it there.",
)
DAMAGED = Text(
    "{name} 已损坏、设有密码，或不是表格。请重新导出为 CSV 或 xlsx。",
    "{name} is damaged, has a password or is not a table. Export it again as CSV or xlsx.",
)
TOO_LARGE = Text(
    "{name} 超过了 {limit} 的上限。请按月拆分，或改用 CSV、Parquet 或数据库。",
    "{name} is over the limit of {limit}. Split it by month, or use CSV, Parquet or a database.",
)
CELL = Text(
    "{table} {place}，{column} 列：“{value}” {advice}",
    '{table}, {place}, column {column}: "{value}" {advice}',
)
MORE = Text(
    "{table} 的 {column} 列另有 {count:,} 行有同样的问题。",
    "{table}, column {column}: {count:,} more rows have the same problem.",
)


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        words = f"{limit // 10**9} GB" if limit >= 10**9 else f"{limit // 10**6} MB"
        raise UserError(TOO_LARGE.format(name=name, limit=words))


def row_number(row: int) -> Text:
    return Text(f"第 {row} 行", f"row {row}")


def shown(value: object) -> str:
    """A user's value, short and with nothing that a terminal would obey."""
    text = "" if value is None else str(value)
    return "".join(c if c.isprintable() else "·" for c in text[:60]) + "…" * (len(text) > 60)


class SourceFailed(UserError):
    """Nothing more can be read, so there is no use in looking for further problems."""


class Problems:
    """Several threads may add to it."""

    def __init__(self) -> None:
        self._general: list[Text] = []
        self._examples: dict[tuple[str, str, Text], list[Text]] = {}
        self._counts: Counter[tuple[str, str, Text]] = Counter()
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._general or self._examples)

    def add(self, *problems: Text) -> None:
        self._general.extend(problems)

    def add_cells(
        self, table: str, column: str, advice: Text, cells: Sequence[tuple[Text, object]], count: int
    ) -> None:
        """`cells` holds the place and value of the first few of `count` bad cells."""
        with self._lock:
            self._counts[table, column, advice] += count
            examples = self._examples.setdefault((table, column, advice), [])
            for place, value in cells[: EXAMPLES - len(examples)]:
                examples.append(
                    CELL.format(
                        table=table, place=place, column=shown(column), value=shown(value), advice=advice
                    )
                )

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Note what the block raises, and carry on."""
        try:
            yield
        except SourceFailed:
            raise
        except UserError as error:
            self.add(*error.problems)

    def report(self) -> list[Text]:
        lines = list(dict.fromkeys(self._general))
        for key in sorted(self._examples, key=lambda key: key[0]):
            lines += self._examples[key]
            if more := self._counts[key] - len(self._examples[key]):
                lines.append(MORE.format(table=key[0], column=shown(key[1]), count=more))
        return lines

    def stop_if_any(self) -> None:
        if self:
            raise UserError(*self.report())
