"""The trade's usual words, from public statements and vendors' specifications. Their classes are
model-labelled. A wording that firms use in more than one sense is left out, so that it is asked about.
"""

from etl.settings import OrderClass, SummaryClass

YUAN = "RMB"

SUMMARIES: dict[SummaryClass, str] = {
    "deposit": "银行转存 银行转证券 银证转入 银行转入 银证转账存 入金 现金存入 支票存入 转存管转入",
    "withdrawal": "银行转取 证券转银行 银证转出 银行转出 银证转账取 出金 现金取出 支票取出 转存管转出",
    "reversal": "冲正",
    "trade": """
        买入 卖出 证券买入 证券卖出 Tn证券买入 Tn证券卖出 证券买入清算 证券卖出清算 担保品买入
        担保品卖出 融资买入 融券卖出 融资开仓 融资平仓 卖券还款 还款卖出 买券还券 港股通股票买入
        港股通股票卖出""",
    "repo": """
        融券回购 融券购回 质押回购拆出 拆出质押购回 回购融券 专项融券回购(日) 专项融券回购续约
        专项融券购回(日)""",
    "memo": """
        交收资金冻结 交收资金冻结取消 交收证券冻结 交收证券冻结取消 资金冻结 转账取预冻结 转账冻结取消
        投票确认 指定交易 撤销指定 港股通指定交易 删除过期证券 证券清理 证券红冲 申购配号""",
    "product": """
        基金申购 基金认购 基金赎回 基金赎回清算 基金申购拨出 开放基金申购 开放基金赎回 开放基金赎回返款
        基金资金拨入 基金资金拨出 保证金产品申购 保证金产品赎回 保证金理财赎回 OTC业务资金上账
        OTC业务资金下账 OTC资金划出 资管转让资金上账""",
    "other": """
        红利入账 股息入账 红利发放 红股入账 红股派发 红股派息 股息派发 债券兑息 债券兑息兑付扣税
        股息红利税补缴 股息红利差异扣税 红利税补扣 股息红利扣税蓝补 上海市场股息红利个人所得税扣款
        深圳市场股息红利个人所得税扣款 利息归本 批量利息归本 结息入账 利息结算 利息税代扣
        港股通组合费收取 港股通组合费 港股通组合费补扣 港股通证券组合费 深港通组合费 手续费多退少补取
        转托管费

        新股申购 申购还款 新股申购确认缴款 新股入账 市值申购中签 市值申购中签扣款 市值申购中签扣款回冲
        申购中签 中签缴款 申购返款 配股缴款 配股入账 配股权证 配售股份 配售缴款 新股上市 新股登记
        股份上市 新债上市

        融资借款 偿还融资负债本金 直接还款 融资还款 自有资金还融资 资金自动还融资 卖券偿还融资负债
        直接偿还融资负债 融入方初始交易 融入购回减资金 融资利息 卖券偿还融资利息 卖券偿还融资费用
        直接偿还融资费用 担保品划入 担保品划出

        托管转入 托管转出 转托管入 转托管转入 转托管转出 普通转托管入 普通转托管出 股份转入 股份转出
        清算过户转出 非交易过户确认 指定入账

        基金拆分 基金分拆 基金合并 ETF份额合并 开放基金拆分增股 开放基金拆分减股 申购确认 赎回确认
        ETF现金替代退款 ETF赎回现金替代 ETF现金退补 ETF赎回基金过户 货币ETF现金替代划入""",
}
# 银行转存交行三方存管 is 银行转存. Only a bank's name may follow, never a word such as 失败.
BANK_SUFFIX = (
    r"[-_ (]?(?:[工农中建交招]行|(?:中国)?(?:工商|农业|中国|建设|交通|招商|兴业|浦发|民生|光大|中信|"
    r"华夏|平安|广发|邮储|北京|上海|宁波|南京|江苏|浙商|渤海|恒丰)(?:银行)?)(?:第?三方)?(?:存管)?\)?$"
)
REVERSAL_OF = r"冲正[-:(]?(.+?)\)?|(.+?)[-(]?冲正\)?"  # any known wording, so marked
# Besides withdrawals, these take cash out. A journal written without signs needs to know.
PAYMENTS = """
    买入 证券买入 Tn证券买入 证券买入清算 担保品买入 融资买入 融资开仓 买券还券 港股通股票买入 融券回购
    质押回购拆出 回购融券 专项融券回购(日) 股息红利税补缴 股息红利差异扣税 红利税补扣 利息税代扣
    新股申购 新股申购确认缴款 中签缴款 配股缴款 配售缴款 市值申购中签扣款 偿还融资负债本金 直接还款
    融资还款 融资利息 保证金产品申购 基金申购 基金认购 开放基金申购 港股通组合费收取 港股通组合费
    转托管费"""

# Any wording of SUMMARIES is an order's kind too. Here "trade" means that the word allows a trade.
ORDER_KINDS: dict[OrderClass, str] = {
    "trade": """
        买 卖 买卖 buy sell 普通买入 普通卖出 信用买入 信用卖出 委托 普通委托 正常委托 限价委托
        市价委托 补单 大宗 大宗交易 信用融资 信用融券 信用平仓 信用交易 融资强平 融券强平""",
    "other": """
        撤单 撤买 撤卖 买入撤单 卖出撤单 cancel 查询 确认 配号 申购 配售 配股 回购 融资回购 回购融资
        融资购回 逆回购 正回购 指定 撤指 转托 转托管 投票 红利 股息 派息 送股 兑付 转股 回售 转债转股
        转债回售 转债赎回 调账转入 调账转出 质押冻结 解押解冻 质押入库 质押出库 ETF申购 ETF赎回
        协议转让 基金转换 权证行权 担保划入 担保划出 申购缴款 中签扣款 冻结解冻 成本调整""",
}
CANCELLED = "w t y 1 是 撤单 撤销"  # in a column of cancellation marks
NOT_CANCELLED = "o f n 0 否 正常"

CURRENCIES = {
    YUAN: "rmb cny 人民币 人民币元 元",
    "USD": "usd 美元 美圆 美金",
    "HKD": "hkd 港币 港元",
}
LOT = 0  # as a unit of quantity: ten bonds, or a hundred shares
UNITS = {"": 1, "1": 1, "0": 1, "股": 1, "张": 1, "份": 1, "10": 10, "手": LOT}

# A number means something only under its vendor's field name.
VENDOR_CODES = {
    "money_type": {"0": "人民币", "1": "美圆", "2": "港币"},
    "moneytype": {"0": "人民币"},
    "hand_flag": {"0": "股", "1": "手"},
    "business_flag": {"2041": "银行转存", "2042": "银行转取", "4001": "证券卖出", "4002": "证券买入"},
    "entrust_bs": {"1": "买入", "2": "卖出"},
    "entrust_type": {"0": "买卖", "1": "查询", "2": "撤单", "3": "补单", "4": "确认", "5": "大宗"}
    | {"6": "信用融资", "7": "信用融券", "8": "信用平仓", "9": "信用交易"},
    "entrust_prop": {
        "0": "买卖",
        "1": "配股",
        "2": "转托",
        "3": "申购",
        "4": "回购",
        "5": "配售",
        "6": "指定",
    },
    "bsflag": {"0B": "买入", "0S": "卖出", "B": "买入", "S": "卖出"},
}

SIDES = "买 卖 买入 卖出 buy sell"
REFUSING = "勿扰|免打扰|请勿|拒绝(回访|营销|电话)|不接受(回访|营销|电话)"
CLOSED = "销户 已销户 注销 已注销 closed"
OPEN = "正常 冻结 挂失 休眠 小额休眠 不合格 未销户 open active normal"

# Columns that change none of our figures, and so raise no question.
HARMLESS_HEADERS = """
    序号 行号 index 导出时间 导出日期 市场 交易市场 市场名称 市场代码 交易所
    交易所名称 股东代码 股东账号 股东账户 证券账号 证券账户 证券名称 股票名称 证券类别 席位 席位号
    成交价格 成交均价 成交价 委托价格 委托数量 委托金额 委托状态 撤单数量 成交编号 成交序号 成交笔数
    发生数量 后资金额 后证券额 本次余额 剩余金额 剩余数量 资金本次余额 申报时间 成交时间 委托时间
    发生时间 时间 印花税 过户费 其他费 其他费用 其它费用 规费 交易规费 经手费 证管费 结算费 附加费
    回购利息 可用余额 可用资金 可用金额 可取余额 可取资金 可取金额 冻结资金 冻结金额 总资产 资产总值
    可用数量 可卖数量 冻结数量 成本价 参考成本价 成本 持仓成本 盈亏 浮动盈亏 参考盈亏 盈亏比例 银行名称
    存管银行 操作员 柜员 性别 年龄 出生日期 证件类型 证件号码 身份证号 手机 手机号 手机号码 电话
    联系电话 地址 联系地址 邮编 电子邮箱 职业 学历 风险等级 民族 国籍 省份 城市 地区 婚姻状况 客户等级
    客户级别 开户方式 开户渠道
    yhs ghf wtsl wtjg cjjg zqmc gdh jys s2 s3
    s4 s5 s6 position_str curr_date curr_time entrust_time business_time report_time exchange_type
    stock_account stock_name stock_type seat_no entrust_amount entrust_price entrust_status
    business_price business_no withdraw_amount occur_amount post_amount post_balance enable_balance
    fetch_balance frozen_balance begin_balance enable_amount frozen_amount cost_price income_balance
    fare1 fare2 fare3 farex operator_no op_station bank_no market secuid stkname stkeffect orderprice
    orderqty matchprice matchtime ordertime fundavl stkavl fee_yhs fee_ghf fee_qsf fee_jygf"""
# Harmless too, unless their values show that they hold a column that the table lacks.
VAGUE_HEADERS = "备注 说明 remark 业务类型 业务标志 业务代码 business_flag 单位 金额单位"
# These say which account, market or security a row is about, so rows that differ in them never disagree.
ACCOUNT_HEADERS = "股东代码 股东账号 股东账户 证券账号 证券账户 账户类型 gdh stock_account secuid asset_prop"
MARKET_HEADERS = "市场 交易市场 市场名称 市场代码 交易所 交易所名称 jys exchange_type market"
# These describe the export, and differ between two exports of one row.
EXPORT_HEADERS = "序号 行号 index 导出时间 导出日期"
MARGIN_NAME = r"信用|两融|融资|融券|(?<![a-z])(margin|credit|crdt|rzrq|xy)(?![a-z])"
