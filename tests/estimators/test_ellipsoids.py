import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn import mixture
from sklearn.metrics import adjusted_rand_score as ari

from softclust import (
    FuzzyCMeans,
    FuzzyCVarieties,
    GathGeva,
    GaussianMixture,
    GustafsonKessel,
    InputError,
    Regularization,
)
from tests import samples
from tests.samples import GOOD_CENTERS, IRIS, SPECIES, cross, worst_center_error


def sizes(model):
    return np.linalg.det(model.covariances_) ** (1 / model.n_features_in_)


@pytest.mark.parametrize("seed", range(5))
def test_gustafson_kessel_examples(seed):
    iris = GustafsonKessel(3, random_state=seed).fit(IRIS)
    assert iris.objective_ == pytest.approx(31.5267, abs=1e-3)
    assert ari(SPECIES, iris.labels_) == pytest.approx(0.743, abs=0.02)
    X, truth = cross()
    lines = GustafsonKessel(2, random_state=seed).fit(X)
    assert lines.objective_ == pytest.approx(164.091, abs=1e-2)
    assert ari(truth, lines.labels_) > 0.93


@pytest.mark.parametrize("covariance_type", ["full", "diag", "spherical"])
@pytest.mark.parametrize("n_features", [1, 2, 5, 11])
def test_em_agrees_with_scikit_learn(covariance_type, n_features):
    rng = np.random.default_rng(0)
    X, _ = samples.blobs(rng.normal(scale=2, size=(4, n_features)), 300, rng)
    X = X @ rng.normal(size=(n_features, n_features))
    options = {"covariance_type": covariance_type, "tol": 0}
    start = GaussianMixture(4, max_iter=1, random_state=0, **options).fit(X)
    precisions = (
        np.linalg.inv(start.covariances_) if covariance_type == "full" else 1 / start.covariances_
    )
    ours = GaussianMixture(4, init=start, max_iter=15, accelerate=False, **options).fit(X)
    theirs = mixture.GaussianMixture(
        4,
        max_iter=15,
        reg_covar=0,
        weights_init=start.weights_,
        means_init=start.cluster_centers_,
        precisions_init=precisions[:, 0] if covariance_type == "spherical" else precisions,
        **options,
    )
    with pytest.warns(Warning, match="did not converge"):
        theirs.fit(X)
    assert_allclose(ours.cluster_centers_, theirs.means_, atol=1e-8)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-8)
    assert_allclose(ours.score_samples(X), theirs.score_samples(X))
    assert ours.bic(X) == pytest.approx(theirs.bic(X))
    assert ours.aic(X) == pytest.approx(theirs.aic(X))
    assert ours.objective_ == pytest.approx(-ours.log_likelihood_)


@pytest.mark.parametrize("covariance_type", ["full", "diag"])
def test_density_of_an_incomplete_row_is_the_marginal_one(covariance_type):
    X = samples.with_gaps(IRIS, 0.25)[:, :]
    X = X[~np.isnan(X).all(axis=1)]
    model = GaussianMixture(2, covariance_type=covariance_type, random_state=0).fit(X)
    matrices = [s if s.ndim == 2 else np.diag(s) for s in model.covariances_]

    def density(row):
        seen = ~np.isnan(row)
        return sum(
            weight * multivariate_normal(center[seen], matrix[seen][:, seen]).pdf(row[seen])
            for weight, center, matrix in zip(
                model.weights_, model.cluster_centers_, matrices, strict=True
            )
        )

    assert_allclose(model.score_samples(X), np.log([density(row) for row in X]), atol=1e-9)


def test_missing_cells_do_not_shrink_the_covariance():
    covariance = np.array([[4.0, 1.5, 0.0], [1.5, 1.0, 0.3], [0.0, 0.3, 2.0]])
    X = np.random.default_rng(0).multivariate_normal([1, 2, 3], covariance, 20_000)
    model = GaussianMixture(1).fit(samples.with_gaps(X, 0.3))
    assert_allclose(model.covariances_[0], covariance, atol=0.1)


def test_default_mixture_separates_the_iris_species():
    model = GaussianMixture(3, random_state=0).fit(IRIS)
    assert ari(SPECIES, model.labels_) == pytest.approx(0.904, abs=1e-3)
    mahalanobis = cdist(
        IRIS, model.cluster_centers_[:1], "mahalanobis", VI=np.linalg.inv(model.covariances_[0])
    )
    assert_allclose(model.transform(IRIS)[:, :1], mahalanobis)


def test_gath_geva_starts_are_ranked_by_likelihood():
    X = samples.ambiguous()
    one, many = (GathGeva(4, n_init=n, random_state=0).fit(X) for n in (1, 10))
    assert many.log_likelihood_ >= one.log_likelihood_ - 1e-3


@pytest.mark.parametrize("kind", [GustafsonKessel, GathGeva, GaussianMixture])
def test_noise_takes_the_outliers(kind):
    model = kind(3, noise="auto", random_state=0).fit(samples.good_with_outliers())
    assert (model.labels_[200:] == -1).all()
    assert (model.labels_[:200] == -1).sum() <= 8
    assert worst_center_error(model.cluster_centers_, GOOD_CENTERS) < 0.4


def test_ratio_limits_hold():
    X, _ = samples.blobs([(0, 0), (30, 0)], (300, 30), np.random.default_rng(0))
    X[:300] *= (4, 0.5)
    limits = Regularization(max_axis_ratio=2, max_size_ratio=1.2, max_weight_ratio=3)
    model = GaussianMixture(2, regularization=limits, random_state=0).fit(X)
    eigenvalues = np.linalg.eigvalsh(model.covariances_[0])
    assert eigenvalues[1] / eigenvalues[0] == pytest.approx(4)
    assert sizes(model)[0] / sizes(model)[1] == pytest.approx(1.2)
    assert model.weights_[0] / model.weights_[1] == pytest.approx(3)


def test_biases_follow_their_formulas():
    options = {"init": np.eye(3)[SPECIES], "max_iter": 1, "tol": 0}
    limits = Regularization(shape_bias=0.5, size_bias=0.1, size_exponent=1, weight_bias=0.2)
    model = GaussianMixture(3, regularization=limits, **options).fit(IRIS)

    # One update, by hand, from the memberships of the regularised start.
    def update(memberships):
        covariances = np.array([np.cov(IRIS.T, aweights=u, bias=True) for u in memberships.T])
        size = np.linalg.det(covariances) ** 0.25
        shapes = covariances / size[:, None, None] + 0.25 * np.eye(4)
        shapes /= (np.linalg.det(shapes) ** 0.25)[:, None, None]
        radii = (size**0.5 + 0.1) * (size**0.5).sum() / (size**0.5 + 0.1).sum()
        means = memberships.T @ IRIS / memberships.sum(axis=0)[:, None]
        return means, shapes * radii[:, None, None] ** 2, (memberships.mean(axis=0) + 0.2) / 1.6

    densities = np.array(
        [
            w * multivariate_normal(v, s).pdf(IRIS)
            for v, s, w in zip(*update(np.eye(3)[SPECIES]), strict=True)
        ]
    ).T
    _, covariances, weights = update(densities / densities.sum(axis=1, keepdims=True))
    assert_allclose(model.covariances_, covariances)
    assert_allclose(model.weights_, weights)


def test_sizes_can_be_shared():
    model = GaussianMixture(3, adapt_sizes=False, adapt_weights=False, random_state=0).fit(IRIS)
    assert_allclose(sizes(model), sizes(model)[0])
    assert_allclose(model.weights_, 1 / 3)


def test_adaptable_sizes_and_weights_enter_the_memberships():
    limits = Regularization(max_size_ratio=2, max_weight_ratio=2)
    model = GustafsonKessel(
        3, m=2, adapt_sizes=True, adapt_weights=True, regularization=limits, random_state=0
    ).fit(IRIS)
    claims = model.weights_ / np.column_stack(
        [
            cdist(IRIS, [center], "mahalanobis", VI=np.linalg.inv(covariance)) ** 2
            for center, covariance in zip(model.cluster_centers_, model.covariances_, strict=True)
        ]
    )
    assert_allclose(model.predict_proba(IRIS), claims / claims.sum(axis=1, keepdims=True))


def test_columns_of_very_different_size_change_nothing():
    start, units = np.eye(3)[SPECIES], np.array([1e-6, 1, 1e7, 30])
    plain, scaled = (
        GustafsonKessel(3, m=2, init=start, tol=1e-8).fit(X) for X in (IRIS, IRIS * units)
    )
    assert_array_equal(plain.labels_, scaled.labels_)
    assert_allclose(scaled.cluster_centers_ / units, plain.cluster_centers_, rtol=1e-5)


def test_too_many_columns_for_full_matrices_are_refused():
    with pytest.raises(InputError, match=r"2,001 columns .* covariance_type='diag'"):
        GaussianMixture(2).fit(np.random.default_rng(0).random((5, 2001)))


@pytest.mark.parametrize("seed", range(5))
def test_lines_find_the_cross(seed):
    X, truth = cross()
    model = FuzzyCVarieties(2, alpha=1, random_state=seed).fit(X)
    assert model.objective_ == pytest.approx(1.8623, abs=1e-3)
    assert ari(truth, model.labels_) > 0.93
    assert_allclose(np.abs(model.directions_), 0.5**0.5, atol=0.005)
    assert ari(truth, FuzzyCMeans(2, random_state=seed).fit_predict(X)) < 0.35


def test_only_elliptotypes_part_two_groups_on_one_line():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1], 100)
    X = np.c_[rng.uniform(0, 3, 200) + 6 * truth, np.zeros(200)]
    X += 0.1 * rng.standard_normal((200, 2))
    assert ari(truth, FuzzyCVarieties(2, alpha=1, random_state=0).fit_predict(X)) < 0.05
    assert ari(truth, FuzzyCVarieties(2, random_state=0).fit_predict(X)) == 1


def test_planes():
    rng = np.random.default_rng(0)
    X, truth = rng.uniform(-5, 5, (400, 3)), np.repeat([0, 1], 200)
    X[np.arange(400), truth] = 0.02 * rng.standard_normal(400)
    model = FuzzyCVarieties(2, n_directions=2, alpha=1, random_state=0).fit(X)
    assert ari(truth, model.labels_) > 0.95
    assert_allclose(model.directions_ @ model.directions_.mT, [np.eye(2)] * 2, atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_no_start_wins_by_shrinking_onto_a_discrete_value(seed):
    X, truth = samples.blobs(10 * np.eye(4)[:3], 200, np.random.default_rng(0))
    flagged = np.c_[X, np.arange(600) % 10 == 0]
    assert ari(truth, GustafsonKessel(3, random_state=seed).fit_predict(flagged)) == 1


@pytest.mark.parametrize("kind", [GustafsonKessel, GathGeva, GaussianMixture, FuzzyCVarieties])
@pytest.mark.parametrize("second", [(0, 0), (999, 999)])
def test_idle_given_center_is_seeded_anew(kind, second):
    model = kind(3, init=[(0, 0), second, (8, 5)], random_state=0).fit(samples.good()[0])
    assert_allclose(model.cluster_centers_, GOOD_CENTERS, atol=0.5)


def test_scikit_learn_mixture_is_a_start():
    theirs = mixture.GaussianMixture(3, random_state=0).fit(IRIS)
    assert (GaussianMixture(3, init=theirs).fit_predict(IRIS) == theirs.predict(IRIS)).mean() > 0.98


def test_parameters_changed_after_the_fit_do_not_misread_it():
    model = GustafsonKessel(3, random_state=0).fit(IRIS).set_params(covariance_type="diag")
    with pytest.raises(InputError, match="Fit the model again"):
        model.predict(IRIS)
