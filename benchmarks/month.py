"""Whole commands, as processes, against the script in month_peer.py.

python -m benchmarks.month --work DIR [--customers 9800 100000 1000000] [--repeats 5]
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import duration, print_table, side_by_side
from etl.simulation import simulate_branch


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True)


def compare(source: Path, scratch: Path, repeats: int, workbook: bool) -> list[str]:
    home, report = scratch / "home", scratch / "report.xlsx"

    def later_month() -> None:
        python("antseg", "run", source, "--home", home, *["--report", report] * workbook)

    def first_month() -> None:
        shutil.rmtree(home, ignore_errors=True)
        later_month()

    def peer() -> None:
        python("benchmarks.month_peer", source, *[report] * workbook)

    timed = side_by_side(
        {"peer": peer, "first": first_month, "later": later_month}, repeats, warm=repeats > 1
    )
    script, *ours = (result.seconds for result in timed.values())
    return [duration(script), *(f"{duration(seconds)} ({script / seconds:.2f}×)" for seconds in ours)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--work", type=Path, required=True, help="where the simulated branches are kept")
    parser.add_argument("--customers", type=int, nargs="+", default=[9800, 100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    rows = []
    for count in options.customers:
        source, small = options.work / f"branch-{count}", count < 50_000
        if not source.exists():
            simulate_branch(str(source), count, activity=1 if small else 0.45)  # 0.45: 50 rows a customer
        with tempfile.TemporaryDirectory() as scratch:
            times = compare(source, Path(scratch), options.repeats, workbook=not small)
        rows.append([f"{count:,}", "run" if small else "run and report", *times])
    print_table(["Customers", "Work", "Script", "First month (fits)", "Later month (scores)"], rows)
