"""Side-by-side timing and Markdown tables for the benchmarks."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple


class Timed(NamedTuple):
    seconds: float  # the median
    result: Any  # of the last call


def side_by_side(
    work: Mapping[str, Callable[[], Any]], repeats: int = 5, warm: bool = True
) -> dict[str, Timed]:
    """Time each function in turn, round after round, so that a slow spell of the machine hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in work}
    results = {}
    for _ in range(repeats + warm):
        for name, function in work.items():
            time.sleep(0.05)  # OpenMP and BLAS threads spin for a while after their call has returned
            start = time.perf_counter()
            results[name] = function()
            times[name].append(time.perf_counter() - start)
    return {name: Timed(statistics.median(times[name][warm:]), results[name]) for name in work}


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for cells in (headers, ["---"] * len(headers), *rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    print()
