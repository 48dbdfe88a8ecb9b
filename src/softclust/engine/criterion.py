"""What a fit minimises: a prototype, a rule and perhaps a noise cluster, evaluated on a block."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from softclust.arrays import Floats
from softclust.engine import passes
from softclust.engine.blocks import Block
from softclust.engine.rules import Reader, Rule
from softclust.engine.sources import Source, add_up


@dataclass(slots=True)
class Statistics:
    """All that a pass learns of some rows. Those of two blocks add."""

    objective: float
    mass: Floats  # (n_clusters,), the sum of the update weights
    sums: Floats  # (n_clusters, n_sums), laid out by the prototype

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(
            self.objective + other.objective, self.mass + other.mass, self.sums + other.sums
        )


class Prototype(Protocol):
    """A kind of cluster.

    Parameters are a float64 matrix with a row for each cluster, so the solver can reorder, replace
    and extrapolate clusters without knowing what they are.
    """

    @property
    def extrapolates(self) -> bool:
        """Whether a mixture of two sets of parameters is a valid set too."""

    def count_sums(self, n_features: int) -> int:
        """The width of `Statistics.sums`."""

    def from_rows(self, rows: Floats) -> Floats:
        """The parameters of a cluster around each row."""

    def compile(self, parameters: Floats, block: Block) -> passes.Clusters:
        """The clusters in the form that the kernels take."""

    def finish(self, statistics: Statistics, block: Block) -> None:
        """Fill in the sums of a block that follow from its others."""

    def refit(self, parameters: Floats, statistics: Statistics, source: Source) -> Floats:
        """The best parameters for these statistics. It may make further passes over `source`."""

    def squared_gaps(self, first: Floats, second: Floats) -> Floats:
        """How far apart clusters are, in units of the loss. Broadcasts over the leading axes."""


@dataclass(frozen=True, slots=True)
class Criterion:
    """The objective J as a function of the parameters, with memberships chosen by the rule."""

    prototype: Prototype
    rule: Rule
    noise_loss: float = math.inf

    def summarize(self, source: Source, parameters: Floats) -> Statistics:
        """One pass over all rows."""
        return add_up(source, lambda block: self.summarize_block(block, parameters))

    def summarize_block(self, block: Block, parameters: Floats) -> Statistics:
        """The statistics of one block."""
        clusters = self.prototype.compile(parameters, block)
        mass = np.zeros(len(parameters))
        sums = np.zeros((len(parameters), self.prototype.count_sums(block.strips.shape[1])))
        objective = passes.summarize(
            block.strips, block.weights, clusters, self.rule, self.noise_loss, mass, sums
        )
        statistics = Statistics(objective, mass, sums)
        self.prototype.finish(statistics, block)
        return statistics

    def memberships(self, block: Block, parameters: Floats) -> Floats:
        """Shape (n_clusters, n_rows). What a row lacks to 1 belongs to the noise cluster."""
        return self._read(block, parameters, self.rule, len(parameters))

    def losses(self, block: Block, parameters: Floats) -> Floats:
        """Shape (n_clusters, n_rows)."""
        return self._read(block, parameters, passes.Losses(len(parameters)), len(parameters))

    def nearest(self, block: Block, parameters: Floats) -> Floats:
        """Shape (3, n_rows): least loss, its cluster and the next loss. Noise is cluster c."""
        return self._read(block, parameters, passes.Nearest(), 3)

    def _read(self, block: Block, parameters: Floats, reader: Reader, n_columns: int) -> Floats:
        n_strips, _, lanes = block.strips.shape
        out = np.empty((n_columns, n_strips, lanes), block.strips.dtype)
        clusters = self.prototype.compile(parameters, block)
        passes.read(block.strips, clusters, reader, len(parameters), self.noise_loss, out)
        return out.reshape(n_columns, -1)[:, : block.n_rows]
