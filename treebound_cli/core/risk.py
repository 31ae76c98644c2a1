"""Upper bounds on a fitted tree's true risk p.

The two inversions solve for s = -log(1 - p): both equations are concave in s, and s keeps its
digits when p is next to 0 or to 1.
"""

from collections.abc import Callable
from fractions import Fraction
from math import comb
from typing import NamedTuple

from flint import arb, ctx

from treebound_cli.core import counting
from treebound_cli.core.balls import PRECISIONS, Ball, Certified, ball, newton, reaches
from treebound_cli.core.binomial import log_lower_tail
from treebound_cli.core.counting import Trees
from treebound_cli.core.deviation import TreeClass
from treebound_cli.core.values import Enclosure

_CERTAIN = Fraction(1)
# A rational root needs a tiny sample and class, as in an exam question.
_EXACT_SAMPLES, _EXACT_DENOMINATOR = 100, 10**12


class Evidence(NamedTuple):
    """What the bounds use: log N, and the points that are independent of the fitted tree."""

    log_count: Certified
    samples: int
    risk: Fraction


def describing_leaves(trees: TreeClass, fitted_leaves: int | None) -> int:
    """L: the most leaves that the fitted tree can have."""
    return fitted_leaves or trees.leaves or 1 << (trees.depth or 0)


def evidence(trees: TreeClass, n: int, risk: Fraction, fitted_leaves: int | None) -> Evidence:
    counted = trees.counted(rules_per_feature=n * (n + 1) // 2)
    log_count = counting.log_count(counted)
    if fitted_leaves and trees.leaves and isinstance(counted, Trees):
        one_size = counting.log_count(counted._replace(leaves=fitted_leaves, exactly=True))
        sizes = counting.log_count(trees.leaves)
        log_count = one_size if sizes == 0 else Ball(lambda: ball(one_size) + ball(sizes))
    if not trees.features:
        return Evidence(log_count, n, risk)
    rest = n - 2 * (describing_leaves(trees, fitted_leaves) - 1)
    return Evidence(log_count, rest, min(_CERTAIN, n * risk / rest) if rest > 0 else _CERTAIN)


class _Probability(Ball):
    """A ball that is known to be below 1, however close it comes."""

    __slots__ = ()

    def enclose(self, digits: int) -> Enclosure | None:
        enclosure = super().enclose(digits)
        if enclosure is None or not 0 <= -enclosure[2] <= 2 * digits:
            return enclosure
        low, high, exponent = enclosure
        return low, min(high, 10**-exponent), exponent


def _budget(data: Evidence, delta: Fraction) -> arb:
    """log(N/delta)."""
    return ball(data.log_count) - ball(delta).log()


def _root(falling: Callable[[arb], tuple[arb, arb]], start: Callable[[], arb], n: int) -> Ball:
    """The p whose s is the root of `falling`, certified by a change of sign."""

    def formula() -> arb:
        bits, guard = ctx.prec, n.bit_length() + 32  # terms of size n cancel
        s = None
        # Each Newton step doubles the digits, so only the last needs the full precision.
        for stage in (bits >> halvings for halvings in range((bits // 200).bit_length(), -1, -1)):
            with ctx.workprec(stage + guard):
                s = newton(falling, s if s is not None and s.is_finite() else start(), stage)
        assert s is not None
        with ctx.workprec(bits + guard):
            radius = (s / 2**bits).upper()
            if not falling((s - radius).mid())[0] > 0 > falling((s + radius).mid())[0]:
                return arb.nan()
            return -(-arb(s, 2 * radius)).expm1()

    return _Probability(formula)


def _exact_if_rational(
    bound: Ball, data: Evidence, delta: Fraction, is_root: Callable[[Fraction, Fraction], bool]
) -> Certified:
    """The simplest fraction in the ball, if `is_root(p, delta/N)` proves it to be the bound."""
    if data.samples > _EXACT_SAMPLES or reaches(data.log_count, Fraction(40)):
        return bound
    size, enclosed = ball(data.log_count).exp().unique_fmpz(), bound.at(PRECISIONS[0])
    if size is None or not enclosed.is_finite():
        return bound
    p = Fraction(enclosed.mid().str(30, radius=False)).limit_denominator(_EXACT_DENOMINATOR)
    is_inside = 0 < p < 1 and enclosed.overlaps(ball(p))
    return p if is_inside and is_root(p, delta / int(size)) else bound


def hoeffding_bound(data: Evidence, delta: Fraction) -> Certified:
    if data.risk == 1:
        return _CERTAIN
    bound = Ball(
        lambda: (
            ball(data.risk) + ((_budget(data, delta) + arb(2).log()) / (2 * data.samples)).sqrt()
        )
    )
    return _CERTAIN if reaches(bound, _CERTAIN) else bound


def entropy_bound(data: Evidence, delta: Fraction) -> Certified:
    """The largest p with n * kl(r || p) <= log(N/delta)."""
    _, n, risk = data
    if risk == 1:
        return _CERTAIN

    def is_root(p: Fraction, level: Fraction) -> bool:
        # exp(-n kl) = level, raised to the power that makes the exponents whole
        errors, power = (n * risk).as_integer_ratio()
        if power > _EXACT_SAMPLES:
            return False
        ratio = ((1 - p) / (1 - risk)) ** (n * power - errors)
        return ratio * (p / risk if risk else 1) ** errors == level**power

    if risk == 0:
        bound = _Probability(lambda: -(-_budget(data, delta) / n).expm1())
        return _exact_if_rational(bound, data, delta, is_root)
    wrong, right = Ball(lambda: ball(risk)), Ball(lambda: ball(1 - risk))
    # kl = (1 - r)s - r log(p) - entropy(r), so this is what the first two terms may add up to.
    room = Ball(
        lambda: _budget(data, delta) / n - wrong() * wrong().log() - right() * right().log()
    )

    def falling(s: arb) -> tuple[arb, arb]:
        p = -(-s).expm1()
        return room() - right() * s + wrong() * p.log(), wrong() / p - 1

    return _exact_if_rational(_root(falling, lambda: room() / right(), n), data, delta, is_root)


def binomial_bound(data: Evidence, errors: int, delta: Fraction, entropy: Certified) -> Certified:
    """The largest p with P(Bin(n, p) <= k) >= delta/N. It lies just below the entropy bound."""
    if errors == 0 or entropy == _CERTAIN:
        return entropy
    n = data.samples

    def falling(s: arb) -> tuple[arb, arb]:
        log_tail, slope = log_lower_tail(n, errors, s)
        return log_tail + _budget(data, delta), slope

    def start() -> arb:
        s = -(-ball(entropy)).log1p()
        # Where p rounds to 1 the tail is its last term, which is linear in s.
        return s if s.is_finite() else (_budget(data, delta) + n) / (n - errors)

    def is_root(p: Fraction, level: Fraction) -> bool:
        return sum(comb(n, i) * p**i * (1 - p) ** (n - i) for i in range(errors + 1)) == level

    return _exact_if_rational(_root(falling, start, n), data, delta, is_root)
