"""Certified real numbers: formulas in ball arithmetic, re-run until the question is settled."""

from collections.abc import Callable
from fractions import Fraction

from flint import arb, ctx, fmpq

from treebound_cli.core import limits
from treebound_cli.core.refusal import Refusal
from treebound_cli.core.values import Enclosure, Real
from treebound_cli.core.wide import from_fmpq, to_fmpq

# The first is what `enclose` uses for ordinary output, so one evaluation serves both.
PRECISIONS = (90, 400, 1_600, 6_400)


class Ball(Real):
    """The value of `formula`, which works at whatever precision is in force."""

    __slots__ = ("_bits", "_formula", "_value")

    def __init__(self, formula: Callable[[], arb]) -> None:
        self._formula = formula
        self._bits = 0

    def __call__(self) -> arb:
        if self._bits < ctx.prec:
            self._value = self._formula()
            self._bits = ctx.prec
        return self._value

    def at(self, bits: int) -> arb:
        if self._bits < bits:
            ctx.prec = bits
            return self()
        return self._value

    def enclose(self, digits: int) -> Enclosure | None:
        value = self.at(digits * 10 // 3 + 20)
        if not value.is_finite():
            return None
        middle, radius, exponent = map(int, value.mid_rad_10exp(digits))
        return middle - radius, middle + radius, exponent


Certified = Fraction | Ball


def ball(value: Certified | int) -> arb:
    """Any certified number as a ball at the precision in force."""
    if isinstance(value, Ball):
        return value()
    numerator, denominator = value.as_integer_ratio()
    return arb(numerator) / denominator


def plus(value: Certified, offset: Fraction, times: Fraction | int = 1) -> Certified:
    """times * value + offset, exactly if the value is exact."""
    if isinstance(value, Fraction):
        return times * value + offset
    return Ball(lambda: ball(times) * value() + ball(offset))


def reaches(value: Certified, level: Certified) -> bool:
    """Whether value >= level. What the highest precision cannot separate counts as a tie."""
    if not (isinstance(value, Ball) or isinstance(level, Ball)):
        return value >= level
    for bits in PRECISIONS:
        ctx.prec = bits
        left, right = ball(value), ball(level)
        if left < right:
            return False
        if left >= right:
            break
    return True


def _too_large(exponent: int) -> Refusal:
    return Refusal(
        f"the answer is beyond the limit of 10^{exponent}",
        "choose a target that a real sample could meet",
    )


def ceiling(value: Ball) -> int:
    """The least whole number, from 1 on, that is provably at least the value."""
    for bits in PRECISIONS:
        enclosed = value.at(bits)
        if bits > PRECISIONS[0] and enclosed > 10**limits.SOLUTION_EXPONENT:
            raise _too_large(limits.SOLUTION_EXPONENT)
        if enclosed.rad() < 1 and (whole := enclosed.ceil().unique_fmpz()) is not None:
            return max(1, int(whole))
    return int(enclosed.upper().ceil().fmpz())


def least(holds: Callable[[int], bool], start: int = 1) -> int:
    """The least whole number from `start` on for which `holds`, which must then stay true."""
    below, above, largest = start - 1, start, 10**limits.SEARCH_EXPONENT
    while not holds(above):
        if above >= largest:
            raise _too_large(limits.SEARCH_EXPONENT)
        below, above = (
            above,
            min(above * max(4, above >> above.bit_length() // 2), largest),
        )
    while above - below > 1:
        far_apart = above > 4 * below > 0
        middle = 1 << (above * below).bit_length() // 2 if far_apart else (above + below) // 2
        if holds(middle):
            above = middle
        else:
            below = middle
    return above


def wide_square_root(value: Fraction) -> Certified:
    wide = to_fmpq(value)
    if wide.p.is_square() and wide.q.is_square():
        return from_fmpq(fmpq(wide.p.isqrt(), wide.q.isqrt()))
    return Ball(lambda: ball(value).sqrt())


def newton(function: Callable[[arb], tuple[arb, arb]], start: arb, bits: int) -> arb:
    """Close to the root of a concave, monotone function that returns its value and its slope.

    On such a function Newton's method cannot cycle. The result is not yet certified.
    """
    point = start.mid()
    for _ in range(200):
        value, slope = function(point)
        step = (value / slope).mid()
        point = (point - step).mid()
        # The error left is about the square of the last step.
        if not abs(step) > abs(point) / 2 ** (bits // 2 + 20):
            break
    return point
