"""The values of missing cells that minimise a quadratic form: for a Gaussian, their means."""

from typing import NamedTuple

import numpy as np

from softclust.arrays import Floats
from softclust.engine.compiling import kernel, part


class Completed(NamedTuple):
    gaps: Floats  # (n_rows, n_features), without NaN
    squared: Floats  # (n_rows,), the form at those gaps
    log_determinants: Floats  # (n_rows,), of the matrix's part for each row's missing cells
    inverses: Floats  # (n_features, n_features), the weighted sum of the inverses of those parts


def complete_gaps(gaps: Floats, matrix: Floats, weights: Floats) -> Completed:
    """Replace NaN in each row z of `gaps`, in place, so that z' matrix z is least."""
    result = Completed(gaps, np.empty(len(gaps)), np.empty(len(gaps)), np.zeros(matrix.shape))
    _complete(np.ascontiguousarray(matrix), np.ascontiguousarray(weights), *result)
    return result


@kernel
def _complete(
    matrix: Floats,
    weights: Floats,
    gaps: Floats,
    squared: Floats,
    log_determinants: Floats,
    inverses: Floats,
) -> None:
    n_features = len(matrix)
    missing, pull = np.empty(n_features, np.uintp), np.empty(n_features)
    inverse = np.empty((n_features, n_features))
    for row in range(len(gaps)):
        count = 0
        for f in range(n_features):
            pull[f] = 0.0
            if gaps[row, f] != gaps[row, f]:
                gaps[row, f], missing[count] = 0.0, f
                count += 1
        for f in range(n_features):
            gap = gaps[row, f]
            for g in range(n_features):
                pull[g] += gap * matrix[f, g]
        for i in range(count):
            for j in range(count):
                inverse[i, j] = matrix[missing[i], missing[j]]
        log_determinants[row] = _invert(inverse, count)

        for i in range(count):
            for j in range(count):
                gaps[row, missing[i]] -= inverse[i, j] * pull[missing[j]]
                inverses[missing[i], missing[j]] += weights[row] * inverse[i, j]
        # At the minimum, matrix z is 0 in the missing cells, so this is z' matrix z.
        form = 0.0
        for f in range(n_features):
            form += gaps[row, f] * pull[f]
        squared[row] = max(form, 0.0)


@part
def _invert(matrix: Floats, size: int) -> float:
    """Invert the positive definite top left corner in place, and return its log determinant.

    The corners are mostly of size 1 or 2, for which a call of LAPACK would be all overhead.
    """
    log_determinant = 0.0
    for k in range(size):
        pivot, matrix[k, k] = max(matrix[k, k], 1e-300), 1.0
        log_determinant += np.log(pivot)
        for j in range(size):
            matrix[k, j] /= pivot
        for i in range(size):
            if i != k:
                factor, matrix[i, k] = matrix[i, k], 0.0
                for j in range(size):
                    matrix[i, j] -= factor * matrix[k, j]
    return log_determinant
