"""GCBP->PCBP against scikit-learn's KMeans, faiss and breathing k-means.

python -m benchmarks.clustering [--data DIR] [CASE ...]
"""

import itertools
import tracemalloc
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from benchmarks import clustering_data as tables
from benchmarks.timing import duration, print_table, side_by_side
from segmentation.cluster import CombinedClustering
from segmentation.cluster.kernels.centres import partition
from segmentation.metrics import adjusted_rand, matched_f
from support.customers import prepared, simulated_customers

MILLION = 1_000_000
SILHOUETTE_SAMPLE = 2_000
MATCHED = 1e-4  # faiss has matched a sum of squares when it is within this share of it


def ours(X, weights=None, k=5, seed=0, **options):
    return CombinedClustering(k, random_state=seed, **options).fit(X, sample_weight=weights)


def kmeans(X, weights=None, k=5, seed=0, starts=10):
    return KMeans(k, n_init=starts, random_state=seed).fit(X, sample_weight=weights)


def kmeans_choice(X, weights, low, high):
    """The usual way to choose k: the best silhouette of a sample."""

    def silhouette(k):
        return silhouette_score(
            X, kmeans(X, weights, k).labels_, sample_size=SILHOUETTE_SAMPLE, random_state=0
        )

    return max(range(low, high + 1), key=silhouette)


def seeded(fit):
    """Call `fit` with a new seed each time, and return all the sums of squares so far."""
    seeds, costs = itertools.count(), []

    def run():
        costs.append(fit(seed=next(seeds)).inertia_)
        return costs

    return run


def speed() -> None:
    """Five segments. The third table has no clusters to find, and the fourth has long tails."""
    large = simulated_customers(MILLION)
    cases = {
        "9,704 customers (tight)": (prepared(tables.planted()["tight"]), 15),
        "1,000,000 customers": (prepared(large), 5),
        "1,000,000 x 6, one skewed cloud": ((np.random.default_rng(0).gamma(3, size=(MILLION, 6)), None), 2),
        "1,000,000 customers, z-scores": ((prepared(large, "zscore")[0], None), 2),
    }
    rows = []
    for name, ((X, weights), repeats) in cases.items():
        fits = {"ours": ours, "KMeans, 10 starts": kmeans, "KMeans, 1 start": partial(kmeans, starts=1)}
        timed = side_by_side(
            {method: seeded(partial(fit, X, weights)) for method, fit in fits.items()}, repeats
        )
        own = timed.pop("ours")
        rows.append([name, duration(own.seconds)])
        for seconds, costs in timed.values():
            excess = np.mean(costs) / np.mean(own.result) - 1
            rows[-1] += [f"{duration(seconds)} ({seconds / own.seconds:.1f}×)", f"{excess:+.4%}"]
    print_table(["Table", "Ours", "KMeans, 10 starts", "its squares", "KMeans, 1 start", "its squares"], rows)


def against_faiss() -> None:
    """faiss gets float32 rows for free, and like ours has to label every row.

    It ranks its starts without regard to weights, so beyond its defaults it trains on rows drawn by weight.
    """
    import faiss

    X, value_weights = prepared(simulated_customers(MILLION))
    rows32 = X.astype(np.float32)

    def run(weights, size=None, starts=1, seed=0):
        if size is None:
            model = faiss.Kmeans(6, 5, seed=seed)
            model.train(rows32, weights=weights.astype(np.float32))
        else:
            plus = faiss.ClusteringInitMethod_KMEANS_PLUS_PLUS
            model = faiss.Kmeans(
                6, 5, seed=seed, nredo=starts, max_points_per_centroid=size, init_method=plus
            )
            running = weights.cumsum()
            model.train(rows32[running.searchsorted(np.arange(size) * (running[-1] / size))])
        model.assign(rows32)
        return model.centroids

    ladder = [(20_000, 1), (20_000, 5), (100_000, 1), (100_000, 5), (300_000, 5)]
    choices = {"defaults": ()} | {f"{size:,} rows, starts: {n}": (size, n) for size, n in ladder}
    for title, weights in (("Value weights", value_weights), ("No weights", np.ones(MILLION))):
        work = {name: partial(run, weights, *settings) for name, settings in choices.items()}
        timed = side_by_side({"ours": partial(ours, X, weights)} | work, 3)
        own = timed.pop("ours")
        rows = [["ours", duration(own.seconds), "", "", ""]]
        for name, (seconds, _) in timed.items():
            costs = np.array([partition(X, weights, work[name](seed=seed)).inertia for seed in range(5)])
            gaps = costs / own.result.inertia_ - 1
            rows.append([f"faiss, {name}", duration(seconds), f"{seconds / own.seconds:.1f}×"])
            rows[-1] += [f"{np.median(gaps):+.3%}", f"{(gaps <= MATCHED).sum()} of 5"]
        print_table([title, "Time", "Ratio", "Its squares, median", "Seeds within 0.01%"], rows)


def choosing() -> None:
    cases = tables.planted()
    cases["1,000,000 customers"] = simulated_customers(MILLION)
    rows = []
    for name, customers in cases.items():
        X, weights = prepared(customers)
        fit = partial(ours, X, weights, "auto", k_range=(3, 10))
        fit()
        work = {"ours": fit, "peer": partial(kmeans_choice, X, weights, 3, 10)}
        own, peer = side_by_side(work, 1 if len(X) == MILLION else 5, warm=False).values()
        rows.append(
            [name, own.result.n_clusters_, duration(own.seconds), peer.result, duration(peer.seconds)]
        )
        rows[-1].append(f"{peer.seconds / own.seconds:.0f}×")
    print_table(["k from 3 to 10", "Ours", "Time", "KMeans and silhouette", "Time", "Ratio"], rows)


def shapes(data: Path) -> None:
    rows = []
    for name, (X, k) in tables.shapes(data).items():
        right = sum(ours(X, k="auto", seed=seed).n_clusters_ == k for seed in range(5))
        work = {"ours": partial(ours, X, k="auto"), "peer": partial(kmeans_choice, X, None, 2, 60)}
        own, peer = side_by_side(work, 1, warm=False).values()
        rows.append([name, k, own.result.n_clusters_, f"{right} of 5", duration(own.seconds), peer.result])
        rows[-1].append(duration(peer.seconds))
    print_table(
        ["k from 2 to 60", "True k", "Ours", "Seeds right", "Time", "KMeans and silhouette", "Time"], rows
    )


def mixtures() -> None:
    """Simulated overlapping normal clouds of uneven size, which played no part in designing the score."""
    random, right = np.random.default_rng(2), np.zeros(2, int)
    for _ in range(40):
        k, width = random.integers(3, 16), random.choice([2, 4, 8, 16])
        spreads = random.uniform(0.6, 1.4, k) * 0.25 * width
        X, _ = make_blobs(
            random.integers(30, 300, k), width, cluster_std=spreads, random_state=random.integers(9999)
        )
        right += (
            np.array([ours(X, k="auto", k_range=(2, 20)).n_clusters_, kmeans_choice(X, None, 2, 20)]) == k
        )
    print_table(
        ["k from 2 to 20", "Ours", "KMeans and silhouette"], [["right, of 40 simulated mixtures", *right]]
    )


def best_known(data: Path) -> None:
    """The mean over each set's values of k and over five seeds."""
    from bkmeans import BKMeans

    def breathing(X, k, seed):
        return BKMeans(n_clusters=k, random_state=seed).fit(X)

    rows = []
    for name, (X, known) in tables.best_known(data).items():
        seconds, gaps = np.zeros(3), np.zeros(3)
        for k, lowest in known.items():
            fits = {fit.__name__: seeded(partial(fit, X, k=k)) for fit in (ours, breathing, kmeans)}
            timed = side_by_side(fits, 4).values()
            seconds += [t.seconds / len(known) for t in timed]
            gaps += [(np.mean(t.result) / lowest - 1) / len(known) for t in timed]
        rows.append(
            [name, *(f"{gap:+.2%} in {duration(time)}" for gap, time in zip(gaps, seconds, strict=True))]
        )
        rows[-1].append(f"{seconds[1] / seconds[0]:.1f}×")
    print_table(["Set", "Ours", "bkmeans", "KMeans, 10 starts", "bkmeans's time over ours"], rows)


def real(data: Path) -> None:
    """Agreement between every two of ten seeds, for five segments."""
    rows = []
    for name, (X, weights) in tables.real_customers(data).items():
        rows.append([name])
        for fit in (ours, kmeans):
            runs = [fit(X, weights, seed=seed).labels_ for seed in range(10)]
            agreement = [adjusted_rand(a, b) for a, b in itertools.combinations(runs, 2)]
            smallest = min(np.bincount(labels).min() for labels in runs) / len(X)
            rows[-1] += [f"{np.mean(agreement):.3f} ({min(agreement):.3f})", f"{smallest:.1%}"]
    print_table(
        ["Table", "Our ARI, mean (least)", "Smallest segment", "KMeans's ARI", "Smallest segment"], rows
    )


def planted() -> None:
    """Each of ten seeds draws its own tables."""
    scores = defaultdict(list)
    for seed in range(10):
        for name, customers in tables.planted(seed).items():
            (X, weights), z_scores = prepared(customers), prepared(customers, "zscore")[0]
            fits = [
                ours(X, weights, seed=seed),
                kmeans(X, weights, seed=seed),
                kmeans(z_scores, seed=seed),
                ours(z_scores, seed=seed, preset="thesis"),
            ]
            scores[name].append([matched_f(customers["label"], fit.labels_) for fit in fits])
    print_table(
        ["Mean F (least)", "Ours", "KMeans", "z-scores and KMeans", "Thesis preset"],
        [[name, *(f"{f.mean():.3f} ({f.min():.3f})" for f in np.transpose(s))] for name, s in scores.items()],
    )


def scale() -> None:
    """Memory is the input plus the peak of all that numpy and numba allocate during a fit."""
    X, weights = prepared(simulated_customers(10 * MILLION))
    rows = []
    for count in (MILLION // 10, MILLION, 3 * MILLION, 10 * MILLION):
        fit = partial(ours, X[:count], weights[:count])
        seconds = side_by_side({"ours": fit}, 3)["ours"].seconds
        tracemalloc.start()
        fit()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        size = X[:count].nbytes + weights[:count].nbytes
        rows.append([f"{count:,}", duration(seconds), f"{size / 1e6:,.0f} MB", f"{1 + peak / size:.2f}×"])
    print_table(["Customers", "Time", "Input", "Peak memory over input"], rows)


if __name__ == "__main__":
    tables.run_cases(
        __doc__, planted, speed, against_faiss, choosing, shapes, mixtures, best_known, real, scale
    )
