"""IGKA: a genetic algorithm whose genes are cluster centres, with k-means steps in every generation."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from segmentation.cluster.base import Clusterer
from segmentation.cluster.kernels.centres import partition, polish, squared_distances
from segmentation.cluster.kernels.compiled import kernel
from segmentation.cluster.kernels.condense import condense, sample
from segmentation.cluster.kernels.randomness import RandomState, seed_of
from segmentation.cluster.kernels.rows import Objects
from segmentation.cluster.papers.heaps import MAX_OBJECTS, SAMPLE_SIZE
from segmentation.cluster.parameters import check_count, check_n_clusters, check_number


@dataclass(eq=False, repr=False)
class IGKA(Clusterer):
    """The improved genetic k-means algorithm. The thesis gives the population, rates and generations.

    Parameters
    ----------
    n_clusters : int, default=5
        The number of genes. Fewer clusters result only if there are fewer distinct rows.
    population : int, default=20
        How many individuals a generation has (Psize).
    crossover : float, default=0.9
        The probability that two neighbours mate (Pc).
    mutation : float, default=0.01
        The probability that a coordinate is redrawn (Pm).
    n_generations : int, default=100
        The most generations that are bred (T).
    kmeans_steps : int, default=3
        For each individual in each generation. The thesis says both one, and until it settles.
    patience : int, default=50
        Evolution stops after this many generations without a better individual.
    max_objects : int, default=1000
        A larger table is condensed for the evolution, and the winner is polished on every row.
    random_state : int, RandomState or None, default=None
        An integer gives the same result on every run.

    Attributes
    ----------
    labels_, cluster_centers_, n_clusters_, inertia_ : as in CombinedClustering
    n_objects_ : how many objects the evolution ran on
    history_ : the objects' least sum of squares in each generation
    """

    n_clusters: int = 5
    _: KW_ONLY
    population: int = 20
    crossover: float = 0.9
    mutation: float = 0.01
    n_generations: int = 100
    kmeans_steps: int = 3
    patience: int = 50
    max_objects: int = 1_000
    random_state: RandomState = None

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        rows, seed = self._read(X, sample_weight), seed_of(self.random_state)
        k = check_count(self.n_clusters, "n_clusters", 1, 1_000)
        check_n_clusters(k, len(rows.points))
        size = check_count(self.max_objects, "max_objects", k, MAX_OBJECTS)
        objects = condense(sample(rows, SAMPLE_SIZE, seed), size)
        self.n_objects_ = len(objects.points)
        centres = polish(rows, self._evolve(objects, min(k, self.n_objects_), np.random.default_rng(seed)))
        self.cluster_centers_, self.labels_, self.inertia_ = partition(rows.points, rows.weights, centres)
        self.n_clusters_ = len(centres)
        return self

    def _evolve(self, objects: Objects, k: int, rng: np.random.Generator) -> np.ndarray:
        size = check_count(self.population, "population", 2, 1_000)
        crossover, mutation = (
            check_number(self.crossover, "crossover", 0, 1),
            check_number(self.mutation, "mutation", 0, 1),
        )
        patience = check_count(self.patience, "patience")
        steps = check_count(self.kmeans_steps, "kmeans_steps", 1, 1_000)
        points, weights = objects
        columns, low, high = np.ascontiguousarray(points.T), points.min(axis=0), points.max(axis=0)
        population = np.array([points[rng.choice(len(points), k, replace=False)] for _ in range(size)])
        costs = kmeans_step(population, columns, weights)
        # Fitness 1 / (1 + J) is flat when J is small, so J is counted in units that make it large.
        unit = costs.min() / len(points) or 1.0
        history = [costs.min()]
        for _ in range(check_count(self.n_generations, "n_generations")):
            elite = population[costs.argmin()].copy()
            population = select(population, costs / unit, rng)
            cross(population, crossover, rng)
            mutate(population, mutation, low, high, rng)
            for _ in range(steps):
                costs = kmeans_step(population, columns, weights)
            worst = costs.argmax()
            population[worst], costs[worst] = elite, history[-1]
            history.append(costs.min())
            if len(history) > patience and history[-1] == history[-1 - patience]:
                break
        self.history_ = np.array(history)
        return population[costs.argmin()]


def select(population: np.ndarray, costs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Roulette on the fitness 1 / (1 + J). A population is (individuals, k, d)."""
    fitness = 1 / (1 + costs)
    return population[rng.choice(len(population), len(population), p=fitness / fitness.sum())]


def cross(population: np.ndarray, rate: float, rng: np.random.Generator) -> None:
    """Neighbours mate: their genes are matched, and blended from a random position on."""
    for first, second in zip(population[::2], population[1::2], strict=False):
        if rng.random() < rate:
            match_genes(first, second)
            position = rng.integers(len(first))
            shift = rng.random() * (second[position:] - first[position:])
            first[position:] += shift
            second[position:] -= shift


def mutate(
    population: np.ndarray, rate: float, low: np.ndarray, high: np.ndarray, rng: np.random.Generator
) -> None:
    """Uniform mutation: each coordinate of each gene may be redrawn evenly from its column's range."""
    struck = rng.random(population.shape) < rate
    columns = struck.nonzero()[2]
    population[struck] = rng.uniform(low[columns], high[columns])


def match_genes(first: np.ndarray, second: np.ndarray) -> None:
    """Reorder `second`: each gene of `first` in turn takes the nearest one that is left."""
    gaps, order = cdist(first, second), []
    for row in gaps:
        order.append(row.argmin())
        gaps[:, order[-1]] = np.inf
    second[:] = second[order]


@kernel
def kmeans_step(population: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Move every gene to the mean of its objects, and return each individual's sum of squares about them.

    `columns` is (d, n). A gene without objects moves to the object that costs most.
    """
    (width, count), k = columns.shape, population.shape[1]
    costs, masses = np.empty(len(population)), np.empty(k)
    labels, least, squares = np.empty(count, np.int64), np.empty(count), np.empty(count)
    sums = np.empty(k)
    for individual in range(len(population)):
        centres = population[individual]
        for gene in range(k):
            squared_distances(columns, count, centres[gene], squares)
            masses[gene] = 0.0
            for i in range(count):
                square, best, label = squares[i], least[i], labels[i]
                closer = (gene == 0) | (square < best)
                least[i], labels[i] = square if closer else best, gene if closer else label
        for i in range(count):
            masses[labels[i]] += weights[i]
        cost = 0.0
        for c in range(width):
            for gene in range(k):
                sums[gene] = 0.0
            for i in range(count):
                sums[labels[i]] += weights[i] * columns[c, i]
            for gene in range(k):
                centres[gene, c] = sums[gene] / masses[gene]
            for i in range(count):
                cost += weights[i] * (columns[c, i] - centres[labels[i], c]) ** 2
        costs[individual] = cost
        for gene in range(k):
            if masses[gene] == 0:
                dearest = 0
                for i in range(count):
                    if weights[i] * least[i] > weights[dearest] * least[dearest]:
                        dearest = i
                least[dearest] = 0.0
                for c in range(width):
                    centres[gene, c] = columns[c, dearest]
    return costs
