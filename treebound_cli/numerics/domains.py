"""What a number may be. The command line and the Python interface check with the same objects."""

import numbers
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Generic, TypeVar, overload

from treebound_cli import limits
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import Refusal, flag

Checked = TypeVar("Checked", int, Fraction)


def exact(value: object) -> Fraction:
    """A float means its shortest decimal, so 0.1 is 1/10."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, numbers.Integral):
        return Fraction(int(value))
    if isinstance(value, numbers.Real | Decimal) and Decimal(str(value)).is_finite():
        return Fraction(str(value))
    raise Refusal(f"{value!r} is not a finite number", "give an int, a Fraction or a float")


class Domain(Generic[Checked]):
    def __init__(self, check: Callable[[str, Fraction], Checked], counts: bool = False) -> None:
        self._check: Callable[[str, Fraction], Checked] = check
        self.counts = counts

    @overload
    def __call__(self, name: str, value: Number) -> Checked: ...
    @overload
    def __call__(self, name: str, value: None) -> None: ...
    def __call__(self, name: str, value: Number | None) -> Checked | None:
        """The value of the option `name`, exactly."""
        return None if value is None else self._check(name, exact(value))

    def each(self, name: str, values: Iterable[Number] | Number) -> list[Checked]:
        listed = values if isinstance(values, Iterable) else [values]
        return [self._check(name, exact(value)) for value in listed]


def _outside(name: str, wanted: str, value: Fraction, fix: str) -> Refusal:
    return Refusal(f"{flag(name)} must {wanted}, but is {short_text(value)}", fix)


def ranged(holds: Callable[[Fraction], bool], wanted: str, fix: str) -> Domain[Fraction]:
    def check(name: str, value: Fraction) -> Fraction:
        if not holds(value):
            raise _outside(name, wanted, value, fix)
        return value

    return Domain(check)


def whole(least: int, most: int | None = None) -> Domain[int]:
    def check(name: str, value: Fraction) -> int:
        count, denominator = value.as_integer_ratio()
        if denominator != 1 or count < least:
            raise _outside(
                name,
                f"be a whole number of at least {least}",
                value,
                f"give {least} or more, with no fraction",
            )
        if most is not None and count > most:
            limit = "10^18" if most == limits.SIZE else f"{most:,}"
            raise _outside(name, f"be within the limit of {limit}", value, f"give at most {limit}")
        return count

    return Domain(check, counts=True)


ANY: Domain[Fraction] = Domain(lambda _, value: value)
POSITIVE = ranged(lambda x: x > 0, "be above 0", "give a positive number")
NOT_NEGATIVE = ranged(lambda x: x >= 0, "not be negative", "check its sign")
PROPORTION = ranged(lambda x: 0 <= x <= 1, "be from 0 to 1", "type ten percent as 0.1 or 10%")
SPACING = ranged(lambda x: 0 < x <= 1, "be above 0 and at most 1", "give a spacing such as 0.1")
DELTA = ranged(
    lambda x: x > 0 and 2 * x <= 1,
    "be above 0 and at most 1/2",
    "delta is the chance that the bound fails: for 95%, give -d 0.05 or --confidence 95%",
)
CONFIDENCE = ranged(
    lambda x: 2 * x >= 1 and x < 1,
    "be at least 1/2 and below 1",
    "give the chance that the bound holds, such as 95%, or the chance that it fails as --delta",
)
LEVEL = ranged(
    lambda x: Fraction(1, 100) <= x <= Fraction(999_999, 1_000_000),
    "be from 0.01 to 0.999999",
    "give a level such as 0.95 or 95%",
)
NATURAL = whole(0)
COUNT = whole(1)
SIZE = whole(1, limits.SIZE)
DEPTH = whole(0, limits.DEPTH)
LEVELS = whole(2, limits.LEVELS)
VOTERS = whole(1, limits.VOTERS)
