"""The polynomial fuzzifier, whose memberships reach exactly 0 and 1."""

from typing import NamedTuple

from softclust.arrays import Floats
from softclust.engine.compiling import method
from softclust.engine.lanes import full, load, store, total, where
from softclust.engine.rules.tile import Tile, apply_row_weights, row_minimum


class Polynomial(NamedTuple):
    """The update weight is ((1 - b) u² + 2 b u) / (1 + b) (Klawonn and Höppner 2003).

    With r = min(D) / D, and S the sum of r over the q clusters that share the row,
    u = (r (1 + b (q - 1)) / S - b) / (1 - b). Dropping the clusters for which that is negative,
    until none is, finds them without a sort.
    """

    beta: float
    smooth: bool = True
    follows_losses: bool = True

    @method
    def read(self, tile: Tile) -> None:
        b = self.beta
        for strip in range(tile.n_strips):
            least = row_minimum(tile.losses, strip)
            for cluster in range(len(tile.losses)):
                loss = load(tile.losses, cluster, strip)
                store(tile.out, cluster, strip, where(loss == least, 1.0, least / loss))

            slope, sharing = full(least, 1e300), -1.0
            for _ in range(len(tile.losses) + 1):
                count = ratio_sum = full(least, 0.0)
                for cluster in range(len(tile.losses)):
                    ratio = load(tile.out, cluster, strip)
                    count += where(ratio * slope > b, full(least, 1.0), 0.0)
                    ratio_sum += where(ratio * slope > b, ratio, 0.0)
                slope = (1.0 + b * (count - 1.0)) / ratio_sum
                if total(count) == sharing:
                    break
                sharing = total(count)

            for cluster in range(len(tile.losses)):
                u = (load(tile.out, cluster, strip) * slope - b) * (1.0 / (1.0 - b))
                store(tile.out, cluster, strip, where(u > 0.0, where(u < 1.0, u, 1.0), 0.0))

    @method
    def weigh(self, tile: Tile, row_weights: Floats) -> tuple[float, float]:
        self.read(tile)
        square, linear = (1.0 - self.beta) / (1.0 + self.beta), 2 * self.beta / (1.0 + self.beta)
        for cluster in range(len(tile.losses)):
            for strip in range(tile.n_strips):
                u = load(tile.out, cluster, strip)
                store(tile.out, cluster, strip, u * (square * u + linear))
        objective = apply_row_weights(tile, row_weights)
        return objective, objective
