"""A fit in the table's own terms: its centres, and what was done to the cells."""

from typing import Any

import numpy as np

from softclust.arrays import Floats
from softclust.tables.names import counted, listed
from softclust.tables.table import Table
from softclust.workflow.model import Assignment, Model
from softclust.workflow.needs import is_profile


def find_centers(
    model: Model, table: Table, matrix: Floats, assignment: Assignment
) -> dict[str, list[Any]]:
    """Each column's value at each centre, in the table's order."""
    centers = model.estimator.cluster_centers_
    if model.clusters_columns:
        return dict(zip(model.encoding.feature_names, centers.T.tolist(), strict=True))
    if is_profile(model.estimator):
        # A profile has no level or size, so the cluster's mean stands for it.
        weights = assignment.memberships.T ** (model.estimator.m_ or 1.0)
        totals = np.maximum(weights @ ~np.isnan(matrix), np.finfo(float).tiny)
        centers = weights @ np.nan_to_num(matrix) / totals
    values = model.encoding.decode(centers)

    # A cluster that lies beyond the bounds would seem to lie on them.
    for column in model.encoding.numeric:
        cells = table.numbers(column.name)
        clipped = np.bincount(
            assignment.labels[column.is_clipped(cells)] + 1, minlength=len(centers) + 1
        )
        for cluster in np.flatnonzero(2 * clipped[1:] > model.sizes):
            values[column.name][cluster] = float(np.nanmedian(cells[assignment.labels == cluster]))
    return {name: values[name] for name in table.names if name in values}


def make_notes(model: Model, table: Table) -> list[str]:
    """Short remarks for the summary."""
    numeric, categorical = model.encoding.numeric, model.encoding.categorical
    n_missing = sum(int(np.isnan(table.numbers(column.name)).sum()) for column in numeric)
    n_missing += sum(int((table.levels(column.name).codes < 0).sum()) for column in categorical)
    clipped = {c.name: int(c.is_clipped(table.numbers(c.name)).sum()) for c in numeric}
    n_rare = sum(len(column.levels) - column.n_coded for column in categorical)
    filled = model.columns.target or model.clusters_columns
    counts = {
        "missing cell": (
            n_missing,
            "filled with column means" if filled else "with no row dropped",
        ),
        "extreme cell": (
            sum(clipped.values()),
            f"clipped in {listed([*filter(clipped.get, clipped)])}",
        ),
        "rare level": (n_rare, "not told apart"),
    }
    notes = list(table.notes)
    if any(column.scale != 1 for column in numeric):
        notes.append("numeric columns scaled")
    if (model.estimator.get_params().get("n_clusters") or np.inf) < len(model.classes):
        notes.append(f"more clusters than asked, one for each of {len(model.classes)} classes")
    return notes + [f"{counted(n, noun)} {fate}" for noun, (n, fate) in counts.items() if n]
