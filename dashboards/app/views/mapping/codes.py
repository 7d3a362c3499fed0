"""The form's questions about summaries, order kinds, currencies, units, channels and customer types."""

from collections.abc import Mapping

from dashboards.app.views.mapping.fields import AT_ONCE, Form, line, section
from etl.ledger.checks.codes import Code
from etl.ledger.glossary import YUAN
from etl.ledger.setup.inspection import Findings
from etl.ledger.vocabulary import usual_currency
from etl.settings import OrderClass, SummaryClass
from segmentation.text import Text

SUMMARIES: dict[SummaryClass, Text] = {
    "deposit": Text("存入（银行转入、现金、支票）", "Deposit (from a bank, cash or cheque)"),
    "withdrawal": Text("取出（转往银行、现金、支票）", "Withdrawal (to a bank, cash or cheque)"),
    "transfer": Text("存或取，看正负号", "Deposit or withdrawal, by its sign"),
    "reversal": Text("冲正", "Reversal of an earlier row"),
    "trade": Text("证券买卖", "A trade"),
    "repo": Text("逆回购及其购回", "Cash lent by repo, or its return"),
    "product": Text("申购或赎回产品", "A product bought or redeemed"),
    "memo": Text("备注行，不动用资金", "A memo that moves no cash"),
    "other": Text("其他（红利、利息、税费等）", "Other (dividends, interest, tax...)"),
}
ORDER_KINDS: dict[OrderClass, Text] = {
    "trade": Text("买入或卖出", "A buy or a sell"),
    "other": Text("其他（撤单、配号、回购等）", "Other (cancellations, allotments, repo...)"),
}
CURRENCIES = {
    YUAN: Text("RMB · 人民币", "RMB · yuan"),
    "USD": Text("USD · 美元", "USD · US dollars"),
    "HKD": Text("HKD · 港币", "HKD · Hong Kong dollars"),
}
ABOUT_CURRENCIES = Text("其他币种不用选，给出汇率即可。", "For any other currency, give only its rate.")
ABOUT_RATES = Text(
    "1 单位折合的人民币元数。这里填的汇率会一直沿用，并优先于 hl 表；清空即可撤销。",
    "Yuan for one unit. A rate given here overrides hl until you clear it.",
)
ABOUT_UNITS = Text("1 单位的数量是多少股或多少张。", "Shares or bonds in one unit.")
ABOUT_NAMES = Text("报表中代替代码显示的名称。", "What reports show in place of the code.")


def ask(form: Form, findings: Findings) -> None:
    _classes(form, "summaries", findings.summaries, SUMMARIES)
    _classes(form, "order_kinds", findings.order_kinds, ORDER_KINDS)
    _currencies(form, findings)
    _numbers(form, "rates", [code for code in findings.currencies if code.code != YUAN], ABOUT_RATES)
    _numbers(form, "units", findings.units, ABOUT_UNITS)
    if form.everything:
        _names(form, "channels", findings.channels)
        _names(form, "customer_types", findings.customer_types)


def _asked(form: Form, name: str, codes: list[Code], *notes: Text) -> list[Code]:
    shown = [code for code in codes if form.everything or code.meaning is None]
    section(name, len(shown), *notes)
    return sorted(shown, key=lambda code: (code.meaning is not None, -code.rows))[:AT_ONCE]


def _classes(form: Form, name: str, codes: list[Code], classes: Mapping) -> None:
    for code in _asked(form, name, codes):
        with line(code.code, code.note):
            form.select((name, code.code), classes, classes.get(code.meaning))


def _numbers(form: Form, name: str, codes: list[Code], about: Text) -> None:
    for code in _asked(form, name, codes, about):
        with line(code.code, code.note):
            form.write((name, code.code), code.meaning, is_number=True)


def _currencies(form: Form, findings: Findings) -> None:
    unknown = {c.code: c.note for c in findings.currencies if not (c.meaning or usual_currency(c.code))}
    shown = {
        code: name for code, name in findings.currency_codes.items() if form.everything or name in unknown
    }
    section("currencies", len(shown), ABOUT_CURRENCIES)
    for code, name in list(shown.items())[:AT_ONCE]:
        with line(code, unknown.get(name, "")):
            form.select(
                ("currencies", code), CURRENCIES, None if name in unknown else CURRENCIES.get(name, name)
            )


def _names(form: Form, name: str, codes: list[str]) -> None:
    section(name, len(codes), ABOUT_NAMES)
    for code in codes[:AT_ONCE]:
        with line(code):
            form.write((name, code), code)
