"""Small seeded data sets, and the textbook formulas that results are checked against."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris

IRIS, SPECIES = load_iris(return_X_y=True)
GOOD_CENTERS = np.array([(0.0, 0.0), (2.0, 15.0), (8.0, 5.0)])


def blobs(centers, sizes, rng, spread=1.0):
    centers = np.asarray(centers, float)
    sizes = np.broadcast_to(sizes, len(centers))
    blocks = [
        center + spread * rng.standard_normal((size, centers.shape[1]))
        for center, size in zip(centers, sizes, strict=True)
    ]
    return np.vstack(blocks), np.repeat(np.arange(len(centers)), sizes)


def good(seed=0):
    return blobs(GOOD_CENTERS, (67, 67, 66), np.random.default_rng(seed))


def good_with_outliers(seed=0):
    return np.vstack([good(seed)[0], np.random.default_rng(100 + seed).uniform(30, 60, (10, 2))])


def ambiguous(seed=0):
    rng = np.random.default_rng(seed)
    X, _ = blobs([(0, 0), (11, 3), (14, 4)], 60, rng)
    return np.vstack([X, rng.uniform(-3, 18, (20, 2))])


def cross(seed=0):
    rng = np.random.default_rng(seed)
    t, truth = rng.uniform(-5, 5, 200), np.repeat([0, 1], 100)
    return np.c_[t, t * (1 - 2 * truth)] + 0.1 * rng.standard_normal((200, 2)), truth


def wide_groups(n_rows=5000, n_features=50, n_groups=8, seed=0):
    """Clear groups that fuzzy c-means at m = 2 nevertheless pulls together."""
    rng = np.random.default_rng(seed)
    return blobs(rng.normal(scale=0.8, size=(n_groups, n_features)), n_rows // n_groups, rng)


def with_gaps(X, share=0.1, seed=0):
    X = X.copy()
    X[np.random.default_rng(seed).random(X.shape) < share] = np.nan
    return X


def worst_center_error(found, true):
    distances = cdist(found, true)
    return distances[linear_sum_assignment(distances)].max()


def partial_distances(X, centers):
    squares = (X[:, None, :] - centers) ** 2
    return np.nansum(squares, axis=2) * (X.shape[1] / (~np.isnan(X)).sum(axis=1))[:, None]


def fuzzy_memberships(losses, m):
    return 1 / ((losses[:, :, None] / losses[:, None, :]) ** (1 / (m - 1))).sum(axis=2)


def textbook_iterations(X, centers, m, count, weights=None, noise=None):
    observed = ~np.isnan(X)
    row_weights = X.shape[1] / observed.sum(axis=1) * (1 if weights is None else weights)
    for _ in range(count):
        losses = partial_distances(X, centers)
        if noise:
            losses = np.c_[losses, np.full(len(X), noise**2)]
        w = fuzzy_memberships(losses, m)[:, : len(centers)].T ** m * row_weights
        centers = w @ np.nan_to_num(X) / (w @ observed)
    return centers


def patients(n_rows=150, seed=0):
    """A table with three groups in columns of very different units, and the usual clutter."""
    rng = np.random.default_rng(seed)
    X, truth = blobs([(0, 0, 0), (6, 0, 6), (0, 7, 7)], n_rows // 3, rng)
    order = rng.permutation(len(X))
    X, truth = X[order], truth[order]
    return pd.DataFrame(
        {
            "id": [f"{number:05}" for number in range(len(X))],
            "dose": (X[:, 0] * 1e-3).round(6),
            "count": (5e4 + X[:, 1] * 1e3).round(1),
            "weight": (70 + X[:, 2]).round(2),
            "sex": rng.choice(["f", "m"], len(X)),
            "ward": np.array(["north", "south", "east"])[truth],
            "kind": np.array(list("ABC"))[truth],
        }
    )
