"""Radial and possibilistic rules, and penalties."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score as ari

from softclust import (
    CollapseWarning,
    FuzzyCMeans,
    GaussianMixture,
    GustafsonKessel,
    PossibilisticCMeans,
    penalties,
    rules,
)
from tests import samples
from tests.samples import GOOD_CENTERS, IRIS, good


@pytest.mark.parametrize("normalization", ["sum1", "max1", "hard", "none"])
@pytest.mark.parametrize(("function", "power"), [("cauchy", 2), ("cauchy", 3.5), ("gauss", 1.5)])
def test_radial_rule_follows_its_formula(function, power, normalization):
    start = IRIS[[0, 60, 120]] + 0.05
    reach = cdist(IRIS, start) ** power
    g = 1 / (reach + 0.3) if function == "cauchy" else np.exp(-reach / 2)
    top = g.max(axis=1, keepdims=True)
    u = {"sum1": g / g.sum(axis=1, keepdims=True), "max1": g / top, "hard": g == top, "none": g}
    weights = u[normalization].T ** 1.3
    rule = rules.Radial(function, power, 0.3, normalization, weight_exponent=1.3)
    model = FuzzyCMeans(3, rule=rule, init=start, max_iter=1, tol=0).fit(IRIS)
    assert_allclose(model.cluster_centers_, weights @ IRIS / weights.sum(axis=1, keepdims=True))


def test_outliers_are_typical_of_nothing_and_hardly_move_the_centers():
    X = np.vstack([good()[0], [(25, 25), (-15, 20)]])
    model = PossibilisticCMeans(3, random_state=0).fit(X)
    assert model.predict_typicalities(X)[200:].max() < 0.03
    assert np.median(model.predict_typicalities(X).max(axis=1)) > 0.5
    assert samples.worst_center_error(model.cluster_centers_, GOOD_CENTERS) < 0.3
    assert not hasattr(FuzzyCMeans(), "predict_typicalities")


def test_default_typicalities_do_not_pull_overlapping_clusters_together():
    X, truth = samples.wide_groups(2000, 60, 8)
    X += 1.5 * np.random.default_rng(1).normal(size=X.shape)
    model = PossibilisticCMeans(8, random_state=0).fit(X)
    assert model.rule_.membership_weight > 1
    assert (
        ari(truth, model.labels_) > ari(truth, FuzzyCMeans(8, random_state=0).fit_predict(X)) - 0.05
    )


def test_merging_of_purely_possibilistic_clusters_is_reported():
    with pytest.warns(CollapseWarning, match="pulls clusters together"):
        PossibilisticCMeans(3, variant="pcm", random_state=0).fit(IRIS)


def test_polynomial_memberships_reach_zero_and_one():
    memberships = FuzzyCMeans(3, rule="polynomial", random_state=0).fit(IRIS).predict_proba(IRIS)
    assert (memberships == 0).mean() > 0.5
    assert 0 < ((memberships > 0.01) & (memberships < 0.99)).mean() < 0.2


@pytest.mark.filterwarnings("ignore::softclust.CollapseWarning")
@pytest.mark.parametrize("costs", [[1, 0, 0], np.tile([1, 0, 0], (200, 1))])
@pytest.mark.parametrize(
    ("strength", "share"), [(0, 0.335), (0.3, 0.243), (0.6, 0.119), (0.9, 0.027)]
)
def test_cost_shrinks_a_cluster(costs, strength, share):
    X, penalty = good()[0], penalties.Cost(costs, strength=strength)
    model = FuzzyCMeans(3, m=2, init=GOOD_CENTERS, penalty=penalty).fit(X)
    memberships = getattr(model, "memberships_", model.predict_proba(X))
    assert memberships[:, 0].mean() == pytest.approx(share, abs=2e-3)


@pytest.mark.parametrize(("strength", "score"), [(0, 0.28), (0.5, 0.92), (0.8, 0.96)])
def test_order_favours_contiguous_clusters(strength, score):
    X = np.repeat([0, 3, 0], 50) + np.random.default_rng(0).standard_normal(150)
    model = FuzzyCMeans(3, m=2, penalty=penalties.Order(strength=strength), random_state=0)
    model.fit(X[:, None])
    assert ari(np.repeat([0, 1, 2], 50), model.labels_) == pytest.approx(score, abs=0.03)
    assert (np.diff(model.objective_history_) <= 1e-9).all()


@pytest.mark.parametrize("kind", [GustafsonKessel, GaussianMixture])
def test_order_parts_two_visits_to_one_place(kind):
    X, truth = samples.blobs([(0, 0), (8, 0), (0, 0)], 60, np.random.default_rng(0))
    model = kind(3, penalty=penalties.Order(strength=0.7), n_init=5, random_state=0)
    assert ari(truth, model.fit_predict(X)) > 0.9


@pytest.mark.parametrize(
    ("target", "center"), [((0, 17), (1.692, 15.084)), ((-2, -2), (-0.068, 0.079))]
)
def test_target_picks_the_nearest_group(target, center):
    penalty = penalties.Target(target, strength=0.1)
    model = FuzzyCMeans(1, m=2, noise=3.5, penalty=penalty, random_state=0).fit(good()[0])
    assert_allclose(model.cluster_centers_[0], center, atol=2e-3)


def test_own_penalty_can_even_out_sizes():
    X = np.random.default_rng(0).exponential(size=(500, 1)) + 100

    def crowded(rows, shares):
        assert rows.min() >= 100
        return shares**2

    sizes = [
        np.bincount(FuzzyCMeans(2, m=2, penalty=penalty, random_state=0).fit_predict(X))
        for penalty in (None, penalties.Custom(crowded, strength=0.8))
    ]
    assert np.ptp(sizes[1]) < np.ptp(sizes[0]) / 2


def test_one_outlier_does_not_set_the_scale_of_a_penalty():
    X, truth = good()
    X[0, 0] = 9999
    model = FuzzyCMeans(3, noise="auto", penalty=penalties.Order(strength=0.1), random_state=0)
    assert ari(truth, model.fit_predict(X)) > 0.9
    assert model.labels_[0] == -1
