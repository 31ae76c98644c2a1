"""The kinds of number that an answer can be.

An `int` is a count, a `Fraction` is exact, a `float` is an estimate in doubles, and a `Real`
yields as many certain digits as are asked of it.
"""

from fractions import Fraction
from math import isqrt, sqrt

WIDE_BITS = 12_000  # about 3,600 digits: below the 4,300 at which str() refuses an int

Enclosure = tuple[int, int, int]  # low, high, e: the number is in [low, high] * 10^e


class Real:
    """A number that is known only through enclosures, each as tight as is needed."""

    __slots__ = ()

    def enclose(self, digits: int) -> Enclosure | None:
        """Bounds found by working with this many digits; None if they were too few for any."""
        raise NotImplementedError


class Count(Real):
    """A whole number that is costly, or impossible, to write out."""

    __slots__ = ()

    def length(self) -> int:
        """Its number of digits."""
        raise NotImplementedError

    def in_full(self) -> str | None:
        """All of its digits; None past the limit."""
        raise NotImplementedError


Number = Fraction | float
Value = int | Fraction | float | Real


def height(value: Fraction | int) -> int:
    """The bits in the longer of the numerator and the denominator."""
    numerator, denominator = value.as_integer_ratio()
    return (abs(numerator) | denominator).bit_length()


class _Root(Real):
    """An irrational square root, in integers so that simple commands need not load FLINT."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator = numerator
        self.denominator = denominator

    def enclose(self, digits: int) -> Enclosure:
        shift = digits + max(0, self.denominator.bit_length() - self.numerator.bit_length()) // 6
        low = isqrt(self.numerator * 100**shift // self.denominator)
        return low, low + 1, -shift


def square_root(value: Number) -> Fraction | float | Real:
    if isinstance(value, float):
        return sqrt(value)
    numerator, denominator = value.as_integer_ratio()
    if (numerator | denominator).bit_length() > WIDE_BITS:
        from treebound_cli.core.balls import wide_square_root

        return wide_square_root(value)
    if isqrt(numerator) ** 2 == numerator and isqrt(denominator) ** 2 == denominator:
        return Fraction(isqrt(numerator), isqrt(denominator))
    return _Root(numerator, denominator)
