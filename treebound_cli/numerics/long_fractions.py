"""Fractions of thousands of digits, whose arithmetic is quadratic in Python but not in FLINT."""

import numbers
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple, cast

from flint import fmpq

from treebound_cli.limits import LONG_BITS


@numbers.Rational.register
class _LowestTerms(NamedTuple):
    """Fraction takes a Rational's terms as they are, which saves its slow gcd."""

    numerator: int
    denominator: int


def to_fmpq(value: Fraction | int) -> fmpq:
    return (
        value.twin if isinstance(value, LongFraction) else fmpq(value.numerator, value.denominator)
    )


def from_fmpq(value: fmpq) -> Fraction:
    terms = cast(numbers.Rational, _LowestTerms(int(value.p), int(value.q)))
    if value.height_bits() <= LONG_BITS:
        return Fraction(terms)
    fraction = LongFraction(terms)
    fraction.twin = value
    return fraction


def exact_root(value: Fraction | int) -> Fraction | None:
    twin = to_fmpq(value)
    if twin.p.is_square() and twin.q.is_square():
        return from_fmpq(fmpq(twin.p.isqrt(), twin.q.isqrt()))
    return None


def scaled_floor(value: Fraction | int, exponent: int) -> int:
    """The whole part of value * 10^exponent."""
    return int((to_fmpq(value) * fmpq(10) ** exponent).floor())


def _in_flint(operation: Callable[[Any, Any], Any], swapped: bool = False) -> Any:
    def method(self: "LongFraction", other: object) -> object:
        if isinstance(other, float):
            exact = method(self, Fraction(other))
            return float(exact) if isinstance(exact, Fraction) else exact
        if not isinstance(other, Fraction | int):
            return NotImplemented
        pair = (to_fmpq(other), self.twin) if swapped else (self.twin, to_fmpq(other))
        result = operation(*pair)
        return result if isinstance(result, bool) else from_fmpq(result)

    return method


class LongFraction(Fraction):
    """A Fraction that calculates in FLINT. As a subclass it takes over any mixed operation."""

    twin: fmpq

    __add__, __radd__ = _in_flint(operator.add), _in_flint(operator.add, True)
    __sub__, __rsub__ = _in_flint(operator.sub), _in_flint(operator.sub, True)
    __mul__, __rmul__ = _in_flint(operator.mul), _in_flint(operator.mul, True)
    __truediv__, __rtruediv__ = _in_flint(operator.truediv), _in_flint(operator.truediv, True)
    __lt__, __le__ = _in_flint(operator.lt), _in_flint(operator.le)
    __gt__, __ge__ = _in_flint(operator.gt), _in_flint(operator.ge)

    def __neg__(self) -> Fraction:
        return from_fmpq(-self.twin)

    def __floor__(self) -> int:
        return int(self.twin.floor())

    def __ceil__(self) -> int:
        return int(self.twin.ceil())
