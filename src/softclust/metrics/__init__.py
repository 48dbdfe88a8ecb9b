"""Measures of a clustering, as functions over arrays."""

from softclust.metrics.silhouette import fuzzy_silhouette, prototype_silhouette

__all__ = ["fuzzy_silhouette", "prototype_silhouette"]
