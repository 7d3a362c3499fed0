"""Telling antseg what the firm's tables, columns and codes mean, and saving that in the settings."""

import re
from pathlib import Path, PurePosixPath
from typing import Any

import streamlit as st
from markupsafe import Markup

from dashboards.app import parts, tables
from dashboards.app.language import say, tr
from etl.ledger.checks.codes import Code
from etl.ledger.glossary import YUAN
from etl.ledger.setup.inspection import Findings, TableFinding
from etl.settings import LedgerSettings, Settings, load_settings, update_settings
from segmentation.text import Text, UserError

CODES_AT_ONCE = 120
NAMES_SHOWN = 3
SUMMARIES = {
    "deposit": Text("存入（银行转入、现金、支票）", "Deposit (from a bank, cash or cheque)"),
    "withdrawal": Text("取出（转往银行、现金、支票）", "Withdrawal (to a bank, cash or cheque)"),
    "transfer": Text("存或取，看正负号", "Deposit or withdrawal, by its sign"),
    "trade": Text("证券买卖", "A trade"),
    "other": Text("其他（红利、利息、税费、回购等）", "Other (dividends, interest, tax, repo...)"),
}
ORDER_KINDS = {
    "trade": Text("买入或卖出", "A buy or a sell"),
    "other": Text("其他（撤单、配号、回购等）", "Other (cancellations, allotments, repo...)"),
}
BASES = {"gross": Text("毛佣金", "Gross"), "net": Text("净佣金", "Net")}

Changes = dict[str, Any]


def confirm(findings: Findings, home: Path) -> bool:
    """Show how the source is read, and let the user change it. True once changes have been saved."""
    _found(findings)
    if count := findings.open_questions:
        parts.notice(
            Text(
                f"有 {count} 项需要您指定，antseg 不会去猜。",
                f"Still to settle: {count}. antseg will not guess.",
            ),
            tone="attention",
        )
    elif findings.problems:
        parts.notice(*findings.problems, tone="error")
    else:
        parts.notice(
            Text("所有的表、列和代码都已识别。", "Every table, column and code is recognised."), tone="good"
        )
    everything = st.toggle(
        tr("查看或修改全部对应关系", "Review or change the whole mapping"), key="whole_mapping"
    )
    if not (count or everything):
        return False

    settings = load_settings(home)
    with st.form("mapping", border=False):
        changes = {
            "tables": _table_names(findings, settings, everything),
            "columns": {t.table: own for t in findings.tables if (own := _columns(t, everything))},
            "summaries": _codes(Text("摘要代码", "Summary codes"), findings.summaries, SUMMARIES, everything),
            "order_kinds": _codes(
                Text("委托类别", "Order kinds"), findings.order_kinds, ORDER_KINDS, everything
            ),
            "rates": _rates(findings.currencies, everything),
            "ledger": _ledger(findings, settings.ledger) if everything else {},
        }
        if count and findings.problems:
            with st.expander(tr("详细说明", "The details")):
                parts.notice(*findings.problems)
        if not st.form_submit_button(
            tr("保存并重新检查", "Save and check again"), type="primary", key="save_mapping"
        ):
            return False
    try:
        update_settings(home, {section: own for section, own in changes.items() if own})
    except UserError as error:
        parts.notice(*error.problems, tone="error")
        return False
    return True


def _found(findings: Findings) -> None:
    def some(names: list[str]) -> str:
        more = tr(f" 等 {len(names)} 张", f" and {len(names) - NAMES_SHOWN} more")
        return ", ".join(names[:NAMES_SHOWN]) + more * (len(names) > NAMES_SHOWN)

    absent = {True: Text("缺少", "Missing"), False: Text("没有（可选）", "None (optional)")}
    rows = [[t.table, t.meaning, some(t.names) or absent[t.required]] for t in findings.tables]
    if findings.unrecognised:
        rows.append(
            ["?", Text("未识别，不会读取", "not recognised, so not read"), some(findings.unrecognised)]
        )
    tables.table([Text("表", "Table"), Text("内容", "Holds"), Text("找到的", "Found")], rows, look="dense")
    if rates := [f"{c.code} {c.meaning}" for c in findings.currencies if c.meaning and c.code != YUAN]:
        parts.note(
            Text("所用汇率：{rates}。", "Exchange rates in use: {rates}.").format(rates=", ".join(rates))
        )


def _table_names(findings: Findings, settings: Settings, everything: bool) -> Changes:
    stems = {stem for name in findings.unrecognised if (stem := without_date(name))}
    own: dict[str, str] = {
        table: name for table, name in settings.tables.items() if name and isinstance(name, str)
    }
    # Those without a table, and those that were given a name here and may have been given a wrong one.
    asked = [
        table
        for table in findings.tables
        if (not table.names and (table.required or everything or table.table in own))
        or (everything and table.table in own)
    ]
    if not (asked and (stems or own)):
        return {}
    parts.subheading(Text("这些表在您那里叫什么", "What you call these tables"))
    changes = {}
    with st.grid(4, min_column_width=170):
        for table in asked:
            name, title = own.get(table.table), f"{table.table} · {say(table.meaning)}"
            chosen = _select(title, sorted(stems | ({name} if name else set())), name, f"table_{table.table}")
            if chosen != name:
                changes[table.table] = chosen
    return changes


def without_date(name: str) -> str:
    """The settings name a table without its folder, ending or date: "fund_log" for "fund_log_2025-03.csv"."""
    tab = re.search(r" \[(.+)\]$", name)
    stem = tab[1] if tab else PurePosixPath(name).stem
    return re.sub(r"(19|20)\d\d[-_.年月日\d]*", "", stem).strip("-_. ")


def _columns(table: TableFinding, everything: bool) -> Changes:
    shown = [column for column in table.columns if everything or column.needed]
    if not shown:
        return {}
    parts.subheading(
        Text("{table} 的列 · {meaning}", "Columns of {table} · {meaning}").format(
            table=table.table, meaning=table.meaning
        )
    )
    changes = {}
    with st.grid(4, min_column_width=170):
        for column in shown:
            title, key = f"{column.column} · {say(column.meaning)}", f"column_{table.table}_{column.column}"
            header = _select(title, list(dict.fromkeys(table.headers)), column.header, key)
            if header != column.header:
                changes[column.column] = header or ""  # "" switches a column off
    return changes


def _codes(title: Text, codes: list[Code], classes: dict[str, Text], everything: bool) -> Changes:
    shown = sorted(
        (c for c in codes if everything or c.meaning is None), key=lambda c: (bool(c.meaning), -c.rows)
    )
    if shown:
        parts.subheading(title)
    changes, words = {}, {name: say(text) for name, text in classes.items()}
    for code in shown[:CODES_AT_ONCE]:
        with _line(code):
            meaning = st.selectbox(
                say(title),
                list(words),
                list(words).index(code.meaning) if code.meaning in words else None,
                format_func=words.__getitem__,
                placeholder=tr("请选择", "Choose"),
                label_visibility="collapsed",
                width=340,
                key=f"code_{title.en}_{code.code}_{code.meaning}",
            )
        if meaning and meaning != code.meaning:
            changes[code.code] = meaning
    if len(shown) > CODES_AT_ONCE:
        more = len(shown) - CODES_AT_ONCE
        parts.note(
            Text(
                f"另有 {more} 种；未归类的会在保存后列出。",
                f"{more} more; any that lack a class are listed once you save.",
            )
        )
    return changes


def _rates(codes: list[Code], everything: bool) -> Changes:
    shown = [code for code in codes if code.code != YUAN and (everything or code.meaning is None)]
    if shown:
        parts.subheading(Text("汇率：1 单位折合的人民币元数", "Exchange rates: yuan for one unit"))
        parts.note(
            Text(
                "代表人民币的代码请填 1。这里填的汇率会一直沿用，并优先于 hl 表；清空即可撤销。",
                "Give 1 for a code that means yuan. A rate given here overrides hl until you clear it.",
            )
        )
    changes = {}
    for code in shown[:CODES_AT_ONCE]:
        with _line(code):
            label, key = tr("汇率", "Rate"), f"rate_{code.code}_{code.meaning}"
            rate = st.text_input(label, code.meaning or "", 16, key, label_visibility="collapsed", width=340)
        if rate.strip() != (code.meaning or ""):
            changes[code.code] = rate.strip() or None  # the settings refuse what is not a rate
    return changes


def _ledger(findings: Findings, current: LedgerSettings) -> Changes:
    parts.subheading(Text("口径", "Basis"))
    offered = {
        basis: say(BASES[basis]) for basis in dict.fromkeys([current.commission, *findings.commission_bases])
    }
    chosen = {
        "commission": parts.pick(tr("佣金", "Commission"), offered, "basis", remember=False, width=240),
        "allow_gaps": st.checkbox(
            tr("流水没有覆盖整个区间时也继续", "Go on when a journal covers only part of the window"),
            current.allow_gaps,
        ),
    }
    return {key: value for key, value in chosen.items() if value != getattr(current, key)}


def _select(label: str, options: list[str], current: str | None, key: str) -> str | None:
    none = tr("（无）", "(none)")
    choices = [None, *options]
    return st.selectbox(
        label,
        choices,
        choices.index(current),
        format_func=lambda option: option or none,
        key=f"{key}_{current}",
    )


def _line(code: Code) -> Any:
    line = st.container(horizontal=True, vertical_alignment="center")
    line.html(Markup('<p class="words"><b>{}</b>&emsp;{}</p>').format(code.code or '""', say(code.note)))
    return line
