"""The tables and the command line that the clustering benchmarks share."""

import argparse
import inspect
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from segmentation.scaling import standardise_table, table_weights
from support.customers import simulated_customers

SHAPES = ("sipu_s1", "sipu_s2", "sipu_s3", "sipu_a1", "sipu_unbalance", "sipu_r15", "sipu_d31")
SHAPES += ("fcps_hepta", "fcps_tetra")


def run_cases(description: str, *cases: Callable[..., None]) -> None:
    """Run the cases named on the command line, or else all that can run with or without --data."""
    by_name = {case.__name__: case for case in cases}
    public = {name for name, case in by_name.items() if inspect.signature(case).parameters}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help=f"the public data sets, for {', '.join(sorted(public))}")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(by_name))
    arguments = parser.parse_args()
    possible = [name for name in by_name if arguments.data or name not in public]
    for name in set(arguments.cases).difference(possible):
        parser.error(f"{name} needs --data" if name in public else f"there is no case called {name}")
    for name in arguments.cases or possible:
        by_name[name](*[arguments.data] * (name in public))


def planted(seed: int = 0) -> dict[str, pd.DataFrame]:
    """Simulated branches of the thesis's size, whose five segments overlap little and more."""
    return {
        name: simulated_customers(9_704, spread, seed) for name, spread in (("tight", 0.7), ("loose", 0.9))
    }


def shapes(data: Path) -> dict[str, tuple[np.ndarray, int]]:
    """Points, and the number of clusters that their authors give."""
    frames = {name.split("_")[1]: pd.read_csv(data / "shapes" / f"{name}.csv") for name in SHAPES}
    return {
        name: (f.drop(columns="label").to_numpy(float), f["label"].nunique()) for name, f in frames.items()
    }


def best_known(data: Path) -> dict[str, tuple[np.ndarray, dict[int, float]]]:
    """Points, and the lowest sum of squares known for each k."""

    def uci(name: str) -> np.ndarray:
        return pd.read_csv(data / "uci" / f"{name}.csv").drop(columns="label").dropna().to_numpy(float)

    points = {
        "iris": uci("iris"),
        "breast_cancer_wisconsin_683": uci("breast_cancer_wisconsin"),
        "u1060": np.loadtxt(data / "tsp" / "u1060.tsp", skiprows=6, max_rows=1060, usecols=(1, 2)),
        "image_segmentation": uci("image_segmentation"),
    }
    known = pd.read_csv(data / "best_known.csv").set_index("k").groupby("dataset")["objective"]
    return {name: (np.ascontiguousarray(X), known.get_group(name).to_dict()) for name, X in points.items()}


def real_customers(data: Path) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Rows and weights as `antseg cluster` makes them, with a value column and without."""
    folder = data / "customers"
    purchases = pd.read_csv(folder / "cdnow.csv.gz", parse_dates=["date"])
    cdnow = purchases.groupby("customer_id").agg(
        last=("date", "max"),
        orders=("date", "size"),
        cds=("number_of_cds", "sum"),
        spent=("dollar_value", "sum"),
    )
    cdnow["last"] = (cdnow["last"].max() - cdnow["last"]).dt.days
    cards = ["BALANCE", "PURCHASES_TRX", "PURCHASES", "CASH_ADVANCE_TRX", "CASH_ADVANCE", "PAYMENTS"]
    accounts = ["balance_mean", "balance_min", "tx_count_per_year", "tx_amount_mean", "order_amount_sum"]
    tables = {
        "cc_general": (pd.read_csv(folder / "cc_general.csv")[cards], "PURCHASES"),
        "berka": (pd.read_csv(folder / "berka_accounts.csv")[accounts].fillna(0), "balance_mean"),
        "cdnow": (cdnow, "spent"),
        "wholesale": (pd.read_csv(folder / "wholesale.csv").drop(columns=["Channel", "Region"]), "Grocery"),
    }
    cases = {}
    for name, file, key in (
        ("cc_general", "cc_general", "CUST_ID"),
        ("berka", "berka_accounts", "account_id"),
    ):
        frame = pd.read_csv(folder / f"{file}.csv").drop(columns=key).select_dtypes("number")
        cases[f"{name}, every column"] = standardise_table(frame.fillna(frame.median())), np.ones(len(frame))
    for name, (frame, value) in tables.items():
        X = standardise_table(frame)
        cases[name] = X, np.ones(len(X))
        cases[f"{name}, by {value}"] = X, table_weights(frame[[value]])
    return cases
