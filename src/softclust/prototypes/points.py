"""Points: a cluster is a centre, and the loss is the squared Euclidean distance (Bezdek 1981).

With missing cells the distance runs over the observed ones, scaled up to the full width (Hathaway
and Bezdek 2001). The update carries the same factor, which makes it the exact minimiser.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from softclust.arrays import Floats
from softclust.engine.blocks import Block
from softclust.engine.compiling import method, part
from softclust.engine.criterion import Statistics
from softclust.engine.elementary import square
from softclust.engine.lanes import Lanes, full, load, prefetch, store, where
from softclust.engine.passes import Clusters
from softclust.engine.sources import Source
from softclust.prototypes.products import add_weighted_sums


@dataclass(frozen=True)
class Points:
    """The parameters are the centres. The sums are each column's weighted sum, then its weight."""

    extrapolates = True

    def count_sums(self, n_features: int) -> int:
        return 2 * n_features

    def from_rows(self, rows: Floats) -> Floats:
        # The frame's origin is each column's median.
        return np.where(np.isnan(rows), np.float64(0.0), rows)

    def compile(self, parameters: Floats, block: Block) -> Clusters:
        centers = np.ascontiguousarray(parameters, block.strips.dtype)
        return PartialCenters(centers) if block.has_missing else Centers(centers)

    def finish(self, statistics: Statistics, block: Block) -> None:
        if not block.has_missing:
            statistics.sums[:, block.strips.shape[1] :] = statistics.mass[:, None]

    def refit(self, parameters: Floats, statistics: Statistics, source: Source) -> Floats:
        n_features = parameters.shape[1]
        sums, weights = statistics.sums[:, :n_features], statistics.sums[:, n_features:]
        return np.divide(sums, weights, out=parameters.copy(), where=weights > 0)

    def squared_gaps(self, first: Floats, second: Floats) -> Floats:
        return np.square(first - second).sum(axis=-1)  # type: ignore[no-any-return]


class Centers(NamedTuple):
    """Centres, for a block without missing cells."""

    centers: Floats

    @method
    def measure(self, strips: Floats, losses: Floats) -> None:
        _squared_distances(strips, self.centers, _as_is, losses)

    @method
    def summarize(self, strips: Floats, weights: Floats, sums: Floats) -> None:
        add_weighted_sums(strips, weights, _as_is, sums, 0)


class PartialCenters(NamedTuple):
    """Centres, for a block with missing cells."""

    centers: Floats

    @method
    def measure(self, strips: Floats, losses: Floats) -> None:
        _squared_distances(strips, self.centers, _zero_if_missing, losses)
        _scale_to_full_width(strips, losses, len(self.centers))

    @method
    def summarize(self, strips: Floats, weights: Floats, sums: Floats) -> None:
        _scale_to_full_width(strips, weights, len(self.centers))
        add_weighted_sums(strips, weights, _zero_if_missing, sums, 0)
        add_weighted_sums(strips, weights, _one_if_observed, sums, strips.shape[1])


@part
def _as_is(x: Lanes) -> Lanes:
    return x


@part
def _zero_if_missing(x: Lanes) -> Lanes:
    return where(x == x, x, 0.0)


@part
def _one_if_observed(x: Lanes) -> Lanes:
    return where(x == x, full(x, 1.0), 0.0)


@part
def _scale_to_full_width(strips: Floats, values: Floats, n_clusters: int) -> None:
    n_features = strips.shape[1]
    for strip in range(len(strips)):
        observed = full(strips, 0.0)
        for feature in range(n_features):
            observed += _one_if_observed(load(strips, strip, feature))
        factor = where(observed > 0.0, n_features / observed, 0.0)
        for cluster in range(n_clusters):
            store(values, cluster, strip, load(values, cluster, strip) * factor)


@part
def _squared_distances(
    strips: Floats, centers: Floats, gap: Callable[[Lanes], Lanes], out: Floats
) -> None:
    """Sums of squared differences. |x|² - 2 x·v + |v|² would cancel for tight, distant clusters."""
    last, n_features = len(centers) - 1, strips.shape[1]
    ahead = 1 + 8 // n_features
    for strip in range(len(strips)):
        # Four centres share each load of x. At the edge, the last one repeats.
        for a in range(0, len(centers), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            to_a = to_b = to_c = to_d = full(strips, 0.0)
            for feature in range(n_features):
                prefetch(strips, strip + ahead, feature)
                x = load(strips, strip, feature)
                to_a += square(gap(x - centers[a, feature]))
                to_b += square(gap(x - centers[b, feature]))
                to_c += square(gap(x - centers[c, feature]))
                to_d += square(gap(x - centers[d, feature]))
            store(out, a, strip, to_a)
            store(out, b, strip, to_b)
            store(out, c, strip, to_c)
            store(out, d, strip, to_d)
