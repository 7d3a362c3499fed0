"""A table's own 合计 rows and counts, against the rows that were read."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from etl.files import cells
from etl.files.remarks import Remark, stated_count

MAX_SPLIT = 6  # rows over which one total may be split, by currency for example


class Tally:
    """The sums and the count so far, noted at each total row and at each end of a sheet.

    A total agrees if it is the sum since any of those stops. That allows for totals by page or by group,
    running totals, and a grand total over several sheets, without reading their labels.
    """

    def __init__(self, positions: Sequence[int], mark: cells.DecimalMark) -> None:
        self.positions, self.mark = positions, mark
        self._so_far = np.zeros(len(positions) + 1)  # the count comes last
        self._stops = [self._so_far]
        self._claims: list[tuple[int, Remark]] = []  # each with its stop
        self._unreadable: set[int] = set()

    def add(
        self, rows: NDArray[np.int64], columns: Sequence[pa.Array], remarks: Sequence[Remark], judged: bool
    ) -> None:
        """Data rows, and the remarks that stand among them. Only those of the `judged` sheet are checked."""
        values = np.zeros((len(rows) + 1, len(self._so_far)))
        values[1:, -1] = 1
        for at, column in enumerate(columns):
            amounts, bad = cells.parse_amounts(column, self.mark)
            values[1:, at] = np.nan_to_num(amounts)
            if bad.any():  # such a cell is reported by itself
                self._unreadable.add(at)
        running = self._so_far + values.cumsum(axis=0)
        for remark in remarks:
            if remark.is_total or stated_count(remark.text) is not None:
                self._stops.append(running[np.searchsorted(rows, remark.row)].copy())
                if judged and "折" not in remark.text:  # converted into another currency
                    self._claims.append((len(self._stops) - 1, remark))
        self._so_far = running[-1]

    def end_sheet(self) -> None:
        self._stops.append(self._so_far)

    def verdicts(self) -> Iterator[tuple[int | None, tuple[Remark, float] | None]]:
        """For each position with totals, and None for counts: the first that disagrees, and the true sum."""
        stops = np.array(self._stops)
        for at, position in enumerate([*self.positions, None]):
            stated = self._stated(position)
            if at not in self._unreadable and not np.isnan(stated[0]).all():
                yield position, self._first_wrong(*stated, stops[:, at], stops[:, -1])

    def _stated(self, position: int | None) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Each claim's figure, NaN if it gives none, and the decimals that it shows."""
        if position is None:
            counts = [stated_count(remark.text) for _, remark in self._claims]
            return np.array(counts, float), np.zeros(len(counts), np.int64)
        texts = [remark.cells.get(position, "") if remark.is_total else "" for _, remark in self._claims]
        point = "," if self.mark == "comma" else "."
        decimals = [sum(map(str.isdigit, text.partition(point)[2])) for text in texts]
        return cells.parse_amounts(pa.array(texts, pa.string()), self.mark)[0], np.array(decimals)

    def _first_wrong(
        self, stated: NDArray[np.float64], decimals: NDArray[np.int64], sums: np.ndarray, counts: np.ndarray
    ) -> tuple[Remark, float] | None:
        for at, (stop, remark) in enumerate(self._claims):
            if np.isnan(stated[at]):
                continue
            # The total is rounded as it is shown, and may be the sum of rows that are shown rounded.
            slack = 0.5 * 10.0 ** -decimals[at] + 1e-11 * abs(sums[stop]) + 1e-9
            slack += 0.01 * math.sqrt(counts[stop]) if decimals[at] else 0
            if min(abs(sums[stop] - sums[since] - stated[at]) for since in (0, stop - 1)) <= slack:
                continue
            spans = np.append(sums[stop] - sums[:stop], sums[-1])
            if not counts[self._claims[0][0]]:  # its totals stand above their rows
                spans = np.append(spans, sums[stop:] - sums[stop])
            if not any(
                np.abs(spans - figure).min() <= slack for figure in self._readings(at, stated, counts)
            ):
                return remark, spans[np.abs(spans - stated[at]).argmin()]
        return None

    def _readings(self, at: int, stated: NDArray[np.float64], counts: np.ndarray) -> Iterator[float]:
        """A claim's figure, and what it makes with the totals next to it: 人民币合计 and 美元合计."""
        near = range(max(at - MAX_SPLIT, 0), min(at + MAX_SPLIT, len(stated)))
        group = [n for n in near if counts[self._claims[n][0]] == counts[self._claims[at][0]]]
        for first in range(group[0], at + 1):
            for last in range(at, group[-1] + 1):
                yield np.nansum(stated[first : last + 1])
                if last == first + 1:  # 收入合计 and 支出合计
                    yield stated[first] - stated[last]
