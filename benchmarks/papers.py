"""The papers' experiments, repeated: python -m benchmarks.papers --data DIR [--case NAME]

A cell is the mean of ten seeds, with the least and the greatest in brackets.
"""

import argparse
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist, pdist
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import minmax_scale

from benchmarks import clustering_data as tables
from benchmarks.timing import duration, print_table
from segmentation.cluster import CSI, CSIM, GCBP, IGKA, AntClust, BasicAnts, KMAntClust, LumerFaieta, gcbp
from segmentation.cluster.kernels.centres import nearest
from segmentation.cluster.kernels.condense import condense
from segmentation.cluster.kernels.randomness import generator
from segmentation.cluster.kernels.rows import Objects
from segmentation.metrics import adjusted_rand, f_measure, matched_f, purity
from support.customers import prepared
from support.points import TWENTY_POINTS, separated_blobs

SEEDS = range(10)
METHODS = {
    "gcbp": GCBP(),
    "basic": BasicAnts(),
    "lf": LumerFaieta(),
    "csi": CSI(),
    "csim": CSIM(),
    "antclust": AntClust(),
    "km-antclust": KMAntClust(),
    "igka": IGKA(),
}
SCORES = ["Clusters", "Purity", "F", "ARI"]


class NoAnts(AntClust):
    """The control: fifty boxes of objects take the place of the heaps, and are joined in the same way."""

    def _gather(self, objects: Objects, likeness: Any, state: np.ndarray) -> np.ndarray:
        return nearest(objects.points, condense(objects, 50).points)[0]


def spread(values: Iterable[float], digits: int = 3) -> str:
    ordered = sorted(values)
    mean, low, high = (f"{value:.{digits}f}" for value in (np.mean(ordered), ordered[0], ordered[-1]))
    return mean if low == high else f"{mean} ({low}–{high})"


def fits(model: Any, X: Any, weights: np.ndarray | None = None) -> list[Any]:
    return [clone(model).set_params(random_state=seed).fit(X, sample_weight=weights) for seed in SEEDS]


def scored(models: list[Any], truth: np.ndarray) -> list[str]:
    cells = [spread(score(truth, m.labels_) for m in models) for score in (purity, f_measure, adjusted_rand)]
    return [spread((len(set(m.labels_)) for m in models), 0), *cells]


def uci(data: Path, name: str, scale: Callable = minmax_scale) -> tuple[np.ndarray, np.ndarray]:
    frame = pd.read_csv(data / "uci" / f"{name}.csv").dropna()
    return scale(frame.drop(columns="label").to_numpy(float)), frame["label"].to_numpy(str)


def blobs(data: Path) -> None:
    """Each seed has another table: 2 to 11 blobs in 2 to 20 dimensions, of unequal sizes for odd seeds."""
    sizes, rows = (300, 3_000, 30_000, 100_000), []
    for name, model in METHODS.items():
        row = [name]
        for size in sizes:
            scores, seconds = [], []
            for seed in SEEDS:
                X, truth = separated_blobs(
                    size, 2 + seed, (2, 3, 6, 20, 2)[seed % 5], seed, even=seed % 2 == 0
                )
                given = {"n_clusters": 2 + seed} if name == "igka" else {}
                start = time.process_time()
                labels = clone(model).set_params(random_state=seed, **given).fit(X).labels_
                seconds.append(time.process_time() - start)
                scores.append(adjusted_rand(truth, labels))
            row.append(spread(scores))
        rows.append([*row, duration(float(np.median(seconds)))])
    print_table(["ARI", *(f"{size:,} rows" for size in sizes), "Time at 100,000"], rows)


def customers(data: Path) -> None:
    planted = {name: (*prepared(frame), frame["label"]) for name, frame in tables.planted().items()}
    cards, weights = tables.real_customers(data)["cc_general, by PURCHASES"]
    rows = []
    for name, model in (METHODS | {"no ants": NoAnts()}).items():
        row = [name]
        for X, values, truth in planted.values():
            row.append(spread((matched_f(truth, m.labels_) for m in fits(model, X, values)), 2))
        labels = [m.labels_ for m in fits(model, cards, weights)]
        row.append(spread((each.max() + 1 for each in labels), 0))
        row.append(spread((100 * np.bincount(each).max() / len(each) for each in labels), 0))
        rows.append([*row, spread(map(adjusted_rand, labels, labels[1:], strict=False), 2)])
    headers = [f"Mean F, {name}" for name in planted]
    print_table(["", *headers, "Cards: segments", "Largest, %", "ARI between seeds"], rows)


def global_fit(places: np.ndarray, side: int, points: np.ndarray, alpha: float) -> float:
    gaps = np.abs(places[:, None] - places)
    touching = np.minimum(gaps, side - gaps).max(axis=2) == 1
    return np.maximum((touching * (1 - cdist(points, points) / alpha)).sum(axis=1) / 9, 0).sum()


def grids(data: Path) -> None:
    """The thesis's setting, on Lumer and Faieta's four clouds of 200 points."""
    corners = np.repeat([[0, 0], [0, 8], [8, 0], [8, 8]], 200, axis=0)
    points = corners + np.random.default_rng(0).normal(0, 2, corners.shape)
    alpha, side = float(np.quantile(pdist(points), 0.35)), 50
    printed = gcbp.Rules(ants=25, cycles=100, side=side, alpha=alpha, threshold=0.3, eager=False)
    colonies = {f"GCBP as printed, β = {beta}": printed._replace(sensitivity=beta) for beta in (0, 3.5, 7)}
    colonies["GCBP, our default rules"] = gcbp.Rules(ants=25, cycles=100, side=side, alpha=alpha)
    rows = []
    for title, rules in colonies.items():
        sortings = (gcbp.sort_objects(Objects(points, np.ones(800)), rules, generator(s)) for s in SEEDS)
        rows.append([title, spread((global_fit(s.colony.places, side, points, alpha) for s in sortings), 0)])
    lf = LumerFaieta(alpha=alpha, n_ants=25, n_rounds=10_000, grid_side=side, k1=0.1, memory=8)
    for title, model in {
        "LF": lf,
        "LF, one speed, no memory": clone(lf).set_params(max_speed=1, memory=0),
    }.items():
        rows.append(
            [title, spread((global_fit(m.places_, side, m.objects_, alpha) for m in fits(model, points)), 0)]
        )
    print_table(["", "Global fit"], rows)

    rows = []
    for name, published in (("iris", 0.817), ("breast_cancer_wisconsin", 0.968)):
        X, truth = uci(data, name)
        found = (fits(METHODS[method], X) for method in ("basic", "lf", "gcbp"))
        rows.append([name, published, *(spread(f_measure(truth, m.labels_) for m in ms) for ms in found)])
    print_table(["F", "Handl's improved LF", "basic", "lf", "gcbp"], rows)


def csi(data: Path) -> None:
    """The paper names no scaling or distance. Each set has those under which its printed alpha did best."""
    printed = partial(CSI, slope=0.1, side=23.5, join=False)
    iris, species = uci(data, "iris")
    cases = {
        "Iris": (iris, species, printed(alpha=0.4, final_alpha=0.3, n_rounds=60_000)),
        "Zoo": (
            *uci(data, "zoo", np.asarray),
            printed(alpha=6, final_alpha=4, n_rounds=180_000, metric="manhattan"),
        ),
        "Image 990": (
            *uci(data, "image_segmentation_990"),
            printed(alpha=2.5, final_alpha=1.5, n_ants=10, n_rounds=600_000, metric="manhattan"),
        ),
    }
    rows = []
    for name, (X, truth, model) in cases.items():
        default = CSI(metric=model.metric)
        versions = {
            "as printed": model,
            "defaults, not joined": clone(default).set_params(join=False),
            "defaults": default,
        }
        rows += [[f"{name}, {title}", *scored(fits(each, X), truth)] for title, each in versions.items()]
    print_table(["CSI", *SCORES], rows)

    rows = []
    for alpha in (0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 1.0, 2.0):
        models = fits(printed(alpha=alpha, n_rounds=60_000), iris)
        rows.append(
            [alpha, spread((100 * np.mean(m.heaps_ < 0) for m in models), 0), *scored(models, species)[:2]]
        )
    print_table(["α on Iris", "Strays, %", *SCORES[:2]], rows)


def documents(data: Path) -> None:
    """The lecture's accuracy is purity, since it has more clusters than topics. k-means is given CSIM's k."""
    reuters, rows = pd.read_csv(data / "text" / "reuters_5topics.csv.gz"), []
    for topics, n_terms in ((["gold", "coffee", "sugar"], 833), (["gnp", "livestock", "sugar"], 600)):
        chosen = reuters[reuters["label"].isin(topics)]
        words = TfidfVectorizer(stop_words="english", token_pattern="[a-z]{3,}", max_features=n_terms)
        X, truth = words.fit_transform(chosen["text"]), chosen["label"].to_numpy(str)
        for join in (False, True):
            csim = fits(CSIM(metric="cosine", join=join), X)
            found = {
                "CSI": fits(CSI(metric="cosine", join=join), X),
                "CSIM": csim,
                "k-means": [
                    KMeans(m.n_clusters_, init="random", n_init=1, random_state=m.random_state).fit(X)
                    for m in csim
                ],
            }
            title = [f"{', '.join(topics)} ({len(truth)})", "yes" if join else "no", scored(csim, truth)[0]]
            rows.append([*title, *(scored(models, truth)[1] for models in found.values())])
    print_table(["Topics (documents)", "Joined", "Clusters", *(f"Purity, {name}" for name in found)], rows)


def nests(data: Path) -> None:
    iris, species = uci(data, "iris")
    cases = {"Iris": (iris, species), "Iris as two classes": (iris, species == species[0])}
    cases |= {name.title(): uci(data, name) for name in ("wine", "zoo")}
    cases["Wisconsin"] = uci(data, "breast_cancer_wisconsin")
    rows = []
    for name, (X, truth) in cases.items():
        printed = {"alpha": pdist(X).max(), "meetings": 60, "min_share": 0.06, "join": False}
        models = (
            AntClust(**printed),
            KMAntClust(**printed, merge_nests=True),
            KMAntClust(**printed),
            AntClust(),
            KMAntClust(),
        )
        rows.append([name, *(scored(fits(model, X), truth)[2] for model in models)])
    headers = [
        "AntClust as printed",
        "KM as printed",
        "KM as printed, ants move",
        "AntClust, defaults",
        "KM, defaults",
    ]
    print_table(["F", *headers], rows)


def genetic(data: Path) -> None:
    def rivals(k: int) -> list[Any]:
        return [IGKA(k), KMeans(k, init="random", n_init=1), KMeans(k, n_init=10)]

    headers = ["IGKA", "k-means, one random start", "k-means++, ten starts"]
    costs = [spread(m.inertia_ for m in fits(model, TWENTY_POINTS)) for model in rivals(2)]
    print_table(["Sum of squares", *headers], [["The 20 points", *costs]])
    rows = []
    for name, (X, known) in tables.best_known(data).items():
        for k in sorted(known.keys() & {3, 10, 30}):
            excess = ([100 * (m.inertia_ / known[k] - 1) for m in fits(model, X)] for model in rivals(k))
            rows.append([f"{name}, k = {k}", *(spread(each, 1) for each in excess)])
    print_table(["% above the best known", *headers], rows)


if __name__ == "__main__":
    cases = {case.__name__: case for case in (blobs, customers, grids, csi, documents, nests, genetic)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--case", choices=cases, action="append", help="by default, all")
    arguments = parser.parse_args()
    for case in arguments.case or cases:
        cases[case](arguments.data)
