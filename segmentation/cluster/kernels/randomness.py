"""Seeds, and a random generator (SplitMix64) whose state is an explicit argument of every kernel."""

import numpy as np

from segmentation.cluster.kernels.compiled import helper

RandomState = int | np.random.RandomState | None


def seed_of(random_state: RandomState) -> int:
    """One integer from any of the forms that scikit-learn allows for `random_state`."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int((random_state or np.random).randint(2**31))


def generator(seed: int, *stream: int) -> np.ndarray:
    """A fresh state. Give each colony or stage its own `stream` numbers, so that threads share none."""
    return np.random.SeedSequence(seed, spawn_key=stream).generate_state(1, np.uint64)


@helper
def mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def fraction(bits: np.uint64) -> float:
    return np.int64(bits >> np.uint64(11)) * 2.0**-53


@helper
def uniform(state: np.ndarray) -> float:
    """A number in [0, 1)."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    return fraction(mix(state[0]))


@helper
def below(state: np.ndarray, limit: int) -> int:
    """An integer in [0, limit)."""
    return int(uniform(state) * limit)


@helper
def roulette(state: np.ndarray, odds: np.ndarray) -> int:
    """An index drawn in proportion to `odds`, or -1 if all are zero."""
    total = 0.0
    for i in range(len(odds)):
        total += odds[i]
    left = uniform(state) * total
    chosen = -1
    for i in range(len(odds)):
        if odds[i] > 0:
            chosen = i
            left -= odds[i]
            if left < 0:
                break
    return chosen
