"""A simulated branch as Hundsun's counter would export it, and what its analyst would answer."""

import re

import pandas as pd

NAMES = {
    "khjbzl": "client",
    "khzj": "fund",
    "tgk": "stock",
    "zjbd": "fund_jour",
    "khqsfy": "deliver",
    "wtsbk": "entrust",
    "zqbd": "stock_jour",
    "hl": "money_rate",
}
HEADERS = {
    **{"khh": "client_id", "khxm": "client_name", "khzl": "organ_flag", "yyb": "branch_name"},
    **{"khrq": "open_date", "xhrq": "cancel_date", "zjzh": "fund_account", "bz": "money_type"},
    **{"zjye": "current_balance", "zqdm": "stock_code", "zqsl": "current_amount", "zxj": "last_price"},
    **{"rq": "init_date", "lsh": "serial_no", "zydm": "business_flag", "fsje": "occur_balance"},
    **{"czlsh": "cancel_serial_no", "wth": "entrust_no", "yj": "fare0", "cjsl": "business_amount"},
    **{"cjje": "business_balance", "wtfs": "entrust_way", "sz": "market_value"},
    # The firm's own additions, which no list of a vendor's names can have.
    **{"mdr": "no_call_flag", "fz": "fin_debt", "hl": "mid_px"},
}
OWN_HEADERS = {"no_call_flag": "mdr", "fin_debt": "fz"}
OWN_COLUMNS = {"hl": "mid_px"}
FLAGS = {"101": "2041", "102": "2042", "201": "4002", "202": "4001"}
OWN_CLASSES = {"9103": "deposit"}  # the other unknown codes are "other"
# entrust_bs, entrust_type, entrust_prop
ORDERS = {"买入": "100", "卖出": "200", "撤单": "120"}


def as_hundsun(branch, folder):
    """Each month is in a folder of its own, and there is no table of summary codes."""
    for path in branch.iterdir():
        ours, day = re.fullmatch(r"([a-z]+)(\d*)", path.stem).groups()
        if ours not in NAMES:
            continue
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        table = table.replace({"bz": {"RMB": "0", "USD": "1", "HKD": "2"}})
        if "zydm" in table:
            table["zydm"] = table["zydm"].map(lambda code: FLAGS.get(code, f"9{code}"))
        if "wtlb" in table:
            kinds = table.pop("wtlb").map(ORDERS)
            table = table.assign(
                entrust_bs=kinds.str[0], entrust_type=kinds.str[1], entrust_prop=kinds.str[2]
            )
        place = folder / (day[:6] or "lists")
        place.mkdir(parents=True, exist_ok=True)
        table = table.drop(columns=["jyj", "yhs", "ghf", "wtsl"], errors="ignore").rename(columns=HEADERS)
        table.to_csv(place / f"{NAMES[ours]}{day}.csv", index=False, encoding="gb18030")
    return folder
