"""Logarithms and powers on lanes. Numba's own are scalar calls, some twenty times slower."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from softclust.arrays import Floats
from softclust.engine.compiling import part
from softclust.engine.lanes import (
    Lanes,
    by_precision,
    full,
    load,
    split_binary,
    split_whole,
    store,
    where,
)


def _approximate(
    function: Callable[[Floats], Floats], degree: int, low: float, high: float
) -> tuple[float, ...]:
    """Coefficients, highest power first, of the Chebyshev interpolant on an interval."""
    interpolant = Chebyshev.interpolate(function, degree, (low, high))
    return tuple(interpolant.convert(kind=Polynomial).coef[::-1].tolist())


def _log2_series(squared: Floats) -> Floats:
    """log2((1 + s) / (1 - s)) / s, as a function of s²."""
    return np.asarray(np.arctanh(np.sqrt(squared)) / np.sqrt(squared) * 2 / np.log(2))


_LARGEST_SQUARE = ((2**0.5 - 1) / (2**0.5 + 1)) ** 2
_LOG2_DOUBLE, _LOG2_SINGLE = (_approximate(_log2_series, n, 0, _LARGEST_SQUARE) for n in (5, 2))
# The constant term is exactly 1, so that the power of a ratio of 1 is.
_EXP2_DOUBLE, _EXP2_SINGLE = ((*_approximate(np.exp2, n, -0.5, 0.5)[:-1], 1.0) for n in (9, 5))


@part
def _polynomial(x: Lanes, coefficients: tuple[float, ...]) -> Lanes:
    value = full(x, coefficients[0])
    for position in range(1, len(coefficients)):
        value = value * x + coefficients[position]
    return value


@part
def minimum(a: Lanes, b: Lanes) -> Lanes:
    """The smaller value in each lane."""
    return where(a < b, a, b)


@part
def square(x: Lanes) -> Lanes:
    """x²."""
    return x * x


@part
def log2(x: Lanes) -> Lanes:
    """Binary logarithm of positive normal numbers, to 3e-14 (float32: 1e-7) and rounding."""
    fraction, exponent = split_binary(x)
    s = (fraction - 1.0) / (fraction + 1.0)
    return exponent + s * _polynomial(s * s, by_precision(x, _LOG2_DOUBLE, _LOG2_SINGLE))


@part
def exp2(x: Lanes) -> Lanes:
    """2**x to a relative 1e-13 (float32: 3e-7).

    Tiny results are 0, because products of them would be subnormal, which is slow.
    """
    rest, power = split_whole(x)
    value = power * _polynomial(rest, by_precision(x, _EXP2_DOUBLE, _EXP2_SINGLE))
    return where(x > by_precision(x, -500.0, -80.0), value, 0.0)


@part
def power(x: Lanes, exponent: float) -> Lanes:
    """x**exponent in float64, for x of at least 0 and a positive exponent, short of infinity."""
    if exponent == 1.0:
        return x
    return exp2(where(x > 0.0, minimum(exponent * log2(x), full(x, 1000.0)), -np.inf))


@part
def raise_to(values: Floats, n: int, exponent: float) -> None:
    """Raise the first `n` strips of each column, all within [0, 1], to a positive power."""
    if exponent == 1.0:
        return
    # Logarithm and exponential each get a loop: together they are too long a chain of dependent
    # steps for the processor to overlap, and take twice the time.
    for column in range(len(values)):
        for strip in range(n):
            x = load(values, column, strip)
            if exponent == 2.0:
                store(values, column, strip, x * x)
            else:
                store(values, column, strip, where(x > 0.0, exponent * log2(x), -np.inf))
    if exponent != 2.0:
        for column in range(len(values)):
            for strip in range(n):
                store(values, column, strip, exp2(load(values, column, strip)))
