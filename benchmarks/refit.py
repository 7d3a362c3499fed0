"""How many customers whose behaviour did not change keep their segment number and name across a refit.

python -m benchmarks.refit [--seeds 3]
"""

import argparse
import tempfile

import numpy as np
import pandas as pd

import antseg
from benchmarks.timing import print_table
from etl.simulation import simulate_branch
from segmentation.model import Model, fit_model
from segmentation.settings import SegmentSettings
from segmentation.status import fixed_numbers

FIRST = "2024-12"
LATER = {1: "2025-01", 3: "2025-03", 6: "2025-06", 12: "2025-12"}


def labels(model: Model, customers: pd.DataFrame) -> pd.Series:
    names = {number: f"{number} {identity.name.en}" for number, identity in model.identities.items()}
    return model.score(customers, 1)["segment"].map(names).set_axis(customers["khh"])


def kept(seed: int) -> list[list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        branch = simulate_branch(f"{folder}/branch", months=24, seed=seed, parquet=True)
        reports = [antseg.run(branch.target, f"{folder}/home", period=p) for p in (FIRST, *LATER.values())]
        months = {report.run.period: report.store.customers(report.run) for report in reports}

    def fit(period: str, replacing: Model | None) -> Model:
        settings = SegmentSettings(seed=bool(replacing))  # another seed, so that agreement is no accident
        return fit_model(
            months[period], settings, years=1, period=period, commission_basis=None, replacing=replacing
        )

    old, shares = fit(FIRST, None), []
    for gap, period in LATER.items():
        new, types = fit(period, old), branch.types[: 13 + gap]
        steady = np.asarray(branch.khh)[(types == types[0]).all(axis=0) & (types[0] >= 0)]
        same_figures = labels(old, months[period]) == labels(new, months[period])
        same_figures = same_figures[fixed_numbers(months[period]) == 0]
        same_type = labels(old, months[FIRST])[steady] == labels(new, months[period])[steady]
        without_refit = labels(old, months[FIRST])[steady] == labels(old, months[period])[steady]
        shares.append([same_figures.mean(), same_type.mean(), without_refit.mean()])
    return shares


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=3)
    shares = np.array([kept(seed) for seed in range(parser.parse_args().seeds)])
    print_table(
        ["Months since the fit", "Same figures", "Same planted type", "Same planted type, no refit"],
        [
            [gap, *(f"{s.mean():.1%} (lowest {s.min():.1%})" for s in shares[:, row].T)]
            for row, gap in enumerate(LATER)
        ],
    )
