"""The counter system's tables and columns, and the names that they usually go by."""

from dataclasses import dataclass
from typing import Literal

from etl.files.sheet import header_key
from segmentation.text import Text

# A serial is only ever compared, so leading zeros do not count and 0 means none.
Kind = Literal["identifier", "serial", "code", "word", "date", "amount", "price", "flag"]


@dataclass(frozen=True)
class Column:
    kind: Kind
    meaning: Text
    headers: str  # the usual ones, the most fitting first


COLUMNS = {
    "khh": Column("identifier", Text("客户号", "customer number"), "客户号 客户编号 客户代码 客户号码"),
    "khxm": Column("word", Text("客户姓名", "name"), "客户姓名 客户名称 姓名"),
    "khzl": Column("code", Text("客户种类", "customer type"), "客户种类 客户类型 客户类别"),
    "yyb": Column("word", Text("营业部", "branch"), "营业部 营业部名称 所属营业部 分支机构 营业部代码"),
    "khjl": Column("word", Text("客户经理", "account manager"), "客户经理 客户经理姓名 服务人员 经纪人"),
    "khrq": Column("date", Text("开户日期", "day opened"), "开户日期 开户日"),
    "xhrq": Column("date", Text("销户日期", "day closed"), "销户日期 销户日 注销日期"),
    "mdr": Column("flag", Text("免打扰", "do not contact"), "免打扰 免打扰标志 是否免打扰"),
    "rq": Column(
        "date",
        Text("日期", "date"),
        "发生日期 日期 业务日期 交易日期 成交日期 委托日期 清算日期 交收日期 数据日期",
    ),
    "zjzh": Column("identifier", Text("资金账号", "cash account"), "资金账号 资金账户 资产账户 资产账号"),
    "bz": Column("code", Text("币种", "currency"), "币种 货币 币别 货币代码 币种名称 币种代码"),
    "zjye": Column("amount", Text("资金余额", "cash balance"), "资金余额 当前余额 余额"),
    "fz": Column("amount", Text("负债", "debt"), "负债 总负债 负债金额 负债总额 融资负债"),
    "zqdm": Column("identifier", Text("证券代码", "security"), "证券代码 股票代码"),
    "zxsz": Column("amount", Text("最新市值", "market value"), "最新市值 证券市值 市值 参考市值"),
    "zqsl": Column(
        "amount", Text("证券数量", "quantity held"), "证券数量 持仓数量 股份余额 证券余额 股票余额 当前数量"
    ),
    "zxj": Column("price", Text("最新价", "price"), "最新价 收盘价 最新价格 市价 当前价"),
    "zydm": Column("code", Text("摘要代码", "summary code"), "摘要代码 业务代码 业务标志"),
    "zymc": Column("code", Text("摘要名称", "summary"), "摘要名称 业务名称 摘要 业务摘要 摘要说明"),
    "fsje": Column("amount", Text("发生金额", "signed amount"), "发生金额 发生额 变动金额 资金发生数"),
    "srje": Column("amount", Text("收入金额", "amount in"), "收入金额 收入 存入金额"),
    "fcje": Column("amount", Text("付出金额", "amount out"), "付出金额 支出金额 付出 支出 取出金额"),
    "lsh": Column("serial", Text("流水号", "serial number"), "流水号 流水序号"),
    "czlsh": Column("serial", Text("冲正流水号", "serial reversed"), "冲正流水号 被冲正流水号 原流水号"),
    "yj": Column("amount", Text("佣金", "commission"), "佣金 毛佣金 实收佣金 手续费"),
    "jyj": Column("amount", Text("净佣金", "net commission"), "净佣金 净手续费"),
    "wth": Column("serial", Text("委托编号", "order number"), "委托编号 委托号 委托序号 合同编号 合同序号"),
    "wtlb": Column("code", Text("委托类别", "order kind"), "委托类别 买卖标志 买卖方向 买卖类别 操作"),
    "cjsl": Column("amount", Text("成交数量", "filled quantity"), "成交数量 成交股数 已成交数量"),
    "wtfs": Column("code", Text("委托方式", "channel"), "委托方式 委托渠道 交易方式"),
    "sz": Column("amount", Text("市值", "signed market value"), "市值 发生市值 变动市值 证券市值"),
    "hl": Column("price", Text("汇率", "yuan per unit"), "汇率 折算汇率 中间价"),
}


@dataclass(frozen=True)
class SourceTable:
    meaning: Text
    names: str  # the usual Chinese ones
    needs: str  # a|b+c: column a, or else both b and c
    optional: str = ""

    @property
    def choices(self) -> list[list[list[str]]]:
        return [[way.split("+") for way in need.split("|")] for need in self.needs.split()]

    @property
    def columns(self) -> list[str]:
        return [column for ways in self.choices for way in ways for column in way] + self.optional.split()


TABLES = {
    "khjbzl": SourceTable(
        Text("客户基本资料", "customers"),
        "客户基本资料 客户资料 客户信息 客户名单",
        "khh",
        "khxm khzl yyb khjl khrq xhrq mdr",
    ),
    "khzj": SourceTable(Text("客户资金", "cash snapshots"), "客户资金 资金余额", "khh rq zjye", "zjzh bz fz"),
    "tgk": SourceTable(
        Text("托管库（持仓）", "holdings snapshots"),
        "托管库 持仓 证券余额",
        "khh rq zxsz|zqsl+zxj",
        "zqdm bz",
    ),
    "zjbd": SourceTable(
        Text("资金变动", "cash movements"),
        "资金变动 资金流水 资金明细",
        "khh rq zydm|zymc fsje|srje+fcje",
        "zjzh bz lsh czlsh",
    ),
    "khqsfy": SourceTable(Text("客户清算费用", "fees"), "客户清算费用 清算费用", "khh rq yj|jyj", "bz wth"),
    "wtsbk": SourceTable(
        Text("委托申报库", "orders"), "委托申报库 委托申报 委托流水 历史委托", "khh rq wtlb cjsl", "wth wtfs"
    ),
    "zydm": SourceTable(Text("摘要代码", "summary codes"), "摘要代码", "zydm zymc"),
    "zqbd": SourceTable(Text("证券变动", "securities moved"), "证券变动", "khh rq sz", "zqdm bz"),
    "hl": SourceTable(Text("汇率", "exchange rates"), "汇率", "bz hl", "rq"),
}
SNAPSHOTS = ("khzj", "tgk")
JOURNALS = ("zjbd", "khqsfy", "wtsbk", "zqbd")
REQUIRED = ("khzj", "tgk", "zjbd", "khqsfy", "wtsbk")
# The columns that the SQL sees. A piece that lacks one has it empty.
SEEN = {table: spec.columns for table, spec in TABLES.items()} | {
    "zjbd": ["khh", "rq", "zydm", "fsje", "zjzh", "bz", "lsh", "czlsh"],
    "khqsfy": ["khh", "rq", "yj", "bz", "wth"],
}
NEVER_EMPTY = ("khh", "rq", "zjye", "fsje", "yj", "cjsl", "sz", "hl")
LARGEST = {"amount": 10**12, "price": 10**9}  # below these a float holds every digit that counts
SCALES = {"amount": 4, "price": 8}
DECIMALS = {kind: f"DECIMAL(18, {scale})" for kind, scale in SCALES.items()}


def usual_headers(column: str) -> list[str]:
    return [column, *map(header_key, COLUMNS[column].headers.split())]
