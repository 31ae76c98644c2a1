"""Whole numbers and sums that are too long to add up term by term."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from treebound_cli import limits
from treebound_cli.numerics.balls import Ball, Certified
from treebound_cli.numerics.digits import round_to, short_text
from treebound_cli.numerics.long_fractions import from_fmpq
from treebound_cli.numerics.values import Count, Enclosure, height
from treebound_cli.refusal import Refusal

Kind = type[fmpz] | type[arb]  # a formula is worked out to every digit, or as a ball
Ratio = Callable[[int], tuple[Any, Any]]  # k to t_(k+1)/t_k, as a numerator and a denominator


def _split(ratio: Ratio, low: int, high: int, kind: Kind) -> tuple[Any, Any, Any]:
    """P, Q, T with t_high / t_low = P/Q and (t_low + ... + t_(high-1)) / t_low = T/Q."""
    if high - low <= 32:  # Python's integers are the faster ones while they are short
        top, bottom, total = 1, 1, 0
        for above, below in map(ratio, range(low, high)):
            top, bottom, total = top * above, bottom * below, (total + top) * below
        return kind(top), kind(bottom), kind(total)
    middle = (low + high) // 2
    p1, q1, t1 = _split(ratio, low, middle, kind)
    p2, q2, t2 = _split(ratio, middle, high, kind)
    p, q, t = p1 * p2, q1 * q2, t1 * q2 + p1 * t2
    if kind is fmpz and 512 <= high - low < 1024:  # cancelling pays most at this size
        common = q.gcd(p).gcd(t)
        return p // common, q // common, t // common
    return p, q, t


def _factor(whole: int, kind: Kind) -> Any:
    return whole if whole.bit_length() < 64 else kind(whole)


def catalan(index: int, kind: Kind) -> Any:
    if kind is fmpz:
        return fmpz.bin_uiui(2 * index, index) // (index + 1)
    return arb(2 * index + 1).gamma() / (arb(index + 1).gamma() ** 2 * (index + 1))


def catalan_sum(x: int, terms: int, kind: Kind) -> Any:
    """C_0 + C_1 x + C_2 x^2 + ..., for x >= 1. As a ball, its cost does not grow with `terms`."""
    if kind is fmpz:
        factor = _factor(x, kind)
        _, bottom, total = _split(lambda i: (factor * (4 * i + 2), i + 2), 0, terms, kind)
        return total // bottom
    bits = ctx.prec + 8
    total = term = 1 << bits  # in fixed point and in units of the last term, summed downwards
    for i in range(terms - 1, 0, -1):
        term = term * (i + 1) // (x * (4 * i - 2))
        if not term:
            break
        total += term
    # Each term but the first is at most half the next, so there are about `bits` of them, each
    # is short by under 3 units, and all that were dropped come to under 9.
    last = catalan(terms - 1, arb) * arb(x) ** (terms - 1)
    return last * arb(total, 3 * bits + 15) / (1 << bits)


class LongCount(Ball, Count):
    """A count whose digits are worked out only if they are asked for."""

    def __init__(self, formula: Callable[[Kind], Any], longest: int) -> None:
        super().__init__(lambda: formula(arb))
        self._formula, self._longest = formula, longest

    @cached_property
    def _whole(self) -> fmpz:
        return fmpz(self._formula(fmpz))

    def enclose(self, digits: int) -> Enclosure | None:
        if self.at(64) < 10**200:  # a short one may end exactly on a printed digit
            return int(self._whole), int(self._whole), 0
        return super().enclose(digits)

    def length(self) -> int:
        mantissa, shift = round_to(self, 12, "lower")
        length = mantissa.adjusted() + shift + 1
        next_to_a_power_of_ten = set(mantissa.as_tuple().digits) == {9}
        is_in_doubt = next_to_a_power_of_ten and length <= self._longest
        return len(str(self._whole)) if is_in_doubt else length

    def in_full(self) -> str | None:
        return str(self._whole) if self.length() <= self._longest else None

    def __index__(self) -> int:
        if self.length() > self._longest:
            cause = f"the count is past the limit of {self._longest:,} digits for writing it out"
            raise Refusal(cause, "use its logarithm")
        return int(self._whole)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | Fraction):
            return self <= other and self >= other and int(self) == other
        return self is other

    __hash__ = Ball.__hash__

    def __repr__(self) -> str:
        return f"<about {short_text(self)}>"


def count(formula: Callable[[Kind], Any], longest: int = limits.COUNT_DIGITS) -> int | LongCount:
    """The whole number that `formula` gives: as an int while that costs nothing."""
    long = LongCount(formula, longest)
    value = long.at(128)
    whole = value.unique_fmpz() if value < 2**110 else None
    return long if whole is None else int(whole)


def length(whole: int | LongCount) -> int:
    return len(str(whole)) if isinstance(whole, int) else whole.length()


def beta_binomial(
    trials: int, chance: Fraction, contagion: Fraction, cut: int
) -> tuple[Certified, Certified]:
    """P(X = cut) and P(X > cut), for 0 < chance < 1. With a = chance/contagion and
    b = (1 - chance)/contagion, X is beta-binomial(a, b); without contagion it is binomial."""
    common = chance.denominator * contagion.denominator
    wholes = [int(share * common) for share in (chance, 1 - chance, contagion)]

    def chances(kind: Kind) -> tuple[Any, Any, Any]:
        """The two, and the sum of all the terms, on one scale."""
        a, b, step = (_factor(whole, kind) for whole in wholes)

        def ratio(k: int) -> tuple[Any, Any]:
            rest = trials - k
            return (rest * (a + k * step), (k + 1) * (b + (rest - 1) * step)) if rest else (0, 1)

        reach, _, below = _split(ratio, 0, cut, kind)
        _, scale, above = _split(ratio, cut + 1, trials + 1, kind)
        up, down = ratio(cut)
        at, over = reach * down * scale, reach * up * above
        return at, over, below * down * scale + at + over

    if trials <= limits.EXACT_VOTERS and trials * height(common) <= 3 * limits.VALUE_DIGITS:
        at, over, total = chances(fmpz)
        return from_fmpq(fmpq(at, total)), from_fmpq(fmpq(over, total))
    at_precision: dict[int, tuple[arb, arb, arb]] = {}

    def share(part: int) -> arb:
        if ctx.prec not in at_precision:
            at_precision[ctx.prec] = chances(arb)
        return at_precision[ctx.prec][part] / at_precision[ctx.prec][2]

    return Ball(lambda: share(0)), Ball(lambda: share(1))
