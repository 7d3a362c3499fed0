"""The lecture's methods on their own data sets, and `antseg cluster` on large tables.

python -m benchmarks.lecture shapes categories --data DIR
python -m benchmarks.lecture large [--methods A,B]
python -m benchmarks.lecture command [--rows N]
python -m benchmarks.lecture scoring
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.timing import duration, print_table, side_by_side
from segmentation.methods import METHODS, Classifier, cluster_rows
from segmentation.metrics import adjusted_rand, purity
from segmentation.scaling import standardise_table
from segmentation.settings import choose

SEEDS = range(10)
ANTSEG = [sys.executable, "-c", "from antseg.cli import main; main()"]

# What an analyst's colleague would write for the same job.
PEER = """
import sys
import numpy as np, pandas as pd
from sklearn.cluster import KMeans
table = pd.read_csv(sys.argv[1], dtype={"id": str})
numbers = table.drop(columns=["id", "label"])
X = np.log1p(numbers.fillna(numbers.median()))
table["segment"] = KMeans(5, n_init=10, random_state=0).fit_predict((X - X.mean()) / X.std()) + 1
print(numbers.groupby(table["segment"]).median())
table.to_csv(sys.argv[2], index=False)
"""


def spread(values: list[float], form: str) -> str:
    low, high = format(min(values), form), format(max(values), form)
    return low if low == high else f"{np.mean(values):{form}} ({low} to {high})"


def shapes(options: argparse.Namespace) -> None:
    rows = []
    for name, method, segments in (
        ("lsun", "cure", 3),
        ("lsun", "k-means", 3),
        ("target", "sting", None),
        ("target", "k-means", 6),
    ):
        table = pd.read_csv(options.data / "shapes" / f"fcps_{name}.csv")
        truth, X = table.pop("label"), standardise_table(table)
        runs = [cluster_rows(X, choose(method=method, segments=segments, seed=s)).labels for s in SEEDS]
        counts, scores = [run.max() + 1 for run in runs], [adjusted_rand(truth, run) for run in runs]
        rows.append([name, f"`{method}`", segments or "no", spread(counts, ".0f"), spread(scores, ".3f")])
    print_table(["Data", "Method", "Number given", "Clusters", "ARI"], rows)


def categories(options: argparse.Namespace) -> None:
    rows = []
    for name, method, segments in (
        ("congressional_votes", "rock", None),
        ("congressional_votes", "rock", 2),
        ("mushroom", "rock", None),
        ("soybean_small", "cobweb", 4),
        ("soybean_small", "cobweb", None),
    ):
        words = pd.read_csv(options.data / "uci" / f"{name}.csv", dtype=str)
        truth, none = words.pop("label"), np.empty((len(words), 0))
        settings = [choose(method=method, segments=segments, seed=seed) for seed in SEEDS]
        runs = [cluster_rows(none, each, categories=words).labels for each in settings]
        rows.append(
            [
                name,
                f"`{method}`",
                segments or "no",
                spread([run.max() + 1 for run in runs], ".0f"),
                spread([purity(truth, run) for run in runs], ".1%"),
                spread([adjusted_rand(truth, run) for run in runs], ".2f"),
            ]
        )
    print_table(["Data", "Method", "Number given", "Clusters", "Purity", "ARI"], rows)


def simulated(path: Path, rows: int, words: bool = False) -> Path:
    """Five planted groups: six skewed amounts with 0.1% of cells empty, or twelve noisy categories."""
    rng = np.random.default_rng(0)
    truth = rng.choice(5, rows, p=[0.4, 0.3, 0.15, 0.1, 0.05])
    if words:
        usual = rng.integers(5, size=(5, 12))[truth]
        cells = np.array(list("abcde"))[
            np.where(rng.random(usual.shape) < 0.9, usual, rng.integers(5, size=usual.shape))
        ]
    else:
        cells = rng.lognormal(rng.uniform(4, 9, (5, 6))[truth], 0.3).round(2)
        cells[rng.random(cells.shape) < 0.001] = np.nan
    table = pd.DataFrame(cells).add_prefix("x").assign(label=truth)
    table.set_axis(pd.Index([f"{row:08}" for row in range(rows)], name="id")).to_csv(path)
    return path


def watched(command: list) -> tuple[float, int]:
    """The seconds and peak bytes of a whole process."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, peak


def large(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = {
            words: simulated(Path(folder, f"{words}.csv"), options.rows, words) for words in (False, True)
        }
        out, rows = Path(folder, "out.csv"), []
        for name in options.methods.split(","):
            seconds, peak = watched(
                [*ANTSEG, "cluster", files[METHODS[name].categorical], "--method", name, "--out", out]
            )
            found = pd.read_csv(out)
            ari = adjusted_rand(found["label"], found["segment"])
            rows.append(
                [f"`{name}`", f"{seconds:.1f}", f"{peak / 1e6:.0f}", found["segment"].max(), f"{ari:.2f}"]
            )
    print_table(["Method", "Seconds", "Peak MB", "Segments", "ARI"], rows)


def command(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file, out = simulated(Path(folder, "table.csv"), options.rows), Path(folder, "out.csv")
        commands = {
            "antseg cluster": [*ANTSEG, "cluster", file, "--out", out],
            "pandas and KMeans": [sys.executable, "-c", PEER, file, out],
        }
        timed = side_by_side({name: lambda line=line: watched(line) for name, line in commands.items()}, 3)
    rows = [
        [f"{options.rows:,}", name, duration(t.seconds), f"{t.result[1] / 1e6:.0f}"]
        for name, t in timed.items()
    ]
    print_table(["Rows", "Whole process", "Time", "Peak MB"], rows)


def scoring(_: argparse.Namespace) -> None:
    from sklearn.neighbors import KNeighborsClassifier

    rng, rows = np.random.default_rng(0), []
    truth = rng.integers(5, size=1_000_000)
    X = rng.normal(size=(5, 6))[truth] * 2 + rng.normal(size=(len(truth), 6))
    for count in (5, 3000):
        labels = np.arange(5) if count == 5 else truth[:count]
        ours, peer = (
            Classifier.of(X[:count], labels),
            KNeighborsClassifier(1, n_jobs=-1).fit(X[:count], labels),
        )
        timed = side_by_side(
            {"ours": lambda m=ours: m.assign(X).labels, "peer": lambda m=peer: m.predict(X)}, 2
        )
        assert np.array_equal(timed["ours"].result, timed["peer"].result)
        rows.append([f"{count:,}", duration(timed["ours"].seconds), duration(timed["peer"].seconds)])
    print_table(["Prototypes", "Classifier.assign", "KNeighborsClassifier"], rows)


def main() -> None:
    cases = {case.__name__: case for case in (shapes, categories, large, command, scoring)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="+", choices=cases)
    parser.add_argument("--data", type=Path, help="the folder that holds shapes/ and uci/")
    parser.add_argument("--methods", default=",".join(METHODS))
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    if not options.data and {"shapes", "categories"} & set(options.cases):
        parser.error("shapes and categories need --data")
    for case in options.cases:
        cases[case](options)


if __name__ == "__main__":
    main()
