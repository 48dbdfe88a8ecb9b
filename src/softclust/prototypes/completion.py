"""The values for missing cells that minimise a quadratic form: for a Gaussian, their expectation."""

from typing import NamedTuple

import numpy as np

from softclust.arrays import Floats

_CELLS_AT_ONCE = 1 << 20


class Completed(NamedTuple):
    gaps: Floats  # (n_rows, n_features), without NaN
    squared: Floats  # (n_rows,), the form at those gaps
    log_determinants: Floats  # (n_rows,), of the matrix's part for each row's missing cells
    inverses: Floats  # (n_features, n_features), the weighted sum of the inverses of those parts


def complete_gaps(gaps: Floats, matrix: Floats, weights: Floats) -> Completed:
    """Replace NaN in each row z of `gaps` so that z' matrix z is least."""
    missing, n_features = np.isnan(gaps), len(matrix)
    gaps = np.where(missing, 0.0, gaps)
    pulls = gaps @ matrix
    log_determinants, inverse_sum = np.zeros(len(gaps)), np.zeros(n_features**2)
    counts = missing.sum(axis=1)
    # Rows that lack equally many cells are solved as one batch.
    for count in np.unique(counts):
        alike = np.flatnonzero(counts == count)
        for rows in np.array_split(
            alike, min(len(alike), 1 + len(alike) * count**2 // _CELLS_AT_ONCE)
        ):
            columns = np.nonzero(missing[rows])[1].reshape(-1, count)
            _, first, pattern = np.unique(
                np.ascontiguousarray(columns).view(f"V{columns.itemsize * count}").ravel(),
                return_index=True,
                return_inverse=True,
            )
            cells = columns[first, :, None] * n_features + columns[first, None, :]
            parts = matrix.ravel()[cells]
            inverses = np.linalg.inv(parts)
            pull = pulls[rows[:, None], columns]
            gaps[rows[:, None], columns] = -np.einsum("rij,rj->ri", inverses[pattern], pull)
            log_determinants[rows] = np.linalg.slogdet(parts)[1][pattern]
            shares = inverses * np.bincount(pattern, weights[rows])[:, None, None]
            inverse_sum += np.bincount(cells.ravel(), shares.ravel(), n_features**2)
    squared = np.maximum(np.einsum("ij,ij->i", gaps @ matrix, gaps), 0.0)
    return Completed(gaps, squared, log_determinants, inverse_sum.reshape(matrix.shape))
