"""The variance of an average of trees with any covariance matrix."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from treebound_cli.numerics.doubles import cancelled, product, total
from treebound_cli.numerics.values import Value, square_root
from treebound_cli.validity import lists
from treebound_cli.validity.check import Valid
from treebound_cli.validity.matrices import Entry, Matrix, Weights


class Tree(NamedTuple):
    tree: str
    variance: Entry
    mean_covariance: Entry | None
    variance_without: Entry | None


@dataclass(frozen=True)
class Average:
    variance: Entry
    sd: Value
    trees: int
    variance_sum: Entry
    covariance_sum: Entry  # over i < j
    independent_variance: Entry
    covariance_contribution: Entry
    effective_trees: Entry | None
    table: tuple[Tree, ...] | None
    as_printed: Entry  # below 0 only for a matrix that is valid within its rounding
    matrix: Valid = field(repr=False)
    scales: Weights = field(repr=False)
    weights: Weights = field(repr=False)


def _terms(matrix: Matrix, w: Weights) -> tuple[list[Entry], list[Entry]]:
    """Tree by tree, w_i² v_i and w_i Σ_(j≠i) c_ij w_j, which add up to w'Cw."""
    own = [product(v, weight**2) for v, weight in zip(matrix.variances, w, strict=True)]
    return own, [c * weight for c, weight in zip(matrix.cross_sums(w), w, strict=True)]


def _variances_without(own: list[Entry], cross: list[Entry], w: Weights) -> list[Entry | None]:
    """In fractions, so that taking out a dominant tree leaves the others' digits."""
    kind, whole, weight_sum = type(own[0]), sum(Fraction(term) for term in own + cross), sum(w)
    return [
        kind(max(Fraction(0), whole - Fraction(v) - 2 * Fraction(c)) / (weight_sum - weight) ** 2)
        if weight != weight_sum
        else None
        for v, c, weight in zip(own, cross, w, strict=True)
    ]


def variance(
    matrix: Any = None,
    *,
    variances: lists.Listed = None,
    covariances: lists.Listed = None,
    sd: lists.Listed = None,
    weights: lists.Listed = None,
    per_tree: bool = False,
) -> Average:
    """Var(average) = (Σ v_b + 2 Σ_(i<j) c_ij)/B², or w'Cw. With `sd`, c_ij = ρ_ij s_i s_j."""
    valid = lists.valid_matrix(matrix, variances, covariances)
    entries, b, s = valid.given.matrix, len(valid.given.labels), lists.scales(sd, valid)
    w: Weights = [1] * b
    own, cross = weighted = _terms(entries, s)
    if weights is not None:
        weight_sum = Fraction(sum(w := lists.usable_weights(weights, b)))
        w = [weight / weight_sum for weight in w]
        weighted = _terms(entries, [s_i * w_i for s_i, w_i in zip(s, w, strict=True)])
    independent, contribution = (total(part) / sum(w) ** 2 for part in weighted)
    as_printed = independent + contribution
    if cancelled(as_printed, b * independent):
        as_printed = 0.0
    average = max(type(as_printed)(0), as_printed)
    table = None
    if per_tree:
        means = [c / (b - 1) if b > 1 else None for c in cross]
        table = tuple(map(Tree, valid.given.labels, own, means, _variances_without(*weighted, w)))
    return Average(
        variance=average,
        sd=square_root(average),
        trees=b,
        variance_sum=total(own),
        covariance_sum=total(cross) / 2,
        independent_variance=independent,
        covariance_contribution=contribution,
        effective_trees=total(own) / b / average if average else None,
        table=table,
        as_printed=as_printed,
        matrix=valid,
        scales=s,
        weights=w,
    )
