"""Medians: the loss is the Manhattan distance, not squared (Jajuga 1991)."""

from typing import NamedTuple, cast

import numpy as np

from softclust.arrays import Floats, Integers
from softclust.engine.blocks import Block
from softclust.engine.compiling import kernel, method, part
from softclust.engine.lanes import Lanes, where
from softclust.engine.passes import Clusters
from softclust.engine.prototype import CompiledPrototype, Prototype, Statistics
from softclust.engine.sources import MemorySource, Source
from softclust.prototypes.parts import scale_to_full_width, sum_over_gaps, zero_if_missing
from softclust.prototypes.points import Points


class Medians(Points):
    """Each coordinate of a centre is the weighted median of its column."""

    extrapolates = False
    keeps_weights = True

    sums = Prototype.sums

    def fuses(self, block: Block) -> CompiledPrototype | None:
        return None

    def compile(self, parameters: Floats, block: Block) -> Clusters:
        return cast(Clusters, ManhattanCenters(np.ascontiguousarray(parameters)))

    def refit(self, parameters: Floats, statistics: Statistics, source: Source) -> Floats:
        assert isinstance(source, MemorySource)
        rows, orders, medians = source.rows, source.column_orders, parameters.copy()
        observed = np.count_nonzero(rows == rows, axis=1)
        # As in the distance, an incomplete row counts for the full width.
        weights = np.multiply(statistics.weights.T, 1 / np.maximum(observed, 1)[:, None], order="C")

        def fill(feature: int) -> None:
            _weighted_medians(rows, feature, orders[feature], weights, medians)

        list(source.threads.map(fill, range(source.n_features)))
        return medians

    def loss_at(self, distance: float) -> float:
        return distance

    def distance_at(self, losses: Floats) -> Floats:
        return losses

    def radius(self, statistics: Statistics) -> float:
        return super().radius(statistics) ** 2


class ManhattanCenters(NamedTuple):
    """Centres under the Manhattan distance, with or without missing cells."""

    centers: Floats

    @method
    def measure(self, strips: Floats, losses: Floats) -> None:
        sum_over_gaps(strips, self.centers, _size_if_observed, losses)
        scale_to_full_width(strips, losses, len(self.centers))


@part
def _size_if_observed(gap: Lanes) -> Lanes:
    return where(gap < 0.0, 0.0 - gap, zero_if_missing(gap))


@kernel
def _weighted_medians(
    rows: Floats, feature: int, order: Integers, weights: Floats, medians: Floats
) -> None:
    """For each cluster, the least value with at least half of the weight at or below it."""
    n_clusters = len(medians)
    lacking = np.zeros(n_clusters)
    for row in range(len(rows)):
        if rows[row, feature] == rows[row, feature]:
            for cluster in range(n_clusters):
                lacking[cluster] += weights[row, cluster] / 2
    lacking *= 1 - 1e-12  # So that rounding does not decide an exact tie.
    for row in order:
        for cluster in range(n_clusters):
            if 0 < lacking[cluster] <= weights[row, cluster]:
                medians[cluster, feature] = rows[row, feature]
            lacking[cluster] -= weights[row, cluster]
