"""Rules: how a row's losses become memberships, update weights and a share of the objective."""

from typing import NamedTuple, Protocol

from softclust.arrays import Floats
from softclust.engine.compiling import method, part
from softclust.engine.elementary import minimum, raise_to
from softclust.engine.lanes import Lanes, full, load, store, total, where


class Tile(NamedTuple):
    """Scratch space for a few strips of rows. Arrays are indexed by column, strip and lane.

    `losses` has a column for each cluster, and a last one for the noise cluster where there is
    one, so noise needs no code in any rule. A rule may overwrite all three arrays.
    """

    n_strips: int
    losses: Floats
    out: Floats
    per_row: Floats


PER_ROW_COLUMNS = 3
_LEAST, _SUM, _FACTOR = range(PER_ROW_COLUMNS)


class Reader(Protocol):
    """A named tuple that turns a tile's losses into something known of each row."""

    def read(self, tile: Tile) -> None:
        """Write the values to the first columns of `tile.out`."""


class Rule(Reader, Protocol):
    """A reader of memberships that also drives a fit."""

    @property
    def smooth(self) -> bool:
        """Whether memberships vary smoothly with the losses, so that steps can be extrapolated."""

    def weigh(self, tile: Tile, row_weights: Floats) -> float:
        """Write the update weights to `tile.out`, and return the tile's share of the objective."""


@part
def _least(values: Floats, strip: int) -> Lanes:
    least = load(values, 0, strip)
    for column in range(1, len(values)):
        least = minimum(least, load(values, column, strip))
    return least


@part
def _sum(values: Floats, strip: int) -> Lanes:
    row_sum = load(values, 0, strip)
    for column in range(1, len(values)):
        row_sum += load(values, column, strip)
    return row_sum


class Hard(NamedTuple):
    """All of a row goes to the cluster of least loss, the first one on a tie."""

    smooth: bool = False

    @method
    def give_to_nearest(self, tile: Tile, strip: int, share: Lanes) -> Lanes:
        least = _least(tile.losses, strip)
        for cluster in range(len(tile.losses)):
            given = where(load(tile.losses, cluster, strip) == least, share, 0.0)
            store(tile.out, cluster, strip, given)
            share -= given
        return least

    @method
    def read(self, tile: Tile) -> None:
        for strip in range(tile.n_strips):
            self.give_to_nearest(tile, strip, full(tile.out, 1.0))

    @method
    def weigh(self, tile: Tile, row_weights: Floats) -> float:
        objective = full(tile.out, 0.0)
        for strip in range(tile.n_strips):
            row_weight = load(row_weights, strip, 0)
            objective += row_weight * self.give_to_nearest(tile, strip, row_weight)
        return float(total(objective))


class Fuzzy(NamedTuple):
    """u is proportional to D^(-1/(m-1)), and the update weight is u^m (Bezdek 1981).

    With r = min(D) / D, t = r^(1/(m-1)) and S the row's sum of t: u = t / S, u^m = t r / S^m, and
    the row's objective is min(D) S / S^m. That is one power for each row and cluster, and none
    can overflow, because r is at most 1.
    """

    m: float
    smooth: bool = True

    @method
    def compare_losses(self, tile: Tile) -> None:
        """Leave r in `tile.out` and t in `tile.losses`."""
        for strip in range(tile.n_strips):
            least = _least(tile.losses, strip)
            store(tile.per_row, _LEAST, strip, least)
            for cluster in range(len(tile.losses)):
                loss = load(tile.losses, cluster, strip)
                # A row that lies on centres is shared among those, where the formula has 0 / 0.
                ratio = where(loss == least, 1.0, least / loss)
                store(tile.losses, cluster, strip, ratio)
                store(tile.out, cluster, strip, ratio)
        raise_to(tile.losses, tile.n_strips, 1.0 / (self.m - 1.0))

    @method
    def read(self, tile: Tile) -> None:
        self.compare_losses(tile)
        for strip in range(tile.n_strips):
            row_sum = _sum(tile.losses, strip)
            for cluster in range(len(tile.losses)):
                store(tile.out, cluster, strip, load(tile.losses, cluster, strip) / row_sum)

    @method
    def weigh(self, tile: Tile, row_weights: Floats) -> float:
        n_strips, t, out, per_row = tile
        self.compare_losses(tile)
        for strip in range(n_strips):
            row_sum = _sum(t, strip)
            store(per_row, _SUM, strip, row_sum)
            store(per_row, _FACTOR, strip, 1.0 / row_sum)
        raise_to(per_row[_FACTOR:], n_strips, self.m)

        objective = full(out, 0.0)
        for strip in range(n_strips):
            factor = load(per_row, _FACTOR, strip) * load(row_weights, strip, 0)
            objective += load(per_row, _LEAST, strip) * load(per_row, _SUM, strip) * factor
            for cluster in range(len(out)):
                weight = load(t, cluster, strip) * load(out, cluster, strip) * factor
                store(out, cluster, strip, weight)
        return float(total(objective))
