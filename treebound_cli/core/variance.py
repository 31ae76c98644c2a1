"""The variance of an average of trees with any covariance matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from treebound_cli.numerics.domains import ANY, NOT_NEGATIVE
from treebound_cli.numerics.doubles import cancelled, product, total
from treebound_cli.numerics.values import Number, Value, square_root
from treebound_cli.refusal import Refusal, counted, refuse_given
from treebound_cli.validity.check import Valid, check
from treebound_cli.validity.given import from_lists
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
    has_unit_diagonal: bool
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


def _one_each(option: str, values: Weights, trees: int) -> Weights:
    if len(values) != trees:
        cause = f"{option} lists {len(values)} for {counted(trees, 'tree')}"
        raise Refusal(cause, "give one value a tree")
    return values


def variance(
    matrix: Any = None,
    *,
    variances: Sequence[Number] | None = None,
    covariances: Sequence[Number] | None = None,
    sd: Sequence[Number] | None = None,
    weights: Sequence[Number] | None = None,
    per_tree: bool = False,
) -> Average:
    """Var(average) = (Σ v_b + 2 Σ_(i<j) c_ij)/B², or w'Cw. With `sd`, c_ij = ρ_ij s_i s_j."""
    if matrix is not None:
        refuse_given("with a matrix", variances=variances, covariances=covariances)
    elif variances is None:
        fix = "give it with --covariances, or give a matrix; --sd needs a matrix of correlations"
        raise Refusal("--variances is missing", fix)
    else:
        others = ANY.each("covariances", () if covariances is None else covariances)
        matrix = from_lists(NOT_NEGATIVE.each("variances", variances), others)
    valid = check(matrix)
    entries, b = valid.given.matrix, len(valid.given.labels)
    has_unit_diagonal = all(
        abs(float(v) - 1) <= 10 * valid.given.precision for v in entries.variances
    )
    if sd is not None and not has_unit_diagonal:
        cause = "with --sd the matrix holds correlations, so its diagonal must be 1, but it is not"
        raise Refusal(cause, "leave out --sd if it holds covariances")
    s: Weights = [1] if sd is None else NOT_NEGATIVE.each("sd", sd)
    s = _one_each("--sd", [s[0]] * b if len(s) == 1 else s, b)
    w: Weights = [1] * b
    own, cross = weighted = _terms(entries, s)
    if weights is not None:
        w = _one_each("--weights", ANY.each("weights", weights), b)
        if not (weight_sum := Fraction(sum(w))):
            raise Refusal("the weights sum to 0, so they make no average", "give weights like 3,1")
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
        has_unit_diagonal=has_unit_diagonal,
        matrix=valid,
        scales=s,
        weights=w,
    )
