"""The `fit` of every estimator that runs on the engine."""

import math
import sys
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning

from softclust import progress
from softclust.arrays import Floats, Integers
from softclust.engine.blocks import Block, Frame
from softclust.engine.criterion import Criterion
from softclust.engine.descent import Descent, Stopping
from softclust.engine.rules import Hard, Rule
from softclust.engine.sampling import draw_sample
from softclust.engine.solver import Solver
from softclust.engine.sources import ArraySource, MemorySource
from softclust.engine.threads import Threads
from softclust.engine.tuning import choose_noise_loss
from softclust.errors import CollapseWarning, option
from softclust.estimators import checks
from softclust.estimators.fitted import Scorer, SoftClusterer, working_dtype
from softclust.estimators.starts import resolve_init
from softclust.prototypes.points import Points


class AlternatingClusterer(SoftClusterer):
    """Checks, packs, solves and records. A subclass supplies the rule."""

    n_clusters: int
    noise: float | str | None
    init: Any
    n_init: int
    max_iter: int
    tol: float
    random_state: Any
    verbose: bool | int

    noise_distance_: float | None

    def _check_rule(self) -> float:
        """Check the rule's parameters; return the power that turns memberships into weights."""
        raise NotImplementedError

    def _solve(self, criterion: Criterion, solver: Solver) -> Descent:
        """Put the estimator's rule into `criterion`, which comes with the hard one, and solve."""
        raise NotImplementedError

    def _fitted_rule(self) -> Rule:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the clusters.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Numbers, with NaN for a missing cell. They are not scaled, and never changed.
        y : ignored
        sample_weight : array-like of shape (n_rows,), optional
            A row of weight 2 counts as two rows.

        Returns
        -------
        self
        """
        # A fit that fails must not leave parts of two models behind.
        before = vars(self).copy()
        try:
            with progress.watch(_printer()) if self.verbose else nullcontext():
                self._fit(X, sample_weight)
        except BaseException:
            vars(self).clear()
            vars(self).update(before)
            raise
        return self

    def _fit(self, X: ArrayLike, sample_weight: ArrayLike | None) -> None:
        rows = checks.check_rows(self, X, reset=True)
        weights = checks.check_weights(sample_weight, len(rows))
        with self._threads(rows) as threads:
            history = self._find_clusters(rows, weights, threads)

        progress.report("Labelling the rows")
        objectives: dict[int, float] = {}

        def label_and_measure(scorer: Scorer, block: Block) -> Integers:
            share = scorer.criterion.summarize_block(block, scorer.parameters).objective
            objectives[block.first_row] = share * scorer.frame.unit * scorer.frame.unit
            return scorer.labels(block)

        self.labels_ = self._fill(np.empty(len(rows), np.int32), rows, label_and_measure, weights)
        self.objective_ = math.fsum(objectives.values())
        self.objective_history_ = np.array([*history[1:], self.objective_])
        self.n_iter_ = len(history)

    def _find_clusters(
        self, rows: NDArray[Any], weights: Floats | None, threads: Threads
    ) -> list[float]:
        """Set the model's attributes. Returns the objective before each iteration."""
        n_clusters = checks.check_count("n_clusters", self.n_clusters)
        n_init = checks.check_count("n_init", self.n_init)
        stopping = Stopping(
            checks.check_count("max_iter", self.max_iter),
            checks.check_number("tol", self.tol, "a number of at least 0", zero_allowed=True),
            bool(getattr(self, "accelerate", False)),
        )
        exponent, noise = self._check_rule(), self._check_noise()
        rng = checks.check_seed(self.random_state)
        checks.check_no_empty_column(self, rows)
        checks.check_enough_rows(rows, weights, n_clusters)

        frame = Frame.around(rows)
        heaviest = 1.0 if weights is None else float(weights.max())
        # The weight of an evenly shared row must not underflow.
        fits_float32 = exponent * math.log2(n_clusters + 1) < 60
        dtype = working_dtype(rows) if fits_float32 else np.dtype(np.float64)
        source = MemorySource(
            ArraySource(rows, None if weights is None else weights / heaviest, frame, dtype, threads)
        )
        init = resolve_init(self.init, rows, weights, frame, n_clusters, exponent)
        criterion = Criterion(Points(), Hard())
        solver = Solver(
            source, lambda: draw_sample(Criterion(Points(), Hard()), source, n_clusters, rng), n_clusters, init, n_init, stopping, rng
        )
        if noise is not None:
            loss = (noise / frame.unit) ** 2 if noise else choose_noise_loss(criterion, solver)
            criterion = replace(criterion, noise_loss=loss)
            noise = noise or math.sqrt(loss) * frame.unit

        self.collapsed_ = False
        descent = self._solve(criterion, solver)
        sizes = criterion.summarize(source, descent.parameters).mass
        order = np.argsort(-sizes, kind="stable") if isinstance(init, str) else slice(None)
        self.cluster_centers_ = frame.leave(descent.parameters[order]).astype(working_dtype(rows))
        self.noise_distance_ = noise
        if stopping.tol > 0:
            self._warn_if_unfinished(descent, sizes)
        return [value * heaviest * frame.unit * frame.unit for value in descent.history]

    def _check_noise(self) -> float | None:
        """The noise distance, 0 if it is to be chosen, or None."""
        if self.noise is None:
            return None
        if self.noise == "auto":
            return 0.0
        return checks.check_number("noise", self.noise, "a positive distance, or 'auto'")

    def _warn_if_unfinished(self, descent: Descent, sizes: Floats) -> None:
        if not descent.converged:
            warnings.warn(
                f"The clusters were still moving after {len(descent.history)} iterations. "
                f"Raise {option('max_iter')} to let them settle.",
                ConvergenceWarning,
                stacklevel=5,
            )
        elif not sizes.all() and not self.collapsed_:
            cause = "fewer clusters" if self.noise is None else "a larger noise distance"
            warnings.warn(
                f"Only {np.count_nonzero(sizes)} of the {len(sizes)} clusters hold any row. "
                f"Try {cause}.",
                CollapseWarning,
                stacklevel=5,
            )

    def _scorer(self) -> Scorer:
        centers = np.asarray(self.cluster_centers_, np.float64)
        # float64 differences need no centring. The unit only keeps their squares in range.
        size = math.ldexp(0.5, math.frexp(np.abs(centers).max() or 1.0)[1])
        frame = Frame(np.zeros(centers.shape[1]), size)
        noise = math.inf if self.noise_distance_ is None else self.noise_distance_ / size
        return Scorer(Criterion(Points(), self._fitted_rule(), noise * noise), centers / size, frame)


def _printer() -> Callable[[progress.Step], None]:
    """A watcher that prints each new stage, and each iteration on all rows."""
    last_stage = ""

    def show(step: progress.Step) -> None:
        nonlocal last_stage
        if step.stage != last_stage:
            print(step.stage, file=sys.stderr)
        if step.objective is not None:
            print(f"  iteration {step.done}: objective {step.objective:.8g}", file=sys.stderr)
        last_stage = step.stage

    return show
