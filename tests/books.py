"""Small simulated khxfzl tables for tests."""

import numpy as np
import pandas as pd

# Customers, then typical assets, trades, commission, transfers, net deposit rate and return.
KINDS = {
    "key": (30, 2_700_000, 800, 29_000, 38, 0.002, 0.07),
    "at_risk": (60, 1_800_000, 700, 8_000, 25, -0.001, -0.06),
    "saver": (100, 250_000, 28, 1_300, 4, 0.04, -0.014),
    "retail": (1600, 13_000, 87, 140, 10, 0.04, -0.035),
    "inactive": (210, 1_100, 0.1, 0.5, 0.05, 0, 0.002),
}


def book(seed=0, spread=0.3):
    """A ready khxfzl of five clear kinds of customer, named in the extra column `kind`."""
    random = np.random.default_rng(seed)
    kind = np.repeat(list(KINDS), [values[0] for values in KINDS.values()])
    typical = np.array([KINDS[name][1:] for name in kind])
    assets, trades, commission, transfers, flow, gain = (
        typical * random.lognormal(0, spread, typical.shape)
    ).T
    rows = np.arange(len(kind))
    frame = pd.DataFrame(
        {
            "khh": [f"{row + 1:06}" for row in rows],
            "zczz1": assets,
            "jycs": random.poisson(trades),
            "jjgx": commission,
            "cqcs": random.poisson(transfers),
            "cqce": assets * flow,
            "ndyk": assets * gain,
            "khzl": np.where(rows % 10, "个人", "机构"),
            "jyfs": np.where(rows % 3, "网上", "电话"),
            "khxm": [f"客户{row:04}" for row in rows],
            "yyb": np.where(rows % 2, "东区", "西区"),
            "khjl": [f"M{row % 4}" for row in rows],
            "mdr": 0,
            "kind": kind,
        }
    ).round(2)
    return frame.assign(zczz2=(frame["zczz1"] + frame["cqce"] + frame["ndyk"]).round(2))


def after_a_fall(frame):
    """The same book, had everything that those who trade hold lost a quarter on the last day."""
    loss = (frame["zczz2"] * (frame["jycs"] > 0) / 4).round(2)
    return frame.assign(zczz2=frame["zczz2"] - loss, ndyk=frame["ndyk"] - loss)


def customers(**columns):
    """Segmented customers with the given columns, and harmless values in the rest."""
    size = max(len(values) for values in columns.values() if isinstance(values, list))
    defaults = dict.fromkeys(("zczz1", "zczz2", "jjgx", "cqce", "ndyk", "zqce"), 0.0)
    defaults |= {"jycs": 0, "cqcs": 0, "segment": 1, "runner_up": 1, "clarity": 1.0}
    defaults |= {"unusual": False, "mdr": False, "closed": False, "khh": [f"{row:03}" for row in range(size)]}
    return pd.DataFrame(defaults | columns)
