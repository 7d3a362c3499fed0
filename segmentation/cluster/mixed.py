"""The compiled loop of the mixed-type dissimilarity."""

import numpy as np

from segmentation.cluster.compiled import kernel


@kernel
def mixed_dissimilarities(A: np.ndarray, columns: np.ndarray, flag: np.ndarray) -> np.ndarray:
    """The mean difference, each from 0 to 1, over the attributes that both rows have.

    A is (m, attributes) and `columns` is (attributes, n), NaN where missing, numbers divided by their
    range. Categories are whole-number codes, so the cap of 1 makes every mismatch count the same. `flag`
    marks the attributes where two zeros do not count. Rows with no attribute to compare differ by 1.
    """
    result = np.zeros((len(A), columns.shape[1]))
    compared = np.empty(columns.shape[1])
    for i in range(len(A)):
        total = result[i]
        compared[:] = 0.0
        for attribute in range(len(columns)):
            value, others = A[i, attribute], columns[attribute]
            # Next to nothing, not zero: two rows that have only absent flags are still alike.
            match = 1e-300 if flag[attribute] and value == 0 else 1.0
            for j in range(len(others)):
                gap = abs(value - others[j])
                total[j] += min(gap, 1.0) if gap > 0 else 0.0
                compared[j] += 1.0 if gap > 0 else match if gap == 0 else 0.0
        for j in range(len(total)):
            total[j] = total[j] / compared[j] if compared[j] > 0 else 1.0
    return result
