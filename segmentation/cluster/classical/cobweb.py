"""COBWEB (Fisher): a tree of concepts, grown one categorical row at a time by category utility."""

from dataclasses import KW_ONLY, dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from segmentation.cluster.classical.items import CategoricalClusterer
from segmentation.cluster.parameters import check_count, check_n_clusters


@dataclass(eq=False)
class Concept:
    counts: np.ndarray  # how many of its rows have each attribute-value pair
    rows: list[int]
    children: list[Concept] = field(default_factory=list)

    @property
    def guesses(self) -> float:
        """How many of its rows' values would be guessed right by someone who knew only the concept."""
        return float(self.counts @ self.counts) / len(self.rows)


def category_utility(guesses: float, count: int, parent: Concept) -> float:
    """What `count` concepts, with these guesses in all, add to their parent's: for each row and concept."""
    return (guesses - parent.guesses) / len(parent.rows) / count


@dataclass(eq=False, repr=False)
class COBWEB(CategoricalClusterer):
    """X holds category codes, NaN where missing. The clusters are the concepts below the root.

    At each level a row joins the best concept, starts a new one, merges the best two or splits the best,
    whichever gives the highest category utility.

    Parameters
    ----------
    n_clusters : int or None, default=None
        If given, concepts are opened, the most informative first, until there are at least this many.
    n_init : int, default=3
        How many shuffles are tried, since the tree depends on the order of the rows.
    random_state : int or None, default=None
        An integer gives the same result on every run.

    Attributes
    ----------
    tree_ : the root
    utility_ : the clusters' category utility
    """

    n_clusters: int | None = None
    _: KW_ONLY
    n_init: int = 3
    random_state: int | None = None

    def fit(self, X: ArrayLike, y: None = None) -> COBWEB:
        items = self._items(X)
        check_n_clusters(self.n_clusters or 1, len(items))
        check_count(self.n_init, "n_init")
        rng = check_random_state(self.random_state)
        trees = [grow(items, rng.permutation(len(items))) for _ in range(self.n_init)]
        cuts = [_cut(tree, self.n_clusters or 2) for tree in trees]
        utilities = [category_utility(sum(c.guesses for c in cut), len(cut), trees[0]) for cut in cuts]
        best = int(np.argmax(utilities))
        self.tree_, self.utility_ = trees[best], utilities[best]
        self.labels_ = np.empty(len(items), dtype=int)
        for label, concept in enumerate(cuts[best]):
            self.labels_[concept.rows] = label
        return self


def grow(items: np.ndarray, order: np.ndarray) -> Concept:
    first, *rest = order.tolist()
    root = Concept(items[first], [first])
    for row in rest:
        concept: Concept | None = root
        while concept:
            concept = _sort_into(concept, Concept(items[row], [row]))
    return root


def _sort_into(concept: Concept, new: Concept) -> Concept | None:
    """Count the new row in this concept, and return the child that it goes on to, if any."""
    if not concept.children and not np.array_equal(concept.counts, new.counts * len(concept.rows)):
        concept.children = [Concept(concept.counts, concept.rows.copy())]
    concept.counts = concept.counts + new.counts
    concept.rows += new.rows
    while children := concept.children:
        total, gains = _weigh(children, new)
        *_, best = ranked = np.argsort(gains)[-2:]
        host, count = children[best], len(children)
        options = {"new": category_utility(total + new.guesses, count + 1, concept)}
        if count > 1:  # one child would only repeat its parent
            options["join"] = category_utility(total + gains[best], count, concept)
        if count > 2:
            pair = [children[place] for place in ranked]
            union = Concept(pair[0].counts + pair[1].counts, pair[0].rows + pair[1].rows, pair)
            others = total - pair[0].guesses - pair[1].guesses
            options["merge"] = category_utility(others + _guesses_with(union, new), count - 1, concept)
        opened = [child for child in children if child is not host] + host.children
        if host.children:
            total, gains = _weigh(opened, new)
            options["split"] = category_utility(total + gains.max(), len(opened), concept)

        match max(options, key=options.__getitem__):
            case "join":
                return host
            case "new":
                children.append(new)
                return None
            case "merge":
                concept.children = [child for child in children if child not in pair] + [union]
                return union
            case "split":
                concept.children = opened
    return None


def _weigh(concepts: list[Concept], new: Concept) -> tuple[float, np.ndarray]:
    """The concepts' guesses in all, and what each would gain by taking the new row."""
    guesses = np.array([concept.guesses for concept in concepts])
    return guesses.sum(), np.array([_guesses_with(concept, new) for concept in concepts]) - guesses


def _guesses_with(concept: Concept, new: Concept) -> float:
    counts = concept.counts + new.counts
    return float(counts @ counts) / (len(concept.rows) + 1)


def _cut(root: Concept, count: int) -> list[Concept]:
    cut = [root]
    while len(cut) < count and (closed := [concept for concept in cut if concept.children]):
        best = max(closed, key=lambda concept: sum(c.guesses for c in concept.children) - concept.guesses)
        cut = [concept for concept in cut if concept is not best] + best.children
    return cut
