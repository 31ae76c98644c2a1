"""Can B trees share this variance, and this covariance or correlation?"""

from fractions import Fraction

from treebound_cli.numerics.digits import short_text
from treebound_cli.refusal import Refusal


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
