"""The fuzzy silhouette."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import silhouette_samples
from sklearn.metrics.pairwise import nan_euclidean_distances
from sklearn.utils import check_array, check_consistent_length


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
    shares = check_array(memberships)
    weights = np.ones(len(rows)) if sample_weight is None else np.asarray(sample_weight, float)
    check_consistent_length(rows, shares, weights)
    is_noise = 1 - shares.sum(axis=1) > shares.max(axis=1)
    kept = np.flatnonzero(~is_noise & ~np.isnan(rows).all(axis=1) & (weights > 0))
    if len(kept) > max_rows:
        kept = np.random.default_rng(random_state).choice(kept, max_rows, replace=False)
    labels = shares[kept].argmax(axis=1)
    if not 1 < len(np.unique(labels)) < len(kept):
        return 0.0

    rows = rows[kept].astype(np.float64)
    # scikit-learn expands the square, which cancels far from the origin.
    distances = nan_euclidean_distances(rows - np.ma.median(np.ma.masked_invalid(rows), 0).filled(0))
    distances[np.isnan(distances)] = np.nanmean(distances)  # Pairs without a column in common.
    second, first = np.sort(shares[kept], axis=1)[:, -2:].T
    weights = weights[kept] * (first - second)
    widths = silhouette_samples(distances, labels, metric="precomputed")
    return float(np.average(widths, weights=weights)) if weights.any() else 0.0
