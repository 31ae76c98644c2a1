"""The variance of a weighted average of trees with any covariance matrix."""

import math
import sys
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from treebound_cli.core.matrices import Matrix
from treebound_cli.core.values import Number


def total(terms: Iterable[Number]) -> Number:
    """An exact sum of fractions, or a correctly rounded sum of doubles."""
    listed = list(terms)
    if not listed or isinstance(listed[0], Fraction):
        return sum(listed, Fraction(0))
    if not all(map(math.isfinite, listed)):
        raise OverflowError
    return math.fsum(listed)


class Shares(NamedTuple):
    """Tree by tree, the terms w_i^2 v_i and w_i (sum of c_ij w_j) that add up to w'Cw."""

    own: list[Number]
    cross: list[Number]


def shares(matrix: Matrix, weights: Sequence[Fraction]) -> Shares:
    own, cross = list(matrix.variances), list(matrix.cross_sums(weights))
    for i, weight in enumerate(weights):
        if weight != 1:
            own[i] *= weight * weight
            cross[i] *= weight
    return Shares(own, cross)


class Average(NamedTuple):
    variance_sum: Number
    covariance_sum: Number  # over i < j
    independent: Number
    contribution: Number
    formula: Number  # below 0 only for a matrix that is valid within its rounding
    trees: int

    @property
    def variance(self) -> Number:
        return self.formula if self.formula > 0 else type(self.formula)(0)

    @property
    def effective_trees(self) -> Number | None:
        return self.variance_sum / self.trees / self.variance if self.variance else None


def _weighted(matrix: Matrix, sd: Sequence[Fraction], weights: Sequence[Fraction]) -> Shares:
    return shares(matrix, [s * w for s, w in zip(sd, weights, strict=True)])


def average(matrix: Matrix, sd: Sequence[Fraction], weights: Sequence[Fraction] | None) -> Average:
    """`sd` scales each tree, turning correlations into covariances; `weights` sum to 1."""
    trees = len(sd)
    plain = shares(matrix, sd)
    variance_sum, cross_sum = total(plain.own), total(plain.cross)
    terms, scale = (_weighted(matrix, sd, weights), 1) if weights else (plain, trees**2)
    independent, contribution = total(terms.own) / scale, total(terms.cross) / scale
    formula = independent + contribution
    if isinstance(formula, float):
        # What is left when doubles cancel is noise, and would pass for a tiny variance.
        largest = math.fsum(map(math.sqrt, terms.own)) ** 2 / scale
        formula = formula if abs(formula) > 4 * sys.float_info.epsilon * largest else 0.0
    return Average(variance_sum, cross_sum / 2, independent, contribution, formula, trees)


class TreeRole(NamedTuple):
    variance: Number
    mean_covariance: Number | None
    variance_without: Number | None


def roles(
    matrix: Matrix, sd: Sequence[Fraction], weights: Sequence[Fraction] | None
) -> list[TreeRole]:
    trees = len(sd)
    plain = shares(matrix, sd)
    terms = _weighted(matrix, sd, weights) if weights else plain
    weights = weights or [Fraction(1)] * trees
    kind = type(plain.own[0])
    # In fractions, so that taking out a dominant tree does not take the others' digits with it.
    own, cross = ([Fraction(term) for term in part] for part in terms)
    whole, weight_sum = sum(own) + sum(cross), sum(weights)

    def without(i: int) -> Number | None:
        rest = weight_sum - weights[i]
        remaining = max(Fraction(0), whole - own[i] - 2 * cross[i])
        return kind(remaining / (rest * rest)) if rest else None

    return [
        TreeRole(plain.own[i], plain.cross[i] / (trees - 1) if trees > 1 else None, without(i))
        for i in range(trees)
    ]
