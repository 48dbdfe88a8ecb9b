"""Properties of every prototype, under every rule, with and without noise."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import softclust
from softclust import penalties, rules
from tests import samples

pytestmark = pytest.mark.filterwarnings("ignore::softclust.CollapseWarning")

FCM = softclust.FuzzyCMeans
PROTOTYPES = {
    "points": FCM,
    "manhattan": partial(FCM, metric="manhattan"),
    "cosine": partial(FCM, metric="cosine"),
    "costs": partial(FCM, penalty=penalties.Cost([0, 0.1, 0.2])),
    "target": partial(FCM, penalty=penalties.Target([1, 1, 1], strength=0.2)),
    "ellipsoids": softclust.GustafsonKessel,
    "diagonal": partial(softclust.GustafsonKessel, covariance_type="diag"),
    "varieties": softclust.FuzzyCVarieties,
    "regression": softclust.FuzzyCRegression,
    "labelled": softclust.SemiSupervisedClustering,
    "own": partial(
        softclust.PrototypeClustering,
        loss=lambda X, center: ((X - center) ** 2).sum(axis=1),
        update=lambda X, weights, previous: np.average(X, axis=0, weights=weights),
    ),
    "sorting": partial(
        softclust.PredictionSorting,
        model=lambda X, settings: X[:, 0] + settings[:, 0],
        targets=0,
        bounds=[(-20, 20)],
    ),
}
RULES = {
    "fuzzy": {"m": 1.6},
    "hard": {"rule": "hard"},
    "entropy": {"rule": rules.Entropy(0.7)},
    "polynomial": {"rule": rules.Polynomial(0.3)},
    "radial": {"rule": rules.Radial("cauchy", 3, 0.5, weight_exponent=1.5)},
    "possibilistic": {"rule": rules.Possibilistic(eta=2.5, scales=(1, 2, 3)), "m": 2},
}
COMPLETE_ROWS_ONLY = "regression", "own", "sorting"


def draw_problem(seed, gaps=False):
    rng = np.random.default_rng(seed)
    X, truth = samples.blobs(rng.normal(scale=3, size=(3, 3)), 40, rng)
    if gaps:
        X[:, 1:] = samples.with_gaps(X[:, 1:], 0.1, seed)
    labels = np.where(np.arange(120) % 8 == 0, truth, -1)
    start = 0.6 * np.eye(3)[truth] + 0.4 * rng.dirichlet(np.ones(3), 120)
    return X, labels, start, rng.integers(0, 4, 120)


def fit(make, X, labels, start, weights=None, **parameters):
    model = make(3, init=start, tol=0, **parameters)
    if isinstance(model, softclust.FuzzyCRegression):
        model.fit(X[:, 1:], X[:, 0], sample_weight=weights)
        return model, model.predict_memberships(X[:, 1:], X[:, 0])
    return model.fit(X, labels, sample_weight=weights), model.predict_proba(X)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("prototype", PROTOTYPES)
@settings(max_examples=6)
@given(seed=st.integers(0, 10_000), noise=st.sampled_from([None, 2.5]), gaps=st.booleans())
def test_memberships_descent_and_weights(prototype, rule, seed, noise, gaps):
    gaps = gaps and prototype not in COMPLETE_ROWS_ONLY
    X, labels, start, counts = draw_problem(seed, gaps)
    make = partial(PROTOTYPES[prototype], noise=noise, **RULES[rule])
    model, memberships = fit(make, X, labels, start, max_iter=8)

    assert memberships.min() >= 0
    assert memberships.sum(axis=1).max() <= 1 + 1e-12
    if noise is None:
        assert_allclose(memberships.sum(axis=1), 1)

    # Ellipsoids add the uncertainty of missing cells to their scatter, which J does not see.
    if rule != "radial" and not (gaps and prototype in ("ellipsoids", "diagonal")):
        history = model.objective_history_
        assert (np.diff(history) <= 1e-9 * np.abs(history[:-1])).all()

    weighted, _ = fit(make, X, labels, start, counts, max_iter=2)
    repeated, _ = fit(make, *(np.repeat(a, counts, axis=0) for a in (X, labels, start)), max_iter=2)
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_, atol=1e-5)
    assert weighted.objective_ == pytest.approx(repeated.objective_, rel=1e-5)


@pytest.mark.parametrize("covariance_type", ["full", "diag", "spherical"])
@settings(max_examples=10)
@given(
    seed=st.integers(0, 10_000),
    noise=st.sampled_from([None, "auto"]),
    gaps=st.booleans(),
    adapt=st.booleans(),
)
def test_em_never_loses_likelihood(covariance_type, seed, noise, gaps, adapt):
    X, labels, start, counts = draw_problem(seed, gaps)
    make = partial(
        softclust.GaussianMixture, covariance_type=covariance_type, noise=noise, adapt_sizes=adapt
    )
    history = fit(make, X, labels, start, counts + 1, max_iter=12)[0].objective_history_
    assert (np.diff(history) <= 1e-9 * np.abs(history[:-1])).all()


@pytest.mark.parametrize("kind", [softclust.GaussianMixture, softclust.GathGeva])
def test_weights_equal_repetition_for_densities(kind):
    X, labels, start, counts = draw_problem(0, gaps=True)
    weighted, _ = fit(kind, X, labels, start, counts, max_iter=200)
    repeated, _ = fit(kind, *(np.repeat(a, counts, 0) for a in (X, labels, start)), max_iter=200)
    assert_allclose(weighted.covariances_, repeated.covariances_, atol=1e-7)
    assert weighted.log_likelihood_ == pytest.approx(repeated.log_likelihood_)


@pytest.mark.parametrize("noise", [None, "auto"])
@pytest.mark.parametrize("rule", rules.RULE_NAMES)
@pytest.mark.parametrize("prototype", PROTOTYPES)
def test_every_combination_runs_on_its_defaults(prototype, rule, noise):
    X, labels, _, _ = draw_problem(1)
    model = PROTOTYPES[prototype](3, rule=rule, noise=noise, n_init=2, random_state=0)
    model.fit(X, X[:, 0] ** 2 if prototype == "regression" else labels)
    assert np.isfinite(model.objective_)
    assert (model.labels_ >= 0).mean() > 0.6
