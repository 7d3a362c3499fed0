"""The golden branch as real counters export it. Each gives the golden figures, or stops and says why."""

import pytest

from segmentation.text import UserError
from tests.etl.ledger.branches import build, load
from tests.etl.ledger.exports import (
    FORMS,
    added,
    assert_golden,
    beside,
    coded,
    copied,
    dropped,
    each,
    exported,
    given,
    headed,
    only,
    renamed,
    split,
    where,
    without,
    worded,
)

LIST, CASH, HELD = "khjbzl", "khzj20041231", "tgk20041231"
MOVES, FEES, ORDERS = "zjbd2004", "khqsfy2004", "wtsbk2004"
WITH_CURRENCY = ("khzj", "tgk", "zjbd", "khqsfy", "zqbd")
HUNDSUN = {"khh": "client_id", "zjzh": "fund_account", "bz": "money_type", "rq": "init_date"}
HUNDSUN |= {"lsh": "serial_no", "zymc": "business_name", "fsje": "occur_balance", "yj": "fare0"}
HUNDSUN |= {"wth": "entrust_no", "cjsl": "business_amount", "wtfs": "entrust_way", "zjye": "current_balance"}
HUNDSUN |= {"zqdm": "stock_code", "zqsl": "current_amount", "zxj": "last_price"}
KINGDOM = {"khh": "custid", "zjzh": "fundid", "bz": "moneytype", "rq": "bizdate", "lsh": "sno"}
KINGDOM |= {"zydm": "digestid", "fsje": "fundeffect", "yj": "fee_sxf", "cjsl": "matchqty", "wtlb": "bsflag"}
SIDE = where("wtlb", "卖出", "卖出", "买入")


def by_branch(first, second, names=(LIST, CASH, HELD, "khzj20040102", "tgk20040102", MOVES, FEES, ORDERS)):
    return [split(name, first.format(name), second.format(name)) for name in names]


def debts(**amounts):
    owed = {header: where("khh", "000011", str(amount), "0") for header, amount in amounts.items()}
    return [without("khzj", "fz"), given("khzj", **dict.fromkeys(amounts, "0")), given(CASH, **owed)]


def status(header, closed, still_open):
    marks = {header: where("khh", "000007", closed, still_open)}
    return [only(LIST, lambda t: t.khh != "000016"), without(LIST, "xhrq"), given(LIST, **marks)]


def reversal(wording, amount="-30000.00"):
    def row(column, value):
        return given(MOVES, **{column: lambda t: t[column].mask(t.lsh == "11", value)})

    return [worded, row("zymc", wording), row("fsje", amount), without(MOVES, "czlsh")]


def lots(header, lot, piece, code="019547", price="85"):
    return [
        only(HELD, lambda t: t.khh != "000010"),
        added(HELD, f"000010,{code},RMB,200,{price}"),
        given(HELD, **{header: where("khh", "000010", lot, piece)}),
    ]


def statement(name):
    def merge(tables):
        worded(tables)
        moves, fees, orders = map(tables.pop, (MOVES, FEES, ORDERS))
        fills = fees[["rq", "khh", "wth", "yj"]].merge(orders.drop_duplicates(["rq", "khh", "wth"]))
        fills["zymc"] = fills.wtlb.replace({"买入": "证券买入", "卖出": "证券卖出"})
        fills["cjsl"] = fills.cjsl.mask(fills.wtlb == "卖出", "-" + fills.cjsl)
        fills = fills[["rq", "khh", "zymc", "wth", "yj", "cjsl", "wtfs"]]
        tables[name] = moves.merge(fills, how="left").fillna("")

    return [merge]


def doubled(name, column):
    return [copied(name, f"{name}(1)", lambda t: t.assign(**{column: t[column].astype(float) * 2}))]


IN_EVERY_FORM = {
    "Hundsun's names and codes": [
        worded,
        coded(WITH_CURRENCY, "bz", {"RMB": "0", "USD": "1", "HKD": "2"}),
        given(
            ORDERS,
            entrust_bs=where("wtlb", "卖出", "2", "1"),
            entrust_type=where("wtlb", "撤单", "2", "0"),
            entrust_prop=lambda t: t.wtlb.map({"配号": "3", "融券回购": "4"}).fillna("0"),
        ),
        without(ORDERS, "wtlb"),
        headed((*WITH_CURRENCY, ORDERS, LIST), **HUNDSUN),
    ],
    "one statement": [
        *statement("对账单"),
        given("对账单", 买卖标志="买入"),
        headed("对账单", zymc="业务名称"),
    ],
    "a currency known by its values": [headed(WITH_CURRENCY, bz="X1")],
    "words for nothing": [
        coded(LIST, "xhrq", {"": "NULL"}),
        coded("khzj", "fz", {"0": "-"}),
        coded(ORDERS, "cjsl", {"0": ""}),
    ],
}
RIGHT = {
    "branch codes like years": by_branch("{}_1001", "{}_2001"),
    "branch codes like days": by_branch("{}_20010001", "{}_20010002"),
    "subfolders": by_branch("阜新/{}", "沈阳/导出20050104/{}"),
    "export stamps": by_branch("{}_阜新_20050104093000", "{}_沈阳_2005-01-05"),
    **{
        f"a snapshot named {name}": [renamed(**{CASH: name})]
        for name in ("khzj2004年12月31日", "khzj200412", "khzj_20050104_20041231", "khzj20041201-20041231")
    },
    **{f"a journal named {name}": [renamed(**{FEES: name})] for name in ("khqsfy_20050104", "khqsfy200401")},
    "lists of two days": [split(LIST, "khjbzl20041231", "khjbzl20050105")],
    "an older list": [
        copied(LIST, "khjbzl20040102", lambda t: t.assign(mdr="0")),
        renamed(khjbzl="khjbzl200412"),
    ],
    **{
        f"a copy of {name}": [copied(name, f"{name} - 副本")]
        for name in (LIST, CASH, HELD, MOVES, FEES, ORDERS)
    },
    "a margin account's holdings": [
        coded(HELD, "zqsl", {"50000": "25000"}),
        beside("tgk20041231_信用", "khh,zqdm,bz,zqsl,zxj", "000006,600036,RMB,25000,8.50"),
    ],
    "like fees on two exchanges": [
        without(FEES, "wth"),
        coded(FEES, "yj", {"405.00": "202.50"}),
        given(FEES, zqdm="600036"),
        copied(FEES, "khqsfy2004深圳", lambda t: t[t.khh == "000011"].assign(zqdm="000002")),
    ],
    "a debt in three parts": debts(融资负债=50000, 融券负债=1000, 融资利息=500),
    "a debt beside its parts": debts(总负债=51500, 融资负债=50000, 融券负债=1500),
    "a debt under another header": [headed(CASH, fz="融资余额")],
    "closed in 1970": [coded(LIST, "xhrq", {"": "1970-01-01"})],
    "a status": status("客户状态", "销户", "正常"),
    "a status known by its values": status("X1", "已注销", "正常"),
    "a status beside an empty closing day": [
        coded(LIST, "xhrq", {"2004-08-20": ""}),
        given(LIST, 客户状态=where("khh", "000007", "销户", "正常")),
    ],
    "usual headers": [
        headed(LIST, mdr="免打扰标识"),
        headed(WITH_CURRENCY, bz="币种类别"),
        headed(ORDERS, wth="合同号"),
    ],
    "harmless columns": [
        given((LIST, CASH, HELD, FEES, ORDERS), 奇怪列=lambda t: range(len(t)), 备注="无", 业务类型="1"),
        without(MOVES, "czlsh"),
        given(MOVES, 后资金额="1", 汇率="1", 回购利息="0", 业务类型="1"),
    ],
    "a harmless file": [beside("通讯录", "姓名,电话", "甲,1")],
    "Kingdom's names and codes": [
        coded(WITH_CURRENCY, "bz", {"RMB": "0"}),
        given(ORDERS, cancelflag=where("wtlb", "撤单", "T", "F")),
        coded(ORDERS, "wtlb", {"买入": "0B", "卖出": "0S", "撤单": "0B"}),
        headed("", **KINGDOM),
    ],
    "Apex's names and codes": [
        given(ORDERS, CXBZ=where("wtlb", "撤单", "W", "O")),
        coded(ORDERS, "wtlb", {"撤单": "买入", "融券回购": "回购融券"}),
        headed(ORDERS, rq="WTRQ"),
        headed(FEES, rq="CJRQ", yj="S1"),
        headed((MOVES, "zydm"), zydm="YWKM", zymc="ZY"),
    ],
    **{
        f"a side, and the kind in {header}": [given(ORDERS, 买卖标志=SIDE), headed(ORDERS, wtlb=header)]
        for header in ("业务名称", "业务类型", "交易类别", "X1")
    },
    "a side under the kind's header": [given(ORDERS, X1=lambda t: t.wtlb, wtlb=SIDE)],
    **{
        f"a statement named {name}": statement(name)
        for name in ("资金流水", "交割单", "历史成交", "logasset")
    },
    **{f"a reversal worded {word}": reversal(word) for word in ("冲正", "银行转证券冲正", "现金存入(冲正)")},
    "a transfer's reversal after a dividend of its size": [
        *reversal("冲正"),
        added(
            MOVES, "40,2004-02-12,000001,A01,RMB,银行转存,700", "41,2004-02-13,000001,A01,RMB,红利入账,700"
        ),
        added(
            MOVES,
            "42,2004-02-13,000001,A01,RMB,银行转证券冲正,-700",
            "43,2004-02-16,000001,A01,RMB,利息税代扣,-700",
        ),
    ],
    "lists named by codes like years": by_branch("2001/{}", "2002/{}"),
    "lists a month apart": [split(LIST, "khjbzl20041130", "khjbzl20041231")],
    "branch codes like months": [
        split("zqbd2004", "zqbd_200101", "zqbd_200102", lambda t: t.khh == "000010")
    ],
    "lots of a bond with its market": lots("单位", "手", "张", "SH155001"),
    "a reversal without a sign": reversal("冲正", "30000.00"),
    "repo open at the closing": [
        added(MOVES, "40,2004-12-31,000009,A09,RMB,203,-100000.00,"),
        coded(CASH, "zjye", {"250000.00": "150000.00"}),
    ],
    "Hundsun's lots": lots("hand_flag", "1", "0"),
    "Apex's lots": lots("JYDW", "10", "1"),
    "lots known by their values": lots("X1", "手", "张"),
    "lots of shares": lots("单位", "手", "股", "600036", "8.5"),
    "a memo row": [
        added("zydm", "9,交收资金冻结"),
        added(MOVES, "40,2004-06-02,000006,A06,RMB,9,-452250.00,"),
    ],
}
STOPS = {
    **{
        f"a rival of {name}": (doubled(name, column), "Keep only the right file")
        for name, column in ((CASH, "zjye"), (HELD, "zqsl"), (MOVES, "fsje"), (FEES, "yj"), (ORDERS, "cjsl"))
    },
    "a rival without a key": (doubled("zqbd2004", "sz"), "Keep only the right file"),
    "a dated piece under another name": ([split(CASH, CASH, "沈阳20041231")], "like those of khzj"),
    "a piece under another name": ([split(FEES, FEES, "沈阳费用")], "like those of khqsfy"),
    "one branch's list": ([only(LIST, lambda t: t.yyb == "沈阳")], "khjbzl seems to lack a part"),
    "a separate list of refusals": ([beside("免打扰名单", "客户号", "000001")], "the column mdr of khjbzl"),
    "a separate list of debts": (
        [beside("两融20041231", "客户号,负债", "000001,5")],
        "the column fz of khzj",
    ),
    "a second refusal": ([given(LIST, 拒绝营销=where("khh", "000001", "1", "0"))], "Merge the two"),
    "a refusal in a remark": (
        [without(LIST, "mdr"), given(LIST, 备注=where("khh", "000004", "勿扰"))],
        '"备注"',
    ),
    "a status in codes": (status("账户状态", "3", "0"), "whether the account is closed"),
    "a unit in a column": ([given(FEES, 单位="万元")], "amounts are in 万元"),
    "empty holdings": ([each(HELD, lambda t: t[:0])], "tgk20041231.csv has a header and no rows"),
    "empty opening holdings": (
        [each("tgk20040102", lambda t: t[:0])],
        "tgk20040102.csv has a header and no rows",
    ),
    "empty cash": ([each(CASH, lambda t: t[:0])], "khzj20041231.csv, has no rows"),
    "no wording": ([dropped("zydm")], "nothing classifies"),
}
# A change, the table and header that are asked about, and the answer.
ASKED = [
    ([headed(LIST, mdr="X1")], "khjbzl", "X1", "mdr"),
    ([headed(LIST, xhrq="X1")], "khjbzl", "X1", "xhrq"),
    ([headed("khzj", fz="X1")], "khzj", "X1", "fz"),
    ([headed(MOVES, czlsh="X1")], "zjbd", "X1", "czlsh"),
    ([headed(ORDERS, wth="申请编号")], "wtsbk", "申请编号", "wth"),
    (debts(融资余额=50000, 未了结费用=1500), "khzj", "未了结费用", "rqfz"),
    (debts(两融负债=50000, 质押负债=1500), "khzj", "质押负债", "rqfz"),
    ([given(LIST, 禁止外呼="0")], "khjbzl", "禁止外呼", "ignore"),
]


def refusal_of(source):
    with pytest.raises(UserError) as error:
        build(source)
    assert error.value.message("zh") != error.value.message("en")
    return str(error.value)


@pytest.mark.parametrize(
    "form", [form if form == "folder" else pytest.param(form, marks=pytest.mark.large) for form in FORMS]
)
@pytest.mark.parametrize("case", IN_EVERY_FORM)
def test_in_every_form(case, form, tables, tmp_path):
    assert_golden(build(exported(tables, IN_EVERY_FORM[case], tmp_path, form)))


@pytest.mark.large
@pytest.mark.parametrize("case", RIGHT)
def test_right_without_settings(case, tables, tmp_path):
    assert_golden(build(exported(tables, RIGHT[case], tmp_path)))


@pytest.mark.large
@pytest.mark.parametrize("case", STOPS)
def test_a_stop_names_its_cause(case, tables, tmp_path):
    steps, cause = STOPS[case]
    assert cause in refusal_of(exported(tables, steps, tmp_path))


@pytest.mark.large
@pytest.mark.parametrize(("steps", "table", "header", "meaning"), ASKED)
def test_a_column_is_asked_about_once(steps, table, header, meaning, tables, tmp_path):
    source = exported(tables, steps, tmp_path)
    assert refusal_of(source).count(f'has a column "{header}"') == 1
    assert_golden(build(source, headers={table: {header: meaning}}))


@pytest.mark.large
@pytest.mark.parametrize("form", FORMS)
def test_a_branch_under_another_name_is_asked_about(form, tables, tmp_path):
    name = "khjbzl_sy" if form == "sqlite" else "沈阳"
    source = exported(tables, [split(LIST, LIST, name)], tmp_path, form)
    name = f"counter.zip/{name}" if form == "zip" else name
    assert f'khjbzl = ["khjbzl", "{name}"]' in refusal_of(source)
    assert_golden(build(source, tables={"khjbzl": ["khjbzl", name]}))


@pytest.mark.large
def test_an_own_name_does_not_capture_a_longer_one(tables, tmp_path):
    steps = [renamed(tgk20040102="stock20040102", tgk20041231="stock20041231", zqbd2004="stock_jour2004")]
    with pytest.raises(UserError, match=r"stock_jour2004\.csv has no name"):
        build(exported(tables, steps, tmp_path), tables={"tgk": "stock"})


@pytest.mark.server
@pytest.mark.parametrize("case", IN_EVERY_FORM)
def test_on_a_server(case, postgresql, tables):
    for step in IN_EVERY_FORM[case]:
        step(tables)
    assert_golden(build(load(tables, postgresql.new_database(), "text")))
