"""The product of a tile's weights with its rows, which most prototypes' sums come down to."""

from collections.abc import Callable

from softclust.arrays import Floats
from softclust.engine.compiling import part
from softclust.engine.lanes import Lanes, full, load, total


@part
def add_weighted_sums(
    strips: Floats, weights: Floats, cell: Callable[[Lanes], Lanes], sums: Floats, offset: int
) -> None:
    """`sums[cluster, offset + feature] +=` the sum over the rows of weight times `cell(x)`."""
    n_clusters, n_features = len(sums), strips.shape[1]
    # Three clusters by two features keep the multipliers busy. At an edge, an index repeats.
    for a in range(0, n_clusters, 3):
        b, c = min(a + 1, n_clusters - 1), min(a + 2, n_clusters - 1)
        for f in range(0, n_features, 2):
            g = min(f + 1, n_features - 1)
            af = bf = cf = ag = bg = cg = full(strips, 0.0)
            for strip in range(len(strips)):
                x, y = cell(load(strips, strip, f)), cell(load(strips, strip, g))
                weight = load(weights, a, strip)
                af, ag = af + weight * x, ag + weight * y
                weight = load(weights, b, strip)
                bf, bg = bf + weight * x, bg + weight * y
                weight = load(weights, c, strip)
                cf, cg = cf + weight * x, cg + weight * y
            _add_three(sums, a, offset + f, af, bf, cf)
            if g > f:
                _add_three(sums, a, offset + g, ag, bg, cg)


@part
def _add_three(sums: Floats, cluster: int, column: int, a: Lanes, b: Lanes, c: Lanes) -> None:
    sums[cluster, column] += total(a)
    if cluster + 1 < len(sums):
        sums[cluster + 1, column] += total(b)
    if cluster + 2 < len(sums):
        sums[cluster + 2, column] += total(c)
