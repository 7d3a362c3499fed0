"""Tables that the tests and the benchmark share."""

import numpy as np

# Table 5-1 of the IGKA thesis: the first nine points are one class.
TWENTY_POINTS = np.column_stack(
    [
        [1, 1.5, 1.5, 2, 1.5, 2, 1, 2, 1, 8, 7, 8, 9, 9, 7, 8, 9.5, 9, 9.5, 8],
        [2, 0.5, 1, 1.5, 2, 0.5, 1, 2.5, 2.5, 7, 8, 8, 8, 6, 7, 9, 7, 7, 8, 6],
    ]
)


def separated_blobs(count, k, width, seed, even=True):
    """Normal clouds of deviation 1 whose centres are at least 7 + sqrt(width) apart, and their labels."""
    rng = np.random.default_rng(seed)
    centres, box = np.empty((0, width)), 10.0
    while len(centres) < k:
        centre = rng.uniform(0, box, width)
        if (np.linalg.norm(centres - centre, axis=1) >= 7 + width**0.5).all():
            centres = np.vstack([centres, centre])
        box *= 1.01
    shares = np.ones(k) if even else np.linspace(1, 5, k)
    labels = rng.choice(k, count, p=shares / shares.sum())
    return centres[labels] + rng.normal(size=(count, width)), labels
