"""What a careful reader checks: the reconciliation, and how each figure is defined."""

from dashboards import notes
from dashboards.calls import call_rules
from dashboards.wording import CUSTOMER_COLUMNS, JOINED, LEFT, SEGMENT_COLUMNS
from dashboards.workbook.book import Book
from dashboards.workbook.sheet import Row, TableCell
from etl.report import Report
from segmentation.attributes import ATTRIBUTES
from segmentation.text import Text, same

STATUS = {"ok": Text("通过", "passed"), "attention": Text("待核实", "needs attention")}
WITHHELD = Text(
    "对账针对整个数据源，涉及本报表范围之外的客户，因此只列在未经筛选的报表中。",
    "The reconciliation covers the whole source, customers outside this report included, "
    "so only the unfiltered report has it.",
)
NO_LEDGERS = Text(
    "本月数据来自现成的客户细分资料，没有可供核对的流水。",
    "This month came from a ready khxfzl file, so there are no ledgers to reconcile.",
)
FIRST_ROWS = Text("共 {count:,} 行，此处列出前 {shown:,} 行。", "The first {shown:,} of {count:,} rows.")

TERMS = {
    SEGMENT_COLUMNS["customers"].title: Text(
        "期末处于开户状态的客户。已销户的账户不计入客户数、平均数和中位数，但其佣金和资产仍计入合计。",
        "Accounts that are open at the window's end. Closed accounts are in no count, mean or median, "
        "but their commission and assets stay in the totals.",
    ),
    ATTRIBUTES["assets"].title: Text(
        "资金余额减负债，加持仓市值。未注明时指期末数。外币在整个区间内按期末的同一汇率折算。",
        "Cash less debt, plus the market value of holdings; at closing unless stated. "
        "Each foreign currency has one rate, the closing one, for the whole window.",
    ),
    ATTRIBUTES["trades"].title: Text(
        "有成交的买入和卖出委托笔数。不含撤单、未成交委托、配号和回购。",
        "Buy and sell orders that were at least partly filled. "
        "Cancellations, unfilled orders, allotment numbers and repos do not count.",
    ),
    ATTRIBUTES["commission"].title: Text(
        "区间内的佣金，不含印花税、过户费等其他费用。",
        "Commission over the window, without stamp tax, transfer fees or other charges.",
    ),
    ATTRIBUTES["transfers"].title: Text(
        "银证转账和柜台存取的笔数。冲正及被冲正的流水不计。",
        "Deposits and withdrawals, by bank transfer or at the counter. "
        "Reversals and the rows that they reverse do not count.",
    ),
    ATTRIBUTES["net_deposits"].title: Text("存入减取出。", "Deposits less withdrawals."),
    ATTRIBUTES["profit"].title: Text(
        "期末资产减期初资产、净存入和净转入证券的市值。已扣除费用，含红利和利息。",
        "Closing assets less opening assets, net deposits and the net value of securities moved in. "
        "It is after fees, and includes dividends and interest.",
    ),
    SEGMENT_COLUMNS["return_rate"].title: Text(
        "客群的盈亏除以其本金。本金是期初资产，加上按在户时间加权的净转入资金和证券（修正迪茨法）。",
        "A segment's profit over its capital: opening assets, plus money and securities brought in, net, "
        "weighted by the time that they were there (the modified Dietz method).",
    ),
    SEGMENT_COLUMNS["unusual"].title: Text(
        "某项指标远超其他客户范围的客户。他们照常计入各项合计。",
        "Customers far outside the others' range in some attribute. They count in every total.",
    ),
    CUSTOMER_COLUMNS["clarity"].title: Text(
        "客户归属有多明确：0% 表示正处在两个客群的分界上，越高越典型。",
        "How clearly a customer belongs: 0% is on the border of two segments, and higher is more typical.",
    ),
    JOINED + Text("、", ", ") + LEFT: Text(
        "只在两个月之一是客户的账户。销户的账户在销户当月算作退出；经过筛选的报表还包括转入、转出本范围的客户。",
        "Those who are customers in only one of the two months. An account leaves in the month that it "
        "closes. In a filtered report, moving into or out of the filter counts too.",
    ),
}
FURTHER_TERMS = {
    "revenue": (
        SEGMENT_COLUMNS["revenue"].title,
        Text(
            "佣金加其他收入（qtsr）。客户的价值按它衡量。",
            "Commission plus other revenue (qtsr). A customer's value is measured by it.",
        ),
    ),
    "products": (
        Text("产品", "Products"),
        Text(
            "场外持有的基金和产品计入资产：有 cpcc 时按市值，否则按成本。申购和赎回不是存取。",
            "Funds and products held off the exchange count in assets: at cpcc's value, or else at cost. "
            "Buying or redeeming one is no transfer.",
        ),
    ),
}


def add_reconciliation(book: Book, report: Report) -> None:
    sheet = book.sheet(Text("对账", "Reconciliation"))
    if report.filters.active or report.run.window is None:
        sheet.paragraph(WITHHELD if report.filters.active else NO_LEDGERS)
    for check in sorted(report.checks, key=lambda check: check.status == "ok"):
        title = check.title + Text("：", ": ") + STATUS[check.status]
        sheet.heading(title, "heading" if check.status == "ok" else "alert")
        sheet.paragraph(check.summary, "plain")
        if check.rows:
            sheet.table(check.columns, [list(map(_figure, row)) for row in check.rows])
        if check.row_count > len(check.rows):
            sheet.paragraph(FIRST_ROWS.format(count=check.row_count, shown=len(check.rows)))


def _figure(value: Text | str | int | float | None) -> TableCell:
    if isinstance(value, Text | str):
        return TableCell(value, "prose")
    return TableCell(value, "count" if isinstance(value, int) else "money")


def add_definitions(book: Book, report: Report) -> None:
    sheet, run = book.sheet(Text("口径说明", "Definitions")), report.run
    about = {
        Text("运行", "Run"): Text("第 {id} 号，{day:%Y-%m-%d}", "No. {id}, of {day:%Y-%m-%d}").format(
            id=run.id, day=run.created
        ),
        **({Text("数据源", "Source"): same(report.source)} if report.source else {}),
        Text("区间", "Window"): notes.coverage(run),
        Text("模型", "Model"): notes.origin(report),
        Text("质量", "Quality"): notes.quality(report.model),
        Text("漂移", "Drift"): notes.drift(run),
    }
    sections = {
        Text("本报表", "This report"): about,
        Text("指标", "Figures"): TERMS
        | {t: words for name, (t, words) in FURTHER_TERMS.items() if name in run.month.own.figures},
        Text("回访名单", "Call lists"): call_rules.list_rules(run),
    }
    for heading, terms in sections.items():
        sheet.heading(heading)
        for term, meaning in terms.items():
            row: Row = [TableCell(term, "prose", role="total"), TableCell(meaning, "prose")]
            sheet.add_row(row, "body")
    sheet.widths.update({1: 24, 2: 82})
