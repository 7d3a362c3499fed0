"""Simulate a branch month by month, writing each month's tables before the next begins."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from etl.simulation.dealing import Dealing
from etl.simulation.exports import Batches, Tables
from etl.simulation.market import Market
from etl.simulation.population import ABSENT, Population
from etl.simulation.products import Products
from etl.simulation.targets import write_tables
from segmentation.text import Text, UserError

MAX_CUSTOMERS = 5_000_000
MAX_MONTHS = 60
MAX_ACTIVITY = 10
JOURNALS = ("zjbd", "wtsbk", "khqsfy", "zqbd", "qtsr")

OUT_OF_RANGE = Text(
    "{name} 应在 {low:,} 到 {high:,} 之间，而不是 {value:,}。",
    "{name} must be from {low:,} to {high:,}, not {value:,}.",
)
SIMULATING = Text("正在模拟 {month:%Y-%m}", "Simulating {month:%Y-%m}")


@dataclass(frozen=True)
class Simulation:
    """What was written, and what was planted. The planted truth is here alone, never among the tables."""

    target: str  # fit to show: never with a password
    snapshots: list[date]
    rows: dict[str, int]  # by kind of table, such as "zjbd"
    khh: np.ndarray  # (customers,), sorted
    types: (
        np.ndarray
    )  # (snapshots, customers): an index into TYPES, or ABSENT before joining and after leaving
    winding_down: np.ndarray  # (snapshots, customers): took money out in that month in order to leave
    index: np.ndarray  # (snapshots,): the market as a whole, from 1

    @property
    def journal_rows(self) -> int:
        return sum(self.rows.get(name, 0) for name in JOURNALS)

    @property
    def periods(self) -> list[str]:
        """The months that have journals, as YYYY-MM."""
        return [f"{day:%Y-%m}" for day in self.snapshots[1:]]


def simulate_branch(
    target: str | Path,
    customers: int = 9_800,
    months: int = 12,
    seed: int = 0,
    *,
    activity: float = 1.0,
    parquet: bool = False,
    products: bool = False,
    progress: Callable[[Text], None] = lambda text: None,
) -> Simulation:
    """Write `months` months of journals between month-end snapshots, the last of them on 2025-12-31.

    `target` is a new or empty folder, a new .db or .sqlite file, or the SQLAlchemy URL of an empty database.
    `customers` counts those who join and leave too. `activity` multiplies the rates of trades and transfers.
    `products` adds qtsr and cpcc, and an age, a risk level and a phone number for each customer.
    """
    _check_ranges(
        customers=(customers, 1, MAX_CUSTOMERS),
        months=(months, 1, MAX_MONTHS),
        seed=(seed, 0, 2**32 - 1),
        activity=(activity, 0.01, MAX_ACTIVITY),
    )
    market_rng, people_rng, dealing_rng, tables_rng, products_rng = np.random.default_rng(seed).spawn(5)
    market = Market(months, market_rng)
    population = Population(customers, months, activity, people_rng)
    dealing = Dealing(population, market, dealing_rng)
    held = Products(dealing.books, population, products_rng) if products else None
    tables = Tables(dealing.books, population, held, tables_rng)
    types = np.empty((months + 1, customers), np.int8)
    winding_down = np.empty((months + 1, customers), bool)
    rows: Counter[str] = Counter()

    def batches() -> Batches:
        left = np.zeros(customers, np.int64)
        for month in range(months + 1):
            if month:
                progress(SIMULATING.format(month=market.month_ends[month].item()))
                population.advance(month)
                dealing.play(month, held)
                yield from tables.journals(month)
            yield from tables.snapshots(month)
            left[population.leaving] = month
            types[month] = np.where(population.present & ~population.leaving, population.kind, ABSENT)
            winding_down[month] = population.months_left > 0
        yield from tables.references(left)

    def counted() -> Batches:
        for name, batch in batches():
            rows[name.rstrip("0123456789")] += len(batch)
            yield name, batch

    shown = write_tables(str(target), counted(), parquet)
    khh = tables.khh.to_numpy(zero_copy_only=False)
    index = market.index[np.searchsorted(market.dates, market.month_ends, side="right") - 1]
    return Simulation(shown, market.month_ends.tolist(), dict(rows), khh, types, winding_down, index)


def _check_ranges(**ranges: tuple[float, float, float]) -> None:
    problems = [
        OUT_OF_RANGE.format(name=name, value=value, low=low, high=high)
        for name, (value, low, high) in ranges.items()
        if not low <= value <= high
    ]
    if problems:
        raise UserError(*problems)
