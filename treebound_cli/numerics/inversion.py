"""The largest chance p that a sample leaves plausible, by relative entropy or the binomial tail.

Both solve for s = -log(1 - p): the equations are concave in s, and s keeps its digits when p is
next to 0 or to 1.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from flint import arb, ctx

from treebound_cli.numerics import binomial
from treebound_cli.numerics.balls import PRECISIONS, Ball, Certified, ball, log
from treebound_cli.numerics.search import newton
from treebound_cli.numerics.values import Enclosure

# A rational root needs a tiny sample, as in an exam question.
_EXACT_SAMPLES, _EXACT_DENOMINATOR = 100, 10**12
_ROUGH_BITS = 34  # of a root that was found in doubles

Falling = Callable[[arb], tuple[arb, arb]]  # s to the excess over the level, and its slope


class _Probability(Ball):
    """A ball that is known to be below 1, however close it comes."""

    def enclose(self, digits: int) -> Enclosure | None:
        enclosure = super().enclose(digits)
        if enclosure is None or not 0 <= -enclosure[2] <= 2 * digits + 10:
            return enclosure
        low, high, exponent = enclosure
        return low, min(high, 10**-exponent), exponent


def _certified(falling: Falling, s: arb, bits: int) -> arb:
    """The p of a root that is within 2^-bits of s, as a change of sign proves; otherwise NaN."""
    radius = (s / 2**bits).upper()
    if not falling((s - radius).mid())[0] > 0 > falling((s + radius).mid())[0]:
        return arb.nan()
    return -(-arb(s, 2 * radius)).expm1()


def _root(falling: Falling, start: Callable[[], arb], n: int) -> arb:
    bits, guard = ctx.prec, n.bit_length() + 32  # terms of size n cancel
    s = arb.nan()
    # Each Newton step doubles the digits, so only the last needs the full precision.
    for stage in (bits >> halvings for halvings in range((bits // 200).bit_length(), -1, -1)):
        with ctx.workprec(stage + guard):
            first = s if s.is_finite() else start().mid()
            s = newton(falling, first, arb(2) ** -(stage // 2 + 20))
    with ctx.workprec(bits + guard):
        return _certified(falling, s, bits)


def _exact_if_rational(
    bound: Ball, n: int, level: Certified, is_root: Callable[[Fraction, Fraction], bool]
) -> Fraction | Ball:
    """The simplest fraction in the ball, if `is_root(p, level)` proves it to be the bound."""
    if n > _EXACT_SAMPLES or not isinstance(level, Fraction) or not bound.at(128).is_finite():
        return bound
    middle = Fraction(bound.at(128).mid().str(30, radius=False))
    p = middle.limit_denominator(_EXACT_DENOMINATOR)
    return p if 0 < p < 1 and abs(p - middle) < 1e-28 and is_root(p, level) else bound


def entropy_limit(n: int, share: Fraction, level: Certified) -> Fraction | Ball:
    """The largest p with n kl(share || p) <= log(1/level)."""
    if share == 1:
        return Fraction(1)
    budget = -log(level) / n

    def formula() -> arb:
        if not share:
            return -(-ball(budget)).expm1()
        with ctx.workprec(ctx.prec + n.bit_length() + 32):
            wrong, right = ball(share), ball(1 - share)
            # kl = (1 - r)s - r log(p) - entropy(r), so the first two terms may add up to this.
            room = ball(budget) - wrong * wrong.log() - right * right.log()

        def falling(s: arb) -> tuple[arb, arb]:
            p = -(-s).expm1()
            return room - right * s + wrong * p.log(), wrong / p - 1

        return _root(falling, lambda: room / right, n)

    def is_root(p: Fraction, level: Fraction) -> bool:
        # exp(-n kl) = level, raised to the power that makes the exponents whole
        errors, power = (n * share).as_integer_ratio()
        if power > _EXACT_SAMPLES:
            return False
        ratio = ((1 - p) / (1 - share)) ** (n * power - errors)
        return ratio * (p / share if share else 1) ** errors == level**power

    return _exact_if_rational(_Probability(formula), n, level, is_root)


def _rough_binomial_root(n: int, k: int, budget: float) -> float:
    def falling(s: float) -> tuple[float, float]:
        log_tail, slope = binomial.rough_log_lower_tail(n, k, s)
        return log_tail + budget, slope

    # Bernstein's bound lies a little above the root, from where Newton's method falls to it.
    p = (k + budget + math.sqrt(2 * budget * k * (n - k) / n + budget**2 / 4)) / n
    return float(newton(falling, -math.log1p(-p) if p < 1 else (budget + n) / (n - k), 2.0**-22))


def binomial_limit(n: int, k: int, level: Certified) -> Fraction | Ball:
    """The largest p with P(Bin(n, p) <= k) >= level, for a level of at most 1/2."""
    if k in (0, n):
        return entropy_limit(n, Fraction(k, n), level)
    log_level = log(level)

    def falling(s: arb, in_doubles: bool = False) -> tuple[arb, arb]:
        log_tail, slope = binomial.log_lower_tail(n, k, s, in_doubles)
        return log_tail - ball(log_level), slope

    def start() -> arb:
        s = -(-ball(entropy_limit(n, Fraction(k, n), level))).log1p()
        # Where p rounds to 1 the tail is its last term, which is linear in s.
        return s if s.is_finite() else (n - ball(log_level)) / (n - k)

    def formula() -> arb:
        if ctx.prec <= PRECISIONS[0] and n <= binomial.MOST_TERMS_IN_DOUBLES:
            with suppress(ArithmeticError, ValueError):
                s = arb(_rough_binomial_root(n, k, -float(ball(log_level))))
                if (p := _certified(lambda s: falling(s, True), s, _ROUGH_BITS)).is_finite():
                    return p
        return _root(falling, start, n)

    def is_root(p: Fraction, level: Fraction) -> bool:
        return sum(math.comb(n, i) * p**i * (1 - p) ** (n - i) for i in range(k + 1)) == level

    return _exact_if_rational(_Probability(formula), n, level, is_root)
