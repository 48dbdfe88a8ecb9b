"""Prototypes that change the losses of another."""

import numpy as np

from softclust.arrays import Floats
from softclust.engine.blocks import Block, Rows
from softclust.engine.prototype import Prototype, Statistics
from softclust.engine.sources import GROUP, Source


class Wrapper(Prototype):
    """Behaves as `inner` does."""

    def __init__(self, inner: Prototype) -> None:
        self.inner, self.density = inner, inner.density
        self.pointlike, self.extrapolates = inner.pointlike, inner.extrapolates
        self.keeps_weights, self.interchangeable = inner.keeps_weights, inner.interchangeable

    def shared(self, parameters: Floats) -> Floats:
        """The parameters of `inner`."""
        return parameters[:, : -self.n_own] if self.n_own else parameters

    def from_rows(self, rows: Rows) -> Floats:
        return np.pad(self.inner.from_rows(rows), ((0, 0), (0, self.n_own)))

    def losses(self, block: Block, parameters: Floats) -> Floats:
        return self.inner.losses(block, self.shared(parameters))

    def sums(self, block: Block, parameters: Floats, weights: Floats) -> Floats:
        return self.inner.sums(block, self.shared(parameters), weights)

    def refit(self, parameters: Floats, statistics: Statistics, source: Source) -> Floats:
        return self.inner.refit(self.shared(parameters), statistics, source)

    def admits(self, parameters: Floats) -> bool:
        return self.inner.admits(self.shared(parameters))

    def cluster_weights(self, parameters: Floats) -> Floats | None:
        return self.inner.cluster_weights(self.shared(parameters))

    def loss_at(self, distance: float) -> float:
        return self.inner.loss_at(distance)

    def distance_at(self, losses: Floats) -> Floats:
        return self.inner.distance_at(losses)

    def squared_gaps(self, first: Floats, second: Floats) -> Floats:
        return self.inner.squared_gaps(self.shared(first), self.shared(second))

    def radius(self, statistics: Statistics) -> float:
        return self.inner.radius(statistics)

    def size(self, statistics: Statistics) -> float:
        return self.inner.size(statistics)

    def step(self, before: Floats, after: Floats, statistics: Statistics, source: Source) -> float:
        return self.inner.step(self.shared(before), self.shared(after), statistics, source)


class Grouped(Wrapper):
    """Each row takes the mean loss of its group, so that a group has one set of memberships.

    Summed over the rows, that is the objective of Wedel and Steenkamp (1989).
    """

    def losses(self, block: Block, parameters: Floats) -> Floats:
        groups = block.side[GROUP]
        # A group without any weight still needs memberships.
        weights = np.where(np.bincount(groups, block.row_weights)[groups], block.row_weights, 1.0)
        shares = weights / np.bincount(groups, weights)[groups]
        losses = super().losses(block, parameters)
        return np.array([np.bincount(groups, shares * loss)[groups] for loss in losses])


class Scaled(Wrapper):
    """Each cluster's losses in a unit of its own."""

    def __init__(self, inner: Prototype, units: Floats) -> None:
        super().__init__(inner)
        self.units = units

    def losses(self, block: Block, parameters: Floats) -> Floats:
        return super().losses(block, parameters) / self.units[:, None]
