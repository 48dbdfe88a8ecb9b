"""Rows whose memberships are known beforehand."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from softclust.arrays import Floats, Integers
from softclust.engine import passes
from softclust.engine.blocks import Block
from softclust.engine.rules.tile import Rule

#: Side data of shape (n_rows, n_clusters). A labelled row sums to 1, and any other to 0.
PRIOR = "prior"


@dataclass(frozen=True)
class KnownLabels:
    """Fixed: a labelled row keeps u = f, and counts `weight` times (after Bensaid et al. 1996).

    Soft: its update weight is u² + weight (u - f)², which makes u a mean of f and the rule's own
    memberships (Pedrycz and Waletzky 1997).
    """

    soft: bool
    weight: float
    update_weights: Callable[[Rule, Floats], Floats]

    def without_labelled(self, block: Block) -> Floats:
        """The block's row weights, with 0 for the labelled rows."""
        unlabelled = block.pad(1.0 - np.sign(block.side[PRIOR].sum(axis=1))[None])
        return block.weights * unlabelled.reshape(block.weights.shape)

    def memberships(self, block: Block, free: Floats) -> Floats:
        """The rule's memberships, with those of the labelled rows put right."""
        labelled, prior = _priors(block, len(free))
        pulled = (free[:, labelled] + self.weight * prior) / (1 + self.weight)
        free[:, labelled] = pulled if self.soft else prior
        return free

    def weigh(self, block: Block, losses: Floats, rule: Rule) -> tuple[Integers, Floats, float]:
        """The labelled rows, their update weights, and their share of the objective."""
        labelled, prior = _priors(block, len(losses))
        if self.soft:
            free = block.blank(len(losses))
            passes.read_losses(losses.copy(), rule, free)
            u = self.memberships(block, block.trim(free))[:, labelled]
            weights: Floats = u**2 + self.weight * (u - prior) ** 2
        else:
            weights = self.weight * self.update_weights(rule, prior)
        weights *= block.row_weights[labelled]
        return labelled, weights, float((weights * block.trim(losses)[:, labelled]).sum())


def _priors(block: Block, n_columns: int) -> tuple[Integers, Floats]:
    """The labelled rows, and their priors as columns, with 0 for the noise cluster."""
    priors = block.side[PRIOR]
    labelled = np.flatnonzero(priors.any(axis=1))
    return labelled, np.pad(priors[labelled].T, ((0, n_columns - priors.shape[1]), (0, 0)))
