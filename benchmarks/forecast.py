"""The forecast beside its peers, at rolling origins, through `antseg run`. See docs/benchmarks/forecast.md.

    python benchmarks/forecast.py --data DIR [--only NAME ...] [--seeds 201 202 203]

DIR has purchases/*.csv.gz (khh, rq, amount) and berka/. Without it, only simulated branches are run.
"""

import argparse
import contextlib
import io
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from lifetimes import BetaGeoFitter, GammaGammaFitter
from lifetimes.utils import ConvergenceError, summary_data_from_transaction_data
from sklearn.metrics import roc_auc_score

import antseg
from etl.monthly.calls import read_months
from etl.report import Report
from etl.simulation import simulate_branch
from etl.store.records import DAYS_A_YEAR
from segmentation.matching import positions
from segmentation.service import rules
from segmentation.service.backtest import LEAST_MONTHS
from segmentation.service.months import QUARTER, Months, total
from segmentation.service.reasons import call_list
from segmentation.settings import CallSettings

ORIGINS = 6
ENOUGH_CASES = 200  # in a fifth, for its rate to be known within a few points


def write_ledger(purchases: pd.DataFrame, folder: Path) -> None:
    """A purchase becomes a trade whose commission is its amount. Assets are a constant:
    they are not known.
    """
    rows = purchases.sort_values(["rq", "khh"], ignore_index=True).rename_axis("wth").reset_index()
    people = rows.groupby("khh", as_index=False)["rq"].min().rename(columns={"rq": "khrq"})
    orders, cash = rows[["rq", "khh", "wth"]], rows[["rq", "khh"]]
    ends = pd.date_range(rows["rq"].min() - pd.offsets.MonthEnd(), rows["rq"].max(), freq="ME")
    snapshots = people[["khh"]].merge(pd.DataFrame({"rq": ends}), how="cross")
    tables = {
        "khjbzl": people,
        "wtsbk": orders.assign(wtlb="买入", cjsl=100),
        "khqsfy": orders.assign(yj=rows["amount"]),
        "zjbd": pd.concat(
            [
                cash.assign(zymc="银行转存", fsje=rows["amount"]),
                cash.assign(zymc="证券买入", fsje=-rows["amount"]),
            ]
        ),
        "khzj": snapshots.assign(zjye=0),
        "tgk": snapshots.assign(zxsz=10_000),
    }
    folder.mkdir()
    for name, table in tables.items():
        table.to_parquet(folder / f"{name}.parquet", index=False)


def sources(
    data: Path | None, seeds: list[int], only: list[str], scratch: Path
) -> Iterator[tuple[str, Path]]:
    for file in sorted(data.glob("purchases/*.csv.gz")) if data else []:
        if (name := file.name.partition(".")[0]) in (only or [name]):
            purchases = pd.read_csv(file, dtype={"khh": str}, parse_dates=["rq"]).round({"amount": 2})
            write_ledger(purchases[purchases["amount"] > 0], scratch / name)
            yield name, scratch / name
    if data and "berka" in (only or ["berka"]):
        yield "berka", data / "berka"
    for seed in seeds if "simulated" in (only or ["simulated"]) else []:
        simulate_branch(scratch / str(seed), customers=9_800, months=18, seed=seed, parquet=True)
        yield f"simulated {seed}", scratch / str(seed)


def buy_till_you_die(
    fees: pd.DataFrame, end: pd.Timestamp, numbers: pd.Series
) -> tuple[np.ndarray, np.ndarray]:
    """BG/NBD's days of trading in the next quarter, and with Gamma-Gamma their revenue."""
    past = fees[fees["rq"] <= end]
    own = summary_data_from_transaction_data(past, "khh", "rq", observation_period_end=end, freq_multiplier=7)
    days = own["frequency"] + 1
    spend = (past.groupby("khh")["yj"].sum() / days).clip(lower=0.01)
    timing = own["frequency"], own["recency"], own["T"]
    expected = pd.Series(np.nan, own.index)
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        for penalty in (0, 0.001, 0.01, 0.1):  # the least with which it converges
            with contextlib.suppress(ConvergenceError):
                expected = BetaGeoFitter(penalty).fit(*timing).predict(13, *timing)
                break
        with contextlib.suppress(ConvergenceError):  # or each customer's own mean stands
            spend = GammaGammaFitter().fit(days, spend).conditional_expected_average_profit(days, spend)
    expected = expected.where(np.isfinite(expected))
    return expected.reindex(numbers).fillna(0).to_numpy(), (expected * spend).reindex(numbers).fillna(
        0
    ).to_numpy()


def at_origin(report: Report, months: Months, numbers: pd.Series, fees: pd.DataFrame) -> pd.DataFrame:
    """A row for each customer: what the stored run and the peers said, and what happened."""
    run, customers = report.run, report.store.customers(report.run)
    now, at = months.periods.index(run.period), positions(customers["khh"], numbers)
    assert run.month.calls and run.month.calls.backtest and (at >= 0).all()
    own = months.take(at)
    # The first release counted any loss, the market's too, on opening assets and what was brought in.
    as_released = customers.drop(columns="capital").assign(excess=customers["ndyk"])

    def warned(figures: pd.DataFrame) -> pd.Series:
        cases = rules.warnings(figures, CallSettings(), run.years, 91 / DAYS_A_YEAR).values()
        return np.any([applies for applies, _ in cases], axis=0) & ~(customers["mdr"] | customers["closed"])

    trading, revenue = buy_till_you_die(fees, pd.Timestamp(months.ends[now], unit="D"), customers["khh"])
    paid = total(own.revenue, now + QUARTER, QUARTER)
    table = customers[["leave_risk", "next_revenue"]].assign(
        period=run.period,
        method=run.month.calls.backtest.risk_method,
        usual=QUARTER * own.usual(now),
        left=own.left(now),
        paid=paid,
        recency=own.idle_days(now),
        rules=warned(customers),
        released=warned(as_released),
        bg_nbd=-trading,
        gamma_gamma=revenue,
        last_quarter=total(own.revenue, now, QUARTER),
        # As stored: by now the report leaves out those who went on to close their accounts.
        list=call_list(customers["call_reason"]),
        stake=customers["call_stake"],
        grown=4 * paid - customers["jjgx"] / run.years,
    )
    return table[own.present(now)]


def measure(source: Path, home: Path) -> dict[str, object]:
    fees = pd.concat(pd.read_parquet(file, columns=["rq", "khh", "yj"]) for file in source.glob("khqsfy*"))
    fees = fees.astype({"rq": "datetime64[ns]", "khh": str, "yj": float})
    dates = pd.concat(pd.read_parquet(file, columns=["rq"]) for file in source.glob("zjbd*"))["rq"]
    periods = pd.period_range(dates.min(), dates.max(), freq="M")[LEAST_MONTHS - 1 :][-ORIGINS - QUARTER :]
    *reports, last = (antseg.run(source, home, period=str(period)) for period in periods)
    history = last.store.history(last.run)
    assert history
    months, numbers = read_months(history, last.store.customers(last.run), len(history.months))
    assert months
    return scores(
        [at_origin(report, months, numbers, fees) for report in reports[: 1 - QUARTER] if report.backtest]
    )


def caught(tables: list[pd.DataFrame], rival: str) -> str:
    """The usual quarter's revenue of those who left, on lists of one length, and their number."""
    lists: dict[str, list[pd.DataFrame]] = {"antseg": [], rival: [], "hindsight": []}
    for table in tables:
        leaving = table[table["list"] == "leaving"]
        length = min(len(leaving), table[rival].sum())
        lists["antseg"].append(leaving.nlargest(length, "stake"))
        lists[rival].append(table[table[rival]].nlargest(length, "usual"))
        lists["hindsight"].append(table[table["left"]].nlargest(length, "usual"))
    left = {name: pd.concat(own).query("left")["usual"] for name, own in lists.items()}
    catches = (f"{name} {usual.sum():,.0f} ({len(usual)})" for name, usual in left.items())
    return f"of {sum(map(len, lists[rival]))}: {', '.join(catches)}"


def scores(tables: list[pd.DataFrame]) -> dict[str, object]:
    figures: dict[str, object] = {"origins": len(tables)}
    figures["the model won"] = sum(table["method"].iloc[0] == "model" for table in tables)
    valuable = [table[table["usual"] >= table["usual"].quantile(0.8)] for table in tables]
    for method in ("leave_risk", "recency", "rules", "released", "bg_nbd"):
        figures[f"AUC, {method}"] = round(np.mean([roc_auc_score(t["left"], t[method]) for t in valuable]), 3)
    whole = pd.concat(tables)
    for method in ("next_revenue", "last_quarter", "gamma_gamma"):
        figures[f"error, {method}"] = round(float((whole[method] - whole["paid"]).abs().mean()), 1)
    figures["expected / paid"] = round(whole["next_revenue"].sum() / whole["paid"].sum(), 2)

    figures |= {f"caught, against {rival}": caught(tables, rival) for rival in ("released", "rules")}

    fifths = whole.groupby(pd.qcut(whole["leave_risk"].rank(method="first"), 5), observed=True)
    gaps = 100 * (fifths["leave_risk"].mean() - fifths["left"].mean())
    figures["expected - left, by fifth"] = " ".join(
        f"{gap:+.1f}" for gap in gaps[fifths.size() >= ENOUGH_CASES]
    )
    upgrades = whole[whole["list"] == "upgrade"]
    figures["upgrades: listed, expected, grown"] = (
        f"{len(upgrades)}, {upgrades['stake'].sum():,.0f}, {upgrades['grown'].sum():,.0f}"
    )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", nargs="+", default=[], help="A purchase file's name, berka or simulated.")
    parser.add_argument("--seeds", nargs="+", type=int, default=[201, 202, 203])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, source in sources(options.data, options.seeds, options.only, Path(scratch)):
            figures = measure(source, Path(scratch) / f"home {name}")
            print(name, *(f"  {key}: {value}" for key, value in figures.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
