"""How many trees a class holds: exactly, or as a ball at a cost that does not grow with K."""

from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from flint import arb, ctx, fmpz

from treebound_cli.core import limits
from treebound_cli.core.balls import PRECISIONS, Ball, Certified
from treebound_cli.core.digits import round_to
from treebound_cli.core.values import Count, Enclosure


class Trees(NamedTuple):
    """Full binary trees with J split rules and q leaf labels, within a leaf budget or a depth."""

    rules: int
    labels: int
    leaves: int | None = None
    depth: int | None = None
    exactly: bool = False  # only the trees that use the whole leaf budget

    @property
    def is_stump(self) -> bool:
        """Whether no tree of the class has a split."""
        return self.leaves == 1 or self.depth == 0 or self.rules == 0


def _sum_over_last_term(leaves: int, growth: int) -> arb:
    """(t_1 + ... + t_K) / t_K, summed downwards in fixed point until the terms vanish."""
    bits = ctx.prec + 8
    total = term = 1 << bits
    for m in range(leaves, 1, -1):
        term = term * m // (growth * (4 * m - 6))
        if not term:
            break
        total += term
    # Each term but t_1 is at most half the one before, so there are about `bits` of them, each
    # is short by under 3 units, and all that were dropped come to under 9.
    return arb(total, 3 * bits + 15) / arb(2) ** bits


def _count(trees: Trees) -> arb:
    """A ball's exponent has no limit, so even 10^(10^19) trees cost no more than a few."""
    rules, labels, leaves, depth, exactly = trees
    if not rules:  # one point, which no threshold can split
        return arb(labels)
    if leaves is None:
        count = arb(labels)
        for _ in range(depth or 0):
            count = labels + rules * count * count
        return count
    growth, factorial = rules * labels, arb(leaves).gamma()
    shapes = arb(2 * leaves - 1).gamma() / (factorial * factorial * leaves)
    last_term = shapes * arb(growth) ** (leaves - 1) * labels
    return last_term if exactly else last_term * _sum_over_last_term(leaves, growth)


@lru_cache(maxsize=256)
def log_count(trees: Trees | int) -> Certified:
    """log N, for a class of trees or for a class whose size is given."""
    if isinstance(trees, int):
        return Fraction(0) if trees == 1 else Ball(lambda: arb(trees).log())
    if trees.is_stump:
        return log_count(trees.labels)
    if trees.exactly and trees[:3] == (1, 1, 2):  # one shape, one rule and one label
        return Fraction(0)
    return Ball(lambda: _count(trees).log())


def _split(growth: Any, low: int, high: int, needs_p: bool = True) -> tuple[fmpz, fmpz, fmpz]:
    """P, Q, T with t_high / t_low = P/Q and (t_low + ... + t_(high-1)) / t_low = T/Q."""
    if high - low <= 32:
        top, bottom, total = 1, 1, 0
        for m in range(low, high):
            total = (total + top) * (m + 1)
            top *= growth * (4 * m - 2)
            bottom *= m + 1
        return fmpz(top), fmpz(bottom), fmpz(total)
    middle = (low + high) // 2
    p1, q1, t1 = _split(growth, low, middle)
    p2, q2, t2 = _split(growth, middle, high, needs_p)
    p, q, t = p1 * p2 if needs_p else fmpz(0), q1 * q2, t1 * q2 + p1 * t2
    if 512 <= high - low < 1024:  # cancelling halves the numbers; this is where it pays most
        common = q.gcd(p).gcd(t)
        return p // common, q // common, t // common
    return p, q, t


def exact_count(trees: Trees) -> fmpz:
    rules, labels, leaves, depth, exactly = trees
    if leaves is None:
        count = fmpz(labels)
        for _ in range(depth or 0):
            count = labels + rules * count * count
        return count
    growth = fmpz(rules) * labels
    if exactly:
        shapes = fmpz.bin_uiui(2 * leaves - 2, leaves - 1) // leaves
        return shapes * growth ** (leaves - 1) * labels
    # Python's integers are the faster ones while they are short.
    _, q, t = _split(
        int(growth) if growth.bit_length() < 64 else growth, 1, leaves + 1, needs_p=False
    )
    return t // q * labels


class TreeCount(Count):
    """The size of a class. Its digits are worked out only if they are printed."""

    def __init__(self, trees: Trees, longest: int = limits.COUNT_DIGITS) -> None:
        self.trees = trees
        self._longest = longest

    def exact(self) -> fmpz:
        return exact_count(self.trees)

    def approximate(self) -> arb:
        return _count(self.trees)

    @cached_property
    def _is_small(self) -> bool:
        log = log_count(self.trees)
        return isinstance(log, Fraction) or log.at(PRECISIONS[0]) < 500

    @cached_property
    def _written(self) -> str:
        return str(self.exact())

    def enclose(self, digits: int) -> Enclosure | None:
        if self._is_small:
            return int(self._written), int(self._written), 0
        return Ball(self.approximate).enclose(digits)

    def length(self) -> int:
        if self._is_small:
            return len(self._written)
        mantissa, shift = round_to(self, 12, "lower")
        length = mantissa.adjusted() + shift + 1
        next_to_a_power_of_ten = set(mantissa.as_tuple().digits) == {9}
        is_in_doubt = next_to_a_power_of_ten and length <= self._longest
        return len(self._written) if is_in_doubt else length

    def in_full(self) -> str | None:
        return self._written if self.length() <= self._longest else None
