"""Soft clustering for tables and arrays."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from softclust.errors import CollapseWarning, InputError, SoftclustWarning

if TYPE_CHECKING:
    from softclust import datasets, metrics, progress
    from softclust.estimators.cmeans import FuzzyCMeans, HardCMeans
    from softclust.workflow.clustering import Clustering, load
    from softclust.workflow.fitting import cluster

__version__ = "0.1.0"

__all__ = [
    "Clustering",
    "CollapseWarning",
    "FuzzyCMeans",
    "HardCMeans",
    "InputError",
    "SoftclustWarning",
    "cluster",
    "datasets",
    "load",
    "metrics",
    "progress",
]

# Loaded on first use, so that `softclust --help` waits for neither Numba nor scikit-learn.
_HOMES = {
    "Clustering": "workflow.clustering",
    "FuzzyCMeans": "estimators.cmeans",
    "HardCMeans": "estimators.cmeans",
    "cluster": "workflow.fitting",
    "load": "workflow.clustering",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"softclust.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"softclust.{name}")
    raise AttributeError(f"module 'softclust' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
