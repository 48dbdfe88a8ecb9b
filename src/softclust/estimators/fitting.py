"""One fit of an `EngineEstimator`: check, pack, choose what is "auto", solve, and record."""

import math
from dataclasses import replace
from functools import cache
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from softclust import progress, rules
from softclust.arrays import Floats, Integers
from softclust.engine.blocks import Block, Frame, Rows, Side
from softclust.engine.criterion import Criterion
from softclust.engine.descent import Descent, Stopping
from softclust.engine.known import PRIOR
from softclust.engine.prototype import Prototype
from softclust.engine.rules.hard import Hard
from softclust.engine.rules.typical import Possibilistic
from softclust.engine.sampling import draw_sample
from softclust.engine.solver import Seeding, Solver
from softclust.engine.sources import GROUP, ArraySource, MemorySource
from softclust.engine.threads import Threads
from softclust.engine.tuning import collapse_reference
from softclust.errors import CollapseWarning, InputError, option, warn
from softclust.estimators import checks
from softclust.estimators.base import FLOAT64, EngineEstimator, working_dtype
from softclust.estimators.penalizing import one_cluster_loss, penalize, penalty_side
from softclust.estimators.rule_fitting import USUAL_M, RuleFitter, choose_m
from softclust.estimators.scoring import Scorer
from softclust.estimators.starts import INIT_NAMES, Starts, fit_to_weights
from softclust.prototypes.points import Points
from softclust.prototypes.wrappers import Grouped
from softclust.validation import check_choice, check_count, check_number, is_auto


class Fit:
    """Making one checks the estimator's parameters; `run` sets its fitted attributes."""

    def __init__(
        self,
        model: EngineEstimator,
        rows: NDArray[Any],
        weights: Floats | None,
        side: Side | None = None,
        n_clusters: int | None = None,
    ) -> None:
        self.model, self.rows, self.weights = model, rows, weights
        self.n_clusters = n_clusters or check_count("n_clusters", model.n_clusters)
        self.n_init = check_count("n_init", model.n_init)
        tol = check_number("tol", model.tol, at_least=0)
        self.stopping = Stopping(
            check_count("max_iter", model.max_iter), tol, bool(model.accelerate)
        )
        self.rule = model._rule()
        self.m = _check_m(model.m, self.rule)
        self.noise = _check_noise(model.noise, self.rule)
        self.rng = checks.check_seed(model.random_state)
        self.side = {
            **(side or {}),
            **penalty_side(model.penalty, len(rows), self.n_clusters, weights),
        }
        checks.check_no_empty_column(model, rows)
        checks.check_enough_rows(rows, weights, self.n_clusters)

        self.frame = Frame.around(rows) if model._shifts else Frame(np.zeros(rows.shape[1]), 1.0)
        self.dtype, self.heaviest = FLOAT64, 1.0
        if not model._plain:
            self.frame = self.frame._replace(unit=1.0)
        elif (self.m or USUAL_M) * math.log2(self.n_clusters + 1) < 60:  # Else u^m underflows.
            self.dtype = working_dtype(rows)
            self.heaviest = 1.0 if weights is None else float(weights.max())

    def run(self) -> None:
        model = self.model
        with model._threads(self.rows) as threads:
            history = self._find_clusters(threads)
        if not (self.side or model._keeps_memberships):
            self._label_afresh()
        model.objective_history_ = np.array([*history[1:], model.objective_])
        model.n_iter_ = len(history)

    def _find_clusters(self, threads: Threads) -> list[float]:
        """Returns the objective before each iteration. The packed rows end with this call."""
        model, frame = self.model, self.frame
        weights = None if self.weights is None else self.weights / self.heaviest
        source = MemorySource(
            ArraySource(self.rows, weights, frame, self.dtype, threads, self.side)
        )
        sample = cache(
            lambda: draw_sample(Criterion(Points(), Hard()), source, self.n_clusters, self.rng)
        )
        unit = self.heaviest * frame.unit * frame.unit
        solver = Solver(
            source, sample, self.n_clusters, np.empty(0), self.n_init, self.stopping, self.rng, unit
        )
        starts = Starts(solver, robust=model.noise is not None)

        bare = model._fit_prototype(source)
        prototype = Grouped(bare) if GROUP in self.side else bare
        init = self._resolve_init(bare, solver, starts)
        solver = replace(solver, init=init, head_start=model._head_start(solver))
        model.noise_distance_, noise_loss = None, math.inf
        if model.noise is not None:
            given = self.noise and self.noise / frame.unit
            distance, noise_loss = model._fit_noise(given, prototype, solver)
            model.noise_distance_ = distance * frame.unit
        if model.penalty is not None:
            scale = (
                1.0 if getattr(bare, "density", False) else one_cluster_loss(bare, source) or 1.0
            )
            prototype = penalize(prototype, model.penalty, scale, frame)
            model.penalty_scale_, noise_loss = scale, noise_loss / scale
            if not callable(solver.init):
                solver = replace(
                    solver, init=_add_own_parameters(prototype, bare, solver.init, source)
                )

        criterion = model._criterion(prototype, Hard(), noise_loss)
        if PRIOR in self.side:
            criterion = replace(criterion, known=model._known_labels())
        descent = self._solve(criterion, solver, starts)
        self._record(descent, solver, source)
        return [objective * unit for objective in descent.history]

    def _resolve_init(
        self, prototype: Prototype, solver: Solver, starts: Starts
    ) -> Seeding | Floats:
        """A seeding or parameters. A matrix that could be centres or memberships is centres."""
        model, init, source = self.model, self.model.init, solver.source
        if isinstance(init, str):
            seeding = starts.seeding(check_choice("init", init, INIT_NAMES))
            dictated = model._default_start(prototype, solver, starts)
            return seeding if dictated is None else dictated
        n_rows, n_features = self.rows.shape
        if hasattr(init, "fit"):
            if not hasattr(init, "cluster_centers_"):
                raise InputError(
                    "init is a model without cluster_centers_. Fit it first, and wrap it in "
                    "sklearn.frozen.FrozenEstimator if it has to survive clone()."
                )
            if model._continues_from(init) and len(init.cluster_centers_) == self.n_clusters:
                return self._move(model._parameters(init), self.frame.enter)
            init = init.cluster_centers_
        shapes = (self.n_clusters, n_features), (n_rows, self.n_clusters)
        matrix = checks.check_array_option("init", init, *shapes)
        if matrix.shape == shapes[0]:
            centers = self.frame.enter(matrix)
            if prototype.pointlike:
                return prototype.from_rows(Rows(centers, {}))
            return starts.around(centers, prototype, source)
        if matrix.min() < 0:
            raise InputError("init holds negative memberships.")

        def weights(block: Block) -> Floats:
            return model._update_weights(self.rule, self.m or USUAL_M, matrix[block.span].T)

        return fit_to_weights(prototype, source, self.n_clusters, weights)

    def _solve(self, criterion: Criterion, solver: Solver, starts: Starts) -> Descent:
        model, explored = self.model, []

        def lower_m(**bounds: Any) -> tuple[float, list[Descent]]:
            euclidean = model._euclidean and model.penalty is None
            return choose_m(
                criterion,
                solver,
                euclidean=euclidean,
                make_rule=lambda m: model._compile_rule("fuzzy", m),
                **bounds,
            )

        def solve(m: float | None, explored: list[Descent]) -> Descent:
            dimensions = model._count_dimensions(solver.source.n_features)
            fitter = RuleFitter(
                self.rule, m or USUAL_M, criterion, solver, model._compile_rule, dimensions
            )
            descent = fitter.solve(explored)
            model.rule_, model.m_ = fitter.rule, m
            return descent

        m = self.m or (model._auto_m(starts) if _uses_m(self.rule) else None)
        if m is None and _uses_m(self.rule):
            m, explored = lower_m()
        descent = solve(m, explored)

        model.collapsed_ = False
        cannot_collapse = self.rule == "hard" or (self.rule == "fuzzy" and explored)
        if cannot_collapse or not descent.converged:
            return descent
        if not (hard := collapse_reference(descent, solver)):
            return descent
        if self.rule == "fuzzy":
            safer, explored = lower_m(hard=hard, below=m)
            if self.m is None:
                return solve(safer, explored)
            cause, cure = (
                option("m", model.m),
                f"Use {option('m', safer)} or {option('m', 'auto')}.",
            )
        else:
            cause, cure = (
                f"The {rules.name_rule(self.rule)} rule",
                "Make it sharper, or use the fuzzy rule.",
            )
        model.collapsed_ = True
        message = f"{cause} pulls clusters together on this data, so they say little. {cure}"
        warn(message, CollapseWarning)
        return descent

    def _record(self, descent: Descent, solver: Solver, source: MemorySource) -> None:
        model, parameters = self.model, descent.parameters
        criterion = descent.criterion.normalized(source, parameters)
        sizes = replace(criterion, rule=Hard()).summarize(source, parameters).mass
        given_scales = isinstance(self.rule, rules.Possibilistic) and not is_auto(self.rule.scales)
        if callable(solver.init) and criterion.prototype.interchangeable and not given_scales:
            order = np.argsort(-sizes, kind="stable")
        else:
            order = np.arange(self.n_clusters)
        parameters = parameters[order]
        if isinstance(model.rule_, rules.Possibilistic) and isinstance(
            criterion.rule, Possibilistic
        ):
            scales = criterion.rule.typicalities.scales[order] * criterion.rule.b
            model.rule_ = replace(model.rule_, scales=scales.tolist())
            criterion = replace(
                criterion, rule=model._compile_rule(model.rule_, model.m_ or USUAL_M)
            )

        scorer = Scorer(criterion, parameters, self.frame)
        n_shared = parameters.shape[1] - getattr(criterion.prototype, "n_own", 0)
        model._store(self._move(parameters[:, :n_shared], self.frame.leave), scorer, source)
        model.cluster_centers_ = model.cluster_centers_.astype(self.dtype)
        if model.penalty is not None:
            model.penalty_parameters_ = parameters[:, n_shared:]
        if self.side or model._keeps_memberships:
            shape = self.n_clusters, source.n_rows
            model.memberships_ = scorer.fill(np.empty(shape), source, Scorer.memberships).T
            model.labels_ = scorer.fill(np.empty(source.n_rows, np.int32), source, Scorer.labels)
            model.objective_ = (
                criterion.summarize(source, parameters).objective * solver.objective_unit
            )
        if self.stopping.tol > 0:
            _warn_if_unfinished(model, descent, sizes)

    def _move(self, parameters: Floats, move: Any) -> Floats:
        """The parameters with their centres moved into or out of the frame."""
        if not self.model._shifts:
            return parameters
        centers, rest = (
            parameters[:, : len(self.frame.origin)],
            parameters[:, len(self.frame.origin) :],
        )
        return np.concatenate([move(centers), rest], axis=1)

    def _label_afresh(self) -> None:
        """Score the training rows as new ones, so that `labels_` is just what `predict` gives."""
        progress.report("Labelling the rows")
        objectives = []

        def label_and_measure(scorer: Scorer, block: Block) -> Integers:
            share = scorer.criterion.summarize_block(block, scorer.parameters).objective
            objectives.append(share * scorer.frame.unit * scorer.frame.unit)
            return scorer.labels(block)

        labels = np.empty(len(self.rows), np.int32)
        self.model.labels_ = self.model._score_rows(
            self.rows, label_and_measure, labels, weights=self.weights
        )
        self.model.objective_ = math.fsum(objectives)  # Exact, so the blocks' order cannot matter.


def _add_own_parameters(
    penalized: Prototype, bare: Prototype, start: Floats, source: MemorySource
) -> Floats:
    """A given start, with the penalty's own parameters fitted to its hard partition."""
    if not getattr(penalized, "n_own", 0):
        return start
    hard = Criterion(bare, Hard())
    fitted = fit_to_weights(
        penalized, source, len(start), lambda block: hard.memberships(block, start)
    )
    return np.column_stack([start, fitted[:, -1]])


def _uses_m(rule: rules.RuleSpec) -> bool:
    return rule == "fuzzy" or isinstance(rule, rules.Possibilistic)


def _check_m(m: object, rule: rules.RuleSpec) -> float | None:
    """The given fuzzifier, or None."""
    if is_auto(m):
        return None
    if not _uses_m(rule):
        raise InputError(f"{option('m', m)} has no meaning for the {rules.name_rule(rule)} rule.")
    if isinstance(m, Real) and float(m) <= 1:
        raise InputError(
            f"{option('m', m)} is not above 1. For memberships of 0 and 1, use hard c-means: "
            f"HardCMeans, or {option('rule', 'hard')}."
        )
    return check_number("m", m, above=1, or_auto=True)


def _check_noise(noise: object, rule: rules.RuleSpec) -> float | None:
    """The given noise distance, or None."""
    independent = (isinstance(rule, rules.Possibilistic) and rule.variant == "pcm") or (
        isinstance(rule, rules.Radial) and rule.normalization == "none"
    )
    if noise is not None and independent:
        raise InputError(
            f"{option('noise')} has no meaning for this {rules.name_rule(rule)} rule, under which "
            "clusters do not compete for rows."
        )
    return (
        None
        if noise is None or is_auto(noise)
        else check_number("noise", noise, above=0, or_auto=True)
    )


def _warn_if_unfinished(model: EngineEstimator, descent: Descent, sizes: Floats) -> None:
    if not descent.converged:
        message = (
            f"The clusters were still moving after {len(descent.history)} iterations. "
            f"Raise {option('max_iter')} to let them settle."
        )
        warn(message, ConvergenceWarning)
    elif not sizes.all() and not model.collapsed_:
        cure = "fewer clusters" if model.noise is None else "a larger noise distance"
        message = (
            f"Only {np.count_nonzero(sizes)} of the {len(sizes)} clusters hold any row. Try {cure}."
        )
        warn(message, CollapseWarning)
