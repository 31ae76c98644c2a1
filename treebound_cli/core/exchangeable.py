"""The variance of an average of B trees that are all alike."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Unpack

from treebound_cli.core.exchangeable_trees import Exchangeable, exchangeable_trees
from treebound_cli.numerics.domains import NOT_NEGATIVE
from treebound_cli.numerics.doubles import as_doubles
from treebound_cli.numerics.values import Number, Value, square_root
from treebound_cli.refusal import refuse_given
from treebound_cli.validity.moments import TreeKeywords, number_of_trees, require_reachable


@dataclass(frozen=True)
class Average:
    variance: Fraction | float
    sd: Value
    tree_variance: Fraction | float
    covariance: Fraction | float
    correlation: Fraction | float | None
    independent_variance: Fraction | float
    effective_trees: Fraction | float | None
    min_covariance: Fraction | float | None
    floor: Fraction | float | None
    trees: int
    min_correlation: Fraction
    model: Exchangeable = field(repr=False)


def exchangeable(
    matrix: Any = None,
    *,
    trees: int | None = None,
    target: Number | None = None,
    **given: Unpack[TreeKeywords],
) -> Average:
    """Var(average) = v/B + (B-1)c/B = ρv + (1-ρ)v/B. For a target t, ρ = (Bt/v - 1)/(B - 1)."""
    if matrix is not None:
        refuse_given("with a matrix, which has its own correlation", target=target)
    model = exchangeable_trees(matrix, given, solves=target is not None)
    b = number_of_trees(model.size if trees is None else trees)
    if (t := NOT_NEGATIVE("target", target)) is not None:
        require_reachable(v := model.at(b)[0], b, t)
        model = Exchangeable(model.variance, (b * t / v - 1) / (b - 1), is_correlation=True)
    v, c = model.at(b)
    average = v / b + (b - 1) * c / b
    found = Average(
        variance=average,
        sd=square_root(float(average) if model.in_doubles else average),
        tree_variance=v,
        covariance=c,
        correlation=c / v if v else None,
        independent_variance=v / b,
        effective_trees=v / average if average else None,
        min_covariance=-v / (b - 1) if b > 1 else None,
        floor=c if model.has_floor(c) else None,
        trees=b,
        min_correlation=Fraction(-1, max(1, b - 1)),
        model=model,
    )
    return as_doubles(found) if model.in_doubles else found
