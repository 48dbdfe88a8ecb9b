"""From starts to a solution: restarts and repairs on a sample, then the finish on all rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softclust import progress
from softclust.arrays import Floats
from softclust.engine.criterion import Criterion
from softclust.engine.descent import Descent, Stopping
from softclust.engine.relocation import propose_moves
from softclust.engine.seeding import SEEDINGS
from softclust.engine.sources import MemorySource, Source

# In radii. Descents are compared after steps this short, and only the best go on.
_ROUGH_TOL = 1e-2
_SAMPLE_TOL = 1e-3
_SAME_SOLUTION = 0.25
# A sample cannot rank solutions whose objectives are this close, so all rows do.
_SAMPLE_ERROR = 0.01
_MOST_FINALISTS = 3
_LEAST_GAIN = 1e-4

ITERATING = "Iterating on all rows"


@dataclass(frozen=True)
class Solver:
    """Minimises any criterion over one set of rows.

    `init` is the name of a seeding, or the caller's own start. That is obeyed: there are no
    restarts, and a cluster is moved only if it ends up empty or on top of another.
    """

    source: Source
    draw_sample: Callable[[], MemorySource]
    n_clusters: int
    init: str | Floats
    n_init: int
    stopping: Stopping
    rng: np.random.Generator

    @cached_property
    def sample(self) -> MemorySource:
        """The rows on which starts are compared. They are drawn only if they are needed."""
        return self.draw_sample()

    def explore(self, criterion: Criterion, starts: Sequence[Floats] = ()) -> list[Descent]:
        """Different solutions on the sample, best first, from `starts` or else from `init`."""
        if not isinstance(self.init, str):
            starts = [self.init]
        count = len(starts) or self.n_init
        descents = []
        for number in range(count):
            progress.report("Comparing starts", number, count)
            start = starts[number] if starts else self._seed(criterion)
            descents.append(self._descend(criterion, self.sample, start).run(_ROUGH_TOL))
        descents.sort(key=lambda descent: descent.objective)
        best = self._relocate(descents[0], _ROUGH_TOL)
        return _distinct([best, *descents[best is descents[0] :]])

    def solve(self, criterion: Criterion, explored: Sequence[Descent] = ()) -> Descent:
        """The solution on all rows. `explored` saves calling `explore` again."""
        if not isinstance(self.init, str):
            descent = Descent(criterion, self.source, self.init, self.stopping).run(stage=ITERATING)
            return self._relocate(descent, 0.0) if descent.converged else descent
        explored = explored or self.explore(criterion)
        bar = explored[0].objective + _SAMPLE_ERROR * abs(explored[0].objective)
        finalists = [descent for descent in explored[:_MOST_FINALISTS] if descent.objective <= bar]
        if len(finalists) > 1 or self.sample is not self.source:
            finalists = _distinct([descent.run(_SAMPLE_TOL) for descent in finalists])
        if self.sample is not self.source:
            finalists = [
                self._descend(criterion, self.source, descent.parameters).run(_ROUGH_TOL)
                for descent in finalists
            ]
        return min(finalists, key=lambda descent: descent.objective).run(stage=ITERATING)

    def _seed(self, criterion: Criterion) -> Floats:
        return SEEDINGS[str(self.init)](criterion, self.sample, self.n_clusters, self.rng)

    def _descend(self, criterion: Criterion, source: Source, start: Floats) -> Descent:
        return Descent(criterion, source, start, self.stopping)

    def _relocate(self, descent: Descent, tol: float) -> Descent:
        """Move one cluster at a time, for as long as that lowers the objective."""
        criterion, only_idle = descent.criterion, not isinstance(self.init, str)
        for _ in range(2 * self.n_clusters):
            bar = descent.objective - _LEAST_GAIN * abs(descent.objective)
            for start in propose_moves(
                criterion, self.sample, descent.parameters, self.rng, only_idle=only_idle
            ):
                progress.report("Moving clusters to where they are needed")
                rival = self._descend(criterion, descent.source, start).run(tol)
                if rival.objective < bar:
                    descent = rival
                    break
            else:
                break
        return descent


def _distinct(descents: list[Descent]) -> list[Descent]:
    """The descents, less those that ended where an earlier one did."""
    kept = descents[:1]
    for descent in descents[1:]:
        if not any(_same_solution(descent, other) for other in kept):
            kept.append(descent)
    return kept


def _same_solution(first: Descent, second: Descent) -> bool:
    prototype, reach = first.criterion.prototype, (_SAME_SOLUTION * first.radius) ** 2
    return all(
        prototype.squared_gaps(cluster, others).min() <= reach
        for clusters, others in ((first.parameters, second.parameters), (second.parameters, first.parameters))
        for cluster in clusters
    )
