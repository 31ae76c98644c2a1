"""Can B trees share this variance, and this covariance or correlation?"""

from fractions import Fraction
from typing import Any, TypedDict

from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import NOT_NEGATIVE, PROPORTION, SIZE, VOTERS, exact
from treebound_cli.numerics.values import FunctionOfB, Number
from treebound_cli.refusal import Refusal, refuse_both, refuse_given, refuse_unknown
from treebound_cli.validity.check import Valid, unlike_entries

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


def one_description(matrix: Any, given: TreeKeywords, solves: bool = False) -> dict[str, Any]:
    """The numbers that were given, exactly, if they describe the trees in one way."""
    refuse_unknown(given, TreeKeywords.__optional_keys__)
    if matrix is not None:
        refuse_given("with a matrix", **{**given, "pool": None})
        return {}
    refuse_given("without a matrix", pool=given.get("pool"))
    if solves:
        refuse_given("with --target, which finds it", **{**given, "variance": None, "sd": None})
    found: dict[str, Any] = {k: v for k, v in given.items() if v is not None and k != "pool"}
    for key, value in found.items():
        if key in ("sd", "shared", "noise"):
            found[key] = NOT_NEGATIVE(key, value)
        elif not isinstance(value, FunctionOfB):
            found[key] = exact(value)
    if "shared" in found or "noise" in found:
        refuse_given("with --shared and --noise", **{**given, "shared": None, "noise": None})
        if len(found) < 2:
            raise Refusal("--shared and --noise go together", HOW_TO_GIVE)
        return found
    refuse_both(variance=given.get("variance"), sd=given.get("sd"))
    if "variance" not in found and "sd" not in found:
        raise Refusal("one tree's --variance is missing", HOW_TO_GIVE)
    refuse_both(covariance=given.get("covariance"), correlation=given.get("correlation"))
    if len(found) < 2 and not solves:
        raise Refusal("--covariance or --correlation is missing", HOW_TO_GIVE)
    return found


def number_of_trees(trees: int | None) -> int:
    if trees is None:
        raise Refusal("the number of trees is missing", "give it as -B 100")
    return SIZE("trees", trees)


def voters(trees: int | None, error_rate: Number | None) -> tuple[int, Fraction]:
    if trees is None or error_rate is None:
        cause = f"{'--trees' if trees is None else '--error-rate'} is missing"
        raise Refusal(cause, "give the number of voters and each one's error rate: -B 25 -p 0.35")
    return VOTERS("trees", trees), PROPORTION("error_rate", error_rate)


def require_exchangeable(matrix: Valid, pool: bool) -> None:
    if len(matrix.given.labels) == 1:
        raise Refusal("a matrix of one tree says nothing about covariance", HOW_TO_GIVE)
    if not pool and (evidence := unlike_entries(matrix.given)):
        raise Refusal(
            f"the matrix is not exchangeable in form: {evidence}",
            "add --pool to use the mean variance and the mean covariance, or use `treebound "
            "variance` for exactly these trees",
        )


def require_reachable(v: Fraction, trees: int, t: Fraction) -> None:
    """That some correlation gives the average the variance t."""
    require_spread(v)
    if trees == 1:
        raise Refusal("one tree has no correlation", "give -B of at least 2")
    if t > v:
        cause = f"a variance of {short_text(t)} is impossible: no average varies more than a tree"
        raise Refusal(cause, f"give a --target from 0 to v = {short_text(v)}")


def require_possible_for_large(v: Any, c: Any, average: Any) -> None:
    """Of rational functions of B."""
    for function, fault in ((v, "v < 0"), (v - c, "c > v"), (average, "c < -v/(B-1)")):
        if function.leading_term()[0] < 0:
            cause = f"these v and c are impossible for all large B: {fault}"
            raise Refusal(cause, "keep v >= 0 and -v/(B-1) <= c <= v as B grows")


def finite_limit(limit: Fraction | None) -> Fraction:
    if limit is None:
        cause = "the variance of the average grows without bound, so its limit is infinite"
        raise Refusal(cause, "give c and v/B that stay bounded as B grows")
    return limit


def require_spread(v: Fraction) -> None:
    if not v:
        raise Refusal("trees of variance 0 have no correlation", "give the covariance 0 instead")


def require_correlation(v: Fraction, rho: Fraction) -> None:
    if abs(rho) > 1:
        cause = f"a correlation of {short_text(rho)} is impossible"
        raise Refusal(cause, "give one from -1 to 1, such as 0.75 or 75%")
    require_spread(v)


def require_covariance(v: Fraction, c: Fraction, trees: int) -> None:
    """-v/(B-1) <= c <= v."""
    if abs(c) > v:
        cause = f"c = {short_text(c)} is impossible: it is larger in size than v = {short_text(v)}"
        raise Refusal(cause, "give c from -v to v; were v and c swapped?")
    if (average := c + (v - c) / trees) < 0:
        raise Refusal(
            f"c = {short_text(c)} is impossible for {trees} trees: their average would have "
            f"variance {short_text(average)}",
            f"give c >= -v/(B-1) = {short_text(v / (1 - trees))}, which is a correlation of "
            f"{Fraction(1, 1 - trees)}, or at most {(c - v) // c} trees",
        )
