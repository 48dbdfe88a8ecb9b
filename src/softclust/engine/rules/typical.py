"""Possibilistic rules: a row's typicality of one cluster does not depend on the others."""

from typing import NamedTuple

from softclust.arrays import Floats
from softclust.engine.compiling import method
from softclust.engine.elementary import minimum, power
from softclust.engine.lanes import Lanes, full, load, store, total
from softclust.engine.rules.fuzzy import Fuzzy
from softclust.engine.rules.tile import Tile


class Typicalities(NamedTuple):
    """Reads t = 1 / (1 + (D / scale)^(1/(eta-1))) (Krishnapuram and Keller 1993).

    With `over_rows`, t = (scale / D)^(1/(eta-1)) instead, for scales that make each cluster's
    typicalities sum to 1 (Pal, Pal and Bezdek 1997).
    """

    eta: float
    scales: Floats
    over_rows: bool

    @method
    def typicality(self, loss: Lanes, cluster: int) -> Lanes:
        relative = power(loss * (1.0 / self.scales[cluster]), 1.0 / (self.eta - 1.0))
        if self.over_rows:
            return minimum(1.0 / relative, full(loss, 1.0))
        return 1.0 / (1.0 + relative)

    @method
    def read(self, tile: Tile) -> None:
        for cluster in range(len(self.scales)):
            for strip in range(tile.n_strips):
                t = self.typicality(load(tile.losses, cluster, strip), cluster)
                store(tile.out, cluster, strip, t)


class Possibilistic(NamedTuple):
    """The update weight is a u^m + b t^eta (Pal, Pal, Keller and Bezdek 2005).

    At a = 0 the typicalities are the memberships. A cluster's term b t^eta D + omega (1 - t)^eta
    of the objective comes to b t^(eta-1) D, where omega is b times the scale.
    """

    fuzzy: Fuzzy
    typicalities: Typicalities
    a: float
    b: float
    smooth: bool = True

    @property
    def follows_losses(self) -> bool:
        return self.a > 0

    @method
    def read(self, tile: Tile) -> None:
        if self.a > 0:
            self.fuzzy.read(tile)
        else:
            self.typicalities.read(tile)

    @method
    def weigh(self, tile: Tile, row_weights: Floats) -> tuple[float, float]:
        typical = self.typicalities
        objective = loss_sum = full(tile.out, 0.0)
        for cluster in range(len(typical.scales)):
            for strip in range(tile.n_strips):
                loss = load(tile.losses, cluster, strip)
                t = typical.typicality(loss, cluster)
                factor = self.b * power(t, typical.eta - 1.0) * load(row_weights, strip, 0)
                store(tile.spare, cluster, strip, factor * t)
                objective += factor * loss
                loss_sum += factor * t * loss

        fuzzy_part = self.a * self.fuzzy.weigh(tile, row_weights)[0] if self.a > 0 else 0.0
        for cluster in range(len(typical.scales)):
            for strip in range(tile.n_strips):
                weight = load(tile.spare, cluster, strip)
                if self.a > 0:
                    weight += self.a * load(tile.out, cluster, strip)
                store(tile.out, cluster, strip, weight)
        loss_total = total(loss_sum) + fuzzy_part
        return loss_total if typical.over_rows else total(objective) + fuzzy_part, loss_total
