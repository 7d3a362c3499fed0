"""Like against like: a branch against its mix of segments, and a customer's rate against their peers'."""

import numpy as np
import pandas as pd

from segmentation.describe.profiles import ratio, totals

CHANCE = 2  # standard errors
TURNOVER_BANDS = (0, 1e4, 1e5, 1e6, 1e7)  # the least of each, in a month
FEWEST_PEERS = 10
FAR = 1.5  # times the peers' rate, or that many times less


def against_mix(groups: np.ndarray, segment: np.ndarray, commission: np.ndarray, size: int) -> pd.DataFrame:
    """For the groups 0 to size - 1: what they would be paid if each account paid its segment's mean.

    Accounts drawn at random from the same segments would mostly give a `gap` smaller than `chance`.
    """
    accounts = np.bincount(segment)
    count = accounts.clip(1)
    mean = (np.bincount(segment, commission) / count)[segment]
    variance = (np.bincount(segment, (commission - mean) ** 2) / (count - 1).clip(1))[segment]
    # Each group is a part of those whose mean it is held against, and a large part cannot stray far from it.
    cell = groups * np.count_nonzero(accounts) + ((accounts > 0).cumsum() - 1)[segment]
    others = 1 - np.bincount(cell)[cell] / count[segment]
    paid, expected = totals(groups, commission, size), np.bincount(groups, mean, size).round(2)
    chance = CHANCE * np.sqrt(np.bincount(groups, variance * others, size))
    table = {"commission": paid, "expected": expected, "gap": paid - expected, "chance": chance}
    return pd.DataFrame(table).round(2) + 0.0


def peer_rates(traders: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`traders` have a segment, a commission and a turnover above zero. Peers share a segment and a band.

    Returns a row for each segment and band, and the traders who are FAR from their peers' median rate,
    with `difference`, which is what they paid beyond it.
    """
    rate = traders["commission"] / traders["turnover"]
    band = np.searchsorted(TURNOVER_BANDS, traders["turnover"], "right") - 1
    peers = rate.groupby(traders["segment"].to_numpy() * len(TURNOVER_BANDS) + band)
    cells = peers.agg(customers="size", median_rate="median")
    cell = peers.ngroup().to_numpy()
    usual = cells["median_rate"].where(cells["customers"] >= FEWEST_PEERS).to_numpy()[cell]
    times = ratio(rate, usual)
    more, less = times >= FAR, times <= 1 / FAR

    segments, bands = np.divmod(cells.index, len(TURNOVER_BANDS))
    cells = cells.assign(
        turnover=totals(cell, traders["turnover"], len(cells)),
        commission=totals(cell, traders["commission"], len(cells)),
        pay_more=np.bincount(cell[more], minlength=len(cells)),
        pay_less=np.bincount(cell[less], minlength=len(cells)),
    ).set_axis(
        pd.MultiIndex.from_arrays([segments, np.take(TURNOVER_BANDS, bands)], names=["segment", "band"])
    )
    far = traders[more | less].assign(rate=rate[more | less], peer_rate=usual[more | less])
    return cells, far.assign(difference=(far["commission"] - far["peer_rate"] * far["turnover"]).round(2))
