"""Arithmetic that is exact on fractions, and careful on doubles."""

import math
import sys
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar

from treebound_cli.refusal import Refusal

NOISE = 1e-14  # the relative error of a few operations on doubles

Record = TypeVar("Record", bound=Any)


def out_of_range(size: str) -> Refusal:
    cause = f"the numbers are too {size} for doubles: a sum or a square leaves the range"
    return Refusal(f"{cause} of 1e-308 to 1e308", "change the unit of the values")


def double(value: Fraction | float) -> float:
    size = max(value, -value)
    if size and not sys.float_info.min <= size <= sys.float_info.max:
        raise out_of_range("small" if size < 1 else "large")
    return float(value)


def product(value: Fraction | float, factor: Fraction | int) -> Fraction | float:
    """Refused if a double would turn it into 0 or infinity."""
    if isinstance(value, float):
        return double(value if factor == 1 else Fraction(value) * factor)
    return value * factor


def total(terms: Iterable[Fraction | float]) -> Fraction | float:
    """An exact sum of fractions, or a correctly rounded sum of doubles."""
    listed = list(terms)
    if not listed or not isinstance(listed[0], float):
        return sum(listed, Fraction(0))
    double(sum(math.fabs(term) for term in listed))
    return math.fsum(listed)


def cancelled(value: Fraction | float, scale: Fraction | float) -> bool:
    """Whether terms of this size left only the noise of doubles, which is no value."""
    return isinstance(value, float) and abs(value) <= 4 * sys.float_info.epsilon * scale


def as_doubles(record: Record) -> Record:
    """What was worked out from doubles must not pass for exact."""
    fields = vars(record).items()
    return replace(record, **{k: double(v) for k, v in fields if isinstance(v, Fraction)})


def round_up(count: Fraction) -> float:
    """A count that was found from doubles, whose last bit must not turn exactly 30 into 31."""
    if count > 10**300:
        raise Refusal("the target needs more than the limit of 10^300", "choose a larger one")
    if count > 10**13:  # a whole number would claim more digits than a double has
        return float(count)
    return round(count) if abs(count - round(count)) < count / 10**13 else math.ceil(count)
