"""Tails of the binomial and beta distributions, certified at any size and far below any double.

With p = 1 - exp(-s), odds = (1 - p)/p and m = n - k - 1,

    P(Bin(n, p) <= k) = n binom(n - 1, k) p^k (1 - p)^(m + 1) I,
    I = the integral over [0, 1] of (1 + odds w)^k (1 - w)^m dw.

FLINT's own incomplete beta function returns no digits once n nears 10^18.
"""

import math
from fractions import Fraction
from typing import Any

from flint import acb, arb, ctx

from treebound_cli.numerics.balls import PRECISIONS, Ball, Certified, ball
from treebound_cli.numerics.series import beta_binomial

_MOST_TERMS_IN_BALLS = 2_000
MOST_TERMS_IN_DOUBLES = 10**6


def _series(k: int, m: int, odds: Any, tolerance: Any) -> tuple[Any, int]:
    """(m + 1) I, short by less than the tolerance, and its number of terms. Doubles or balls."""
    total = term = 1 + 0 * odds
    for i in range(k):
        ratio = odds * (k - i) / (m + 2 + i)
        term *= ratio
        total += term
        if term < tolerance * (1 - ratio):  # the ratios fall, so this bounds all that is left
            return total, i + 1
    return total, k


def _by_quadrature(k: Any, m: Any, odds: arb, lost_bits: int) -> arb:
    slope, curvature = k * odds - m, k * odds * odds + m

    def integrand(w: acb, only_a_bound: bool) -> acb:
        if only_a_bound:
            # On a wide ball the product overestimates hugely; |1 + z| <= exp(Re z + |z|^2/2).
            size = (slope * w.real + curvature * w.abs_upper() ** 2 / 2).upper().exp()
            return acb(arb(0, size), arb(0, size))
        if m <= 4 * ctx.prec:  # the range can then reach w = 1, where the logarithm fails
            return acb((1 + odds * w) ** k * (1 - w) ** m)
        return acb((k * (1 + odds * w).log() + m * (1 - w).log()).exp())

    width = (1 / (abs(slope) + curvature.sqrt() + 1)).mid()
    tolerance = arb(2) ** (lost_bits + 8 - ctx.prec)
    end = width
    while end < 1 and not integrand(acb(end), False).real < tolerance:
        end = (end * 1.5).mid()
    end = end.min(arb(1))
    # The integrand is log-concave and starts at 1, so what lies beyond `end` is negligible.
    beyond = arb(0, tolerance * end)
    area = acb.integral(integrand, 0, end, rel_tol=tolerance, abs_tol=tolerance * width)
    return area.real + beyond


def _integral(k: int, m: int, odds: arb, in_doubles: bool) -> arb:
    if in_doubles and 1e-100 < float(odds) < 1e100:
        total, terms = _series(k, m, float(odds), 2.0**-48)
        # Each term adds five roundings of at most 2^-52, with that of the odds.
        return arb(total, total * (5 * terms * 2.0**-52 + 2.0**-47)) / (m + 1)
    if k <= _MOST_TERMS_IN_BALLS:
        tolerance = arb(2) ** -ctx.prec
        return arb(_series(k, m, odds, tolerance)[0], 2 * tolerance) / (m + 1)
    return _by_quadrature(k, m, odds, (k + m).bit_length())


def _log_front(k: Any, m: Any) -> arb:
    return arb(k + m + 2).lgamma() - arb(k + 1).lgamma() - arb(m + 1).lgamma()


def log_lower_tail(n: int, k: int, s: arb, in_doubles: bool) -> tuple[arb, arb]:
    """log P(Bin(n, 1 - exp(-s)) <= k) and its derivative in s, for k < n.

    `in_doubles` sums the series in doubles, with a bound on their error: 12 digits, quickly.
    """
    p, m = -(-s).expm1(), n - k - 1
    integral = _integral(k, m, (-s).exp() / p, in_doubles)
    return _log_front(k, m) + k * p.log() - (m + 1) * s + integral.log(), -1 / integral


def rough_log_lower_tail(n: int, k: int, s: float) -> tuple[float, float]:
    """The same, uncertified."""
    p, m = -math.expm1(-s), n - k - 1
    integral = _series(k, m, math.exp(-s) / p, 2.0**-48)[0] / (m + 1)
    log_front = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(m + 1)
    return log_front + k * math.log(p) - (m + 1) * s + math.log(integral), -1 / integral


def beta_above_half(a: Fraction, b: Fraction) -> Certified:
    """P(Beta(a, b) > 1/2), which is P(Bin(a + b - 1, 1/2) >= b) where that is defined."""
    half = Fraction(1, 2)
    if a == b:
        return half
    if a > b:
        return 1 - beta_above_half(b, a)
    if a.denominator == b.denominator == 1 and a + b <= 1_000:
        return beta_binomial(int(a + b - 1), half, Fraction(0), int(b - 1))[1]
    size = math.ceil(b).bit_length()

    def formula() -> arb:
        with ctx.workprec(max(ctx.prec, PRECISIONS[1]) + 2 * size):  # terms of size b cancel
            k, m = ball(a - 1), ball(b - 1)
            if a > _MOST_TERMS_IN_BALLS and m > 4 * ctx.prec:
                integral = _by_quadrature(k, m, arb(1), size)
            else:
                integral = arb(0.5).hypgeom_2f1(k + m + 2, 1, m + 2) / (2 * m + 2)
            return (_log_front(k, m) - (k + m + 1) * arb(2).log()).exp() * integral

    return Ball(formula)
