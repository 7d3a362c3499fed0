"""The workbook's time at 10,000 and 300,000 customers, and the simulator's.

python -m benchmarks.workbook DIR [--simulator]

DIR keeps the simulated branches and their runs, so that only the first use waits for them.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import duration, print_table, side_by_side
from etl.monthly.run import run_months
from etl.simulation import simulate_branch
from etl.store import Store

SIZES = (10_000, 300_000)
ACTIVITY = 0.45  # 50 journal rows a customer and year


def prepared_home(folder: Path, customers: int) -> Path:
    """Two months, so that the workbook has movement and the outcomes of calls."""
    home = folder / f"home-{customers}"
    if not Store(home).runs():
        with tempfile.TemporaryDirectory(dir=folder) as tables:
            simulate_branch(tables, customers, months=13, activity=ACTIVITY, parquet=True)
            run_months(tables, Store(home), period="2025-11..2025-12")
    return home


def report(home: Path, *options: str) -> None:
    """As a process, so that nothing is remembered from the call before."""
    arguments = ["report", "--home", home, "--lang", "zh", "--out", home / "report.xlsx", *options]
    subprocess.run([sys.executable, "-m", "antseg", *arguments], check=True, capture_output=True)


def time_workbook(folder: Path) -> None:
    homes = [prepared_home(folder, size) for size in SIZES]
    rows = []
    for options, repeats in (([], 5), (["--customers"], 1)):
        work = {home.name: partial(report, home, *options) for home in homes}
        timed = side_by_side(work, repeats, warm=repeats > 1)
        command = " ".join(["antseg report", *options])
        rows.append([f"`{command}`", *(duration(result.seconds) for result in timed.values())])
    print_table(["", *(f"{size:,} customers" for size in SIZES)], rows)


def time_simulator(folder: Path) -> None:
    rows = []
    for kind, name, customers, months, activity in (
        ("CSV", "tables", 9_800, 24, 1),
        ("SQLite", "tables.db", 9_800, 24, 1),
        ("Parquet", "tables", 100_000, 12, ACTIVITY),
        ("Parquet", "tables", 1_000_000, 12, ACTIVITY),
    ):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            options = {"activity": activity, "parquet": kind == "Parquet"}
            work = partial(simulate_branch, Path(scratch, name), customers, months, **options)
            seconds, made = side_by_side({kind: work}, repeats=1, warm=False)[kind]
        rows.append([f"{customers:,}", months, activity, kind, f"{made.journal_rows:,}", duration(seconds)])
    print_table(["Customers", "Months", "Activity", "Target", "Journal rows", "Time"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--simulator", action="store_true")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    (time_simulator if options.simulator else time_workbook)(options.folder)
