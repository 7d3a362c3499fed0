"""antseg against the Polars script, each as a whole process, on simulated ledgers.

    python -m benchmarks.month CASE... --work DIR [--customers 100000] [--repeats 3]

Ledgers and homes are made once and kept in DIR. Memory is the process's peak, so this needs Linux.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
import sqlalchemy as sa

from benchmarks.timing import duration, print_table
from etl.khxfzl import COLUMNS
from etl.settings import update_settings
from etl.simulation import simulate_branch
from support import servers

LAST, BEFORE = "2025-12", "2025-11"
EXTRAS = {name: {"column": name} for name in "age income score logins phone risk sex job city source".split()}  # noqa: SIM905
YEAR = [f"2025-{month:02}" for month in range(1, 13)]


class Entrant(NamedTuple):
    arguments: list[object]  # of Python
    home: Path | None = None  # copied afresh for each round


Field = dict[str, Entrant | None]


class Desk:
    def __init__(self, work: Path, customers: int) -> None:
        self.work, self.customers = work, customers
        self.home, self.out = work / "home", work / "out"
        self.out.mkdir(parents=True, exist_ok=True)

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.work / f"{name}-{self.customers}"
        if not path.exists():
            make(path)
        return path

    def ledgers(self, months: int = 13) -> Path:
        return self.made(f"csv{months}", lambda path: simulate_branch(str(path), self.customers, months))

    def december(self, months: int = 13) -> Path:
        def link(folder: Path) -> None:
            folder.mkdir()
            for file in self.ledgers(months).iterdir():
                if "202512" in file.name or file.stem.isalpha():
                    (folder / file.name).hardlink_to(file)

        return self.made(f"december{months}", link)

    def with_crm(self, name: str, source: Path) -> Path:
        """The same files, beside a table of ten extra columns."""

        def link(folder: Path) -> None:
            folder.mkdir()
            for file in source.iterdir():
                (folder / file.name).hardlink_to(file)
            khh = pd.read_csv(source / "khjbzl.csv", usecols=["khh"], dtype=str)["khh"]
            draw, count = np.random.default_rng(0), len(khh)
            columns = {
                "age": draw.integers(18, 90, count),
                "income": draw.lognormal(11, 1, count).round(2),
                "score": draw.random(count).round(4),
                "logins": draw.poisson(20, count),
                "phone": "100" + khh.str.zfill(8),
            }
            for column, values in (("risk", 5), ("sex", 2), ("job", 20), ("city", 200), ("source", 8)):
                columns[column] = draw.choice([f"{column}{n}" for n in range(values)], count)
            pd.DataFrame({"khh": khh, **columns}).to_csv(folder / "crm.csv", index=False)

        return self.made(name, link)

    def declaring(self, name: str, settings: dict[str, object]) -> Path:
        """November's home, with further settings."""

        def copy(home: Path) -> None:
            shutil.copytree(self.stored("november", self.ledgers()), home)
            update_settings(home, settings)

        return self.made(name, copy)

    def stored(self, name: str, source: object, period: str = BEFORE) -> Path:
        return self.made(name, lambda home: timed(antseg("run", source, "--home", home, "--period", period)))

    def run(self, source: object, home: Path | None, *more: object) -> Entrant:
        return Entrant(
            antseg("run", source, "--home", self.home, "--report", self.out / "report.xlsx", *more), home
        )

    def etl(self, source: object) -> Entrant:
        return Entrant(antseg("etl", source, "--home", self.home, "--out", self.out / "ours.csv"))

    def peer(self, source: Path, *periods: str) -> Entrant:
        return Entrant([Path(__file__).with_name("polars_peer.py"), source, self.out, *periods])


def antseg(*arguments: object) -> list[object]:
    return ["-m", "antseg", *arguments]


def by_release(entrant: Entrant) -> Entrant | None:
    """The same command by the checkout that RELEASE names, if it names one."""
    if not (release := os.environ.get("RELEASE")):
        return None
    call = f"import sys; sys.path.insert(0, {release!r}); from antseg.cli import main; main()"
    return Entrant(["-c", call, *entrant.arguments[2:]], entrant.home)


def later(desk: Desk) -> Field:
    """December after a run of November, with checks, segments, forecast and workbook."""
    home = desk.stored("november", desk.ledgers())
    places = map(str, (desk.december(), desk.home, desk.out / "report.xlsx"))
    call = "import antseg; antseg.run({!r}, {!r}, report={!r})".format(*places)
    return {
        "Polars, khxfzl alone": desk.peer(desk.ledgers(), LAST),
        "December's files": desk.run(desk.december(), home),
        "The whole folder": desk.run(desk.ledgers(), home),
        "December's files, from Python": Entrant(["-c", call], home),
    }


def extras(desk: Desk) -> Field:
    """That December, without extra columns and with ten."""
    return {
        "No extra column": desk.run(desk.december(), desk.stored("november", desk.ledgers())),
        "Ten": desk.run(
            desk.with_crm("december-crm", desk.december()), desk.declaring("ten", {"extra": EXTRAS})
        ),
    }


def year(desk: Desk) -> Field:
    """khxfzl from a year of CSV, with nothing stored."""

    def recode(folder: Path) -> None:
        folder.mkdir()
        for file in desk.ledgers().iterdir():
            (folder / file.name).write_text(file.read_text("utf-8-sig"), "gb18030")

    return {
        "Polars": desk.peer(desk.ledgers(), LAST),
        "antseg etl, by the release": by_release(desk.etl(desk.ledgers())),
        "antseg etl": desk.etl(desk.ledgers()),
        "antseg etl, GB18030": desk.etl(desk.made("gb18030", recode)),
        "A first run, which stores the year": desk.run(desk.ledgers(), None),
    }


def twelve(desk: Desk) -> Field:
    """Twelve months stored from 24 of ledgers."""
    source = desk.ledgers(24)
    run = desk.run(source, None, "--period", f"{YEAR[0]}..{LAST}")
    return {
        "Polars, twelve khxfzl": desk.peer(source, *YEAR),
        "antseg run, by the release": by_release(run),
        "antseg run": run,
    }


def long(desk: Desk) -> Field:
    """December in a home with five years stored, and in one with a year."""
    source = desk.ledgers(60)
    return {
        "13 months stored": desk.run(desk.december(60), desk.stored("short", source)),
        "60 months stored": desk.run(desk.december(60), desk.stored("long", source, f"2021-12..{BEFORE}")),
    }


def postgresql(desk: Desk) -> Field:
    """The server shares the machine, and its memory is not counted."""
    server = servers.start_postgresql()
    url = server.new_database()
    simulate_branch(url, desk.customers, 13)
    server.run("VACUUM ANALYZE", url=url)
    shutil.rmtree(desk.work / f"postgresql-{desk.customers}", ignore_errors=True)
    shutil.rmtree(home := desk.work / "release", ignore_errors=True)
    if november := by_release(Entrant(antseg("run", url, "--home", home, "--period", BEFORE))):
        timed(november.arguments)
    return {
        "A later month, by the release": by_release(desk.run(url, home)),
        "antseg etl, the whole year": desk.etl(url),
        "A later month": desk.run(url, desk.stored("postgresql", url)),
    }


def daily(desk: Desk) -> Field:
    """A year in PostgreSQL, with a table for each journal and day. It prints the server's peak memory."""
    server = servers.start_postgresql()
    url = server.new_database()
    simulate_branch(url, desk.customers, 12)
    with sa.create_engine(url).begin() as connection:
        for table in sa.inspect(connection).get_table_names():
            if table[:-6] in ("zjbd", "wtsbk", "khqsfy"):
                for day in connection.exec_driver_sql(f"SELECT DISTINCT rq FROM {table}").scalars().all():
                    rows = f"SELECT * FROM {table} WHERE rq = '{day}'"
                    connection.exec_driver_sql(f"CREATE TABLE {table}{day:%d} AS {rows}")
                connection.exec_driver_sql(f"DROP TABLE {table}")
        backend = psutil.Process(connection.exec_driver_sql("SELECT pg_backend_pid()").scalar_one())
        postmaster, peak = backend.parent(), 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(timed, desk.etl(url).arguments)
        while not wait([running], 0.05).done:
            with suppress(psutil.NoSuchProcess):
                sizes = (child.memory_info() for child in postmaster.children())
                peak = max(peak, sum(size.rss - size.shared for size in sizes))
    print(f"The server's processes held at most {peak / 2**20:,.0f} MB of their own.")
    return {"antseg etl": desk.etl(url)}


def spark(desk: Desk) -> Field:
    """Spark on this machine's cores, over Parquet. Its memory is not counted."""
    folder = desk.made("parquet", lambda path: simulate_branch(str(path), desk.customers, 13, parquet=True))
    url = f"spark://local[*]?parquet={folder}&spark.sql.shuffle.partitions=4&spark.driver.memory=4g"
    return {"antseg etl, the same files read here": desk.etl(folder), "antseg etl, Spark": desk.etl(url)}


def timed(arguments: list[object]) -> tuple[float, float]:
    """Seconds and megabytes. A child's peak starts at its parent's size, so GNU time stands between them."""
    start = time.perf_counter()
    command = ["/usr/bin/time", "-f", "%M", sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024


def check_answers(out: Path) -> None:
    """Floats round half a fen either way, so the peer may be a fen out on each of a profit's parts."""
    if (out / "ours.csv").exists() and (out / "202512.csv").exists():
        ours, theirs = (pd.read_csv(out / name, dtype={"khh": str}) for name in ("ours.csv", "202512.csv"))
        pd.testing.assert_frame_equal(ours[list(COLUMNS)], theirs[list(COLUMNS)], rtol=0, atol=0.035)


def race(case: Callable[[Desk], Field], desk: Desk, repeats: int) -> None:
    entrants = {name: entrant for name, entrant in case(desk).items() if entrant}
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in entrants}
    for file in desk.out.iterdir():
        file.unlink()
    for _ in range(repeats):
        for name, entrant in entrants.items():
            shutil.rmtree(desk.home, ignore_errors=True)
            if entrant.home:
                shutil.copytree(entrant.home, desk.home)
                os.sync()  # or the run would wait for the copy to reach the disk
            results[name].append(timed(entrant.arguments))
    check_answers(desk.out)
    medians = {
        name: [statistics.median(own) for own in zip(*found, strict=True)] for name, found in results.items()
    }
    first = next(iter(medians.values()))[0]
    print_table(
        [f"{case.__name__}, {desk.customers:,} customers", "Time", "Speed", "Memory"],
        [
            [name, duration(s), f"{first / s:.2f}×", f"{memory:,.0f} MB"]
            for name, (s, memory) in medians.items()
        ],
    )


if __name__ == "__main__":
    cases = {case.__name__: case for case in (later, extras, year, twelve, long, postgresql, daily, spark)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=list(cases))
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--customers", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    for name in options.cases:
        race(cases[name], Desk(options.work.resolve(), options.customers), options.repeats)
