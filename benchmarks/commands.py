"""Every command and Python call at several sizes, on generated ledgers shaped unlike the simulator's.

python -m benchmarks.commands --work DIR [--customers 1000 100000 1000000]

It needs Linux for the peak memory.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import antseg
from benchmarks.timing import duration, print_table
from etl.files.writing import write_table

DAYS = ("20241231", "20251130", "20251231")
ROWS_A_CUSTOMER = 3  # in each of the three journals

COMMANDS = {
    "--help": "--help",
    "init": "init {source}",
    "etl": "etl {source} --details --out khxfzl.csv",
    "run, fitting": "run {source} --period 2025-11",
    "run, scoring": "run {source}",
    "run, a ready file": "run khxfzl.csv --home other",
    "run --publish, to SQLite": "run khxfzl.csv --home other --publish sqlite:///crm.db",
    "runs": "runs",
    "rename": "rename 1 Gold",
    "report": "report --out report.xlsx",
    "report --customers": "report --customers --out report.xlsx",
    "score": "score khxfzl.csv --out scored.csv",
    "cluster": "cluster khxfzl.csv --out segments.csv",
    "compare, two methods": "compare khxfzl.csv --methods gcbp-pcbp,k-means",
}


def write_ledgers(folder: Path, count: int) -> None:
    """No types at all, power-law tails, long scattered customer numbers, and one unsorted file a journal."""
    random, rows = np.random.default_rng(0), ROWS_A_CUSTOMER * count
    khh = pd.Series(random.choice(10**11, count, replace=False) + 10**11).astype(str)
    wealth, eagerness = random.pareto(1.1, count) * 5000, random.pareto(1.3, count)
    days = pd.date_range("2025-01-01", "2025-12-31").strftime("%Y%m%d")

    def journal() -> tuple[np.ndarray, dict]:
        who = random.choice(count, rows, p=eagerness / eagerness.sum())
        return who, {
            "客户号": khh.array.take(who),
            "发生日期": days.take(random.integers(0, len(days), rows)),
        }

    managers = pd.Series(random.integers(0, count // 400 + 1, count))
    tables = {
        "khjbzl": {
            "客户号": khh,
            "营业部": "B" + (managers % 40).astype(str),
            "客户经理": "M" + managers.astype(str),
        }
    }
    who, columns = journal()
    amounts = (wealth[who] * random.standard_t(2, rows) * 0.01).round(2)
    tables["zjbd"] = columns | {
        "摘要代码": np.where(amounts >= 0, "银行转存", "银行转取"),
        "发生金额": amounts,
    }
    for day in DAYS:
        cash = wealth.round(2) + np.bincount(who, amounts * (columns["发生日期"] <= day), count)
        tables[f"khzj{day}"] = {"客户号": khh, "资金余额": cash.round(2)}
        tables[f"tgk{day}"] = {"客户号": khh, "zxsz": (wealth * random.lognormal(0, 0.2, count)).round(2)}
    who, columns = journal()
    tables["khqsfy"] = columns | {"佣金": (wealth[who] * 3e-4).round(2)}
    tables["wtsbk"] = columns | {"委托类别": "买入", "成交数量": 100}
    folder.mkdir(parents=True)
    for name, table in tables.items():
        write_table(pd.DataFrame(table), folder / f"{name}.csv")


def command(words: str, desk: str, **environment: str) -> str:
    # A child's peak starts at its parent's size, so GNU time, which is small, stands between them.
    start = time.perf_counter()
    arguments = ["/usr/bin/time", "-f", "%M", sys.executable, "-m", "antseg", *words.split()]
    done = subprocess.run(arguments, cwd=desk, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return f"{duration(time.perf_counter() - start)}, {int(done.stderr.split()[-1]) / 1024:,.0f} MB"


def python_calls(source: Path, desk: Path) -> dict[str, str]:
    home = desk / "antseg-home"
    calls = {
        "antseg.khxfzl": lambda: antseg.khxfzl(source, home),
        "antseg.run": lambda: antseg.run(source, home),
        "antseg.report, one branch": lambda: antseg.report(home, branch="B0").table,
        "antseg.score": lambda: antseg.score(desk / "khxfzl.csv", home),
        "antseg.write_workbook": lambda: antseg.write_workbook(antseg.report(home), desk / "report.xlsx"),
    }

    def seconds(call) -> str:
        start = time.perf_counter()
        call()
        return duration(time.perf_counter() - start)

    return {name: f"{seconds(call)}, then {seconds(call)}" for name, call in calls.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--work", type=Path, required=True, help="where the generated ledgers are kept")
    parser.add_argument("--customers", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    options = parser.parse_args()
    results = {}
    for count in options.customers:
        source = options.work.resolve() / f"ledgers-{count}"
        if not source.exists():
            write_ledgers(source, count)
        with tempfile.TemporaryDirectory() as desk:
            first = command(f"run {source} --home cold", desk, NUMBA_CACHE_DIR=f"{desk}/cache")
            commands = {name: command(words.format(source=source), desk) for name, words in COMMANDS.items()}
            results[f"{count:,}"] = (
                {"run, compiling first": first} | commands | python_calls(source, Path(desk))
            )
    table = pd.DataFrame(results)
    print_table(["Customers", *table], table.itertuples())
