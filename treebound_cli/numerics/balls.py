"""Certified real numbers. Arithmetic on a Ball only records the formula, which is then worked
out in ball arithmetic at whatever precision settles the question that is asked of it."""

import operator
from collections.abc import Callable
from fractions import Fraction

from flint import arb, ctx

from treebound_cli import limits
from treebound_cli.numerics.values import Enclosure, Real, exact_root
from treebound_cli.refusal import Refusal

PRECISIONS = (64, 128, 400, 1_600, 6_400)


class Ball(Real):
    def __init__(self, operation: Callable[..., arb], *operands: "Certified") -> None:
        self._operation, self._operands, self._bits = operation, operands, 0

    def __call__(self) -> arb:
        """The value at the precision in force."""
        if self._bits < ctx.prec:
            self._value = self._operation(*map(ball, self._operands))
            self._bits = ctx.prec
        return self._value

    def at(self, bits: int) -> arb:
        if self._bits >= bits:
            return self._value
        with ctx.workprec(bits):
            return self()

    def enclose(self, digits: int) -> Enclosure | None:
        value = self.at(max(PRECISIONS[0], digits * 10 // 3 + 20))
        if not value.is_finite():
            return None
        middle, radius, exponent = map(int, value.mid_rad_10exp(digits))
        return middle - radius, middle + radius, exponent

    def __add__(self, other: "Certified") -> "Ball":
        return Ball(operator.add, self, other) if other else self

    def __mul__(self, other: "Certified") -> "Ball":
        return self if other == 1 else Ball(operator.mul, self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: "Certified") -> "Ball":
        return Ball(operator.sub, self, other)

    def __rsub__(self, other: "Certified") -> "Ball":
        return Ball(operator.sub, other, self)

    def __truediv__(self, other: "Certified") -> "Ball":
        return Ball(operator.truediv, self, other)

    def __rtruediv__(self, other: "Certified") -> "Ball":
        return Ball(operator.truediv, other, self)

    def __pow__(self, power: int) -> "Ball":
        return Ball(lambda base: base**power, self)

    def __neg__(self) -> "Ball":
        return Ball(operator.neg, self)

    def _sign_against(self, other: "Certified | float") -> int:
        """What the highest precision cannot separate counts as a tie."""
        for bits in PRECISIONS:
            with ctx.workprec(bits):
                left, right = self(), ball(other)
            if left < right or left > right:
                return -1 if left < right else 1
        return 0

    def __lt__(self, other: "Certified | float") -> bool:
        return self._sign_against(other) < 0

    def __le__(self, other: "Certified | float") -> bool:
        return self._sign_against(other) <= 0

    def __gt__(self, other: "Certified | float") -> bool:
        return self._sign_against(other) > 0

    def __ge__(self, other: "Certified | float") -> bool:
        return self._sign_against(other) >= 0

    def __ceil__(self) -> int:
        """The least whole number that is provably at least the value."""
        for bits in PRECISIONS:
            with ctx.workprec(bits):
                value = self()
                if not abs(value).mid() <= 10**limits.SOLUTION_EXPONENT and bits >= 400:
                    raise too_large(limits.SOLUTION_EXPONENT)
                if abs(value) < 2**bits and (whole := value.ceil().unique_fmpz()) is not None:
                    return int(whole)
        with ctx.workprec(PRECISIONS[-1]):
            return int(value.upper().ceil().fmpz())

    def __floor__(self) -> int:
        return -(-self).__ceil__()


Certified = int | Fraction | Ball


def too_large(exponent: int) -> Refusal:
    cause = f"the answer is beyond the limit of 10^{exponent}"
    return Refusal(cause, "choose a target that a real sample could meet")


def ball(value: Certified | float) -> arb:
    """Any number as a ball at the precision in force."""
    if isinstance(value, Ball):
        return value()
    if isinstance(value, int | float):
        return arb(value)
    return arb(value.numerator) / value.denominator


def sqrt(value: Certified) -> Fraction | Ball:
    root = None if isinstance(value, Ball) else exact_root(value)
    return Ball(arb.sqrt, value) if root is None else root


def log(value: Certified) -> Fraction | Ball:
    if isinstance(value, Fraction) and Fraction(1, 2) < value < 2 and value != 1:
        return Ball(arb.log1p, value - 1)  # keeps the digits of 1 - 1e-300
    return Fraction(0) if value == 1 else Ball(arb.log, value)


def exp(value: Certified) -> Fraction | Ball:
    return Fraction(1) if value == 0 else Ball(arb.exp, value)


def log_to_base(value: Certified, base: Fraction) -> Fraction | Ball:
    """Exact if the value is a whole power of the base, so that it is not rounded up past that."""
    quotient = log(value) / log(base)
    if isinstance(quotient, Ball) and not isinstance(value, Ball):
        bits = sum(map(int.bit_length, value.as_integer_ratio()))
        if abs(float(quotient)) <= bits and base ** round(float(quotient)) == value:
            return Fraction(round(float(quotient)))
    return quotient
