import numpy as np


def blobs(k, size=100, width=3, seed=0, gap=8.0):
    """k normal clouds of unit spread whose centres are at least `gap` apart, and each row's cloud."""
    random = np.random.default_rng(seed)
    side = int(np.ceil(k ** (1 / width))) + 1
    corners = np.column_stack(np.unravel_index(random.choice(side**width, k, replace=False), (side,) * width))
    truth = np.repeat(np.arange(k), size)
    return gap * corners[truth] + random.normal(size=(len(truth), width)), truth


def squares(X, labels, weights=None):
    """The weighted sum of squares about the clusters' means, in plain numpy."""
    weights = np.ones(len(X)) if weights is None else weights
    parts = [(X[labels == label], weights[labels == label]) for label in np.unique(labels)]
    return sum(w @ ((x - np.average(x, axis=0, weights=w)) ** 2).sum(axis=1) for x, w in parts)
