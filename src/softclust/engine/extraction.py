"""Taking out one cluster at a time against noise.

The strategy is that of Berget et al. (2005); the ladder of radii and the stopping rule are ours.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from softclust.arrays import Floats
from softclust.engine.blocks import Rows
from softclust.engine.criterion import Criterion
from softclust.engine.descent import Descent, Stopping
from softclust.engine.prototype import Prototype
from softclust.engine.rules.fuzzy import Fuzzy
from softclust.engine.rules.typical import Possibilistic, Typicalities
from softclust.engine.sources import MemorySource

_SHELL = 1.5
_SEARCH = Stopping(max_iter=100, tol=1e-3, accelerate=False)


class Candidate(NamedTuple):
    """A ball that may be a cluster."""

    center: Floats  # (1, n_features)
    radius: float
    inside: Floats  # for each row, whether it is a remaining row within the ball
    size: float
    crowding: float  # the weight of all other rows within 1.5 radii, over `size`


@dataclass(frozen=True)
class Extractor:
    """`penalized` is `prototype` under any penalty, which divides the losses by `scale`."""

    prototype: Prototype
    penalized: Prototype
    scale: float
    m: float
    min_size: float
    max_crowding: float
    stopping: Stopping

    def search(
        self, rows: MemorySource, remaining: MemorySource, starts: Rows, radii: Floats
    ) -> Candidate | None:
        """Climb the radii to the first acceptable ball, and on while its shell gets emptier.

        `remaining` holds the same rows as `rows`, with weight 0 for those already taken.
        """
        best = None
        for radius in radii:
            center = self._best_center(remaining, self.penalized.from_rows(starts), radius)
            ball = self.settle(rows, remaining, center, radius)
            if best is None:
                best = ball if self.accepts(ball) else None
            elif (
                self.accepts(ball)
                and ball.crowding < best.crowding
                and (ball.inside >= best.inside).all()
            ):
                best = ball
            else:
                break
        return best

    def settle(
        self, rows: MemorySource, remaining: MemorySource, center: Floats, radius: float
    ) -> Candidate:
        """The ball that one cluster against noise ends with, from this centre."""
        center = (
            Descent(self._against_noise(radius), remaining, center, self.stopping).run().parameters
        )
        (losses,) = rows.gather(lambda block: self.prototype.losses(block, center))
        inside = (losses < radius**2) & (remaining.weights > 0)
        size, near = rows.weights[inside].sum(), rows.weights[losses < (_SHELL * radius) ** 2].sum()
        return Candidate(center, radius, inside, size, (near - size) / size if size else np.inf)

    def accepts(self, ball: Candidate) -> bool:
        return ball.size >= self.min_size and ball.crowding <= self.max_crowding

    def _against_noise(self, radius: float) -> Criterion:
        return Criterion(self.penalized, Fuzzy(self.m), radius**2 / self.scale)

    def _best_center(self, remaining: MemorySource, starts: Floats, radius: float) -> Floats:
        # One cluster against noise is one possibilistic cluster, and those ignore each other, so
        # all starts can share their passes.
        single = self._against_noise(radius)
        typicalities = Typicalities(self.m, np.full(len(starts), single.noise_loss), False)
        rule = Possibilistic(Fuzzy(self.m), typicalities, 0.0, 1.0)
        together = replace(single, rule=rule, noise_loss=np.inf)
        centers = Descent(together, remaining, starts, _SEARCH).run().parameters
        return min(  # type: ignore[no-any-return]
            centers[:, None], key=lambda center: single.summarize(remaining, center).objective
        )
