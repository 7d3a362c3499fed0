"""The commented settings file that `antseg init` writes, and what it tells the user."""

import re
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path

from etl.files.atomic import NOT_WRITTEN
from etl.files.problems import shown
from etl.ledger.checks.codes import ORDER_CLASSES, SUMMARY_CLASSES, Code, quoted
from etl.ledger.glossary import YUAN
from etl.ledger.setup.inspection import ColumnFinding, Findings, TableFinding
from etl.ledger.setup.series import Series, own_names
from etl.ledger.sources.questions import YES_REFUSES, ColumnQuestion
from etl.ledger.vocabulary import usual_currency
from etl.locations import fit_to_save
from etl.settings import (
    IGNORE,
    UNANSWERED,
    Settings,
    load_settings,
    save_settings,
    settings_text,
    update_settings,
)
from segmentation.text import Language, Text, UserError, same

OURS = "#: "  # marks the comments that the next `antseg init` writes afresh
BLANK = quoted(UNANSWERED)

INTRODUCTION = Text(
    """# antseg 的设置。写着 "?" 的地方需要您填写，填好后可再运行一次 antseg init 检查。
# 以 #: 开头的行是 antseg init 看到的情况，每次都会重写。
# 要改动其中一项，请先去掉行首的 #: 再修改。

# memory = "2GB"  # 读取明细账最多使用的内存，超出部分暂存到磁盘
# encoding = "gb18030"  # 文本和 DBF 文件的编码；不写则自动识别
""",
    """# Settings for antseg. Fill in each "?", then run antseg init again to check.
# Lines that start with #: are what antseg init found, and it writes them afresh each time.
# To change one, first remove its #: mark.

# memory = "2GB"  # the most that reading the ledgers may use; the rest spills to disk
# encoding = "gb18030"  # of text and DBF files, where antseg cannot tell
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
    "allow_gaps": (
        "false",
        Text(
            "true：各表显示数据有缺漏时也继续", "true: go on when the tables show that part of one is missing"
        ),
    ),
    "unlinked_reversals": (
        "false",
        Text("true：正负号相反的存取都算冲正", "true: take any transfer with the wrong sign for a reversal"),
    ),
    "confirmed": (
        '"khqsfy 2025-10"',
        Text(
            "看似导错、其实无误的表和月份",
            "tables and months that look mistaken, and are right",
        ),
    ),
    "database_schema": (
        '"name"',
        Text("表不在默认模式中时填写", "if the tables are not in the default schema"),
    ),
}
TABLES = Text(
    '左边是 antseg 的表名，右边是贵公司的表名（不含日期）。有几个名称时写成 ["甲", "乙"]；'
    "一个名称也可以写给几张表。",
    "Our name = the firm's, without its date. "
    'Several are written ["a", "b"], and one may serve several tables.',
)
ASKED = Text("{name} 是什么表？{guess}它的列：{headers}", "What is {name}? {guess}Its columns: {headers}")
GUESS = Text("像是 {table}。", "It looks like {table}. ")
PERHAPS = Text("；可能是 {names}", "; perhaps {names}")
WAYS = Text("；填写 {ways} 中的一种即可，其余不用改", "; fill in one of {ways}, and leave the rest")
OPTIONAL = Text("（没有也可以）", " (can be done without)")
NOT_FOUND = Text("未找到", "not found")
STORED = Text("本次没有，沿用已保存的月份", "none here; the stored months have it")
IF_NONE = Text('；确实没有请写 ""', '; put "" if there is none')
IGNORED = Text(
    '上面问到的名称中不需要读取的，如 ["甲", "乙"]；都要读取则写 []',
    'those of the names above that are not to be read, as in ["a", "b"], or else []',
)
ALSO_IGNORED = Text(
    '上面问到的名称，不写给任何一张表的，请写在 ignore 中 "?" 的位置。',
    'Of the names asked about above, put those that you give to no table in place of the "?" in ignore.',
)
HEADERS = Text(
    '左边是不认识的列，右边写它是 antseg 的哪一列；与数字无关的写 "ignore"。',
    'A header that antseg does not know = which of our columns it is, or "ignore".',
)
UNITS = Text("1 单位的数量是多少股或多少张。", "Shares or bonds in one unit of quantity.")
MOST_FILES = 200
CURRENCIES = Text('贵公司的币种代码，如 "0" = "RMB"。', """The firm's currency codes, such as "0" = "RMB".""")
OR_A_RATE = Text("；或不填这里，在 [rates] 下给出汇率", "; or leave this, and give its rate under [rates]")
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
    if IGNORE in settings.tables:  # a key stands once, so a further question goes into the user's own list
        ignored = own_names(settings, IGNORE)
        wanted = [name for name in ignored if name != UNANSWERED]
        wanted += [UNANSWERED] * any(series.is_asked for series in findings.series)
        if wanted != ignored:
            update_settings(home, {"tables": {IGNORE: wanted}})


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

    yield "tables", _table_lines(findings, settings)
    for table in findings.tables:
        own = settings.columns.get(table.table, {})
        if table.headers:
            headers = _note(Text("表头：", "Headers: ") + same(_few(table.headers, 100)))
            columns = [_column_line(column) for column in table.columns if column.column not in own]
            yield f"columns.{table.table}", [headers, *columns]
        if unknown := [question for question in findings.column_questions if question.table == table.table]:
            yield f"headers.{table.table}", [_note(HEADERS), *map(_header_line, unknown)]

    yield "summaries", [_note(SUMMARY_CLASSES), *_code_lines(findings.summaries, set(settings.summaries))]
    yield "order_kinds", [_note(ORDER_CLASSES), *_code_lines(findings.order_kinds, set(settings.order_kinds))]
    unnamed = {c.code: c for c in findings.currencies if not (c.meaning or usual_currency(c.code))}
    asked = [
        _entry(quoted(code), None, unnamed[name].note + OR_A_RATE)
        for code, name in findings.currency_codes.items()
        if name in unnamed and code not in settings.currencies
    ]
    yield "currencies", [_note(CURRENCIES), *asked]
    yield "rates", [_note(RATES), *_code_lines(findings.currencies, {YUAN, *settings.rates})]
    if findings.units:
        yield (
            "units",
            [_note(UNITS), *_code_lines([c for c in findings.units if not c.meaning], set(settings.units))],
        )
    yield "channels", [_note(CHANNELS), *_examples(findings.channels, settings.channels)]
    yield (
        "customer_types",
        [_note(CUSTOMER_TYPES), *_examples(findings.customer_types, settings.customer_types)],
    )


def _examples(codes: list[str], chosen: Collection[str]) -> list[Text]:
    return [_note(same(f"{quoted(code)} = {quoted(code)}")) for code in codes if code not in chosen]


def _source_line(source: str, settings: Settings) -> list[Text]:
    if source in settings.sources or (location := fit_to_save(source)) in settings.sources.values():
        return []
    name = next(name for n in count(1) if (name := f"source{n}") not in settings.sources)
    return [same(f"{name} = {quoted(location)}")]


def _header_line(question: ColumnQuestion) -> Text:
    about = Text("如 {samples}；可能是 {columns}", "such as {samples}; may be {columns}")
    columns = " / ".join(question.candidates)
    if question.beside:
        return _entry(quoted(question.header), None, question.text)
    if "mdr" in question.candidates:
        about += Text("。", ". ") + YES_REFUSES
    return _entry(
        quoted(question.header), None, about.format(samples=_few(question.samples, 4), columns=columns)
    )


def _table_lines(findings: Findings, settings: Settings) -> list[Text]:
    asked = [series for series in findings.series if series.is_asked][:MOST_FILES]
    lines = [_note(line) for line in [TABLES, *map(_about, asked), *_unread(findings, 12)]]
    lines += [_table_line(table, findings) for table in findings.tables if table.table not in settings.tables]
    if asked and IGNORE in settings.tables:
        lines.append(_note(ALSO_IGNORED))
    elif asked:
        lines.append(_entry(IGNORE, None, IGNORED))
    return lines


def _about(series: Series) -> Text:
    guess = GUESS.format(table=series.suggestion) if series.suggestion else ""
    return series.remark or ASKED.format(
        name=quoted(series.name), guess=guess, headers=_few(series.headers, 12) or "-"
    )


def _unread(findings: Findings, most: int) -> list[Text]:
    return [same(f"{_few(names, most)} — ") + why for why, names in findings.unread]


def _table_line(table: TableFinding, findings: Findings) -> Text:
    about = table.meaning + Text("：", ": ") + _where(table, 4)
    if names := [series.name for series in findings.series if table.table in series.tables]:
        return _entry(table.table, quoted(names[0]) if len(names) == 1 else _listed(names), about)
    if likely := [quoted(series.name) for series in findings.series if series.suggestion == table.table]:
        about += PERHAPS.format(names=", ".join(likely))
    may_be_none = table.table in findings.maybe_absent and not table.stored
    about += IF_NONE if may_be_none else same("")
    return _entry(table.table, None, about, table.missing or may_be_none or bool(likely))


def _where(table: TableFinding, most: int) -> Text:
    return same(_few(table.names, most)) if table.names else STORED if table.stored else NOT_FOUND


def _column_line(column: ColumnFinding) -> Text:
    about = column.meaning + (WAYS.format(ways=column.ways) if column.ways else same(""))
    return _entry(column.column, column.header and quoted(column.header), about, column.needed)


def _listed(names: list[str]) -> str:
    return f"[{', '.join(map(quoted, names))}]"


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
        same(f"{table.table:8}") + table.meaning + Text("：", ": ") + _where(table, 3)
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
    if not any(table.missing for table in findings.tables):  # then the problems list them
        lines += _unread(findings, 6)
    lines += [*(series.remark for series in findings.series if series.remark), *findings.problems]
    lines += [question.text for question in findings.column_questions]
    lines.append(Text(f"已写入 {path}。", f"Wrote {path}."))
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
