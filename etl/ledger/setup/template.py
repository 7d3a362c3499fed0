"""The commented settings file that `antseg init` writes, and what it tells the user."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from etl.files.atomic import NOT_WRITTEN
from etl.files.problems import shown
from etl.ledger.checks.codes import ORDER_CLASSES, SUMMARY_CLASSES, Code, quoted
from etl.ledger.glossary import YUAN
from etl.ledger.setup.inspection import Findings, TableFinding
from etl.ledger.sources.questions import ColumnQuestion
from etl.locations import fit_to_save
from etl.settings import IGNORE, UNANSWERED, Settings, load_settings, save_settings, settings_text
from segmentation.text import Language, Text, UserError, same

OURS = "#: "  # marks the comments that the next `antseg init` writes afresh
BLANK = quoted(UNANSWERED)

INTRODUCTION = Text(
    """# antseg 的设置。写着 "?" 的地方需要您填写，填好后可再运行一次 antseg init 检查。
# 以 #: 开头的行是 antseg init 看到的情况，每次都会重写。
# 要改动其中一项，请先去掉行首的 #: 再修改。

# memory = "2GB"  # 读取明细账最多使用的内存，超出部分暂存到磁盘
""",
    """# Settings for antseg. Fill in each "?", then run antseg init again to check.
# Lines that start with #: are what antseg init found, and it writes them afresh each time.
# To change one, first remove its #: mark.

# memory = "2GB"  # the most that reading the ledgers may use; the rest spills to disk
""",
)
SOURCES = Text(
    "命令中可以用这些名称代替路径或地址。地址中的 ${名称} 取自环境变量，密码请这样写。",
    "Commands accept these names for a path or URL. Write a password as ${NAME}, an environment variable.",
)
LEDGER = {
    "commission": (
        '"gross"',
        Text(
            '"gross" 毛佣金（yj）或 "net" 净佣金（jyj）；本数据源有：{bases}',
            '"gross" (yj) or "net" (jyj); this source has: {bases}',
        ),
    ),
    "customer_digits": (
        "6",
        Text("把较短的客户号补零到这个位数", "pad shorter customer numbers with zeros to this length"),
    ),
    "date_order": ('"ymd"', Text('年份写在最后时用 "dmy" 或 "mdy"', '"dmy" or "mdy" if the year comes last')),
    "database_schema": (
        '"name"',
        Text("表不在默认模式中时填写", "if the tables are not in the default schema"),
    ),
}
TABLES = Text(
    "左边是 antseg 的表名，右边是贵公司的表名（不含日期）。", "Our name = the firm's name, without its date."
)
OPTIONAL = Text("（没有也可以）", " (can be done without)")
NOT_FOUND = Text("未找到", "not found")
IF_NONE = Text('；确实没有请写 ""', '; put "" if there is none')
IGNORED = Text("不需要读取的文件或表", "files or tables that are not to be read")
HEADERS = Text(
    '左边是不认识的列，右边写它是 antseg 的哪一列；与数字无关的写 "ignore"。',
    'A header that antseg does not know = which of our columns it is, or "ignore".',
)
UNITS = Text("1 单位的数量是多少股或多少张。", "Shares or bonds in one unit of quantity.")
MOST_FILES = 20
CURRENCIES = Text('贵公司的币种代码，如 "0" = "RMB"。', """The firm's currency codes, such as "0" = "RMB".""")
RATES = Text(
    "1 单位外币折合的人民币元数。这里写的优先于 hl 表。",
    "Yuan for one unit. A rate given here overrides the table hl.",
)
CHANNELS = Text(
    "委托方式代码，以及报表中显示的名称。", "Channel codes, and the words that reports show for them."
)
CUSTOMER_TYPES = Text('客户种类代码，如 "0" = "个人"。', 'Customer type codes, such as "0" = "个人".')


def write_settings(home: Path, source: str, findings: Findings, lang: Language) -> None:
    """Put the findings into the settings file, around whatever the user has written there."""
    settings = load_settings(home)
    earlier = settings_text(home) or INTRODUCTION(lang)
    unfilled = re.compile(rf"[^#]*= *{re.escape(BLANK)} *(#.*)?$")
    lines = [line for line in earlier.split("\n") if not line.startswith(OURS) and not unfilled.match(line)]
    for section, entries in _sections(source, findings, settings):
        new = [entry(lang) for entry in entries]
        heading = re.compile(rf"\s*\[\s*{re.escape(section)}\s*\]")
        at = next((at for at, line in enumerate(lines) if heading.match(line)), None)
        if at is None:
            lines += [f"[{section}]", *new, ""] if not lines[-1] else ["", f"[{section}]", *new, ""]
        else:
            lines[at + 1 : at + 1] = new
    try:
        home.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(NOT_WRITTEN.format(path=home, reason=error.strerror)) from None
    save_settings(home, "\n".join(lines))


def _note(text: Text) -> Text:
    return same(OURS) + text


def _entry(key: str, value: str | None, comment: Text, needed: bool = True) -> Text:
    """A line for the user to fill in, or else a comment that shows what was found."""
    if value is not None:
        return same(f"{OURS}{key} = {value}  # ") + comment
    if needed:
        return same(f"{key} = {BLANK}  # ") + comment
    return same(f'{OURS}{key} = ""  # ') + comment + OPTIONAL


def _sections(source: str, findings: Findings, settings: Settings) -> Iterator[tuple[str, list[Text]]]:
    yield "sources", [_note(SOURCES), *_source_line(source, settings)]
    if findings.ready:
        return
    bases = ", ".join(findings.commission_bases) or "-"
    chosen = settings.ledger.model_fields_set
    yield (
        "ledger",
        [
            _entry(key, v, about.format(bases=bases))
            for key, (v, about) in LEDGER.items()
            if key not in chosen
        ],
    )

    asked = {table for question in findings.file_questions for table in question.candidates}
    tables = [_note(TABLES)]
    tables += [_table_line(t, t.table in asked) for t in findings.tables if t.table not in settings.tables]
    tables += [_note(question.text) for question in findings.file_questions[:MOST_FILES]]
    if findings.file_questions and IGNORE not in settings.tables:
        names = ", ".join(quoted(question.series) for question in findings.file_questions)
        tables.append(_entry(IGNORE, f"[{names}]", IGNORED))
    if findings.unrecognised:
        tables.append(_note(Text("未能识别：", "Not recognised: ") + same(_few(findings.unrecognised, 60))))
    yield "tables", tables
    for table in findings.tables:
        own = settings.columns.get(table.table, {})
        if table.headers:
            headers = _note(Text("表头：", "Headers: ") + same(_few(table.headers, 100)))
            columns = [
                _entry(c.column, c.header and quoted(c.header), c.meaning, c.needed)
                for c in table.columns
                if c.column not in own
            ]
            yield f"columns.{table.table}", [headers, *columns]
        if unknown := [question for question in findings.column_questions if question.table == table.table]:
            yield f"headers.{table.table}", [_note(HEADERS), *map(_header_line, unknown)]

    yield "summaries", [_note(SUMMARY_CLASSES), *_code_lines(findings.summaries, set(settings.summaries))]
    yield "order_kinds", [_note(ORDER_CLASSES), *_code_lines(findings.order_kinds, set(settings.order_kinds))]
    yield "currencies", [_note(CURRENCIES)]
    yield "rates", [_note(RATES), *_code_lines(findings.currencies, {YUAN, *settings.rates})]
    if findings.units:
        yield (
            "units",
            [_note(UNITS), *_code_lines([c for c in findings.units if not c.meaning], set(settings.units))],
        )
    channels = [code for code in findings.channels if code not in settings.channels]
    yield (
        "channels",
        [_note(CHANNELS), *(_note(same(f"{quoted(code)} = {quoted(code)}")) for code in channels)],
    )
    yield "customer_types", [_note(CUSTOMER_TYPES)]


def _source_line(source: str, settings: Settings) -> list[Text]:
    if source in settings.sources or (location := fit_to_save(source)) in settings.sources.values():
        return []
    name = next(name for n in count(1) if (name := f"source{n}") not in settings.sources)
    return [same(f"{name} = {quoted(location)}")]


def _header_line(question: ColumnQuestion) -> Text:
    about = Text("如 {samples}；可能是 {columns}", "such as {samples}; may be {columns}")
    columns = " / ".join(question.candidates)
    return _entry(
        quoted(question.header), None, about.format(samples=_few(question.samples, 4), columns=columns)
    )


def _table_line(table: TableFinding, is_asked: bool) -> Text:
    found = same(_few(table.names, 4)) if table.names else NOT_FOUND + (IF_NONE if is_asked else same(""))
    value = quoted(table.table) if table.names else None
    return _entry(table.table, value, table.meaning + Text("：", ": ") + found, table.required or is_asked)


def _code_lines(codes: list[Code], chosen: set[str]) -> list[Text]:
    return [
        _entry(quoted(code.code), code.meaning and quoted(code.meaning), code.note)
        for code in sorted(codes, key=lambda code: code.meaning is not None)
        if code.code not in chosen
    ]


def _few(names: list[str], most: int) -> str:
    return ", ".join(map(shown, names[:most])) + f" … ({len(names)})" * (len(names) > most)


def summary(findings: Findings, path: Path) -> list[Text]:
    lines = [
        same(f"{table.table:8}")
        + table.meaning
        + Text("：", ": ")
        + (same(_few(table.names, 3)) if table.names else NOT_FOUND)
        for table in findings.tables
    ]
    if findings.ready:
        lines.append(
            Text(
                "这是现成的客户细分资料，不需要对应表和列。",
                "This is a ready khxfzl, which needs no mapping.",
            )
        )
    if window := findings.window:
        lines.append(
            Text(
                f"共 {len(findings.snapshots)} 个快照；"
                f"最近的统计区间是 {window.opening} 至 {window.closing}。",
                f"{len(findings.snapshots)} snapshots; the latest window is {window.opening} to "
                f"{window.closing}.",
            )
        )
    questions = [q.text for q in findings.file_questions[:MOST_FILES]] + [
        q.text for q in findings.column_questions
    ]
    if findings.unrecognised and not findings.file_questions:
        unread = Text("不会读取：{names}", "Not read: {names}")
        lines.append(unread.format(names=_few(findings.unrecognised, 6)))
    lines += [
        *findings.problems,
        *questions,
        Text(f"已写入 {path}。", f"Wrote {path}."),
    ]
    if findings.open_questions:
        lines.append(
            Text(
                f'还有 {findings.open_questions} 处需要您决定（见其中的 "?"），'
                "填好后请再运行一次 antseg init。",
                f'Left to settle: {findings.open_questions}. Fill in those marked "?", '
                "then run antseg init again.",
            )
        )
    elif not findings.problems:
        lines.append(
            Text("没有需要填写的，可以运行 antseg run 了。", "Nothing is left to fill in. Next: antseg run.")
        )
    return lines
