"""Fuzzy and hard c-means."""

import warnings
from dataclasses import replace
from numbers import Real
from typing import Any

from softclust.engine.criterion import Criterion
from softclust.engine.descent import Descent
from softclust.engine.rules import Fuzzy, Hard, Rule
from softclust.engine.solver import Solver
from softclust.engine.tuning import choose_m, safer_m
from softclust.errors import CollapseWarning, InputError, option
from softclust.estimators.alternating import AlternatingClusterer
from softclust.estimators.checks import check_number


class FuzzyCMeans(AlternatingClusterer):
    """Fuzzy c-means (Bezdek 1981).

    Minimises J, the sum of u^m D over rows and clusters, where D is the squared distance from the
    row to the centre and the memberships u of a row sum to 1. With missing cells, D runs over the
    observed ones.

    Parameters
    ----------
    n_clusters : int, default 3
    m : float or "auto", default "auto"
        The fuzzifier, above 1: the larger, the softer. "auto" takes 2 where that is safe, and less
        where 2 would pull the centres together, as it does with many columns.
    noise : float, "auto" or None, default None
        The distance beyond which a row belongs to no cluster (Davé 1991). "auto" takes three
        times the median distance from a row to its centre.
    init : str, array-like or fitted model, default "k-means++"
        "k-means++" or "random"; centres of shape (n_clusters, n_features); memberships of shape
        (n_rows, n_clusters); or a model with `cluster_centers_`. A given start fixes the order of
        the clusters. Otherwise the largest comes first.
    n_init : int, default 10
        The number of starts. On large data they are compared on a sample.
    max_iter : int, default 1000
        The most iterations from any one start.
    tol : float, default 1e-4
        Stop when no centre moves by this share of the rows' root mean squared distance from their
        centres. With 0, exactly `max_iter` iterations run.
    accelerate : bool, default True
        Extrapolate from the last few iterations, whenever that lowers J.
    random_state : int, Generator, RandomState or None, default None
        A given seed gives the same bits for any `n_jobs`.
    n_jobs : int or None, default None
        The number of threads. None and -1 mean all cores.
    verbose : bool, default False
        Print progress to standard error.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    labels_ : ndarray of shape (n_rows,)
        As `predict` gives them.
    m_ : float
        The fuzzifier that was used.
    noise_distance_ : float or None
        The noise distance that was used.
    objective_ : float
        J at `cluster_centers_`.
    objective_history_ : ndarray of shape (n_iter_,)
        J after each iteration on all rows.
    n_iter_ : int
    collapsed_ : bool
        Whether a given `m` pulled centres together. `fit` warns of that too.
    n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from softclust import FuzzyCMeans
    >>> model = FuzzyCMeans(2, random_state=0).fit([[0.0], [1.0], [2.0], [9.0], [10.0]])
    >>> model.predict_proba([[4.0]]).round(2)
    array([[0.77, 0.23]])
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        m: float | str = "auto",
        noise: float | str | None = None,
        init: Any = "k-means++",
        n_init: int = 10,
        max_iter: int = 1000,
        tol: float = 1e-4,
        accelerate: bool = True,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.noise = noise
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.accelerate = accelerate
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_rule(self) -> float:
        if self.m == "auto":
            return 2.0
        if isinstance(self.m, Real) and float(self.m) <= 1:
            raise InputError(
                f"{option('m', self.m)} is not above 1. For memberships of 0 and 1, use hard "
                f"c-means: HardCMeans, or {option('method', 'hcm')}."
            )
        return check_number("m", self.m, "a number above 1, or 'auto'")

    def _solve(self, criterion: Criterion, solver: Solver) -> Descent:
        if self.m == "auto":
            self.m_, explored = choose_m(criterion, solver)
            return solver.solve(replace(criterion, rule=self._fitted_rule()), explored)
        self.m_ = float(self.m)
        descent = solver.solve(replace(criterion, rule=self._fitted_rule()))
        if self.tol > 0 and (better := safer_m(descent, solver, self.m_)):
            self.collapsed_ = True
            warnings.warn(
                f"{option('m', self.m)} pulls centres together on this data, so their memberships "
                f"say little. Use {option('m', better)} or {option('m', 'auto')}.",
                CollapseWarning,
                stacklevel=5,
            )
        return descent

    def _fitted_rule(self) -> Rule:
        return Fuzzy(self.m_)


class HardCMeans(AlternatingClusterer):
    """Hard c-means, better known as k-means, with missing cells and a noise cluster.

    Each row belongs wholly to the nearest centre. The parameters and attributes are those of
    `FuzzyCMeans`, without `m` and `accelerate`. From given centres the iterations are Lloyd's.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        noise: float | str | None = None,
        init: Any = "k-means++",
        n_init: int = 10,
        max_iter: int = 1000,
        tol: float = 1e-4,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.noise = noise
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_rule(self) -> float:
        return 1.0

    def _solve(self, criterion: Criterion, solver: Solver) -> Descent:
        return solver.solve(criterion)

    def _fitted_rule(self) -> Rule:
        return Hard()
