import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.model_selection import GridSearchCV, KFold

from softclust import CollapseWarning, FuzzyCMeans, HardCMeans, InputError, rules
from tests import samples
from tests.samples import GOOD_CENTERS, IRIS, SPECIES, blobs, good, worst_center_error


def test_iris_baseline():
    model = FuzzyCMeans(3, random_state=0).fit(IRIS)
    assert model.m_ == 2
    assert model.objective_ == pytest.approx(60.5057, abs=1e-4)
    assert ari(SPECIES, model.labels_) == pytest.approx(0.729, abs=1e-3)
    assert_allclose(model.cluster_centers_[1], [5.0040, 3.4141, 1.4828, 0.2535], atol=2e-4)
    assert_array_equal(np.bincount(model.labels_), [60, 50, 40])
    assert_array_equal(model.labels_, model.predict_proba(IRIS).argmax(axis=1))
    assert_allclose(model.transform(IRIS), cdist(IRIS, model.cluster_centers_))


@given(
    shape=st.tuples(st.integers(8, 400), st.integers(1, 9), st.integers(1, 7)),
    m=st.sampled_from([1.1, 1.5, 2, 2.7]),
    count=st.integers(1, 4),
    gaps=st.booleans(),
    noise=st.sampled_from([None, 2.0]),
    seed=st.integers(0, 1000),
)
def test_plain_iterations_are_the_textbook_ones(shape, m, count, gaps, noise, seed):
    n_rows, n_features, n_clusters = shape
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(n_rows, n_features)), rng.uniform(0.1, 3, n_rows)
    if gaps:
        X[4:, 1:] = samples.with_gaps(X[4:, 1:], 0.3, seed)
    start = rng.normal(size=(n_clusters, n_features))
    model = FuzzyCMeans(
        n_clusters, m=m, noise=noise, init=start, accelerate=False, tol=0, max_iter=count
    ).fit(X, sample_weight=weights)
    expected = samples.textbook_iterations(X, start, m, count, weights, noise)
    assert model.n_iter_ == len(model.objective_history_) == count
    assert_allclose(model.cluster_centers_, expected, atol=1e-8)


def test_many_blocks_add_up_to_the_textbook_iteration():
    X = np.random.default_rng(0).normal(size=(150_001, 3))
    X[70_000:70_100, 0] = np.nan  # Only one block has missing cells.
    start = X[:5] + 0.1
    model = FuzzyCMeans(5, m=1.7, init=start, accelerate=False, tol=0, max_iter=2).fit(X)
    assert_allclose(model.cluster_centers_, samples.textbook_iterations(X, start, 1.7, 2))
    losses = samples.partial_distances(X, model.cluster_centers_)
    memberships = samples.fuzzy_memberships(losses, 1.7)
    assert_allclose(model.predict_proba(X), memberships, rtol=1e-10)
    assert model.objective_ == pytest.approx((memberships**1.7 * losses).sum(), rel=1e-11)


@pytest.mark.parametrize("seed", range(3))
def test_hard_c_means_is_lloyds_algorithm(seed):
    X = np.random.default_rng(seed).normal(size=(3000, 4))
    ours = HardCMeans(6, init=X[:6], tol=1e-12).fit(X)
    theirs = KMeans(6, init=X[:6], n_init=1, tol=0, max_iter=1000).fit(X)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-12)
    assert ours.objective_ == pytest.approx(theirs.inertia_)


@pytest.mark.parametrize("name", ["s1", "s2", "a1", "r15", "d31", "unbalance"])
def test_every_seed_gives_each_benchmark_cluster_one_center(real_data, name):
    table = pd.read_csv(real_data / "sipu" / f"{name}.csv")
    true = table.groupby("label").mean().to_numpy()
    for seed in range(10):
        model = FuzzyCMeans(len(true), random_state=seed).fit(table[["x", "y"]])
        distances = cdist(model.cluster_centers_, true)
        assert len(set(distances.argmin(0))) == len(set(distances.argmin(1))) == len(true)


def test_one_start_untangles_a_grid_of_clusters():
    true = 8.0 * np.mgrid[:7, :7].reshape(2, -1).T
    X, _ = blobs(true, 40, np.random.default_rng(0))
    for seed in range(5):
        model = FuzzyCMeans(49, n_init=1, random_state=seed).fit(X)
        assert worst_center_error(model.cluster_centers_, true) < 1


@pytest.mark.parametrize("seed", range(5))
def test_sampling_keeps_a_tiny_distant_cluster(seed):
    true = [(0, 0), (1000, 0), (500, 0)]
    X, _ = blobs(true, (150_000, 150_000, 12), np.random.default_rng(seed))
    model = FuzzyCMeans(3, random_state=seed).fit(X)
    assert_array_equal(np.bincount(model.labels_), [150_000, 150_000, 12])


def test_digits_match_k_means_and_stay_soft():
    X, y = load_digits(return_X_y=True)
    model = FuzzyCMeans(10, random_state=0).fit(X)
    k_means = KMeans(10, n_init=10, random_state=0).fit_predict(X)
    assert ari(y, model.labels_) >= ari(y, k_means) - 0.03
    assert model.predict_proba(X).max(axis=1).mean() <= 0.95


@pytest.mark.parametrize("n_features", [8, 50])
def test_default_finds_groups_in_many_columns_as_k_means_does(n_features):
    X, y = samples.wide_groups(n_features=n_features)
    k_means = KMeans(8, n_init=10, random_state=0).fit_predict(X)
    assert ari(y, FuzzyCMeans(8, random_state=0).fit_predict(X)) >= ari(y, k_means) - 0.02


def test_auto_m_goes_low_enough_for_thousands_of_columns():
    rng = np.random.default_rng(0)
    X, y = blobs(rng.normal(scale=0.2, size=(4, 5000)), 50, rng)
    model = FuzzyCMeans(4, random_state=0).fit(X)
    assert model.m_ < 1.05
    assert (
        ari(y, model.labels_) > ari(y, KMeans(4, n_init=10, random_state=0).fit_predict(X)) - 0.02
    )


def test_collapse_warns_and_names_an_m_that_works():
    X, y = samples.wide_groups()
    with pytest.warns(CollapseWarning, match=r"Use m=1\.\d+") as caught:
        collapsed = FuzzyCMeans(8, m=2, random_state=0).fit(X)
    assert caught[0].filename == __file__
    assert collapsed.m_ == 2
    assert collapsed.score(X) == -1
    m = float(str(caught[0].message).split("Use m=")[1].split()[0])
    assert ari(y, FuzzyCMeans(8, m=m, random_state=0).fit_predict(X)) > 0.99


def test_auto_m_starts_halfway_to_the_collapse_bound():
    X, y = blobs(np.eye(50)[[0, 1, 2]] * [[1], [1], [0]], 100, np.random.default_rng(0), 0.2)
    model = FuzzyCMeans(3, random_state=0).fit(X)
    assert model.m_ == 1.2
    assert model.predict_proba(X).max(axis=1).mean() == pytest.approx(0.766, abs=0.01)
    assert ari(y, model.labels_) >= 0.95
    for m in 1.44, 2:  # Past the bound of 1.402.
        with pytest.warns(CollapseWarning):
            model.set_params(m=m).fit(X)
        assert model.predict_proba(X).max(axis=1).mean() == pytest.approx(1 / 3, abs=0.005)


def test_customary_m_for_expression_data():
    assert rules.schwaemmle_jensen_m(1000, 10) == pytest.approx(1.3378, abs=1e-4)
    assert rules.schwaemmle_jensen_m(200, 2) == pytest.approx(8.53, abs=0.01)


def test_noise_cluster_takes_the_outliers():
    X = samples.good_with_outliers()
    model = FuzzyCMeans(3, m=2, noise=4, random_state=0).fit(X)
    assert model.objective_ == pytest.approx(462.854, abs=1e-3)
    assert_array_equal(np.flatnonzero(model.labels_ == -1), np.arange(200, 210))
    assert worst_center_error(model.cluster_centers_, GOOD_CENTERS) < 0.2
    assert model.predict_proba(X)[200:].sum(axis=1).max() < 0.1
    plain = model.set_params(noise=None).fit(X)
    assert worst_center_error(plain.cluster_centers_, GOOD_CENTERS) > 4


@pytest.mark.parametrize("kind", [FuzzyCMeans, HardCMeans])
@pytest.mark.parametrize("seed", range(10))
def test_automatic_noise_distance(kind, seed):
    model = kind(3, noise="auto", random_state=seed).fit(samples.good_with_outliers(seed))
    assert 3 < model.noise_distance_ < 4.1
    assert (model.labels_[200:] == -1).all()
    assert (model.labels_[:200] == -1).sum() <= 4


def test_partial_distances_recover_the_complete_labels():
    X = np.where(np.random.default_rng(0).random((150, 4)) >= 0.2, IRIS, np.nan)
    model = FuzzyCMeans(3, m=2, random_state=0)
    complete = model.fit_predict(IRIS)
    assert ari(complete, model.fit_predict(np.where(X == X, X, np.nanmean(X, axis=0)))) < 0.65
    assert ari(complete, model.fit_predict(X)) >= 0.85
    filled = model.impute(X)
    assert_array_equal(filled[X == X], X[X == X])
    mean_error = np.abs(np.nanmean(X, axis=0) - IRIS)[np.isnan(X)].mean()
    assert np.abs(filled - IRIS)[np.isnan(X)].mean() < 0.6 * mean_error


@pytest.mark.parametrize(
    ("kind", "second"), [(FuzzyCMeans, (0, 0)), (FuzzyCMeans, (1e4, 1e4)), (HardCMeans, (1e4, 1e4))]
)
def test_coinciding_and_empty_clusters_are_repaired(kind, second):
    model = kind(3, init=[(0, 0), second, (8, 5)], random_state=0).fit(good()[0])
    assert worst_center_error(model.cluster_centers_, GOOD_CENTERS) < 0.4


def test_given_start_keeps_its_order():
    X, y = good()
    first = FuzzyCMeans(3, init=GOOD_CENTERS[::-1]).fit(X)
    assert_array_equal(first.labels_, 2 - y)
    assert_array_equal(FuzzyCMeans(3, init=first).fit_predict(X), 2 - y)
    assert_array_equal(FuzzyCMeans(3, init=np.eye(3)[2 - y]).fit_predict(X), 2 - y)


def test_acceleration_saves_passes_and_finds_the_same_optimum():
    X = np.random.default_rng(0).random((5000, 2))
    fast, plain = (
        FuzzyCMeans(7, m=2, init=X[:7], tol=1e-7, accelerate=on, max_iter=5000).fit(X)
        for on in (True, False)
    )
    assert fast.n_iter_ < plain.n_iter_ / 3
    assert fast.objective_ == pytest.approx(plain.objective_, rel=1e-9)


def test_running_out_of_iterations_is_reported():
    with pytest.warns(ConvergenceWarning, match="after 2 iterations"):
        FuzzyCMeans(3, m=2, init=IRIS[:3], max_iter=2).fit(IRIS)


def test_grid_search_prefers_the_true_number_of_clusters():
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(FuzzyCMeans(random_state=0), {"n_clusters": [2, 3, 4, 6]}, cv=folds)
    assert search.fit(good()[0]).best_params_ == {"n_clusters": 3}


def test_failed_fit_leaves_the_earlier_model_whole():
    model = FuzzyCMeans(3, random_state=0).fit(IRIS)
    before = model.predict_proba(IRIS)
    with pytest.raises(InputError):
        model.fit([[0.0], [1.0], [2.0], [np.inf]])
    assert_array_equal(model.predict_proba(IRIS), before)


@pytest.mark.parametrize(
    ("metric", "scipy_name"),
    [("manhattan", "cityblock"), ("cosine", "cosine"), ("correlation", "correlation")],
)
def test_metrics_agree_with_scipy(metric, scipy_name):
    model = FuzzyCMeans(3, m=1.5, metric=metric, random_state=0).fit(IRIS)
    losses = cdist(IRIS, model.cluster_centers_, scipy_name) + 1e-200
    memberships = samples.fuzzy_memberships(np.maximum(losses, 1e-100), 1.5)
    assert_allclose(model.predict_proba(IRIS), memberships, atol=1e-8)
    assert model.objective_ == pytest.approx((memberships**1.5 * losses).sum())
    assert ari(SPECIES, model.labels_) > 0.7


@pytest.mark.parametrize("options", [{"metric": "correlation"}, {"standardize_rows": True}])
def test_profiles_ignore_level_and_size(options):
    rng = np.random.default_rng(0)
    X, y = blobs(rng.normal(size=(3, 12)), 40, rng, 0.15)
    X = samples.with_gaps(X * rng.uniform(0.1, 50, (120, 1)) + rng.normal(0, 100, (120, 1)))
    labels = FuzzyCMeans(3, random_state=0, **options).fit_predict(np.vstack([X, [0.1] * 12]))
    assert ari(y, labels[:-1]) == 1
    assert labels[-1] == -1  # A flat row has no profile.


def test_given_centers_are_profiles_too():
    labels = FuzzyCMeans(3, standardize_rows=True, init=IRIS[[120, 60, 0]]).fit_predict(IRIS)
    assert_array_equal(labels[[120, 60, 0]], [0, 1, 2])
