"""The `init` parameter: a name, centres, memberships or a fitted model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from softclust.arrays import Floats
from softclust.engine.blocks import Frame
from softclust.engine.seeding import SEEDINGS
from softclust.errors import InputError, option

_ROWS_AT_ONCE = 1 << 14


def resolve_init(
    init: Any,
    X: NDArray[Any],
    weights: Floats | None,
    frame: Frame,
    n_clusters: int,
    exponent: float,
) -> str | Floats:
    """The name of a seeding, or centres in the engine's frame.

    Memberships become the means under their power `exponent`. A matrix that could be either
    centres or memberships is taken as centres.
    """
    if isinstance(init, str):
        if init not in SEEDINGS:
            raise InputError(f"{option('init', init)} is not one of {', '.join(SEEDINGS)}.")
        return init
    if hasattr(init, "fit"):
        if not hasattr(init, "cluster_centers_"):
            raise InputError(
                "init is a model without cluster_centers_. Fit it first, and wrap it in "
                "sklearn.frozen.FrozenEstimator if it has to survive clone()."
            )
        init = init.cluster_centers_
    matrix = np.asarray(init, np.float64)
    as_centers, as_memberships = (n_clusters, X.shape[1]), (len(X), n_clusters)
    if matrix.shape not in (as_centers, as_memberships):
        raise InputError(
            f"init has shape {matrix.shape}, but centres need {as_centers} "
            f"and memberships {as_memberships}."
        )
    if not np.isfinite(matrix).all():
        raise InputError("init holds NaN or infinity.")
    if matrix.shape == as_centers:
        return frame.enter(matrix)
    if (matrix < 0).any():
        raise InputError("init holds negative memberships.")

    sums, masses = np.zeros(as_centers), np.zeros(as_centers)
    for start in range(0, len(X), _ROWS_AT_ONCE):
        span = slice(start, start + _ROWS_AT_ONCE)
        shares = matrix[span].T ** exponent * (1.0 if weights is None else weights[span])
        rows = frame.enter(X[span])
        sums += shares @ np.nan_to_num(rows)
        masses += shares @ ~np.isnan(rows)
    return np.divide(sums, masses, out=sums, where=masses > 0)
