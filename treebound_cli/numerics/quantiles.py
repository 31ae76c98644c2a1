"""Quantiles of the chi-squared, F and t distributions, to the precision of a double.

They are found by Newton's method on the logarithm of the nearer tail, concave in log x.
"""

import math
from collections.abc import Callable
from functools import lru_cache

from flint import arb, ctx

from treebound_cli.numerics.normal import normal
from treebound_cli.numerics.search import newton


def _accurate(tail: Callable[[], arb]) -> arb:
    """FLINT loses bits in proportion to the degrees of freedom, so ask until enough are left."""
    for bits in (96, 160, 256, 512):
        with ctx.workprec(bits):
            value = tail()
        if value.rel_accuracy_bits() >= 50:
            return value
    raise ArithmeticError("a quantile could not be computed")


def _solve(log_tail: Callable[[arb], tuple[arb, arb]], probability: float, guess: float) -> float:
    """`log_tail` takes and returns the logarithm of x, plus 100 so that the root is never 0."""

    def excess(shifted: arb) -> tuple[arb, arb]:
        value, slope = log_tail(shifted - 100)
        return value - arb(probability).log(), slope

    with ctx.workprec(96):
        return float((newton(excess, arb(guess) + 100, 2.0**-32) - 100).exp())


@lru_cache(maxsize=16)  # milliseconds each, and the same in every row of a sweep
def chi_squared(tail: float, freedom: int, upper: bool) -> float:
    """The x with probability `tail` above it, or below it."""
    shape = arb(freedom / 2)

    def log_tail(log_x: arb) -> tuple[arb, arb]:
        half = (log_x.exp() / 2).mid()

        def mass() -> arb:
            above = half.gamma_upper(shape, regularized=1)
            return above if upper else 1 - above  # gamma_lower fails for large shapes

        density = (shape * half.log() - half - shape.lgamma()).exp()
        found = _accurate(mass)
        return found.log(), (-density if upper else density) / found

    spread = math.sqrt(2 / 9 / freedom) * normal(tail)
    cube_root = 1 - 2 / 9 / freedom + (spread if upper else -spread)  # Wilson and Hilferty
    return _solve(log_tail, tail, math.log(freedom) + 3 * math.log(max(cube_root, 0.05)))


@lru_cache(maxsize=16)
def f_upper(tail: float, first: int, second: int) -> float:
    """The x with probability `tail` above it. The lower quantile is 1/f_upper(tail, d2, d1)."""
    a, b = arb(first / 2), arb(second / 2)

    def log_tail(log_x: arb) -> tuple[arb, arb]:
        odds = (log_x.exp() * a / b).mid()

        def mass() -> arb:
            if b <= a:  # FLINT is ten times as fast with the smaller shape first
                return (1 / (1 + odds)).beta_lower(b, a, regularized=1)
            return 1 - (odds / (1 + odds)).beta_lower(a, b, regularized=1)

        found = _accurate(mass)
        log_beta = a.lgamma() + b.lgamma() - (a + b).lgamma()
        density = (a * odds.log() - (a + b) * odds.log1p() - log_beta).exp()
        return found.log(), -density / found

    spread = math.sqrt(2 / first + 2 / second) * normal(tail)
    return _solve(log_tail, tail, math.log1p(abs(spread)) if first < second else spread)


def student(tail: float, freedom: int) -> float:
    """The t with probability `tail` above it, for a tail below a half."""
    return math.sqrt(f_upper(2 * tail, 1, freedom))
