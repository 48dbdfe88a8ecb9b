"""What every fitted estimator can say of rows: labels, memberships, distances and a score."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted

from softclust.arrays import Floats, Integers
from softclust.engine.blocks import Block, Frame, UnusableCellError
from softclust.engine.criterion import Criterion
from softclust.engine.sources import ArraySource
from softclust.engine.threads import Threads
from softclust.errors import InputError
from softclust.estimators.checks import check_jobs, check_rows, name_column
from softclust.metrics import fuzzy_silhouette


class Scorer(NamedTuple):
    """A fitted model in the engine's terms."""

    criterion: Criterion
    parameters: Floats
    frame: Frame

    def labels(self, block: Block) -> Integers:
        labels = self.criterion.nearest(block, self.parameters)[1].astype(np.int32)
        if self.criterion.noise_loss < math.inf:
            labels[labels == len(self.parameters)] = -1
        labels[block.empty_rows] = -1
        return labels

    def memberships(self, block: Block) -> Floats:
        memberships = self.criterion.memberships(block, self.parameters)
        memberships[:, block.empty_rows] = 1 / len(self.parameters)
        return memberships

    def distances(self, block: Block) -> Floats:
        distances = np.sqrt(self.criterion.losses(block, self.parameters)) * self.frame.unit
        distances[:, block.empty_rows] = np.nan
        return distances


class SoftClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Base of the estimators whose fitted state is a `Scorer`."""

    n_jobs: int | None
    cluster_centers_: Floats
    collapsed_: bool

    def _scorer(self) -> Scorer:
        """Build the scorer from the public fitted attributes, and from nothing else."""
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> Integers:
        """The cluster in which each row has its largest membership.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)

        Returns
        -------
        ndarray of shape (n_rows,)
            Clusters count from 0. A noise row, or one without any observed cell, gets -1.
        """
        rows = self._check_new_rows(X)
        return self._fill(np.empty(len(rows), np.int32), rows, Scorer.labels)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The membership of each row in each cluster.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)

        Returns
        -------
        ndarray of shape (n_rows, n_clusters)
            A row sums to 1, less its membership in the noise cluster. A row without any observed
            cell is shared equally.
        """
        return self._by_cluster(X, Scorer.memberships)

    def transform(self, X: ArrayLike) -> Floats:
        """The distance, not squared, from each row to each cluster.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)

        Returns
        -------
        ndarray of shape (n_rows, n_clusters)
            NaN for a row without any observed cell.
        """
        return self._by_cluster(X, Scorer.distances)

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Integers:
        """Fit, and return `labels_`. The parameters are those of `fit`."""
        return self.fit(X, y, sample_weight=sample_weight).labels_  # type: ignore[no-any-return]

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The fuzzy silhouette of `X`, or -1 for a collapsed fit. Higher is better.

        Unlike the objective it does not improve with every added cluster, so it can guide a grid
        search. See `softclust.metrics.fuzzy_silhouette`, which samples large inputs.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
        y : ignored
        sample_weight : array-like of shape (n_rows,), optional

        Returns
        -------
        float
        """
        memberships = self.predict_proba(X)
        if self.collapsed_:
            return -1.0
        return fuzzy_silhouette(self._check_new_rows(X), memberships, sample_weight=sample_weight)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _check_new_rows(self, X: ArrayLike) -> NDArray[Any]:
        check_is_fitted(self, "cluster_centers_")
        return check_rows(self, X, reset=False)

    def _by_cluster(self, X: ArrayLike, values: Callable[[Scorer, Block], Floats]) -> Floats:
        rows = self._check_new_rows(X)
        out = np.empty((len(self.cluster_centers_), len(rows)), working_dtype(rows))
        return self._fill(out, rows, values).T

    def _fill(
        self,
        out: NDArray[Any],
        X: NDArray[Any],
        values: Callable[[Scorer, Block], NDArray[Any]],
        weights: Floats | None = None,
    ) -> NDArray[Any]:
        """Write each block's values along the last axis of `out`, always computing in float64."""
        scorer = self._scorer()

        def fill(block: Block) -> None:
            out[..., block.span] = values(scorer, block)

        with self._threads(X) as threads:
            list(ArraySource(X, weights, scorer.frame, np.dtype(np.float64), threads).map(fill))
        return out

    @contextmanager
    def _threads(self, X: NDArray[Any]) -> Iterator[Threads]:
        """A pool for work on `X`, in which a cell that the engine refuses is named."""
        try:
            with Threads(check_jobs(self.n_jobs)) as threads:
                yield threads
        except UnusableCellError as cell:
            value = X[cell.row, cell.column]
            fault = "infinity" if np.isinf(value) else f"{value:g}, too far from the other values,"
            raise InputError(
                f"X holds {fault} in row {cell.row}, column {name_column(self, cell.column)}. "
                "Use NaN for a missing value."
            ) from None


def working_dtype(X: NDArray[Any]) -> np.dtype[Any]:
    """float32 for float32 rows, and float64 for all others."""
    return np.dtype(np.float32 if X.dtype == np.float32 else np.float64)
