"""Time and memory as the rows grow."""

import tracemalloc
from functools import partial

from benchmarks.measuring import Result, medians, ms, overlapping_groups
from softclust import FuzzyCMeans


def fit(X):
    return FuzzyCMeans(8, random_state=0).fit(X)


def run():
    for n_features in 3, 16:
        large = overlapping_groups(10_000_000, n_features, 8)
        small = large[:1_000_000]
        short, long = medians([partial(fit, small), partial(fit, large)], 3)
        work = f"Growth, {n_features} columns"
        detail = f"{ms(short)}, {ms(long)}"
        yield Result(f"{work}: time of 10M / 1M rows", detail, long / short, at_most=12)

        # NumPy and Numba both report their allocations to tracemalloc.
        tracemalloc.start()
        labels = fit(small).labels_
        added = tracemalloc.get_traced_memory()[1] - labels.nbytes
        tracemalloc.stop()
        detail = f"{added / 1e6:.0f} MB beside the labels, for {small.nbytes / 1e6:.0f} MB"
        yield Result(f"{work}: added memory / data", detail, added / small.nbytes, at_most=1.3)
