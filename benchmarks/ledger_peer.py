"""The peer: khxfzl as an analyst would make it with plain pandas, with no checks.

python -m benchmarks.ledger_peer FOLDER_OR_URL OUT.csv [--tuned]
"""

import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd

TRANSFERS = ["银行转存", "银行转取", "现金存入", "支票取出", "现金取出", "支票存入"]
IDENTIFIERS = ["khh", "zjzh", "zqdm", "zydm", "lsh", "czlsh", "wth"]
NEEDED = {
    "khjbzl": ["khh", "khzl", "khrq", "xhrq"],
    "khzj": ["khh", "bz", "zjye", "fz"],
    "tgk": ["khh", "bz", "zqsl", "zxj"],
    "zjbd": ["lsh", "rq", "khh", "bz", "zydm", "fsje", "czlsh"],
    "khqsfy": ["rq", "khh", "bz", "yj"],
    "wtsbk": ["rq", "khh", "wth", "wtlb", "cjsl", "wtfs"],
    "zqbd": ["rq", "khh", "bz", "sz"],
    "zydm": ["zydm", "zymc"],
    "hl": ["bz", "hl"],
}


def pandas_khxfzl(source: str | Path, encoding: str = "utf-8", tuned: bool = False) -> pd.DataFrame:
    """From the first snapshot to the last, in a folder of CSV files or a database.

    The plain script reads whole tables, with identifiers and codes as text. The `tuned` one reads only
    the columns that it needs, and lets pandas take codes and serial numbers for numbers.
    """

    def dates(name: str) -> list[str]:
        return [column for column in needed(name) if column.endswith("rq")]

    def needed(name: str) -> list[str]:
        return NEEDED[name.rstrip("0123456789")]

    if "://" in str(source):
        import sqlalchemy as sa

        engine = sa.create_engine(str(source))

        def from_database(name: str) -> pd.DataFrame:
            columns = ", ".join(needed(name)) if tuned else "*"
            return pd.read_sql(f"SELECT {columns} FROM {name}", engine, parse_dates=dates(name))

        return khxfzl_of(sa.inspect(engine).get_table_names(), from_database)

    def from_file(name: str) -> pd.DataFrame:
        return pd.read_csv(
            Path(source, f"{name}.csv"),
            usecols=needed(name) if tuned else None,
            dtype=dict.fromkeys(["khh"] if tuned else IDENTIFIERS, str),
            parse_dates=dates(name),
            encoding=encoding,
        )

    return khxfzl_of([path.stem for path in Path(source).glob("*.csv")], from_file)


def khxfzl_of(names: list[str], read: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
    days = sorted(name[4:] for name in names if name.startswith("khzj"))
    opening, closing = pd.Timestamp(days[0]), pd.Timestamp(days[-1])
    rates = {"RMB": 1.0, **read("hl").set_index("bz")["hl"].astype(float)}

    def journal(table: str) -> pd.DataFrame:
        pieces = [read(name) for name in sorted(names) if name.startswith(table)]
        rows = pd.concat([piece for piece in pieces if len(piece)] or pieces, ignore_index=True)
        return rows[(rows["rq"] > opening) & (rows["rq"] <= closing)]

    def yuan(rows: pd.DataFrame, amounts: pd.Series) -> pd.Series:
        return (amounts * rows["bz"].map(rates)).groupby(rows["khh"]).sum()

    def assets(day: str) -> pd.Series:
        cash, held = read(f"khzj{day}"), read(f"tgk{day}")
        return yuan(cash, cash["zjye"] - cash["fz"]).add(yuan(held, held["zqsl"] * held["zxj"]), fill_value=0)

    codes, cash = read("zydm"), journal("zjbd")
    cash = cash[cash["zydm"].isin(codes.loc[codes["zymc"].isin(TRANSFERS), "zydm"])]
    reversal = cash["czlsh"].notna() & (cash["czlsh"] != "")
    cash = cash[~reversal & ~cash["lsh"].isin(cash.loc[reversal, "czlsh"])]
    fees, moved, orders = journal("khqsfy"), journal("zqbd"), journal("wtsbk")
    trades = orders[orders["wtlb"].isin(["买入", "卖出"]) & (orders["cjsl"] != 0)].drop_duplicates(
        ["khh", "rq", "wth"]
    )
    channels = trades.groupby(["khh", "wtfs"])["rq"].agg(["size", "max"]).reset_index()
    channels = channels.sort_values(["size", "max", "wtfs"], ascending=[False, False, True])

    table = pd.DataFrame(
        {
            "zczz1": assets(days[0]),
            "zczz2": assets(days[-1]),
            "jycs": trades.groupby("khh").size(),
            "jjgx": yuan(fees, fees["yj"]),
            "cqcs": cash.groupby("khh").size(),
            "cqce": yuan(cash, cash["fsje"]),
            "zqce": yuan(moved, moved["sz"]),
        }
    )
    listed = read("khjbzl").set_index("khh")
    was_open = (listed["khrq"] <= closing) & ~(listed["xhrq"] <= opening)
    table = table.reindex(table.index.union(listed.index[was_open])).astype(float).fillna(0).round(2)
    table["ndyk"] = (table["zczz2"] - table["zczz1"] - table["cqce"] - table.pop("zqce")).round(2)
    table["khzl"] = listed["khzl"]
    table["jyfs"] = channels.drop_duplicates("khh").set_index("khh")["wtfs"]
    table = table.fillna({"khzl": "", "jyfs": ""}).astype({"jycs": int, "cqcs": int})
    return table.rename_axis("khh").reset_index()


if __name__ == "__main__":
    pandas_khxfzl(sys.argv[1], tuned="--tuned" in sys.argv).to_csv(sys.argv[2], index=False)
