"""What summaries, order kinds and currencies mean. Whole wordings are matched, and nothing is guessed."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

from etl.files.sheet import header_key
from etl.settings import OrderClass, Settings, SummaryClass

T = TypeVar("T")
YUAN = "RMB"

_SUMMARIES: dict[SummaryClass, str] = {
    "deposit": "银行转存 银行转证券 银证转入 银行转入 银证转账存 入金 现金存入 支票存入",
    "withdrawal": "银行转取 证券转银行 银证转出 银行转出 银证转账取 出金 现金取出 支票取出",
    "trade": "证券买入 证券卖出 证券买入清算 证券卖出清算 担保品买入 担保品卖出 融资买入 融券卖出 卖券还款 "
    "买券还券 港股通股票买入 港股通股票卖出",
    "other": "融券回购 融券购回 质押回购拆出 拆出质押购回 红利入账 股息入账 红利发放 股息红利税补缴 "
    "股息红利差异扣税 利息归本 批量利息归本 结息入账 利息税代扣 申购配号 新股申购 申购还款 新股申购确认缴款 "
    "新股入账 融资借款 偿还融资负债本金 直接还款 保证金产品申购 保证金产品赎回 港股通组合费收取 转托管费 "
    "指定交易 冲正",
}
# Besides withdrawals, these take cash out. A journal written without signs needs to know.
_PAYMENTS = (
    "证券买入 证券买入清算 担保品买入 融资买入 买券还券 港股通股票买入 融券回购 质押回购拆出 股息红利税补缴 "
    "股息红利差异扣税 利息税代扣 新股申购 新股申购确认缴款 偿还融资负债本金 直接还款 保证金产品申购 "
    "港股通组合费收取 转托管费"
)
_ORDER_KINDS: dict[OrderClass, str] = {
    "trade": f"买入 卖出 买 卖 buy sell 普通买入 普通卖出 信用买入 信用卖出 {_SUMMARIES['trade']}",
    "other": "撤单 撤买 撤卖 买入撤单 卖出撤单 cancel 配号 申购配号 申购 新股申购 融券回购 融券购回 融资回购 "
    "逆回购 正回购 质押回购拆出 拆出质押购回 指定交易 撤销指定 转托管 投票 直接还款",
}
_CURRENCIES = {YUAN: "rmb cny 人民币 人民币元 元", "USD": "usd 美元 美金", "HKD": "hkd 港币 港元"}


@lru_cache(maxsize=4096)
def code_key(code: str) -> str:
    """A code as Excel may have left it: 0101, 101 and 101.0 are one."""
    key = header_key(code).strip("\0")
    number = re.fullmatch(r"0*([0-9]+)(\.0+)?", key)
    return number[1] if number else key


class Lookup(dict[str, T]):
    """Codes and their meanings. A code as written is preferred to one that only looks the same."""

    def __init__(self, meanings: Mapping[str, T]) -> None:
        super().__init__(meanings)
        alike: dict[str, set[T]] = {}
        for code, meaning in meanings.items():
            alike.setdefault(code_key(code), set()).add(meaning)
        self._alike = {key: found.pop() for key, found in alike.items() if len(found) == 1}

    def find(self, code: str) -> T | None:
        return self[code] if code in self else self._alike.get(code_key(code))


def _by_wording(classes: Mapping[T, str]) -> Lookup[T]:
    return Lookup({wording: name for name, wordings in classes.items() for wording in wordings.split()})


class Vocabulary:
    """The firm's settings first, then the usual wordings."""

    def __init__(self, settings: Settings, summary_names: Mapping[str, str]) -> None:
        self.summary_names = Lookup(summary_names)
        self._summaries = (Lookup(settings.summaries), _by_wording(_SUMMARIES))
        self._order_kinds = (Lookup(settings.order_kinds), _by_wording(_ORDER_KINDS))
        self._currencies = (Lookup(settings.currencies), _by_wording(_CURRENCIES))
        self._channels = Lookup(settings.channels)
        self._customer_types = Lookup(settings.customer_types)

    def summary(self, code: str) -> SummaryClass | None:
        forms = (code, self.summary_names.find(code) or code)
        return next(
            (found for known in self._summaries for form in forms if (found := known.find(form))), None
        )

    def is_payment(self, code: str) -> bool:
        return code_key(self.summary_names.find(code) or code) in _PAYMENTS.split()

    def order_kind(self, code: str) -> OrderClass | None:
        return self._order_kinds[0].find(code) or self._order_kinds[1].find(code)

    def currency(self, code: str) -> str:
        name = self._currencies[0].find(code) or code
        return self._currencies[1].find(name) or code_key(name).upper() or YUAN

    def channel(self, code: str) -> str:
        return self._channels.find(code) or code

    def customer_type(self, code: str) -> str:
        return self._customer_types.find(code) or code
