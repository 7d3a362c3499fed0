"""khxfzl from simulated ledgers: `antseg etl`, checks included, against pandas, each as a whole process.

    python -m benchmarks.ledger csv gb18030 postgresql --customers 100000 --work DIR

The inputs are made once and kept in DIR. Memory is the process's peak, so this needs Linux or macOS.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

from benchmarks.timing import print_table
from etl.simulation import simulate_branch

ANTSEG = [sys.executable, "-c", "from antseg.cli import main; main()", "etl"]
PEER = [sys.executable, "-m", "benchmarks.ledger_peer"]
ACTIVITY = 0.45  # about 50 journal rows a customer


def csv_folder(work: Path, customers: int) -> Path:
    folder = work / f"csv-{customers}"
    if not folder.exists():
        simulate_branch(str(folder), customers, 12, activity=ACTIVITY)
    return folder


def gb18030_folder(work: Path, customers: int) -> Path:
    folder = work / f"gb18030-{customers}"
    folder.mkdir(exist_ok=True)
    for file in csv_folder(work, customers).iterdir():
        if not (folder / file.name).exists():
            (folder / file.name).write_text(file.read_text("utf-8-sig"), "gb18030")
    return folder


def database(case: str, customers: int) -> str:
    from support import servers

    server = servers.start_postgresql() if case == "postgresql" else servers.start_mariadb()
    url = server.new_database()
    simulate_branch(url, customers, 12, activity=ACTIVITY)
    if case == "postgresql":
        server.run("VACUUM ANALYZE", url=url)
    return server.reader(url)


def contestants(case: str, work: Path, customers: int, url: str | None) -> dict[str, list[object]]:
    """Each one's command, with {out} for its output. The others are held against the first."""

    def ours(source: object) -> list[object]:
        return [*ANTSEG, source, "--home", work, "--out", "{out}"]

    if case == "gb18030":
        return {
            "antseg, UTF-8": ours(csv_folder(work, customers)),
            "antseg, GB18030": ours(gb18030_folder(work, customers)),
        }
    source = csv_folder(work, customers) if case == "csv" else url or database(case, customers)
    return {
        "antseg": ours(source),
        "pandas, plain": [*PEER, source, "{out}"],
        "pandas, tuned": [*PEER, source, "{out}", "--tuned"],
    }


def measure(command: list[object], out: Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    for folder in (
        part for part in command if isinstance(part, Path) and part.name.startswith(("csv", "gb"))
    ):
        for file in folder.iterdir():  # so that the first to run does not pay for the disk
            with file.open("rb") as content:
                while content.read(2**20):
                    pass
    start = time.perf_counter()
    process = subprocess.Popen(
        [str(out if part == "{out}" else part) for part in command], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def differing_customers(first: Path, second: Path) -> int:
    """Floats round a half fen either way, so the peer is a fen out for a few foreign holdings."""
    ours, theirs = (
        pd.read_csv(path, dtype={"khh": str}, index_col="khh").fillna("") for path in (first, second)
    )
    pd.testing.assert_frame_equal(ours, theirs, rtol=0, atol=0.035)
    return int((ours != theirs).any(axis=1).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=["csv", "gb18030", "postgresql", "mariadb"])
    parser.add_argument("--customers", type=int, default=100_000)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--url", help="a database that holds the simulated tables already")
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    for case in options.cases:
        commands = contestants(case, options.work, options.customers, options.url)
        outputs = {name: options.work / f"out-{number}.csv" for number, name in enumerate(commands)}
        rounds = [
            {name: measure(commands[name], outputs[name]) for name in commands}
            for _ in range(options.repeats)
        ]
        medians = {
            name: [statistics.median(r[name][at] for r in rounds) for at in (0, 1)] for name in commands
        }
        first = next(iter(commands))
        print_table(
            [
                f"{case}, {options.customers:,} customers",
                "Time",
                "Ratio",
                "Memory",
                "Ratio",
                "Customers a fen out",
            ],
            [
                [
                    name,
                    f"{seconds:.2f} s",
                    f"{seconds / medians[first][0]:.2f}",
                    f"{memory:,.0f} MB",
                    f"{memory / medians[first][1]:.2f}",
                    differing_customers(outputs[first], outputs[name]),
                ]
                for name, (seconds, memory) in medians.items()
            ],
        )


if __name__ == "__main__":
    main()
