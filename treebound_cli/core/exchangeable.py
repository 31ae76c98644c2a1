"""The variance of an average of B trees that are all alike."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Unpack

from treebound_cli.core.exchangeable_trees import (
    Exchangeable,
    TreeKeywords,
    exchangeable_trees,
    tree_variance,
)
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import NOT_NEGATIVE, SIZE
from treebound_cli.numerics.doubles import as_doubles
from treebound_cli.numerics.values import Number, Value, square_root
from treebound_cli.refusal import Refusal, refuse_given
from treebound_cli.validity.moments import require_spread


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


def _solved_for_correlation(given: TreeKeywords, b: int, t: Fraction) -> Exchangeable:
    """ρ = (Bt/v - 1)/(B - 1)."""
    refuse_given("with --target, which finds it", **{**given, "variance": None, "sd": None})
    variance = tree_variance(given)
    v, _ = Exchangeable(variance, Fraction(0)).at(b)
    require_spread(v)
    if b == 1:
        raise Refusal("one tree has no correlation", "give -B of at least 2")
    if t > v:
        cause = f"a variance of {short_text(t)} is impossible: no average varies more than a tree"
        raise Refusal(cause, f"give a --target from 0 to v = {short_text(v)}")
    return Exchangeable(variance, (b * t / v - 1) / (b - 1), is_correlation=True)


def exchangeable(
    matrix: Any = None,
    *,
    trees: int | None = None,
    target: Number | None = None,
    **given: Unpack[TreeKeywords],
) -> Average:
    """Var(average) = v/B + (B-1)c/B = ρv + (1-ρ)v/B."""
    b = SIZE("trees", trees)
    if matrix is not None:
        refuse_given("with a matrix, which has its own correlation", target=target)
    if b is not None and target is not None:
        model = _solved_for_correlation(given, b, NOT_NEGATIVE("target", target))
    elif target is None:
        model = exchangeable_trees(matrix, given)
        b = b or model.size
    if b is None:
        raise Refusal("the number of trees is missing", "give it as -B 100")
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
