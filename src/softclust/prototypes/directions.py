"""Directions and axes: clusters of rows that all have the same length."""

import numpy as np

from softclust.arrays import Floats
from softclust.engine.blocks import Block, Rows
from softclust.engine.prototype import CompiledPrototype, Statistics
from softclust.engine.sources import Source
from softclust.prototypes.points import Points


class Directions(Points):
    """Centres held to the rows' length, so the loss is 2 length² (1 - cosine)."""

    # A mixture of centres is too short, which would lower the loss without being a solution.
    extrapolates = False

    def __init__(self, length: float) -> None:
        self.length = length

    def from_rows(self, rows: Rows) -> Floats:
        centers = super().from_rows(rows)
        return self._stretch(centers, np.full_like(centers, self.length / centers.shape[1] ** 0.5))

    def refit(self, parameters: Floats, statistics: Statistics, source: Source) -> Floats:
        sums, weights = np.hsplit(statistics.sums, 2)
        # The old centre stands in for missing cells, which keeps the step a descent.
        shortfall = weights.max(axis=1, keepdims=True) - weights
        return self._stretch(sums + shortfall * parameters, parameters)

    def _stretch(self, vectors: Floats, otherwise: Floats) -> Floats:
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True) / self.length
        return np.divide(vectors, lengths, out=otherwise.copy(), where=lengths > 0)  # type: ignore[no-any-return]


class Axes(Directions):
    """Directions without sign, for complete rows of length 1: the loss is 1 - cosine².

    The best axis is the leading eigenvector of the weighted scatter. Each update is one step of
    the power method towards it, which descends too and needs no matrix.
    """

    def __init__(self) -> None:
        super().__init__(1.0)

    def fuses(self, block: Block) -> CompiledPrototype | None:
        return None

    def losses(self, block: Block, parameters: Floats) -> Floats:
        squared_chords = super().losses(block, parameters)
        return np.maximum(squared_chords * (1 - squared_chords / 4), 0.0)

    def sums(self, block: Block, parameters: Floats, weights: Floats) -> Floats:
        cosines = 1 - super().losses(block, parameters) / 2
        return super().sums(block, parameters, weights * cosines)

    def squared_gaps(self, first: Floats, second: Floats) -> Floats:
        return np.minimum(super().squared_gaps(first, second), super().squared_gaps(first, -second))
