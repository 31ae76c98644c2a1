"""The kinds of number that an answer can be.

An `int` is a count, a `Fraction` is exact, a `float` is an estimate in doubles, and a `Real`
yields as many certain digits as are asked of it.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import isqrt
from typing import TYPE_CHECKING, NamedTuple

from treebound_cli.limits import LONG_BITS
from treebound_cli.refusal import Refusal

if TYPE_CHECKING:
    from treebound_cli.numerics.polynomials import RationalFunction

_MOST_WORKING_DIGITS = 4_000

Enclosure = tuple[int, int, int]  # low, high, e: the number is in [low, high] * 10^e


class Real:
    """A number that is known only through enclosures, each as tight as is needed."""

    def enclose(self, digits: int) -> Enclosure | None:
        """Bounds found by working with this many digits; None if they were too few for any."""
        raise NotImplementedError

    def enclosures(self, digits: int) -> Iterator[Enclosure]:
        """Ever tighter bounds, for a caller who stops once `digits` digits are certain."""
        working = digits + 4
        while working <= _MOST_WORKING_DIGITS:
            if enclosure := self.enclose(working):
                yield enclosure
            working = working * 2 if digits < 100 else working + 400
        raise Refusal(
            f"the digits are not certain even with {_MOST_WORKING_DIGITS:,} digits of working",
            "use less extreme numbers",
        )

    def __float__(self) -> float:
        tight = (e for e in self.enclosures(17) if (e[1] - e[0]) * 10**19 <= abs(e[0]))
        low, high, exponent = next(tight)
        return float(f"{(low + high) // 2}e{exponent}")

    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)

    def __format__(self, specification: str) -> str:
        return format(float(self), specification)

    def __repr__(self) -> str:
        return f"<about {float(self)}>"


class Count(Real):
    """A whole number that is costly, or impossible, to write out."""

    def in_full(self) -> str | None:
        """All of its digits; None past the limit."""
        raise NotImplementedError

    def length(self) -> int:
        """Its number of digits."""
        raise NotImplementedError


class FunctionOfB(NamedTuple):
    """A typed expression in B: its value at any B, and the rational function that it is."""

    text: str
    at: Callable[[int], Fraction]
    function: "RationalFunction"


Number = int | Fraction | float
Value = Number | Real


def height(value: Fraction | int) -> int:
    """The bits in the longer of the numerator and the denominator."""
    numerator, denominator = value.as_integer_ratio()
    return (abs(numerator) | denominator).bit_length()


def exact_root(value: Fraction | int) -> Fraction | None:
    numerator, denominator = value.as_integer_ratio()
    if height(value) > LONG_BITS:
        from treebound_cli.numerics import long_fractions

        return long_fractions.exact_root(value)
    top, bottom = isqrt(numerator), isqrt(denominator)
    return Fraction(top, bottom) if (top**2, bottom**2) == (numerator, denominator) else None


class _Root(Real):
    """An irrational square root, in integers so that simple commands need not load FLINT."""

    def __init__(self, square: Fraction | int) -> None:
        self._square = square

    def enclose(self, digits: int) -> Enclosure:
        numerator, denominator = self._square.as_integer_ratio()
        magnitude = (numerator.bit_length() - denominator.bit_length()) * 150_515 // 10**6
        shift = digits + 2 - magnitude
        if height(self._square) > LONG_BITS:
            from treebound_cli.numerics import long_fractions

            square = long_fractions.scaled_floor(self._square, 2 * shift)
        else:
            square = numerator * 100 ** max(0, shift) // (denominator * 100 ** max(0, -shift))
        return isqrt(square), isqrt(square) + 1, -shift


def square_root(value: Number) -> Value:
    if isinstance(value, float):
        return float(value**0.5)
    root = exact_root(value)
    return _Root(value) if root is None else root
