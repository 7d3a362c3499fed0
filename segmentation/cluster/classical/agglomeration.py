"""Merging the closest two clusters again and again, which the flexible linkages, CURE and ROCK share."""

import numpy as np


class Agglomeration:
    """Clusters named by one of their members, and the cost of merging each pair. Infinity forbids it."""

    def __init__(self, costs: np.ndarray) -> None:
        self.costs = np.array(costs, dtype=float)
        np.fill_diagonal(self.costs, np.inf)
        self.sizes = np.ones(len(costs))
        self.owner = np.arange(len(costs))  # each member's cluster, or -1 once discarded
        self.alive = np.ones(len(costs), dtype=bool)
        self.count = len(costs)
        self._floor = self.costs.min(axis=1)  # never above a row's least cost; made exact only when needed

    def closest(self) -> tuple[int, int, float]:
        """The cheapest pair and its cost, which is infinite when no merge is allowed."""
        while True:
            first = int(self._floor.argmin())
            second = int(self.costs[first].argmin())
            cost = float(self.costs[first, second])
            if cost <= self._floor[first]:
                return first, second, cost
            self._floor[first] = cost

    def merge(self, first: int, second: int, costs: np.ndarray) -> None:
        """`first` absorbs `second`, and `costs` are those from their union to every cluster."""
        self.sizes[first] += self.sizes[second]
        self.owner[self.owner == second] = first
        self.discard(second)
        costs = np.where(self.alive, costs, np.inf)
        costs[first] = np.inf
        self.costs[first] = self.costs[:, first] = costs
        np.minimum(self._floor, costs, out=self._floor)
        self._floor[first] = costs.min()

    def discard(self, cluster: int) -> None:
        self.owner[self.owner == cluster] = -1
        self.costs[cluster] = self.costs[:, cluster] = self._floor[cluster] = np.inf
        self.alive[cluster] = False
        self.count -= 1

    def discard_small(self, size: float, keep: int) -> None:
        """Drop clusters under `size` as outliers, the smallest first, while more than `keep` are left."""
        for cluster in np.argsort(self.sizes, kind="stable"):
            if self.alive[cluster] and self.sizes[cluster] < size and self.count > keep:
                self.discard(int(cluster))

    def labels(self) -> np.ndarray:
        """0 to count - 1, or -1 for the members of discarded clusters."""
        return np.where(self.owner >= 0, np.cumsum(self.alive)[self.owner] - 1, -1)
