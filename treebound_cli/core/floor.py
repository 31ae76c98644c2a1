"""The variance that more trees cannot remove, and how many trees are enough."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Unpack

from treebound_cli.core.exchangeable_trees import Exchangeable, exchangeable_trees
from treebound_cli.numerics.domains import NOT_NEGATIVE
from treebound_cli.numerics.doubles import as_doubles
from treebound_cli.numerics.values import Number, Value, square_root
from treebound_cli.refusal import refuse_both, refuse_given
from treebound_cli.validity.moments import TreeKeywords, finite_limit


@dataclass(frozen=True)
class Floor:
    model: Exchangeable = field(repr=False)
    floor: Fraction | float | None
    sd: Value | None
    trees_needed: int | None = None
    correlation: Fraction | float | None = None
    max_effective_trees: Fraction | float | None = None
    max_trees: int | None = None
    tree_variance: Fraction | float | None = None
    covariance: Fraction | float | None = None
    target: Fraction | float | None = None
    unrounded_trees: Fraction | float | None = None
    approach: tuple[Fraction, int] | None = None  # (a, k): the excess over the floor nears aB^k


def floor(
    matrix: Any = None,
    *,
    target: Number | None = None,
    tolerance: Number | None = None,
    **given: Unpack[TreeKeywords],
) -> Floor:
    """c + (v-c)/B falls to c, and is at most t from B = ⌈(v-c)/(t-c)⌉ on; t = (1+τ)c."""
    refuse_both(target=target, tolerance=tolerance)
    t, tau = NOT_NEGATIVE("target", target), NOT_NEGATIVE("tolerance", tolerance)
    named = {key for key, value in given.items() if value is not None and value is not False}
    if tau is not None and matrix is None and named == {"correlation"}:  # v cancels
        of_unit_variance = floor(tolerance=tau, variance=1, correlation=given["correlation"])
        return replace(of_unit_variance, floor=None, sd=None, tree_variance=None)
    model = exchangeable_trees(matrix, given)
    if not model.is_fixed:
        reason = "when v or c depends on B; sweep `treebound exchangeable -B` instead"
        refuse_given(reason, target=target, tolerance=tolerance)
        limit = finite_limit((average := model.functions()[1]).limit())
        excess = average - average.constant(limit)
        return Floor(model, limit, square_root(limit), approach=excess.leading_term())
    v, c = model.at(1)
    most = math.floor(1 - v / c) if c < 0 else None
    t = t if tau is None else (1 + tau) * c
    unrounded = (v - c) / (t - c) if t is not None and t > c else None
    needed = 1 if t is not None and t >= v else None if unrounded is None else math.ceil(unrounded)
    found = Floor(
        model,
        floor=c if c >= 0 else None,
        sd=square_root(float(c) if model.in_doubles else c) if c >= 0 else None,
        trees_needed=None if needed and most and needed > most else needed,
        correlation=c / v if v else None,
        max_effective_trees=v / c if c > 0 else None,
        max_trees=most,
        tree_variance=v,
        covariance=c,
        target=t,
        unrounded_trees=unrounded,
    )
    return as_doubles(found) if model.in_doubles else found
