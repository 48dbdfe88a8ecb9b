"""Choosing the fuzzifier and the noise distance from the data. All of it runs on the sample."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import pdist, squareform

from softclust.arrays import Floats
from softclust.engine.criterion import Criterion
from softclust.engine.descent import Descent
from softclust.engine.rules import Fuzzy, Hard
from softclust.engine.solver import Solver
from softclust.engine.sources import MemorySource

_USUAL_M, _LOWEST_M = 2.0, 1.01
_SEPARATION_KEPT = 0.8
_SEPARATION_COLLAPSED = 0.3
_SUSPECT_GAP = 0.5  # in radii
_BOUND_ROWS = 1024
_NOISE_ROUNDS = 3
_NOISE_REACH = 3.0


def choose_m(criterion: Criterion, solver: Solver) -> tuple[float, list[Descent]]:
    """The largest m tried at which the centres stay nearly as far apart as hard c-means puts them.

    Also returns the solutions that were found at that m.
    """
    if solver.n_clusters == 1:
        return _USUAL_M, []
    return _lower_m(criterion, solver, solver.explore(replace(criterion, rule=Hard())))


def safer_m(descent: Descent, solver: Solver, m: float) -> float | None:
    """A lower m to recommend if `m` has pulled the centres of `descent` together."""
    if solver.n_clusters == 1 or _gaps(descent)[0] > _SUSPECT_GAP * descent.radius:
        return None
    hard = solver.explore(replace(descent.criterion, rule=Hard()))
    if _separation(descent, hard[0]) >= _SEPARATION_COLLAPSED:
        return None
    return _lower_m(descent.criterion, solver, hard, below=m)[0]


def _lower_m(
    criterion: Criterion, solver: Solver, hard: list[Descent], below: float = math.inf
) -> tuple[float, list[Descent]]:
    m = round(min(_USUAL_M, (1 + collapse_bound(solver.sample)) / 2, (1 + below) / 2), 2)
    starts = [descent.parameters for descent in hard]
    while True:
        m = max(m, _LOWEST_M)
        explored = solver.explore(replace(criterion, rule=Fuzzy(m)), starts)
        # Centres creep together slowly, so a rough solution would flatter m.
        if m == _LOWEST_M or _separation(explored[0].run(), hard[0]) >= _SEPARATION_KEPT:
            return m, explored
        m = 1 + round((m - 1) * 100) // 2 / 100


def collapse_bound(rows: MemorySource) -> float:
    """The m above which the grand mean attracts all centres (Yu, Cheng and Huang 2004)."""
    chosen = np.flatnonzero(rows.weights)
    chosen = chosen[:: 1 + len(chosen) // _BOUND_ROWS]
    points = rows.take(chosen).astype(np.float64)
    points[np.isnan(points)] = 0.0
    shares = rows.weights[chosen] / rows.weights[chosen].sum()
    points -= np.einsum("i,ij", shares, points)
    squared_lengths = np.einsum("ij,ij->i", points, points)
    points *= np.sqrt(shares / np.maximum(squared_lengths, np.finfo(np.float64).tiny))[:, None]
    tall = points if len(points) > rows.n_features else points.T
    largest = np.linalg.eigvalsh(tall.T @ tall)[-1]
    return float(1 / (1 - 2 * largest)) if largest < 0.5 else math.inf


def _gaps(descent: Descent) -> Floats:
    """The distance from each centre to its nearest neighbour, in ascending order."""
    distances = squareform(pdist(descent.parameters))
    np.fill_diagonal(distances, np.inf)
    return np.sort(distances.min(axis=1))


def _separation(soft: Descent, hard: Descent) -> float:
    """The least share of a hard gap that is left. Sorted gaps need no matching of clusters."""
    return float((_gaps(soft) / np.maximum(_gaps(hard), np.finfo(np.float32).tiny)).min())


def choose_noise_loss(criterion: Criterion, solver: Solver) -> float:
    """The squared noise distance: three times the median distance to the nearest centre.

    The centres are refitted against each estimate, since outliers distort the first ones. They are
    hard ones, which cannot collapse.
    """
    plain = hard = replace(criterion, rule=Hard(), noise_loss=math.inf)
    for _ in range(_NOISE_ROUNDS):
        typical = _median_loss(plain, solver.sample, solver.explore(hard)[0].parameters)
        hard = replace(plain, noise_loss=_NOISE_REACH**2 * typical)
    return hard.noise_loss


def _median_loss(criterion: Criterion, rows: MemorySource, parameters: Floats) -> float:
    least = rows.gather(lambda block: criterion.nearest(block, parameters))[0]
    # Rows that repeat a centre say nothing of the spread, and would make everything else noise.
    weights = rows.weights * (least > np.finfo(rows.dtype).eps ** 2)
    if not weights.any():
        return 1.0
    return float(np.quantile(least, 0.5, weights=weights, method="inverted_cdf"))
