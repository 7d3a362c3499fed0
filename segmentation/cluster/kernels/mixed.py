"""The compiled loop of the mixed-type dissimilarity."""

import numpy as np

from segmentation.cluster.kernels.compiled import kernel


@kernel
def mixed_dissimilarities(A: np.ndarray, columns: np.ndarray, flag: np.ndarray) -> np.ndarray:
    """The mean difference, each from 0 to 1, over the attributes that both rows have.

    A is (m, attributes) and `columns` is (attributes, n), NaN where missing, numbers divided by their
    range. Categories are whole-number codes, so the cap of 1 makes every mismatch count the same. `flag`
    marks the attributes where two zeros do not count. Rows with no attribute to compare differ by 1.
    """
    count = columns.shape[1]
    result, total, compared = np.empty((len(A), count)), np.empty(count), np.empty(count)
    for i in range(len(A)):
        for j in range(count):
            total[j] = compared[j] = 0.0
        for attribute in range(len(columns)):
            value = A[i, attribute]
            # Next to nothing, not zero: two rows that have only absent flags are still alike.
            match = 1e-300 if flag[attribute] and value == 0 else 1.0
            for j in range(count):  # plain choices between two values, which the compiler vectorises
                gap = abs(value - columns[attribute, j])  # NaN fails every comparison below
                capped = 1.0 if gap > 1 else gap
                total[j] += capped if gap > 0 else 0.0
                same = match if gap == 0 else 0.0
                compared[j] += 1.0 if gap > 0 else same
        for j in range(count):
            mean = total[j] / compared[j]
            result[i, j] = mean if compared[j] > 0 else 1.0
    return result
