"""Ant tours against the lecture's lengths: python -m benchmarks.tours --data DIR [--case NAME]"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.timing import duration, print_table, side_by_side
from segmentation.cluster.tours import Colony, Tour, ant_system, like_beside_like, meeting_ants

LECTURE = {"st70": 677.88, "chn144": 30_354.3, "kroB150": 26_130}
SEEDS = range(10)


def distances(data: Path, name: str) -> np.ndarray:
    """Unrounded, as the lecture's are."""
    lines = (data / "tsp" / f"{name}.tsp").read_text().splitlines()
    places = np.array([line.split()[1:] for line in lines if line.strip()[:1].isdigit()], float)
    return cdist(places, places)


def compare(data: Path, searches: dict[str, Callable[..., Tour]]) -> None:
    rows: list[list[str]] = [["The lecture", *(f"{length:,}" for length in LECTURE.values()), ""]]
    for title, search in searches.items():
        search(distances(data, "st70")[:8, :8])  # compiles
        row = [title]
        for name in LECTURE:
            matrix, start = distances(data, name), time.process_time()
            lengths = [search(matrix, random_state=seed).length for seed in SEEDS]
            row.append(f"{min(lengths):,.2f} ({np.mean(lengths):,.0f})")
        rows.append([*row, duration((time.process_time() - start) / len(SEEDS))])
    print_table(["Best (mean) of ten seeds", *LECTURE, "One run, kroB150"], rows)


def local_search(data: Path) -> None:
    # Without pheromone, ants only supply greedy starts to the local search.
    searches = {"Ant System": ant_system, "Meeting ants and segments": meeting_ants}
    compare(data, {**searches, "No pheromone": partial(ant_system, colony=Colony(alpha=0))})


def ants_alone(data: Path) -> None:
    alone = Colony(local_search=False, n_rounds=1_000)
    searches = {
        f"Ant-{update}": partial(ant_system, colony=alone._replace(update=update, elitist=False))
        for update in ("cycle", "density", "quantity")
    }
    searches["Ant-cycle, elitist"] = partial(ant_system, colony=alone)
    searches["Meeting ants"] = partial(meeting_ants, colony=alone, n_passes=0)
    searches["Meeting ants and segments"] = partial(meeting_ants, colony=alone)
    compare(data, searches)


def ordering(data: Path) -> None:
    from scipy.cluster.hierarchy import leaves_list, linkage

    rows = []
    for count in (50, 200):
        vectors = np.random.default_rng(0).normal(size=(count, 6))
        work = {
            "ants": partial(like_beside_like, vectors),
            "tree": lambda v=vectors: leaves_list(linkage(v, "average", optimal_ordering=True)),
        }
        row = [str(count)]
        for seconds, order in side_by_side(work).values():
            row += [f"{np.linalg.norm(np.diff(vectors[order], axis=0), axis=1).sum():.1f}", duration(seconds)]
        rows.append(row)
    print_table(["Vectors", "Path, ants", "Time", "Path, SciPy's optimal leaf order", "Time"], rows)


if __name__ == "__main__":
    cases = {case.__name__: case for case in (local_search, ants_alone, ordering)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--case", choices=cases, action="append", help="by default, all")
    arguments = parser.parse_args()
    for case in arguments.case or cases:
        cases[case](arguments.data)
