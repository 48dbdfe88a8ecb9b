"""The fuzzy silhouette."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import silhouette_samples
from sklearn.metrics.pairwise import nan_euclidean_distances
from sklearn.utils import check_array, check_consistent_length

from softclust.arrays import Floats, Integers


def fuzzy_silhouette(
    X: ArrayLike,
    memberships: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    max_rows: int = 3000,
    random_state: int = 0,
) -> float:
    """Mean silhouette, with each row weighted by how clear its membership is.

    A row's weight is its largest membership less its second largest (Campello and Hruschka 2006).
    Distances are Euclidean, over the observed cells. Noise rows and empty rows are left out.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
    memberships : array-like of shape (n_rows, n_clusters)
    sample_weight : array-like of shape (n_rows,), optional
        Weights in the mean. Rows of weight 0 are left out altogether.
    max_rows : int, default 3000
        With more rows than this, the index is that of a random sample of this size.
    random_state : int, default 0
        Seed of that sample.

    Returns
    -------
    float
        Between -1 and 1, higher for better separated clusters; 0 with fewer than two clusters.
    """
    rows = check_array(X, ensure_all_finite="allow-nan")
    shares, weights, kept = _rows_that_count(rows, memberships, sample_weight)
    if not len(kept):
        return 0.0
    if len(kept) > max_rows:
        kept = np.random.default_rng(random_state).choice(kept, max_rows, replace=False)
    labels = shares[kept].argmax(axis=1)
    if not 1 < len(np.unique(labels)) < len(kept):
        return 0.0

    rows = rows[kept].astype(np.float64)
    # scikit-learn expands the square, which cancels far from the origin.
    observed = np.count_nonzero(rows == rows, axis=0)
    distances = nan_euclidean_distances(rows - np.nansum(rows, axis=0) / np.maximum(observed, 1))
    distances[np.isnan(distances)] = np.nanmean(distances)  # Pairs without a column in common.
    widths = silhouette_samples(distances, labels, metric="precomputed")
    return _mean_by_clarity(widths, shares[kept], weights[kept])


def prototype_silhouette(
    distances: ArrayLike, memberships: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The fuzzy silhouette with distances to the clusters in place of mean distances to their rows.

    It serves clusters of any shape, in linear time.

    Parameters
    ----------
    distances : array-like of shape (n_rows, n_clusters)
        As an estimator's `transform` gives them.
    memberships : array-like of shape (n_rows, n_clusters)
    sample_weight : array-like of shape (n_rows,), optional

    Returns
    -------
    float
    """
    others = check_array(distances, dtype=np.float64, ensure_all_finite="allow-nan")
    shares, weights, kept = _rows_that_count(others, memberships, sample_weight)
    if shares.shape[1] < 2:
        return 0.0
    others, own_cluster = others[kept], (np.arange(len(kept)), shares[kept].argmax(axis=1))
    own = others[own_cluster]
    others[own_cluster] = np.inf
    rival = others.min(axis=1)
    widths = (rival - own) / np.maximum(np.maximum(own, rival), np.finfo(float).tiny)
    return _mean_by_clarity(widths, shares[kept], weights[kept])


def _rows_that_count(
    rows: Floats, memberships: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[Floats, Floats, Integers]:
    """The memberships, the weights, and the rows that are neither noise, empty nor weightless."""
    shares = check_array(memberships, ensure_min_features=0)
    weights = np.ones(len(rows)) if sample_weight is None else np.asarray(sample_weight, float)
    check_consistent_length(rows, shares, weights)
    is_noise = 1 - shares.sum(axis=1) > shares.max(axis=1, initial=0)
    return shares, weights, np.flatnonzero(~is_noise & ~np.isnan(rows).all(axis=1) & (weights > 0))


def _mean_by_clarity(widths: Floats, shares: Floats, weights: Floats) -> float:
    second, first = np.sort(shares, axis=1)[:, -2:].T
    weights = weights * (first - second)
    return float(np.average(widths, weights=weights)) if weights.any() else 0.0
