"""A whole fit with restarts, beside one run of scikit-fuzzy."""

import statistics
from functools import partial

import skfuzzy
from sklearn.datasets import load_iris, load_sample_image

from benchmarks.measuring import Result, medians, ms, overlapping_groups, seconds
from softclust import FuzzyCMeans


def scikit_fuzzy(X, c, seed):
    return skfuzzy.cmeans(X.T, c, 2, error=0.005, maxiter=1000, seed=seed)[4][-1]


def ours(X, c, seed, **parameters):
    return FuzzyCMeans(c, random_state=seed, **parameters).fit(X).objective_


def over_seeds(fit, n_seeds):
    """The median time, and every objective."""
    objectives = []
    times = [seconds(lambda seed=seed: objectives.append(fit(seed))) for seed in range(n_seeds)]
    return statistics.median(times), objectives


def run():
    photograph = load_sample_image("china.jpg").reshape(-1, 3).astype(float)
    groups = overlapping_groups(1_000_000, 3, 8)
    # One run of scikit-fuzzy on the groups takes minutes.
    for name, X, peer_runs in ("china.jpg", photograph, 3), ("1,000,000 x 3", groups, 1):
        ours(X, 8, 0, m=2)
        our_time, our_objectives = over_seeds(partial(ours, X, 8, m=2), 11)
        peer_time, peer_objectives = over_seeds(partial(scikit_fuzzy, X, 8), peer_runs)
        work = f"Whole fit, {name}, 8 clusters"
        detail = f"{ms(our_time)}; scikit-fuzzy {ms(peer_time)}"
        yield Result(f"{work}: lead", detail, peer_time / our_time, 100)
        excess = 100 * (max(our_objectives) / min(peer_objectives) - 1)
        yield Result(f"{work}: % above its J", "our worst seed, its best", excess, at_most=0.01)

    iris = load_iris().data
    for m in 2, "auto":
        fits = partial(ours, iris, 3, m=m, n_init=1), partial(scikit_fuzzy, iris, 3)
        batches = [lambda fit=fit: [fit(seed) for seed in range(10)] for fit in fits]
        our_time, peer_time = (time / 10 for time in medians(batches, 51))
        detail = f"{ms(our_time)}; scikit-fuzzy {ms(peer_time)}"
        yield Result(f"Iris, one start, m = {m}: lead", detail, peer_time / our_time, 1)
