"""What stored months know that a new one has lost: customer numbers' zeros, and who is not to be called."""

from dataclasses import replace

import numpy as np
import pandas as pd

from etl.khxfzl import FLAGS, Check, Khxfzl
from etl.periods import UNDATED, period_label
from etl.store import Run, Store
from segmentation.matching import positions
from segmentation.text import Text, UserError

RESTORED = Text(
    "{count:,} 个客户号丢了开头的 0，已按{month}的写法补回，如 {short} 补为 {whole}。",
    "{count:,} customer numbers had lost their leading zeros, and are written as in {month}: "
    "{short} is {whole}.",
)
AMBIGUOUS = Text(
    "{source} 的客户号丢了开头的 0，而{month}的客户号无法表明 {number} 是哪一位客户。"
    "请把客户号作为文本重新导出，不要用 Excel 另存 CSV。",
    "The customer numbers in {source} have lost their leading zeros, and those of {month} do not show who "
    "{number} is. Export them again as text, and do not save the CSV from Excel.",
)
LOST_EARLIER = Text(
    "{source} 中的客户 {whole} 在已保存的{month}中写作 {short}：那时的客户号丢了开头的 0，"
    "这样的客户都会被算作退出后又新增。请在设置的 [ledger] 下写 customer_digits = {digits}，"
    "从最早的月份起重新运行已保存的月份，再运行本月；或者用 --home 另起一个文件夹。",
    "Customer {whole} of {source} is {short} in the stored {month}, whose numbers had lost their leading "
    "zeros. Every such customer would seem to leave and join. Put customer_digits = {digits} under [ledger] "
    "in the settings and run the stored months again, oldest first, then this one. Or begin a new --home.",
)
KEPT = {
    "mdr": Text(
        "数据源缺少免打扰标志，沿用已保存月份中的 {count:,} 位。",
        "The source lacks do-not-contact marks, so the {count:,} whom stored months marked stay so.",
    ),
    "closed": Text(
        "数据源缺少销户标志，沿用已保存月份中的 {count:,} 位。",
        "The source lacks marks of closed accounts, so the {count:,} that stored months marked stay so.",
    ),
}


def continued(khxfzl: Khxfzl, store: Store, period: str) -> Khxfzl:
    """The month, made to follow on from the stored ones. Of a range, `period` is the first month."""
    months = store.months()
    # Nearest first: this month as it was stored and those before it, then any that came after.
    dated = [run for month, run in months.items() if month != UNDATED]
    earlier = [run for run in reversed(dated) if run.period < period or period == UNDATED]
    same = [run for month, run in months.items() if month in (period, UNDATED)]
    later = [run for run in dated if run.period > period != UNDATED]
    if nearest := [*earlier, *same, *later]:
        is_compared = bool(earlier) and period != UNDATED
        khxfzl = _with_zeros(khxfzl, store, nearest[0], is_compared)
    for flag in FLAGS:
        if _may_lack(khxfzl, flag):
            khxfzl = _with_flag(khxfzl, flag, store, sorted([*earlier, *same], key=_recency, reverse=True))
    return khxfzl


def _may_lack(khxfzl: Khxfzl, flag: str) -> bool:
    """Lists that have the column speak for themselves, even if they flag nobody. Other sources may not."""
    if khxfzl.listed_flags:
        return not all(flag in flags for flags in khxfzl.listed_flags)
    return not khxfzl.customers[flag].any()


def _recency(run: Run) -> tuple[str, int]:
    """An undated run counts as of the month in which it was stored."""
    return f"{run.created:%Y-%m}" if run.period == UNDATED else run.period, run.id


def _with_zeros(khxfzl: Khxfzl, store: Store, run: Run, is_compared: bool) -> Khxfzl:
    """`is_compared` says that movement will be measured from `run`, so its numbers must agree with ours."""
    numbers, known = khxfzl.customers["khh"], store.customers(run, ["khh"])["khh"]
    lengths = pd.concat([numbers, known]).str.len()
    if lengths.min() == lengths.max():
        return khxfzl
    new, gone = numbers[positions(numbers, known) < 0], known[positions(known, numbers) < 0]
    pairs = _by_value(new, "now").merge(_by_value(gone, "then"), on="value")
    about = {"source": khxfzl.source, "month": period_label(run.period)}
    lost = pairs["now"].str.len() < pairs["then"].str.len()
    if is_compared and not lost.all():
        whole, short = pairs.loc[~lost, ["now", "then"]].iloc[0]
        raise UserError(LOST_EARLIER.format(whole=whole, short=short, digits=len(whole), **about))
    if not lost.any():
        return khxfzl

    pairs, stored = pairs[lost], _by_value(known, "then")
    namesakes = pairs.loc[pairs["value"].isin(stored["value"][stored["value"].duplicated()]), "now"]
    # A newcomer's number was never stored. It has one reading if the firm's shorter numbers have one length.
    width = stored["then"][stored["then"].str.startswith("0")].str.len().max()
    newcomers = new[new.str.isdecimal() & ~new.isin(pairs["now"]) & (new.str.len() < width)]
    doubtful = newcomers if stored["then"].str.len().min() < width else []
    mended = dict(zip(newcomers, newcomers.str.zfill(int(width)), strict=True))
    mended |= dict(zip(pairs["now"], pairs["then"], strict=True))
    restored = numbers.map(mended).fillna(numbers).astype(numbers.dtype)
    for number in [*namesakes, *doubtful, *numbers[restored.duplicated(keep=False)]]:
        raise UserError(AMBIGUOUS.format(number=number, **about))

    short, whole = pairs[["now", "then"]].iloc[0]
    customers = khxfzl.customers.assign(khh=restored).sort_values("khh", ignore_index=True)
    summary = RESTORED.format(count=len(mended), short=short, whole=whole, **about)
    return _noted(khxfzl, customers, "zeros_restored", Text("客户号", "Customer numbers"), summary)


def _by_value(numbers: pd.Series, name: str) -> pd.DataFrame:
    """The numbers that a spreadsheet would take for figures, beside what it would make of them."""
    figures = numbers[numbers.str.isdecimal()]
    return pd.DataFrame({name: figures, "value": figures.str.lstrip("0")})


def _with_flag(khxfzl: Khxfzl, flag: str, store: Store, runs: list[Run]) -> Khxfzl:
    """The latest month that knew a customer decides."""
    customers = khxfzl.customers
    flagged, undecided = np.zeros(len(customers), bool), np.ones(len(customers), bool)
    for run in runs:
        marks = store.customers(run, [flag])[flag].to_numpy()
        if undecided.any() and (run.window or marks.any()):
            rows = positions(customers["khh"], store.customers(run, ["khh"])["khh"])
            flagged |= undecided & (rows >= 0) & marks[rows]
            undecided &= rows < 0
    if not (kept := int((flagged & ~customers[flag]).sum())):
        return khxfzl
    title = Text("不回访的客户", "Customers not to call")
    summary = KEPT[flag].format(count=kept)
    return _noted(
        khxfzl, customers.assign(**{flag: flagged | customers[flag]}), f"{flag}_kept", title, summary
    )


def _noted(khxfzl: Khxfzl, customers: pd.DataFrame, name: str, title: Text, summary: Text) -> Khxfzl:
    check = Check(name=name, title=title, status="ok", summary=summary)
    return replace(khxfzl, customers=customers, checks=[*khxfzl.checks, check])
