"""Any customer table made ready for clustering: which columns take part, and what fills the empty cells."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from segmentation.methods import METHODS, takes_categories
from segmentation.scaling import standardise_table, table_weights
from segmentation.settings import SegmentSettings
from segmentation.text import Text, UserError, joined, same

MAX_LEVELS = 100  # a column with more different values than this is no category
MAX_CODES = 5  # a column with this few different whole numbers is taken for codes
SKEWED = 1.4  # amounts have a mean this far above their median, and numbers that are handed out do not
EVIDENT_ROWS = 20  # among fewer rows, the values alone cannot show what a column is

# Matched against the words of a header, joined by blanks and in lower case.
IDENTIFIER_HEADER = re.compile(
    r"^(index|unnamed( \d+)?|column 1|khh|zjzh|khjl|yyb|zip|postcode|sfzh|lsh|no)$"
    r"|^id\b|\b(id|no|nr|key|code|uuid|phone|mobile)$|(号|号码|代码|编码|手机|电话|身份证|邮编)$"
    r"|\b(cust|customer|client|user|account|acct|member|card|order|row|serial|phone|invoice|receipt|ticket)"
    r" ?(id|no|num|number)$"
)
LABEL_HEADER = re.compile(
    r"\b(label|class|cluster|segment)( name| \d+)?$|^(target|churn|churned)$|(标签|类别|分类|分群|群组)$"
)
CODE_HEADER = re.compile(
    r"\b(type|region|channel|branch|gender|sex|khzl|jyfs)$|(类型|种类|性别|渠道|地区|方式|营业部)$"
)
DATE_HEADER = re.compile(r"^date\b|\b(date|timestamp|rq|khrq|xhrq)$|日期$")
QUANTITY_HEADER = re.compile(
    r"\b(amount|monetary|value|balance|income|salary|revenue|sales|spend|assets?|price|total|sum|count)\b"
    r"|金额|余额|资产|市值|收入|佣金|消费|[次笔]数|数量"
)
WHOLE_NUMBER = r"-?[0-9]+(\.0*)?"
COMPACT_DATE = r"(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])?"

IDENTIFIER = Text("编号", "identifiers")
LABEL = Text("已有的分类", "existing labels")
DATE = Text("日期", "dates")
CONSTANT = Text("各行都相同", "the same in every row")
SPARSE = Text("过半为空", "mostly empty")
WORDS = Text("文字", "text")
CODES = Text("像是代码", "probably codes")
AMOUNTS = Text("数值", "quantities")

USED = Text("参与分群的列：{columns}。", "Columns used: {columns}.")
LEFT_OUT = Text(
    "未使用：{columns}。可用 --columns 自行指定。", "Left out: {columns}. Choose your own with --columns."
)
WEIGHED = Text(
    "{columns} 越高的行，在分群时分量越重。", "Rows count for more in the fit the higher their {columns}."
)
FILLED = Text("空单元格按该列的中位数处理：{cells}。", "Empty cells count as their column's median: {cells}.")
FILLED_CELLS = Text("{column} {count:,} 个（取 {median}）", "{count:,} in {column} (as {median})")
SKIPPED = Text(
    "比较两行时跳过空单元格：{cells}。", "Empty cells are passed over when two rows are compared: {cells}."
)
SKIPPED_CELLS = Text("{column} {count:,} 个", "{count:,} in {column}")
NO_GAPS = Text("所用的列中没有空单元格。", "There are no empty cells in these columns.")
BLANK_ROWS = Text(
    "有 {count:,} 行在这些列中全部为空，不归入任何分群。",
    "Rows that are empty in all these columns get no segment: {count:,}.",
)

NO_ROWS = Text("{table} 只有表头，没有数据。", "{table} has a header but no rows.")
NO_COLUMN = Text(
    "{table} 没有“{column}”列。它的列有：{headers}。", "{table} has no column '{column}'. It has: {headers}."
)
EMPTY_COLUMN = Text(
    "{table} 的 {column} 列全部为空。请不要选它。", "{column} is empty in every row of {table}. Leave it out."
)
NOTHING_TO_USE = Text(
    "{table} 中没有此方法能用的列：{columns}。请用 --columns 指定；类别（文字）列请用 --method rock、"
    "--method cobweb，或 --method k-medoids --metric mixed；数值列请用默认方法。",
    "{table} has no column that this method can use: {columns}. Name some with --columns. For categories "
    "use --method rock, --method cobweb, or --method k-medoids --metric mixed; for quantities, the default.",
)
NOT_CATEGORIES = Text(
    "{method} 只能处理类别列，而 {column} 有 {count:,} 种不同的取值。请去掉这一列，"
    "或改用 gcbp-pcbp（数值）或 k-medoids --metric mixed（数值与类别混合）。",
    "{method} works on categories, but {column} holds {count:,} different values. Leave it out, or use "
    "gcbp-pcbp for numbers, or k-medoids with --metric mixed for both.",
)
UNKNOWN_LEVEL = Text(
    "{table} 第 {row} 行的 {column} 是“{value}”，不在 --ordinal 所列的等级中。",
    "{table}, row {row}: {column} is '{value}', which is not among the levels given with --ordinal.",
)
BAD_LEVELS = Text(
    "{column} 的等级不能重复，且至少要有两个。", "{column} needs two or more levels, each given once."
)
FLAG_NEVER_SET = Text("{table} 的 {column} 列中没有“{value}”。", "{column} is never '{value}' in {table}.")
LABEL_USED = Text(
    "{column} 是用来核对结果的已知类别，不能同时参与分群。",
    "{column} holds the known classes, so it cannot also take part in the clustering.",
)


class NothingToUse(UserError):
    """No column suits the method, though another method may find some."""


@dataclass(frozen=True)
class Request:
    """What the user said about the columns. Without `columns`, they are chosen from the table."""

    columns: Sequence[str] = ()
    value: Sequence[str] = ()  # what makes a row valuable
    categories: Sequence[str] = ()  # numbers that are codes
    ordinals: Mapping[str, Sequence[str]] = field(default_factory=dict)  # levels, from lowest to highest
    flags: Mapping[str, str] = field(default_factory=dict)  # the rare value that alone makes rows alike
    labels: str | None = None

    @property
    def declared(self) -> list[str]:
        """The columns that the user called categories of some kind."""
        return list(dict.fromkeys([*self.categories, *self.ordinals, *self.flags]))

    def matched(self, headers: Sequence[str], table: str) -> Request:
        """With every name spelt as the table spells it."""
        spelling = {header.casefold(): header for header in headers}

        def find(name: str) -> str:
            if name not in headers and name.casefold() not in spelling:
                raise UserError(NO_COLUMN.format(table=table, column=name, headers=", ".join(headers)))
            return name if name in headers else spelling[name.casefold()]

        lists = (self.columns, self.value, self.categories)
        columns, value, categories = (list(dict.fromkeys(map(find, names))) for names in lists)
        return replace(
            self,
            columns=columns,
            value=value,
            categories=categories,
            ordinals={find(name): levels for name, levels in self.ordinals.items()},
            flags={find(name): rare for name, rare in self.flags.items()},
            labels=self.labels and find(self.labels),
        )


@dataclass(frozen=True)
class Choice:
    numbers: list[str]
    categories: list[str]
    left_out: dict[str, Text]  # each with the reason


@dataclass(frozen=True)
class PreparedTable:
    """The rows that can be clustered. The frames keep the file's row numbers as their index."""

    X: np.ndarray  # standardised, a column for each of `numbers`
    weights: np.ndarray | None
    numbers: pd.DataFrame  # in the table's own units, NaN where empty
    categories: pd.DataFrame | None
    value: pd.DataFrame
    notes: list[Text]
    titles: Mapping[str, Text] = field(default_factory=dict)  # words for the headers that are not words

    def title(self, column: str) -> Text:
        return self.titles.get(column) or same(column)


def choose_columns(
    frame: pd.DataFrame, numeric: Sequence[str], request: Request, settings: SegmentSettings, table: str
) -> Choice:
    """`frame` holds text, "" where empty, and `numeric` names its columns that read as numbers."""
    if frame.empty:
        raise UserError(NO_ROWS.format(table=table))
    categorical = METHODS[settings.method].categorical
    declared = request.declared
    if request.labels in (*request.columns, *request.value, *declared):
        raise UserError(LABEL_USED.format(column=request.labels))
    for name in (*request.columns, *request.value, *declared):
        if not frame[name].ne("").any():
            raise UserError(EMPTY_COLUMN.format(table=table, column=name))

    if request.columns:
        named = list(dict.fromkeys([*request.columns, *declared]))
        numbers = [name for name in named if name in numeric and name not in declared]
        for name in named:
            if categorical and (count := frame[name].nunique()) > MAX_LEVELS:
                raise UserError(NOT_CATEGORIES.format(method=settings.method, column=name, count=count))
        numbers = [] if categorical else numbers
        return Choice(numbers, [name for name in named if name not in numbers], {})

    kinds = {name: _kind(frame, name, name in numeric) for name in frame if name not in declared}
    if request.labels:
        kinds[request.labels] = LABEL
    # A table of ratings or of yes-or-no answers has nothing but few whole numbers.
    if list(kinds.values()).count(AMOUNTS) < 2 and not takes_categories(settings):
        kinds = {n: AMOUNTS if k == CODES and not _named(CODE_HEADER, n) else k for n, k in kinds.items()}
    numbers = [name for name, kind in kinds.items() if kind == AMOUNTS and not categorical]
    categories = declared
    if takes_categories(settings):
        fit = (WORDS, CODES, AMOUNTS) if categorical else (WORDS, CODES)
        categories = [
            *(n for n, kind in kinds.items() if kind in fit and _has_few_levels(frame[n])),
            *declared,
        ]
    left_out = {name: kind for name, kind in kinds.items() if name not in (*numbers, *categories)}
    if not numbers and not categories:
        raise NothingToUse(NOTHING_TO_USE.format(table=table, columns=_with_reasons(left_out)))
    return Choice(numbers, categories, left_out)


def as_categories(words: pd.DataFrame, request: Request, table: str) -> pd.DataFrame | None:
    """Typed so that the mixed metric can tell ordinal columns and flags from nominal ones."""
    typed = {name: column.mask(column == "") for name, column in words.items()}
    for name, levels in request.ordinals.items():
        if len(set(levels)) < max(2, len(levels)):
            raise UserError(BAD_LEVELS.format(column=name))
        unknown = typed[name].dropna()[lambda column, levels=levels: ~column.isin(levels)]
        if len(unknown):
            raise UserError(
                UNKNOWN_LEVEL.format(table=table, row=unknown.index[0], column=name, value=unknown.iloc[0])
            )
        typed[name] = typed[name].astype(pd.CategoricalDtype(list(levels), ordered=True))
    for name, rare in request.flags.items():
        typed[name] = words[name] == rare  # an empty cell is the usual way to write "no"
        if not typed[name].any():
            raise UserError(FLAG_NEVER_SET.format(table=table, column=name, value=rare))
    return pd.DataFrame(typed) if typed else None


def prepare_table(
    choice: Choice,
    numbers: pd.DataFrame,
    categories: pd.DataFrame | None,
    value: pd.DataFrame,
    settings: SegmentSettings,
) -> PreparedTable:
    """Standardise and weigh the rows, and say how. The frames hold the chosen columns, NaN where empty."""
    used = pd.concat([numbers, categories], axis=1)
    kept = used.notna().any(axis=1)
    notes = [USED.format(columns=joined(map(same, used)))]
    if choice.left_out:
        notes.append(LEFT_OUT.format(columns=_with_reasons(choice.left_out)))
    if not kept.all():
        used, numbers, value = used[kept], numbers[kept], value[kept]
        categories = None if categories is None else categories[kept]

    both = pd.DataFrame({**numbers, **value}, copy=False)
    medians = {name: np.nanmedian(column) for name, column in both.items() if column.hasnans}
    X = np.empty((len(numbers), 0))
    if not numbers.empty:
        X = standardise_table(numbers.fillna(medians), settings.scaling or "business")
    weights = None
    if not value.empty:
        weights = table_weights(value.fillna(medians))
        notes.append(WEIGHED.format(columns=joined(map(same, value))))

    if takes_categories(settings):
        X[numbers.isna().to_numpy(bool)] = np.nan
        gaps = _skipped_cells(used) + _filled_cells(value, medians)
    else:
        gaps = _filled_cells(both, medians)
    if not kept.all():
        gaps.append(BLANK_ROWS.format(count=int((~kept).sum())))
    return PreparedTable(X, weights, numbers, categories, value, notes + (gaps or [NO_GAPS]))


def quantities(frame: pd.DataFrame, numeric: Sequence[str]) -> list[str]:
    """The numeric columns that are not identifiers or dates written in digits."""
    return [name for name in numeric if _kind(frame, name, True) not in (IDENTIFIER, DATE)]


def figure(number: float) -> str:
    """Three significant digits, or all the whole ones."""
    if np.isnan(number):
        return "-"
    if abs(number) >= 100:
        return f"{number:,.0f}"
    return np.format_float_positional(number + 0.0, 3, fractional=False, trim="-")


def _kind(frame: pd.DataFrame, name: str, is_numeric: bool) -> Text:
    """What a column holds, by its header and its values. None of it depends on the order of the rows."""
    if _named(LABEL_HEADER, name):
        return LABEL
    if _named(IDENTIFIER_HEADER, name):
        return IDENTIFIER
    if _named(DATE_HEADER, name):
        return DATE
    column = frame[name]
    count = int(column.ne("").sum())
    if 2 * count < len(column):
        return SPARSE
    # Counting the different values of a million amounts takes long, and a few with decimals settle it.
    for part in (column.head(100), column):
        values = pd.Series(part.unique()).loc[lambda found: found != ""]
        if is_numeric and len(values) > 1 and not values.str.fullmatch(WHOLE_NUMBER).all():
            return IDENTIFIER if _are_numbers_with_letters(values) else AMOUNTS
    if len(values) == 1:
        return CONSTANT
    if not is_numeric:
        return IDENTIFIER if len(values) == count else WORDS
    if values.str.fullmatch(COMPACT_DATE).all():
        return DATE
    evident = count >= EVIDENT_ROWS
    leads = evident and name == frame.columns[0] and len(values) == len(column)
    numbers = values.astype(float)
    is_skewed = numbers.min() < 0 or numbers.mean() > SKEWED * numbers.median()
    if not _named(QUANTITY_HEADER, name) and ((leads and not is_skewed) or _are_serial(numbers, count)):
        return IDENTIFIER
    return CODES if _named(CODE_HEADER, name) or (evident and len(values) <= MAX_CODES) else AMOUNTS


def _are_numbers_with_letters(values: pd.Series) -> bool:
    """Such as 536379 and C536379, whose digits are of one length."""
    is_number = values.str.fullmatch(r"[A-Za-z]{0,3}[0-9]{4,}[A-Za-z]?").all()
    return bool(is_number and values.str.count("[0-9]").nunique() == 1)


def _are_serial(values: pd.Series, count: int) -> bool:
    """Whole numbers that count the rows, or that are long, of one length and hardly ever repeated."""
    low, high = values.min(), values.max()
    if low < 0 or len(values) < 0.95 * count:
        return False
    if count < EVIDENT_ROWS:
        return count > 3 and high - low + 1 == count
    return high - low < 2 * count or (low >= 1e7 and len(f"{low:.0f}") == len(f"{high:.0f}"))


def _named(pattern: re.Pattern[str], header: str) -> bool:
    words = re.sub(r"(?<=[a-z\u4e00-\u9fff])(?=[A-Z])|[\s_.:#-]+", " ", header).strip().casefold()
    return bool(pattern.search(words))


def _has_few_levels(column: pd.Series) -> bool:
    return column.nunique() <= min(MAX_LEVELS, len(column) / 2)


def _with_reasons(left_out: dict[str, Text]) -> Text:
    def named(reason: Text) -> Text:
        names = joined(same(name) for name, why in left_out.items() if why == reason)
        return Text("{names}（{reason}）", "{names} ({reason})").format(names=names, reason=reason)

    return joined(map(named, dict.fromkeys(left_out.values())), Text("；", "; "))


def _filled_cells(numbers: pd.DataFrame, medians: dict[str, float]) -> list[Text]:
    cells = [
        FILLED_CELLS.format(column=name, count=numbers[name].isna().sum(), median=figure(median))
        for name, median in medians.items()
        if name in numbers
    ]
    return [FILLED.format(cells=joined(cells))] if cells else []


def _skipped_cells(used: pd.DataFrame) -> list[Text]:
    cells = [SKIPPED_CELLS.format(column=name, count=n) for name, n in used.isna().sum().items() if n]
    return [SKIPPED.format(cells=joined(cells))] if cells else []
