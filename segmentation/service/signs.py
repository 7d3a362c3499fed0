"""What the forecast reads from a customer's last twelve months. A move of the whole market is no sign."""

from dataclasses import dataclass

import numpy as np

from segmentation.service.months import QUARTER, YEAR, Months, last, share, total


@dataclass(frozen=True)
class Sign:
    features: list[np.ndarray]  # for the regressions
    figure: np.ndarray  # for people, in the words of its entry in REASONS
    telling: np.ndarray  # whether the figure is worth saying


def signs(months: Months, now: int) -> dict[str, Sign]:
    """By key of REASONS."""
    return _of_trading(months, now) | _of_money(months, now)


def matrix(found: dict[str, Sign]) -> np.ndarray:
    return np.array([values for sign in found.values() for values in sign.features], np.float32).T


def _of_trading(months: Months, now: int) -> dict[str, Sign]:
    seen, usual, idle = months.seen(now), months.usual(now), months.idle_days(now)
    days = total(months.active_days, now, YEAR)
    rate = days / seen
    missed = idle / 31 * days / (seen - idle / 31 + 1)  # days of trading, at their earlier rate
    active = (months.active_days[last(now, YEAR)] > 0).sum(axis=0, dtype=np.float32)
    lump = share(months.revenue[last(now, YEAR)].max(axis=0), usual * seen).clip(0, 1)

    def fall(span: int, worth_saying: float) -> Sign:
        pace = share(total(months.revenue, now, span).clip(0) / months.seen(now, span), usual)
        level, recent = np.log(pace + 0.25), total(months.active_days, now, span) / months.seen(now, span)
        # The same fall says more of somebody who trades often.
        features = [level, level * (1 - np.exp(-rate * span / QUARTER)), np.log(recent + 0.25)]
        slump = min(months.market(now, last(now, span)), 1)
        return Sign(features, 1 - pace, (usual > 0) & (pace <= (1 - worth_saying) * slump))

    def lately(kept: float) -> np.ndarray:
        """Days of trading a month, with each month counting for `kept` of the next."""
        year = months.active_days[last(now, YEAR)]
        weights = (1 - kept) * kept ** np.arange(len(year), dtype=np.float32)[::-1, None]
        return np.asarray(np.log((weights * year).sum(axis=0) + 0.03))

    quarter, half = fall(QUARTER, 0.25), fall(2 * QUARTER, 0.25)
    return {
        "silent": Sign([np.log1p(idle / 10), np.log1p(missed), lately(0.5)], idle, (idle >= 21) & (days > 0)),
        "slow_month": fall(1, 0.5),
        "slow_quarter": Sign(quarter.features + half.features, quarter.figure, quarter.telling),
        "irregular": Sign(
            [np.log(rate + 0.05), np.exp(-QUARTER * rate), (active + 0.5) / (seen + 1), lately(0.85)],
            active / seen,
            (active > 0) & (active <= 0.6 * seen),
        ),
        "one_burst": Sign([lump], lump, (lump >= 0.4) & (seen > QUARTER)),
        "newcomer": Sign([(months.opened > 0) / seen], seen, (months.opened > 0) & (seen <= 2 * QUARTER)),
        "pays": Sign([np.log1p(usual), usual <= 0], usual, np.zeros(len(usual), bool)),
    }


def _of_money(months: Months, now: int) -> dict[str, Sign]:
    seen, assets, year = months.seen(now), months.assets[now].clip(0), last(now, YEAR)
    flows = months.paid_in[year] - months.paid_out[year]
    out_month, out_quarter = (months.outflow(now, span).clip(0, 1) for span in (1, QUARTER))
    in_month, in_quarter = (share(-months.gone(now, span), assets).clip(0, 1) for span in (1, QUARTER))
    stopped = months.revenue[now] < months.usual(now) / 3
    swing = share(np.abs(flows).sum(axis=0) / seen, assets).clip(0, 3)
    spending = share(total(months.paid_out, now, YEAR) / seen, assets).clip(0, 3)
    lost = -total(months.beyond_market, now, YEAR)
    loss = share(lost, months.assets[year].max(axis=0) + lost.clip(0) / 2).clip(0, 1)
    return {
        "withdrawing": Sign(
            [np.sqrt(out_month), np.sqrt(out_quarter), np.sqrt(out_month) * stopped, assets <= 0],
            out_quarter,
            out_quarter >= 0.05,
        ),
        "fresh_money": Sign([np.sqrt(in_month), in_quarter], in_quarter, in_quarter >= 0.25),
        "restless": Sign([np.log(swing + 0.03), np.log(spending + 0.03)], swing, swing >= 0.15),
        "trailing": Sign([loss], lost, loss >= 0.1),
        "holds": Sign([np.log1p(assets)], assets, np.zeros(len(assets), bool)),
    }
