"""Checks of single options, with messages that quote the bad value."""

import math
from collections.abc import Collection
from numbers import Integral, Real

from softclust.errors import InputError, option


def check_count(name: str, value: object) -> int:
    """`value` as a whole number of at least 1."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{option(name, value)} is not a whole number of at least 1.")
    return int(value)


def check_number(
    name: str,
    value: object,
    *,
    above: float = -math.inf,
    at_least: float = -math.inf,
    below: float = math.inf,
    at_most: float = math.inf,
    or_auto: bool = False,
) -> float:
    """`value` as a finite number within the bounds. `or_auto` only adds that to the message."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if above < number < below and at_least <= number <= at_most:
        return number
    bounds = {"above": above, "of at least": at_least, "below": below, "at most": at_most}
    wanted = " and ".join(
        f"{word} {bound:g}" for word, bound in bounds.items() if abs(bound) < math.inf
    )
    auto = ", or 'auto'" if or_auto else ""
    raise InputError(f"{option(name, value)} is not a number {wanted}".rstrip() + f"{auto}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    """`value` as one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{option(name, value)} is not one of {', '.join(choices)}.")
    return value


def is_auto(value: object) -> bool:
    """Whether an option, which may be an array, asks to be chosen from the data."""
    return isinstance(value, str) and value == "auto"
