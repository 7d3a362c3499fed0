"""What a fall of a quarter in every closing price does to a simulated branch's segments and calls.

python -m benchmarks.market [--seeds 3]
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import pandas as pd

import antseg
from benchmarks.timing import print_table
from etl.khxfzl import COLUMNS
from etl.simulation import simulate_branch

FALL = 0.75


def compared(before: Path, after: Path, home: Path) -> list[str]:
    reports = [antseg.run(source, home, period="2025-12") for source in (before, after)]
    then, now = (report.customers(["segment"])["segment"] for report in reports)
    leaving = [report.call_totals().loc["leaving", "customers"] for report in reports]
    return [
        f"{(then == now).groupby(then).mean().min():.1%}",
        f"{max(reports[1].run.month.drift.values()):.2f}",
        "{} → {}".format(*leaving),
    ]


def rows(seed: int, folder: Path) -> list[list[object]]:
    calm, fallen = folder / "calm", folder / "fallen"
    simulate_branch(calm, months=24, seed=seed, parquet=True)
    snapshot = shutil.copytree(calm, fallen) / "tgk20251231.parquet"
    held = pd.read_parquet(snapshot)
    held.assign(zxj=(held["zxj"].astype(float) * FALL).round(4)).to_parquet(snapshot)
    for tables in (calm, fallen):
        ready = antseg.khxfzl(tables, folder / "home")[[*COLUMNS, "zqce", "mdr", "closed"]]
        ready.to_csv(tables.with_suffix(".csv"), index=False)
    return [
        ["Ledgers", seed, *compared(calm, fallen, folder / "ledgers")],
        [
            "Ready file",
            seed,
            *compared(calm.with_suffix(".csv"), fallen.with_suffix(".csv"), folder / "ready"),
        ],
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=3)
    table = []
    for seed in range(parser.parse_args().seeds):
        with tempfile.TemporaryDirectory() as temporary:
            table += rows(seed, Path(temporary))
    print_table(
        ["Source", "Seed", "Least that a segment keeps", "Drift (PSI)", "May be leaving"], sorted(table)
    )
