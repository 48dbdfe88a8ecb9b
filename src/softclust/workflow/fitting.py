"""`cluster`: from a table to a `Clustering`."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from softclust import penalties, progress
from softclust.arrays import Floats
from softclust.errors import InputError, option
from softclust.estimators.custom import UserClusterer
from softclust.estimators.regression import FuzzyCRegression
from softclust.estimators.semi_supervised import SemiSupervisedClustering
from softclust.estimators.variables import VariableClustering
from softclust.tables.encoding import Encoding
from softclust.tables.names import counted, quoted
from softclust.tables.options import ReadOptions
from softclust.tables.reading import read_table
from softclust.tables.roles import Names
from softclust.tables.table import Table
from softclust.validation import check_choice
from softclust.workflow.building import build_estimator, encode_target
from softclust.workflow.clustering import Clustering
from softclust.workflow.columns import assign_roles
from softclust.workflow.model import Columns, Model, regression_inputs
from softclust.workflow.registry import method_of
from softclust.workflow.summary import Training


def cluster(
    data: Any,
    n_clusters: int | None = None,
    *,
    method: Any = "auto",
    label: str | None = None,
    ignore: Names = (),
    categorical: Names = (),
    numeric: Names = (),
    columns: Names | None = None,
    weights: str | None = None,
    target: str | None = None,
    groups: str | None = None,
    known: str | None = None,
    order_by: str | None = None,
    scaling: str = "auto",
    random_state: Any = 0,
    **options: Any,
) -> Clustering:
    """Find the soft clusters of a table.

    Decides what each column is for, brings the columns to one scale, and fits. Print the result to
    see what was decided.

    Parameters
    ----------
    data : path, DataFrame or ndarray
        A CSV, TSV, Excel or Parquet file, perhaps packed with gzip; "-" for standard input; a
        pandas or polars frame; or an array.
    n_clusters : int
        Required, except by the methods "sequential" and "semi-supervised".
    method : str or estimator, default "auto"
        A name in `softclust.workflow.registry.METHODS`, or any softclust estimator, which is
        copied. "auto" is "regression" with `target`, "semi-supervised" with `known`, else "fcm".
    label : str, optional
        A column that is only compared with the result.
    ignore, categorical, numeric : str or list of str
        Columns to leave out, or to use as such whatever they look like.
    columns : str or list of str, optional
        The only columns to cluster on.
    weights : str, optional
        A column that says how many times each row counts in the fit.
    target, groups : str, optional
        For a regression: the column to predict, and one whose equal values tie rows together.
    known : str, optional
        A column with the classes of some rows, and empty or -1 for the others.
    order_by : str, optional
        A numeric column, such as a time, along which clusters should be contiguous.
    scaling : {"auto", "standard", "none"}, default "auto"
        "standard" clips extreme cells and standardises each numeric column. "auto" does so except
        for a regression and for row profiles.
    random_state : int, default 0
    **options
        How to read the file (`sep`, `decimal`, `encoding`, `sheet`, `header`, `skip_rows`,
        `missing`), and parameters of the method, such as `m` and `noise`. The fields of a rule, a
        penalty or a regularisation can be given directly: `rule="entropy", temperature=0.5`.

    Returns
    -------
    Clustering

    Raises
    ------
    InputError
        If the data or an option cannot be used.
    """
    reading = ReadOptions(
        **{f.name: options.pop(f.name) for f in fields(ReadOptions) if f.name in options}
    )
    if isinstance(method, str) and method == "auto":
        method = "regression" if target else "semi-supervised" if known else "fcm"
    if order_by:
        options.setdefault("penalty", "order")
    estimator = build_estimator(method, n_clusters, random_state, options)
    special = {
        "weights": weights,
        "target": target,
        "groups": groups,
        "known": known,
        "order_by": order_by,
    }
    _check_special_columns(estimator, special)
    scaled = _is_scaled(estimator, scaling)

    progress.report("Reading the table")
    table = data if isinstance(data, Table) else read_table(data, reading)
    roles, special = assign_roles(
        table,
        special,
        _takes_levels(estimator),
        label=label,
        ignore=ignore,
        categorical=categorical,
        numeric=numeric,
        columns=columns,
    )
    progress.report("Scaling the columns")
    encoding = Encoding.learn(table, roles.numeric, roles.categorical, scaled=scaled)
    others = Columns(
        left_out=roles.left_out, label=roles.label, missing=list(reading.missing), **special
    )
    matrix = encoding.encode(table)
    model = _fit(Model(estimator, encoding, others), table, matrix)

    assignment = model.assign_matrix(table, matrix, training=True)
    n_found = assignment.memberships.shape[1]
    sizes = np.bincount(assignment.labels + 1, minlength=n_found + 1)[1:].tolist()
    centers = _centers(model, matrix, assignment.memberships)
    in_order = {name: centers[name] for name in (*table.names, *centers) if name in centers}
    model = replace(model, sizes=sizes, centers=in_order)
    return Clustering(model, Training(table, assignment, _notes(model, table)))


def _check_special_columns(estimator: Any, special: dict[str, str | None]) -> None:
    regression = isinstance(estimator, FuzzyCRegression)
    applies = {
        "target": (regression, option("method", "regression")),
        "groups": (regression, option("method", "regression")),
        "known": (
            isinstance(estimator, SemiSupervisedClustering),
            option("method", "semi-supervised"),
        ),
        "order_by": (
            isinstance(estimator.penalty, penalties.Order)
            and not isinstance(estimator, VariableClustering),
            f"{option('penalty', 'order')} on clusters of rows",
        ),
    }
    for role, (suits, needed) in applies.items():
        if special[role] and not suits:
            raise InputError(f"{option(role)} needs {needed}.")
        if suits and not special[role] and role in ("target", "known"):
            raise InputError(f"{needed} needs a column for {option(role)}.")


def _is_profile(estimator: Any) -> bool:
    angular = getattr(estimator, "metric", None) in ("cosine", "correlation")
    return angular or bool(getattr(estimator, "standardize_rows", False))


def _is_scaled(estimator: Any, scaling: str) -> bool:
    regression = isinstance(estimator, FuzzyCRegression)
    if check_choice("scaling", scaling, ("auto", "standard", "none")) == "auto":
        # The user's own functions expect the table's own units.
        own_code = isinstance(estimator, UserClusterer)
        return not (regression or own_code or _is_profile(estimator))
    if regression and scaling == "standard":
        raise InputError(
            f"A regression scales its columns itself, and takes no {option('scaling', scaling)}."
        )
    return scaling == "standard"


def _takes_levels(estimator: Any) -> bool:
    method = method_of(estimator)
    ellipsoids = getattr(estimator, "prototype", None) == "ellipsoids"
    return (method is None or method.takes_levels) and not (ellipsoids or _is_profile(estimator))


def _fit(model: Model, table: Table, matrix: Floats) -> Model:
    estimator, columns = model.estimator, model.columns
    X, y, rows, extra = matrix, None, np.ones(len(table), bool), {}
    if columns.target:
        X, y, groups = regression_inputs(table, matrix, model.encoding, columns)
        if not (rows := y == y).any():
            raise InputError(f"The target column {quoted(columns.target)} has no values.")
        X, y, extra = X[rows], y[rows], {"groups": None if groups is None else groups[rows]}
    if columns.known:
        codes, keys, spellings = table.levels(columns.known)
        y = np.where(codes == (keys.index("-1") if "-1" in keys else -1), -1, codes)
        classes = [spelling for key, spelling in zip(keys, spellings, strict=True) if key != "-1"]
        model = replace(model, classes=classes)
    if columns.order_by:
        positions = _complete(table, columns.order_by, "a position")[rows]
        estimator.penalty = replace(estimator.penalty, positions=positions)
    if isinstance(estimator.penalty, penalties.Target):
        estimator.penalty = encode_target(estimator.penalty, model.encoding)
    weights = (
        _complete(table, columns.weights, "a weight", at_least=0)[rows] if columns.weights else None
    )
    estimator.fit(X, y, sample_weight=weights, **extra)
    if model.classes:
        estimator.classes_ = np.array(model.classes)
    return model


def _complete(table: Table, name: str, what: str, at_least: float = -np.inf) -> Floats:
    values = table.numbers(name)
    if (bad := ~(values >= at_least)).any():
        fault = "empty" if np.isnan(values[bad.argmax()]) else "negative"
        place = f"{table.name}, {table.place(int(bad.argmax()))}, column {quoted(name)}"
        raise InputError(f"{place}: {what} cannot be {fault}.")
    return values


def _centers(model: Model, matrix: Floats, memberships: Floats) -> dict[str, list[Any]]:
    centers = model.estimator.cluster_centers_
    if model.clusters_columns:
        return dict(zip(model.encoding.feature_names, centers.T.tolist(), strict=True))
    if _is_profile(model.estimator):
        # A profile has no level or size, so the cluster's mean stands for it.
        weights = memberships.T ** (model.estimator.m_ or 1.0)
        totals = np.maximum(weights @ ~np.isnan(matrix), np.finfo(float).tiny)
        centers = weights @ np.nan_to_num(matrix) / totals
    return model.encoding.decode(centers)


def _notes(model: Model, table: Table) -> list[str]:
    numeric, categorical = model.encoding.numeric, model.encoding.categorical
    n_missing = sum(int(np.isnan(table.numbers(column.name)).sum()) for column in numeric)
    n_missing += sum(int((table.levels(column.name).codes < 0).sum()) for column in categorical)
    n_clipped = sum(column.count_clipped(table.numbers(column.name)) for column in numeric)
    n_rare = sum(len(column.levels) - column.n_coded for column in categorical)
    filled = model.columns.target or model.clusters_columns
    counts = {
        "missing cell": (n_missing, " filled with column means" if filled else ", no row dropped"),
        "extreme cell": (n_clipped, " clipped"),
        "rare level": (n_rare, " not told apart"),
    }
    scaled = any(column.scale != 1 for column in numeric)
    notes = [*table.notes, *(["numeric columns scaled"] if scaled else [])]
    return notes + [counted(count, noun) + fate for noun, (count, fate) in counts.items() if count]
