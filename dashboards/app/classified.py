"""A classified file, kept in memory for its owner to download while their page shows it."""

import secrets
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from dashboards.app.access.visitors import Visitor
from segmentation.text import Text, UserError

GONE = Text("归类结果没有保存。请重新上传文件。", "The result is not kept. Upload the file again.")
# What each figure means, in the order of the form and the template.
FIGURES = {
    "zczz1": Text("一年前的现金加证券市值", "Cash plus securities, a year ago"),
    "zczz2": Text("现在的现金加证券市值", "Cash plus securities now"),
    "jycs": Text("一年内成交的买卖委托笔数", "Orders to buy or sell that were filled in the year"),
    "jjgx": Text("一年内支付的佣金", "Commission paid in the year"),
    "cqcs": Text("一年内存入和取出资金的次数", "Deposits and withdrawals in the year"),
    "cqce": Text("存入减取出，可为负数", "Deposits less withdrawals; may be negative"),
    "ndyk": Text("期末资产减期初资产，再减净存入", "Closing assets less opening assets and net deposits"),
}

_kept: WeakValueDictionary[tuple[str, str], pd.DataFrame] = WeakValueDictionary()


def listing(scored: pd.DataFrame) -> pd.DataFrame:
    """What scoring gave, in the form of the other lists of customers."""
    status = np.select([scored["mdr"] > 0, scored["closed"] > 0], ["do_not_contact", "closed"], "")
    return scored.assign(status=status, unusual=scored["unusual"] > 0)


def keep(scored: pd.DataFrame, visitor: Visitor) -> str:
    """Its ticket, which holds for as long as the caller holds `scored`."""
    ticket = secrets.token_urlsafe()
    _kept[ticket, visitor.email] = scored
    return ticket


def collect(ticket: str, visitor: Visitor) -> pd.DataFrame:
    if (scored := _kept.get((ticket, visitor.email))) is None:
        raise UserError(GONE)
    return scored


def template() -> pd.DataFrame:
    return pd.DataFrame(columns=["khh", "khxm", "yyb", "khjl", *FIGURES], dtype=str)
