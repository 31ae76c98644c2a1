"""Trees with one variance v and one covariance c, for `exchangeable` and `floor`."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from treebound_cli.core.variance import variance as average_of
from treebound_cli.numerics.domains import NOT_NEGATIVE
from treebound_cli.refusal import Refusal
from treebound_cli.validity import moments
from treebound_cli.validity.check import Valid
from treebound_cli.validity.moments import Term, TreeKeywords


@dataclass(frozen=True)
class Exchangeable:
    variance: Term
    dependence: Term  # c, or ρ
    is_correlation: bool = False
    # The rest is for trees that come from a matrix.
    matrix: Valid | None = None
    size: int | None = None
    in_doubles: bool = False
    as_printed: Fraction | None = None  # the mean covariance, if rounding made it impossible

    @property
    def is_fixed(self) -> bool:
        return isinstance(self.variance, Fraction) and isinstance(self.dependence, Fraction)

    def at(self, trees: int) -> tuple[Fraction, Fraction]:
        """v and c = ρv for this many trees, if they are possible: -v/(B-1) <= c <= v."""
        terms = (self.variance, self.dependence)
        v, c = (term if isinstance(term, Fraction) else term.at(trees) for term in terms)
        NOT_NEGATIVE("variance", v)
        if self.is_correlation:
            moments.require_correlation(v, c)
            c *= v
        moments.require_covariance(v, c, trees)
        return v, c

    def has_floor(self, c: Fraction) -> bool:
        """Whether c is fixed and not negative, and the variance falls to it."""
        if self.is_fixed:
            return c >= 0
        with suppress(Refusal):
            covariance, average = self.functions()
            return bool(covariance.degree == 0 and average.limit() == c)
        return False

    def functions(self) -> tuple[Any, Any]:
        """c and c + (v - c)/B as rational functions, if they are possible for all large B."""
        from treebound_cli.numerics.polynomials import B, function_of

        v, c = function_of(self.variance), function_of(self.dependence)
        if self.is_correlation:
            moments.require_spread(v.leading_term()[0])
            c *= v
        moments.require_possible_for_large(v, c, average := c + (v - c) / B)
        return c, average


def pooled(matrix: Any, pool: bool) -> Exchangeable:
    """v = mean(v_b) and c = mean(c_ij), which needs `pool` unless the entries already agree."""
    sums = average_of(matrix)
    b, in_doubles = sums.trees, isinstance(sums.variance, float)
    moments.require_exchangeable(sums.matrix, pool)
    means = (sums.variance_sum / b, 2 * sums.covariance_sum / (b * (b - 1)))
    v, as_printed = (Fraction(f"{mean:.15g}" if in_doubles else mean) for mean in means)
    c = min(v, as_printed) if sums.variance else v / (1 - b)
    is_moved = abs(c - as_printed) > (v / 10**13 if in_doubles else 0)
    return Exchangeable(v, c, False, sums.matrix, b, in_doubles, as_printed if is_moved else None)


def exchangeable_trees(matrix: Any, given: TreeKeywords, solves: bool = False) -> Exchangeable:
    """A shared term U and independent noise give v = Var U + Var noise and c = Var U."""
    known = moments.one_description(matrix, given, solves)
    if matrix is not None:
        is_pooled = isinstance(matrix, Exchangeable)
        return matrix if is_pooled else pooled(matrix, given.get("pool", False))
    if "shared" in known:
        return Exchangeable(known["shared"] + known["noise"], known["shared"])
    v = known["sd"] ** 2 if "sd" in known else known["variance"]
    if "correlation" in known:
        return Exchangeable(v, known["correlation"], is_correlation=True)
    return Exchangeable(v, known.get("covariance", Fraction(0)))
