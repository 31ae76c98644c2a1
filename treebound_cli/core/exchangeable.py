"""Trees with one variance v and one covariance c, and their floor as trees are added."""

import math
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from treebound_cli.core.digits import brief
from treebound_cli.core.refusal import Refusal

if TYPE_CHECKING:
    from treebound_cli.core.polynomials import RationalFunction


class Pair(NamedTuple):
    """A variance and a covariance that two trees can have, and what follows from them alone."""

    v: Fraction
    c: Fraction
    unshared: Fraction  # v - c
    correlation: Fraction | None
    most_trees: int | None  # that can share a negative covariance


def check_can_correlate(v: Fraction) -> None:
    if not v:
        raise Refusal("trees of variance 0 have no correlation", "give the covariance 0 instead")


def covariance_from(v: Fraction, correlation: Fraction) -> Fraction:
    if abs(correlation) > 1:
        cause = f"a correlation of {brief(correlation)} is impossible"
        raise Refusal(cause, "give one from -1 to 1, such as 0.75 or 75%")
    check_can_correlate(v)
    return correlation * v


def possible_pair(v: Fraction, c: Fraction) -> Pair:
    if v < 0:
        raise Refusal(f"a variance cannot be negative, and v = {brief(v)}", "give v >= 0")
    if not -v <= c <= v:
        raise Refusal(
            f"c = {brief(c)} is impossible: a covariance cannot be larger in size than the "
            f"variance v = {brief(v)}",
            f"give c from {brief(-v)} to {brief(v)}; were v and c swapped?",
        )
    return Pair(v, c, v - c, c / v if v else None, math.floor(1 - v / c) if c < 0 else None)


def least_covariance(v: Fraction, trees: int) -> Fraction:
    return v / (1 - trees)


def average_variance(pair: Pair, trees: int) -> Fraction:
    variance = pair.c + pair.unshared / trees
    if pair.most_trees is not None and trees > pair.most_trees:
        raise Refusal(
            f"c = {brief(pair.c)} is impossible for {trees} trees: their average would have "
            f"variance {brief(variance)}",
            f"give c >= -v/(B-1) = {brief(least_covariance(pair.v, trees))}, or at most "
            f"{pair.most_trees} trees",
        )
    return variance


def trees_needed(pair: Pair, target: Fraction) -> int | None:
    """The fewest trees whose average has a variance of at most `target`; None if none do."""
    if target >= pair.v:
        return 1
    if target <= pair.c:
        return None
    needed = math.ceil(pair.unshared / (target - pair.c))
    return needed if pair.most_trees is None or needed <= pair.most_trees else None


class Limit(NamedTuple):
    """For large B the variance is about floor + coefficient / B^power."""

    floor: Fraction
    coefficient: Fraction
    power: int


def limiting_variance(v: "RationalFunction", c: "RationalFunction") -> Limit:
    from treebound_cli.core.polynomials import B, RationalFunction

    variance = c + (v - c) / B
    conditions = (
        (v, "v is negative"),
        (v - c, "c exceeds v"),
        (variance, "c is below -v/(B-1), so the average's variance is negative"),
    )
    for must_be_positive, fault in conditions:
        if must_be_positive.leading_term()[0] < 0:
            raise Refusal(
                f"these v and c are impossible for all large B: {fault}",
                "keep v >= 0 and -v/(B-1) <= c <= v as B grows",
            )
    floor = variance.limit()
    if floor is None:
        raise Refusal(
            "the variance of the average grows without bound as B grows, so its limit is infinite",
            "give c and v/B that stay bounded",
        )
    coefficient, power = (variance - RationalFunction.constant(floor)).leading_term()
    return Limit(floor, coefficient, -power)
