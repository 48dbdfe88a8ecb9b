"""From a public penalty to the engine's."""

import numpy as np

from softclust import penalties
from softclust.arrays import Floats
from softclust.engine.blocks import Frame, Side
from softclust.engine.criterion import Criterion
from softclust.engine.prototype import Prototype
from softclust.engine.rules.hard import Hard
from softclust.engine.sources import Source
from softclust.errors import InputError, option
from softclust.fitting.checks import check_array_option
from softclust.fitting.starts import fit_one_cluster
from softclust.prototypes import penalized
from softclust.prototypes.points import Points


def penalty_side(penalty: object, n_rows: int, n_clusters: int, weights: Floats | None) -> Side:
    """What the penalty needs to know of each training row."""
    if penalty is not None and not isinstance(penalty, penalties.Penalty):
        raise InputError(f"{option('penalty', penalty)} is not one of softclust.penalties.")
    if isinstance(penalty, penalties.Cost):
        shapes = (n_clusters,), (n_rows, n_clusters)
        costs = check_array_option("costs", penalty.costs, *shapes, at_least=0)
        return {penalized.COST: costs} if costs.ndim == 2 else {}
    if isinstance(penalty, penalties.Order):
        given = np.arange(n_rows) if penalty.positions is None else penalty.positions
        positions = check_array_option("positions", given, (n_rows,))
        positions -= np.average(positions, weights=weights)
        spread = np.sqrt(np.average(positions**2, weights=weights))
        return {penalized.POSITION: positions / (spread or 1.0)}
    return {}


def one_cluster_loss(prototype: Prototype, source: Source) -> float:
    """The mean loss when all rows form one cluster: for points, the summed variances."""
    parameters = fit_one_cluster(prototype, source)
    statistics = Criterion(prototype, Hard()).summarize(source, parameters)
    return float(statistics.loss / statistics.mass[0])


def penalize(prototype: Prototype, penalty: object, scale: float, frame: Frame) -> Prototype:
    """The prototype under a penalty that `penalty_side` has checked."""
    match penalty:
        case penalties.Cost(costs, strength=strength):
            return penalized.WithCosts(prototype, strength, scale, np.asarray(costs, np.float64))
        case penalties.Order(strength=strength):
            return penalized.WithOrder(prototype, strength, scale)
        case penalties.Target(profile, strength=strength):
            if type(prototype) is not Points:
                raise InputError("The Target penalty needs points under the Euclidean metric.")
            target = check_array_option("profile", profile, frame.origin.shape)
            return penalized.WithTarget(prototype, strength, scale, frame.enter(target))
        case penalties.Custom(function, strength=strength):
            return penalized.WithFunction(
                prototype, strength, scale, lambda rows, shares: function(frame.leave(rows), shares)
            )
    return prototype
