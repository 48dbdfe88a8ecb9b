"""One iteration of fuzzy c-means."""

from functools import partial

import fcmeans
import skfuzzy
from sklearn.cluster import KMeans
from tribbleclustering.cfcm import fuzzy_c_means

from benchmarks.measuring import Result, ms, overlapping_groups, per_iteration
from softclust import FuzzyCMeans

# Rows, columns, clusters; the least lead over the fastest peer; the most time against KMeans.
SHAPES = [(1_000_000, 3, 8, 20, 1), (500_000, 16, 10, 20, 1), (100_000, 128, 32, 5, 1.25)]


def ours(X, c, m, limit):
    return FuzzyCMeans(c, m=m, init=X[:c], max_iter=limit, tol=0, accelerate=False).fit(X).n_iter_


def kmeans(X, c, limit):
    return KMeans(c, init=X[:c], n_init=1, max_iter=limit, tol=0).fit(X).n_iter_


def scikit_fuzzy(X, c, limit):
    return skfuzzy.cmeans(X.T, c, 2, error=0, maxiter=limit, seed=0)[5]


def fuzzy_c_means_package(X, c, limit):
    fcmeans.FCM(n_clusters=c, max_iter=limit, error=1e-9, random_state=0).fit(X)
    return limit


def tribble(X, c, limit):
    return fuzzy_c_means(X, c, 2.0, max_iter=limit, initial_guess=X[:c].copy())[2]


PEERS = {
    "scikit-fuzzy": scikit_fuzzy,
    "fuzzy-c-means": fuzzy_c_means_package,
    "tribble-clustering": tribble,
}


def run():
    for n_rows, n_features, c, lead, against_kmeans in SHAPES:
        X = overlapping_groups(n_rows, n_features, c)
        work = f"Iteration, {n_rows:,} x {n_features}, {c} clusters"
        at_two, general = (per_iteration(partial(ours, X, c, m), 60, 7) for m in (2, 1.7))
        hard = per_iteration(partial(kmeans, X, c), 30, 5)
        peers = {name: per_iteration(partial(peer, X, c), 2, 3) for name, peer in PEERS.items()}
        fastest = min(peers, key=peers.get)
        times = ", ".join(f"{name} {ms(time)}" for name, time in peers.items())
        yield Result(f"{work}: lead", f"{ms(at_two)}; {times}", peers[fastest] / at_two, lead)
        yield Result(f"{work}: time / KMeans", ms(hard), at_two / hard, at_most=against_kmeans)
        yield Result(f"{work}: m = 1.7 / m = 2", ms(general), general / at_two, at_most=2)
