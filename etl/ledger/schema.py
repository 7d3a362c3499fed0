"""The counter system's tables and columns, each declared once, with the names that they usually go by."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from etl.files.sheet import header_key
from segmentation.text import Text

# A serial is only ever compared, so leading zeros do not count and 0 means none.
Kind = Literal["identifier", "serial", "code", "word", "date", "amount", "price", "flag", "status"]
Role = Literal["snapshot", "journal", "list", "lookup"]


@dataclass(frozen=True)
class Column:
    kind: Kind
    meaning: Text
    headers: str  # the usual Chinese ones, the most fitting first, then the vendors' field names
    hint: str = ""  # a pattern for other headers that may be this column
    filled: bool = False  # an empty cell is a mistake
    unsigned: bool = False  # so is a minus
    money: bool = False  # it must be in yuan or its row's currency, not in thousands
    additive: bool = False  # a 合计 row sums it


def _money(zh: str, en: str, headers: str, hint: str = "", **traits: bool) -> Column:
    return Column("amount", Text(zh, en), headers, hint, money=True, additive=True, **traits)


COLUMNS = {
    "khh": Column(
        "identifier",
        Text("客户号", "customer number"),
        "客户号 客户编号 客户代码 客户号码 client_id custid cust_code",
        filled=True,
    ),
    "khxm": Column("word", Text("客户姓名", "name"), "客户姓名 客户名称 姓名 client_name custname"),
    "khzl": Column("code", Text("客户种类", "customer type"), "客户种类 客户类型 客户类别 organ_flag"),
    "yyb": Column(
        "word",
        Text("营业部", "branch"),
        "营业部 营业部名称 所属营业部 分支机构 营业部代码 营业部编号 branch_name branch_no orgid",
    ),
    "khjl": Column("word", Text("客户经理", "account manager"), "客户经理 客户经理姓名 服务人员 经纪人"),
    "khrq": Column("date", Text("开户日期", "day opened"), "开户日期 开户日 开户时间 open_date opendate"),
    "xhrq": Column(
        "date",
        Text("销户日期", "day closed"),
        "销户日期 销户日 注销日期 销户时间 注销时间 cancel_date closedate close_date",
        "(?<!营)销|关户|终止|clos|cancel",
    ),
    "khzt": Column(
        "status",
        Text("账户状态", "open or closed"),
        "客户状态 账户状态 已销户 是否销户 销户标志 销户标识",
        "状态|status",
    ),
    "mdr": Column(
        "flag",
        Text("免打扰", "do not contact"),
        "免打扰 免打扰标志 免打扰标识 免打扰标记 是否免打扰 请勿打扰 勿扰 拒绝回访 拒绝营销 "
        "do_not_contact do_not_call dnc",
        "扰|拒|禁|回访|外呼|营销|黑名单|contact|call|disturb|opt",
    ),
    "rq": Column(
        "date",
        Text("日期", "date"),
        "发生日期 日期 业务日期 交易日期 成交日期 委托日期 清算日期 交收日期 数据日期 "
        "init_date business_date entrust_date bizdate orderdate cjrq wtrq",
        filled=True,
    ),
    "zjzh": Column(
        "identifier",
        Text("资金账号", "cash account"),
        "资金账号 资金账户 资产账户 资产账号 fund_account fundid",
    ),
    "bz": Column(
        "code",
        Text("币种", "currency"),
        "币种 货币 币别 货币代码 币种名称 币种代码 币种类别 货币类别 货币名称 结算币种 "
        "money_type moneytype currency",
        "币|curr|ccy|money.?type",
    ),
    "zjye": _money("资金余额", "cash balance", "资金余额 当前余额 余额 current_balance fundbal", filled=True),
    "fz": _money(
        "负债",
        "debt",
        "负债 总负债 负债金额 负债总额 负债合计 两融负债 融资融券余额 融资负债 融资余额",
        "负债|欠|融资|融券|借|debt|debit|liab|loan",
        unsigned=True,
    ),
    "rqfz": _money("融券负债", "securities owed", "融券负债 融券余额 融券市值", unsigned=True),
    "lxfz": _money(
        "应付息费", "interest owed", "利息负债 应付利息 未还利息 息费负债 融资利息 两融利息", unsigned=True
    ),
    "zqdm": Column("identifier", Text("证券代码", "security"), "证券代码 股票代码 stock_code stkcode"),
    "zxsz": _money(
        "最新市值", "market value", "最新市值 证券市值 市值 参考市值 产品市值 持仓市值 market_value mktval"
    ),
    "zqsl": Column(
        "amount",
        Text("证券数量", "quantity held"),
        "证券数量 持仓数量 股份余额 证券余额 股票余额 当前数量 当前持仓 数量 current_amount stkbal",
    ),
    "zxj": Column(
        "price",
        Text("最新价", "price"),
        "最新价 收盘价 最新价格 市价 当前价 参考市价 last_price",
        unsigned=True,
        money=True,
    ),
    "jydw": Column(
        "code",
        Text("数量单位", "unit of quantity"),
        "交易单位 数量单位 计量单位 单位 hand_flag",
        "单位|手|乘数|unit|lot|hand",
    ),
    "zydm": Column(
        "code",
        Text("摘要代码", "summary code"),
        "摘要代码 业务代码 业务标志 科目 业务科目 business_flag digestid ywkm",
    ),
    "zymc": Column(
        "code",
        Text("摘要名称", "summary"),
        "摘要名称 业务名称 业务标志名称 摘要 业务摘要 摘要说明 business_name digestname zy 交易类别 操作 "
        "说明 备注",
    ),
    "fsje": _money(
        "发生金额",
        "signed amount",
        "发生金额 发生额 变动金额 资金发生数 资金发生额 资金发生金额 清算金额 occur_balance fundeffect",
        filled=True,
    ),
    "srje": _money("收入金额", "amount in", "收入金额 收入 存入金额"),
    "fcje": _money("付出金额", "amount out", "付出金额 支出金额 付出 支出 取出金额"),
    "lsh": Column("serial", Text("流水号", "serial number"), "流水号 流水序号 serial_no sno"),
    "czlsh": Column(
        "serial",
        Text("冲正流水号", "serial reversed"),
        "冲正流水号 被冲正流水号 原流水号 冲销流水号 cancel_serial_no",
        "冲|撤|原流水|作废|revers|cancel|strike",
    ),
    "yj": _money("佣金", "commission", "佣金 毛佣金 实收佣金 手续费 fare0 fee_sxf s1", filled=True),
    "jyj": _money("净佣金", "net commission", "净佣金 净手续费 fee_jsxf", filled=True),
    "wth": Column(
        "serial",
        Text("委托编号", "order number"),
        "委托编号 委托号 委托序号 合同编号 合同序号 合同号 entrust_no ordersno",
        "(委托|合同|订单|申报).*号|order|contract",
    ),
    "wtlb": Column(
        "code",
        Text("委托类别", "order kind"),
        "委托类别 委托类型 交易类别 entrust_type 操作",
    ),
    "mmfx": Column(
        "code",
        Text("买卖方向", "side"),
        "买卖标志 买卖方向 买卖类别 买卖方向名称 买卖 entrust_bs bsflag",
    ),
    "wtsx": Column(
        "code", Text("委托属性", "order attribute"), "委托属性 entrust_prop", "类别|种类|属性|业务|kind|prop"
    ),
    "ywmc": Column("code", Text("业务名称", "business"), "业务名称 业务标志名称 business_name 摘要 摘要名称"),
    "cxbz": Column("code", Text("撤销标志", "cancellation mark"), "撤销标志 撤单标志 cancelflag"),
    "cjsl": Column(
        "amount", Text("成交数量", "filled quantity"), "成交数量 成交股数 已成交数量 business_amount matchqty"
    ),
    "cjje": Column("amount", Text("成交金额", "turnover"), "成交金额 business_balance matchamt", money=True),
    "wtfs": Column(
        "code",
        Text("委托方式", "channel"),
        "委托方式 委托渠道 交易方式 委托方式名称 entrust_way op_entrust_way operway",
    ),
    "sz": _money("市值", "signed market value", "市值 发生市值 变动市值 证券市值 market_value", filled=True),
    "je": _money("金额", "amount", "金额 收入金额 收入 发生金额 创收金额 创收 amount", filled=True),
    "lb": Column("code", Text("类别", "kind"), "类别 收入类别 收入类型 产品类别 产品类型 类型 种类 kind"),
    "hl": Column("price", Text("汇率", "yuan per unit"), "汇率 折算汇率 中间价", filled=True),
}
DEBTS = ("fz", "rqfz", "lxfz")  # the parts of a debt, which add up
ORDER_KINDS = ("wtlb", "mmfx", "wtsx", "ywmc", "cxbz")  # an order is a trade only if all of these allow it


@dataclass(frozen=True)
class SourceTable:
    role: Role
    meaning: Text
    names: str  # the usual Chinese ones
    needs: str  # a|b+c: column a, or else both b and c
    optional: str = ""
    watched: str = ""  # optional columns whose absence changes a figure, so unknown headers are asked about
    required: bool = False
    entries: str = ""  # the files in sql/entries that sum it by customer
    hint: str = ""  # where its columns are too plain to know it by, a pattern that its name must fit too
    key: str = ""  # with khh and rq, it tells when two files speak of the same thing

    @property
    def choices(self) -> list[list[list[str]]]:
        return [[way.split("+") for way in need.split("|")] for need in self.needs.split()]

    @property
    def columns(self) -> list[str]:
        needed = [column for ways in self.choices for way in ways for column in way]
        return [*needed, *self.watched.split(), *self.optional.split()]


TABLES = {
    "khjbzl": SourceTable(
        "list",
        Text("客户基本资料", "customers"),
        "客户基本资料 客户资料 客户信息 客户名单",
        needs="khh",
        watched="xhrq mdr",
        optional="khxm khzl yyb khjl khrq khzt",
    ),
    "khzj": SourceTable(
        "snapshot",
        Text("客户资金", "cash snapshots"),
        "客户资金 资金余额",
        needs="khh rq zjye",
        watched="bz fz",
        optional="zjzh rqfz lxfz",
        required=True,
        entries="balances",
        key="zjzh",
    ),
    "tgk": SourceTable(
        "snapshot",
        Text("托管库（持仓）", "holdings snapshots"),
        "托管库 持仓 证券余额",
        needs="khh rq zxsz|zqsl+zxj",
        watched="bz jydw",
        optional="zqdm",
        required=True,
        entries="holdings",
        key="zqdm",
    ),
    "zjbd": SourceTable(
        "journal",
        Text("资金变动", "cash movements"),
        "资金变动 资金流水 资金明细",
        needs="khh rq zydm|zymc fsje|srje+fcje",
        watched="bz czlsh",
        optional="zjzh lsh",
        required=True,
        entries="cash_flows cash_events",
        key="lsh",
    ),
    "khqsfy": SourceTable(
        "journal",
        Text("客户清算费用", "fees"),
        "客户清算费用 清算费用",
        needs="khh rq yj|jyj",
        watched="bz",
        optional="wth",
        required=True,
        entries="fees",
        key="wth",
    ),
    "wtsbk": SourceTable(
        "journal",
        Text("委托申报库", "orders"),
        "委托申报库 委托申报 委托流水 历史委托",
        needs="khh rq wtlb|mmfx|ywmc cjsl",
        watched="wth",
        optional="wtsx cxbz wtfs cjje bz",
        required=True,
        entries="trades",
        key="wth",
    ),
    "zydm": SourceTable("lookup", Text("摘要代码", "summary codes"), "摘要代码", needs="zydm zymc"),
    "zqbd": SourceTable(
        "journal",
        Text("证券变动", "securities moved"),
        "证券变动",
        needs="khh rq sz",
        watched="bz",
        entries="moves",
    ),
    "qtsr": SourceTable(
        "journal",
        Text("其他收入", "other revenue"),
        "其他收入",
        needs="khh rq je",
        watched="bz",
        optional="lb",
        entries="earnings",
        hint="收入|创收|revenue|income",
        key="lb",
    ),
    "cpcc": SourceTable(
        "snapshot",
        Text("产品持仓", "products held"),
        "产品持仓",
        needs="khh rq zxsz",
        watched="bz",
        optional="lb",
        entries="product_holdings",
        hint="产品|理财|product",
        key="lb",
    ),
    "hl": SourceTable("lookup", Text("汇率", "exchange rates"), "汇率", needs="bz hl", optional="rq"),
}
SNAPSHOTS = tuple(name for name, table in TABLES.items() if table.role == "snapshot")
JOURNALS = tuple(name for name, table in TABLES.items() if table.role == "journal")
SUMMED = (*SNAPSHOTS, *JOURNALS)
REQUIRED = tuple(name for name, table in TABLES.items() if table.required)
DATING = tuple(name for name in SNAPSHOTS if name in REQUIRED)  # a window begins and ends on their days

# A statement holds cash, fees and fills in one table. Where one of ours is missing, the first of these
# that has its columns stands in for it.
STAND_INS = {
    "zjbd": ("对账单", "logasset", "交割单", "历史成交"),
    "khqsfy": ("交割单", "对账单", "logasset", "zjbd", "历史成交"),
    "wtsbk": ("历史成交", "交割单", "对账单", "logasset", "zjbd"),
}

LARGEST = {"amount": 10**12, "price": 10**9}  # below these a float holds every digit that counts
SCALES = {"amount": 4, "price": 8}
DECIMALS = {kind: f"DECIMAL(18, {scale})" for kind, scale in SCALES.items()}


@cache
def usual_headers(column: str) -> list[str]:
    return [column, *map(header_key, COLUMNS[column].headers.split())]
