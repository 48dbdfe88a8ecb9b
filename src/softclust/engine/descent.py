"""The one loop: a pass over the rows, new parameters, and again until they stop moving."""

import math
from typing import NamedTuple, Self

import numpy as np

from softclust import progress
from softclust.arrays import Floats
from softclust.engine.acceleration import Anderson
from softclust.engine.criterion import Criterion
from softclust.engine.sources import Source


class Stopping(NamedTuple):
    """How a descent proceeds, and when it ends."""

    max_iter: int
    tol: float
    accelerate: bool


class Descent:
    """Alternating optimisation from one start. It can be resumed with a tighter tolerance.

    Attributes
    ----------
    parameters : ndarray
        The latest parameters.
    statistics : Statistics
        Those of the latest pass, which is one update behind `parameters` once `run` returns.
    history : list of float
        The objective at the start of each iteration.
    """

    def __init__(
        self, criterion: Criterion, source: Source, start: Floats, stopping: Stopping
    ) -> None:
        self.criterion, self.source, self.stopping = criterion, source, stopping
        self.parameters = self._evaluated = start
        self.statistics = criterion.summarize(source, start)
        self.history: list[float] = []
        self._step = math.inf
        self._precision = float(np.finfo(source.dtype).eps)
        smooth = criterion.rule.smooth and criterion.prototype.extrapolates
        self._anderson = Anderson(start.size) if stopping.accelerate and smooth else None

    @property
    def objective(self) -> float:
        """J at the latest pass."""
        return self.statistics.objective

    @property
    def radius(self) -> float:
        """The root mean squared distance of rows from their clusters: the yardstick for steps.

        The spread of the whole data would not do, since one distant group can make it any size.
        """
        mass = self.statistics.mass.sum()
        return math.sqrt(self.objective / mass) if mass > 0 else 0.0

    @property
    def converged(self) -> bool:
        """Whether the last step met the tolerance."""
        return self._step < self.stopping.tol

    def run(self, tol: float = 0.0, stage: str | None = None) -> Self:
        """Iterate until no cluster moves by `tol` radii (or the final tolerance, if larger)."""
        tol = max(tol, self.stopping.tol)
        while self._step >= tol and len(self.history) < self.stopping.max_iter:
            if self.history:
                self._advance()
            self.history.append(self.objective)
            self._update()
            if stage:
                progress.report(stage, len(self.history), objective=self.objective)
        return self

    def _update(self) -> None:
        prototype = self.criterion.prototype
        self.parameters = prototype.refit(self._evaluated, self.statistics, self.source)
        moved = math.sqrt(prototype.squared_gaps(self.parameters, self._evaluated).max())
        # A step that the rows' precision cannot resolve would repeat for ever.
        resolution = 8 * self._precision * math.sqrt(np.vdot(self.parameters, self.parameters))
        radius = self.radius
        self._step = moved / radius if moved > resolution and radius > 0 else 0.0

    def _advance(self) -> None:
        """Evaluate the next point: the extrapolated one, unless J rises there."""
        if self._anderson:
            proposal = self._anderson.propose(self._evaluated, self.parameters)
            if proposal is not self.parameters:
                statistics = self.criterion.summarize(self.source, proposal)
                rounding = 16 * self._precision * abs(self.objective)
                if statistics.objective <= self.objective + rounding:
                    self._evaluated, self.statistics = proposal, statistics
                    return
                self._anderson.forget()
        self._evaluated = self.parameters
        self.statistics = self.criterion.summarize(self.source, self.parameters)
