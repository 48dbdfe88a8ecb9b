"""Starts for a descent, drawn from the rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from softclust.arrays import Floats, Integers
from softclust.engine.criterion import Criterion
from softclust.engine.rules.hard import Hard
from softclust.engine.sources import MemorySource


def draw(chances: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Positions, with replacement, in proportion to `chances`."""
    bounds = chances.cumsum(dtype=np.float64)
    return bounds.searchsorted((1.0 - rng.random(count)) * bounds[-1])  # type: ignore[no-any-return]


def try_clusters(
    criterion: Criterion, rows: MemorySource, candidates: Floats, least: Floats | float
) -> tuple[int, Floats]:
    """The candidate that leaves the least total loss when added, and each row's loss then."""
    losses = rows.gather(lambda block: criterion.prototype.losses(block, candidates))
    np.minimum(losses, least, out=losses)
    best = int(np.einsum("ij,j", losses, rows.weights).argmin())
    return best, losses[best]


def kmeans_plus_plus(
    criterion: Criterion,
    rows: MemorySource,
    n_clusters: int,
    rng: np.random.Generator,
    given: Sequence[Floats] = (),
) -> Floats:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007), continuing from any `given` seeds.

    A row's loss is capped by that of the noise cluster, so outliers attract no seeds.
    """
    n_trials = 2 + int(math.log(n_clusters))
    if criterion.noise_loss < math.inf:
        n_trials *= 3  # Capped losses point less clearly to the groups that lack a seed.
    seeds = list(given)
    least: Floats | float = criterion.noise_loss
    chances = rows.weights
    if seeds:
        least = rows.gather(lambda block: criterion.nearest(block, np.array(seeds)))[0]
        chances = rows.weights * least
    while len(seeds) < n_clusters:
        candidates = criterion.prototype.from_rows(rows.take(draw(chances, n_trials, rng)))
        best, least = try_clusters(criterion, rows, candidates, least)
        seeds.append(candidates[best])
        chances = rows.weights * least
    return _settle(criterion, rows, np.array(seeds))


def random_rows(
    criterion: Criterion, rows: MemorySource, n_clusters: int, rng: np.random.Generator
) -> Floats:
    """Different rows, drawn in proportion to their weights."""
    with np.errstate(divide="ignore"):
        arrivals = rng.exponential(size=rows.n_rows) / rows.weights
    chosen = np.resize(np.argsort(arrivals)[:n_clusters], n_clusters)
    return _settle(criterion, rows, criterion.prototype.from_rows(rows.take(chosen)))


def _settle(criterion: Criterion, rows: MemorySource, seeds: Floats) -> Floats:
    """One hard step. A soft cluster that starts exactly on a row tends to stay there."""
    if isinstance(criterion.rule, Hard):
        return seeds
    statistics = replace(criterion, rule=Hard()).summarize(rows, seeds)
    return criterion.prototype.refit(seeds, statistics, rows)


SEEDINGS = {"k-means++": kmeans_plus_plus, "random": random_rows}
