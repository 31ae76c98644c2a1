"""Trees with one variance v and one covariance c, for `exchangeable` and `floor`."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypedDict

from treebound_cli.core.variance import variance as average_of
from treebound_cli.numerics.domains import NOT_NEGATIVE, exact
from treebound_cli.numerics.values import FunctionOfB, Number
from treebound_cli.refusal import Refusal, refuse_both, refuse_given
from treebound_cli.validity.check import Valid, unlike_entries
from treebound_cli.validity.moments import require_correlation, require_covariance, require_spread

if TYPE_CHECKING:
    from treebound_cli.numerics.polynomials import RationalFunction

Term = Fraction | FunctionOfB
HOW_TO_GIVE = (
    "give -v or --sd with -c or -r (0 for independent trees); or --shared with --noise; or a "
    "covariance matrix as FILE or on standard input"
)


class TreeKeywords(TypedDict, total=False):
    variance: Number | FunctionOfB | None
    sd: Number | None
    covariance: Number | FunctionOfB | None
    correlation: Number | FunctionOfB | None
    shared: Number | None
    noise: Number | None
    pool: bool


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
        v, c = _at(self.variance, trees), _at(self.dependence, trees)
        NOT_NEGATIVE("variance", v)
        if self.is_correlation:
            require_correlation(v, c)
            c *= v
        require_covariance(v, c, trees)
        return v, c

    def has_floor(self, c: Fraction) -> bool:
        """Whether c is fixed and not negative, and the variance falls to it."""
        if self.is_fixed:
            return c >= 0
        with suppress(Refusal):
            return self.functions()[1].degree == 0 and self.variance_function().limit() == c
        return False

    def functions(self) -> tuple["RationalFunction", "RationalFunction"]:
        from treebound_cli.numerics.polynomials import function_of

        v, c = function_of(self.variance), function_of(self.dependence)
        if self.is_correlation:
            require_spread(v.leading_term()[0])
        return v, c * v if self.is_correlation else c

    def variance_function(self) -> "RationalFunction":
        """c + (v - c)/B, if v and c are possible for all large B."""
        from treebound_cli.numerics.polynomials import B

        v, c = self.functions()
        average = c + (v - c) / B
        for function, fault in ((v, "v < 0"), (v - c, "c > v"), (average, "c < -v/(B-1)")):
            if function.leading_term()[0] < 0:
                cause = f"these v and c are impossible for all large B: {fault}"
                raise Refusal(cause, "keep v >= 0 and -v/(B-1) <= c <= v as B grows")
        return average


def _at(term: Term, trees: int) -> Fraction:
    return term if isinstance(term, Fraction) else term.at(trees)


def pooled(matrix: Any, pool: bool) -> Exchangeable:
    """v = mean(v_b) and c = mean(c_ij), which needs `pool` unless the entries already agree."""
    sums = average_of(matrix)
    b, in_doubles = sums.trees, isinstance(sums.variance, float)
    if b == 1:
        raise Refusal("a matrix of one tree says nothing about covariance", HOW_TO_GIVE)
    if not pool and (evidence := unlike_entries(sums.matrix.given)):
        raise Refusal(
            f"the matrix is not exchangeable in form: {evidence}",
            "add --pool to use the mean variance and the mean covariance, or use `treebound "
            "variance` for exactly these trees",
        )
    means = (sums.variance_sum / b, 2 * sums.covariance_sum / (b * (b - 1)))
    v, as_printed = (Fraction(f"{mean:.15g}" if in_doubles else mean) for mean in means)
    c = min(v, as_printed) if sums.variance else v / (1 - b)
    is_moved = abs(c - as_printed) > (v / 10**13 if in_doubles else 0)
    return Exchangeable(v, c, False, sums.matrix, b, in_doubles, as_printed if is_moved else None)


def term(value: Number | FunctionOfB) -> Term:
    return value if isinstance(value, FunctionOfB) else exact(value)


def tree_variance(given: TreeKeywords) -> Term:
    """v, or the square of the standard deviation."""
    variance, sd = given.get("variance"), given.get("sd")
    refuse_both(variance=variance, sd=sd)
    if variance is None and sd is None:
        raise Refusal("one tree's --variance is missing", HOW_TO_GIVE)
    return NOT_NEGATIVE("sd", sd or 0) ** 2 if variance is None else term(variance)


def exchangeable_trees(matrix: Any, given: TreeKeywords) -> Exchangeable:
    """A shared term U and independent noise give v = Var U + Var noise and c = Var U."""
    if unknown := given.keys() - TreeKeywords.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    if matrix is not None:
        refuse_given("with a matrix", **{**given, "pool": None})
        is_pooled = isinstance(matrix, Exchangeable)
        return matrix if is_pooled else pooled(matrix, given.get("pool", False))
    refuse_given("without a matrix", pool=given.get("pool"))
    shared = NOT_NEGATIVE("shared", given.get("shared"))
    noise = NOT_NEGATIVE("noise", given.get("noise"))
    if shared is not None or noise is not None:
        refuse_given("with --shared and --noise", **{**given, "shared": None, "noise": None})
        if shared is None or noise is None:
            raise Refusal("--shared and --noise go together", HOW_TO_GIVE)
        return Exchangeable(shared + noise, shared)
    v, c, rho = tree_variance(given), given.get("covariance"), given.get("correlation")
    refuse_both(covariance=c, correlation=rho)
    if c is not None:
        return Exchangeable(v, term(c))
    if rho is None:
        raise Refusal("--covariance or --correlation is missing", HOW_TO_GIVE)
    return Exchangeable(v, term(rho), is_correlation=True)
