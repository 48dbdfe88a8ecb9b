"""The user's own prototype, from two NumPy functions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from softclust.arrays import Floats
from softclust.engine.blocks import Block, Rows
from softclust.engine.prototype import Prototype, Statistics
from softclust.engine.sources import MemorySource, Source
from softclust.errors import InputError

_STEP_ROWS = 2048


@dataclass(eq=False)
class Custom(Prototype):
    """`loss(rows, prototype)` and `update(rows, weights, previous)` each concern one cluster."""

    loss: Callable[[Floats, Floats], Any]
    update: Callable[[Floats, Floats, Floats | None], Any]

    pointlike = False
    extrapolates = False
    keeps_weights = True

    def from_rows(self, rows: Rows) -> Floats:
        # Only the first update tells how many parameters there are.
        return np.empty((len(rows.values), 0))

    def losses(self, block: Block, parameters: Floats) -> Floats:
        return self._losses(block.rows, parameters)

    def refit(self, parameters: Floats, statistics: Statistics, source: Source) -> Floats:
        assert isinstance(source, MemorySource)
        updated = []
        for previous, weights in zip(parameters.copy(), statistics.weights, strict=True):
            if weights.any():
                previous = self.update(source.rows, weights, previous if len(previous) else None)
            elif not len(previous):
                previous = self.update(source.rows, source.weights, None)
            updated.append(np.asarray(previous, np.float64).ravel())
        if len({len(vector) for vector in updated}) > 1 or not np.isfinite(updated).all():
            raise InputError("update must return finite vectors, all of the same length.")
        return np.array(updated)

    def radius(self, statistics: Statistics) -> float:
        return 0.0  # The parameters' units are unknown.

    def step(self, before: Floats, after: Floats, statistics: Statistics, source: Source) -> float:
        """The change of the losses, against their size, on some of the rows."""
        assert isinstance(source, MemorySource)
        some = slice(None, None, 1 + source.n_rows // _STEP_ROWS)
        rows, weights = source.rows[some], statistics.weights[:, some]
        old, new = self._losses(rows, before), self._losses(rows, after)
        size = (weights * old).sum()
        return float((weights * np.abs(new - old)).sum() / size) if size > 0 else 0.0

    def _losses(self, rows: Floats, parameters: Floats) -> Floats:
        losses = np.array([self.loss(rows, vector) for vector in parameters], np.float64)
        if losses.shape != (len(parameters), len(rows)):
            raise InputError(
                f"loss must return one number for each of {len(rows)} rows, "
                f"not shape {losses.shape[1:]}."
            )
        if not 0 <= losses.min() <= losses.max() < np.inf:
            raise InputError("loss must return finite numbers of at least 0.")
        return losses
