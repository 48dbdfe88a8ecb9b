"""Limits on the shapes, sizes and weights of ellipsoids."""

from dataclasses import dataclass

from softclust.validation import check_number


@dataclass(frozen=True)
class Regularization:
    """What keeps ellipsoids from growing too thin, too small or too light.

    Each field is applied in every iteration, in the order below. While one is active the objective
    may rise. Singular data needs none of them.

    Parameters
    ----------
    shrinkage : float, default 0
        Between 0 and 1: the share of each covariance that is replaced by a sphere with the volume
        of the whole data (Babuška, van der Veen and Kaymak 2002).
    max_condition : float, optional
        Eigenvalues below the largest over this are raised to that bound (the same paper).
    shape_bias : float, default 0
        h: a shape A of determinant 1 becomes A + h² I, rescaled (Borgelt and Kruse 2004, as are
        all that follow).
    max_axis_ratio : float, optional
        The least such h that keeps the longest axis within this multiple of the shortest.
    size_bias : float, default 0
        Added to each size, after which the sizes are rescaled to their former sum.
    max_size_ratio : float, optional
        The least such bias that keeps the largest size within this multiple of the smallest.
    size_exponent : float, default 2
        What size means: 1 for the radius, 2 for the variance, the number of columns for the volume.
    size_scale : float, default 1
        A factor on all sizes.
    weight_bias, max_weight_ratio
        The same for the clusters' weights.
    """

    shrinkage: float = 0.0
    max_condition: float | None = None
    shape_bias: float = 0.0
    max_axis_ratio: float | None = None
    size_bias: float = 0.0
    max_size_ratio: float | None = None
    size_exponent: float = 2.0
    size_scale: float = 1.0
    weight_bias: float = 0.0
    max_weight_ratio: float | None = None

    def __post_init__(self) -> None:
        check_number("shrinkage", self.shrinkage, at_least=0, at_most=1)
        for name in "shape_bias", "size_bias", "weight_bias":
            check_number(name, getattr(self, name), at_least=0)
        for name in "size_exponent", "size_scale":
            check_number(name, getattr(self, name), above=0)
        for name in "max_condition", "max_axis_ratio", "max_size_ratio", "max_weight_ratio":
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), above=1)
