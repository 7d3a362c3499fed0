"""The papers' kernels against plain-Python versions of their rules: python -m benchmarks.kernels"""

import random
from functools import partial

from benchmarks.timing import duration, print_table, side_by_side
from segmentation.cluster.kernels.randomness import generator
from support.kernel_pairs import PAIRS

OBJECTS = 1_000  # what the estimators handle by default; a tour has a seventh as many cities
REPEATS = 20  # of a kernel in a row, since a single call can be over before the processor's cache is warm


def main() -> None:
    rows = []
    for name, make in PAIRS.items():
        pair = make(OBJECTS)
        states = [generator(seed) for seed in range(REPEATS)]
        work = {
            "kernel": lambda pair=pair, states=states: [pair.compiled(state) for state in states],
            "plain": partial(pair.plain, random.Random(0).random),
        }
        timed = side_by_side(work, repeats=3)
        kernel, plain = timed["kernel"].seconds / REPEATS, timed["plain"].seconds
        rows.append([name, duration(kernel), duration(plain), f"{plain / kernel:.0f}×"])
    print_table(["Kernel", "Compiled", "Plain Python", "Faster by"], rows)


if __name__ == "__main__":
    main()
