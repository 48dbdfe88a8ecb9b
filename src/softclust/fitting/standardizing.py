"""Standardising rows and columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from softclust.arrays import Floats


def normalize_rows(X: NDArray[Any], size: float, *, center: bool) -> Floats:
    """Rows whose observed cells have the root mean square `size`, and perhaps the mean 0.

    A row that is flat, and so has no profile, becomes all NaN.
    """
    rows, observed = np.array(X, np.float64), X == X
    rows[~observed] = 0.0
    counts = observed.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        # This keeps squares in range, and makes the cells of a flat row exactly 1.
        rows /= np.abs(rows).max(axis=1, keepdims=True)
        if center:
            rows -= rows.sum(axis=1, keepdims=True) / counts * observed
        rows *= size / np.sqrt(np.einsum("ij,ij->i", rows, rows)[:, None] / counts)
    rows[~observed] = np.nan
    return rows


def column_moments(X: NDArray[Any], weights: Floats | None) -> tuple[Floats, Floats]:
    """Each column's weighted mean and standard deviation over its observed cells.

    The deviation of a constant column is exactly 0.
    """
    weights = np.ones(len(X)) if weights is None else weights
    counted = (X == X) & (weights > 0)[:, None]
    anchors = np.asarray(X[counted.argmax(axis=0), np.arange(X.shape[1])], np.float64)
    gaps = np.where(counted, X - anchors, 0.0)
    totals = np.maximum(np.einsum("i,ij", weights, counted), np.finfo(float).tiny)
    shifts = np.einsum("i,ij", weights, gaps) / totals
    gaps -= shifts * counted
    return anchors + shifts, np.sqrt(np.einsum("i,ij,ij->j", weights, gaps, gaps) / totals)
