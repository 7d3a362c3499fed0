import numpy as np


def blobs(k, size=100, width=3, seed=0, gap=8.0):
    """k normal clouds of unit spread whose centres are at least `gap` apart, and each row's cloud."""
    random = np.random.default_rng(seed)
    side = int(np.ceil(k ** (1 / width))) + 1
    corners = np.column_stack(np.unravel_index(random.choice(side**width, k, replace=False), (side,) * width))
    truth = np.repeat(np.arange(k), size)
    return gap * corners[truth] + random.normal(size=(len(truth), width)), truth
