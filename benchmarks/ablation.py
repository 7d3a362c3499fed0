"""What each part of the default method contributes.

python -m benchmarks.ablation [--data DIR] [CASE ...]
"""

import itertools
import time
from pathlib import Path

import numpy as np

from benchmarks import clustering_data as tables
from benchmarks.timing import duration, print_table
from segmentation.cluster import GCBP
from segmentation.cluster.combined import Ants, cluster
from segmentation.metrics import adjusted_rand, matched_f
from segmentation.scaling import TAIL
from support.customers import prepared

SEEDS = range(10)
VARIANTS = {
    "whole method": Ants(),
    "without GCBP": Ants(colonies=0),
    "without pheromone": Ants(pheromone=False),
    "without PCBP's ants": Ants(effort=0),
}


def segments() -> None:
    """Mean F of the planted segments."""
    columns = []
    for customers in tables.planted().values():
        (X, weights), z_scores = prepared(customers), prepared(customers, "zscore")[0]
        inputs = {name: (X, weights, ants) for name, ants in VARIANTS.items()}
        inputs["without weights"] = X, None, Ants()
        inputs["without business scaling"] = z_scores, weights, Ants()
        inputs["without either"] = z_scores, None, Ants()
        columns.append([])
        for rows, row_weights, ants in inputs.values():
            runs = (cluster(rows, row_weights, min_share=TAIL, ants=ants, seed=seed) for seed in SEEDS)
            columns[-1].append(f"{np.mean([matched_f(customers['label'], run.labels) for run in runs]):.3f}")
    print_table(["Mean F", "tight", "loose"], zip(inputs, *columns, strict=True))


def search(data: Path) -> None:
    """The gap to the best known sums of squares, and agreement between seeds on real customers."""
    gaps, seconds = {name: np.zeros(len(SEEDS)) for name in VARIANTS}, dict.fromkeys(VARIANTS, 0.0)
    problems = [
        (X, k, lowest) for X, known in tables.best_known(data).values() for k, lowest in known.items()
    ]
    cluster(problems[-1][0])
    for (X, k, lowest), seed, (name, ants) in itertools.product(problems, SEEDS, VARIANTS.items()):
        start = time.perf_counter()
        gaps[name][seed] += (cluster(X, None, k, ants=ants, seed=seed).inertia / lowest - 1) / len(problems)
        seconds[name] += (time.perf_counter() - start) / len(problems) / len(SEEDS)
    rows, real = [], tables.real_customers(data).values()
    for name, ants in VARIANTS.items():
        agreement = []
        for X, weights in real:
            runs = [cluster(X, weights, ants=ants, seed=seed).labels for seed in SEEDS]
            agreement.append(np.mean([adjusted_rand(a, b) for a, b in itertools.combinations(runs, 2)]))
        error = gaps[name].std(ddof=1) / len(SEEDS) ** 0.5
        rows.append([name, f"{gaps[name].mean():+.3%} ± {error:.3%}", duration(seconds[name])])
        rows[-1].append(f"{np.mean(agreement):.3f} ({min(agreement):.3f})")
    print_table(["", "Gap ± standard error", "Time", "ARI between seeds, mean (worst table)"], rows)


def sorting() -> None:
    """GCBP alone on the tight customers."""
    X, weights = prepared(tables.planted()["tight"])
    rows = []
    for cycles in (25, 50, 200):
        rows.append([f"{100 * cycles:,}"])
        for sensitivity in (3.5, 0):
            colonies = [
                GCBP(None, n_cycles=cycles, sensitivity=sensitivity, random_state=seed).fit(
                    X, sample_weight=weights
                )
                for seed in SEEDS
            ]
            rows[-1] += (
                np.mean([(c.n_clusters_, c.global_fit_[-1]) for c in colonies], axis=0)
                .round()
                .astype(int)
                .tolist()
            )
    print_table(["Rounds", "Heaps", "Global fit", "Heaps without pheromone", "Global fit without"], rows)


if __name__ == "__main__":
    tables.run_cases(__doc__, segments, search, sorting)
