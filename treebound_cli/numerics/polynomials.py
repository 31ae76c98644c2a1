"""Rational functions of one variable, B."""

from fractions import Fraction
from typing import Any

from flint import fmpq_poly

from treebound_cli.numerics.long_fractions import from_fmpq, to_fmpq


class RationalFunction:
    """A quotient of two polynomials in B, in lowest terms."""

    def __init__(self, top: fmpq_poly, bottom: fmpq_poly) -> None:
        if bottom.is_zero():
            raise ZeroDivisionError
        common = top.gcd(bottom) * bottom.leading_coefficient()
        self.top, self.bottom = top // common, bottom // common

    @staticmethod
    def constant(value: Fraction) -> "RationalFunction":
        return RationalFunction(fmpq_poly([to_fmpq(value)]), fmpq_poly([1]))

    def __add__(self, other: "RationalFunction") -> "RationalFunction":
        top = self.top * other.bottom + other.top * self.bottom
        return RationalFunction(top, self.bottom * other.bottom)

    def __neg__(self) -> "RationalFunction":
        return RationalFunction(-self.top, self.bottom)

    def __sub__(self, other: "RationalFunction") -> "RationalFunction":
        return self + -other

    def __mul__(self, other: "RationalFunction") -> "RationalFunction":
        return RationalFunction(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: "RationalFunction") -> "RationalFunction":
        return RationalFunction(self.top * other.bottom, self.bottom * other.top)

    def __pow__(self, power: int) -> "RationalFunction":
        top, bottom = self.top ** abs(power), self.bottom ** abs(power)
        return RationalFunction(top, bottom) if power >= 0 else RationalFunction(bottom, top)

    @property
    def degree(self) -> int:
        return max(self.top.degree(), self.bottom.degree())

    @property
    def height(self) -> int:
        """The bits in the longest coefficient."""
        parts = (self.top, self.bottom)
        return max(max(part.numer().height_bits(), part.denom().bit_length()) for part in parts)

    def leading_term(self) -> tuple[Fraction, int]:
        """(a, k) such that the function behaves as a * B^k for large B; (0, 0) if it is zero."""
        if self.top.is_zero():
            return Fraction(0), 0
        return from_fmpq(self.top.leading_coefficient()), self.top.degree() - self.bottom.degree()

    def limit(self) -> Fraction | None:
        """The limit as B grows; None if it is infinite."""
        coefficient, power = self.leading_term()
        return None if power > 0 else coefficient if power == 0 else Fraction(0)


B = RationalFunction(fmpq_poly([0, 1]), fmpq_poly([1]))


def function_of(term: Fraction | Any) -> RationalFunction:
    """Of a number, or of a typed expression."""
    return RationalFunction.constant(term) if isinstance(term, Fraction) else term.function
